//! Seeds determine generated levels and recordings, so they must never change.

use quarry2d::base::{ActorId, Point, SeededRng, Ticks};

#[test]
fn seeds_match_the_released_values() {
    let seeds = [
        SeededRng::new(7, "loot"),
        SeededRng::new(7, ActorId(3)),
        SeededRng::new(7, (ActorId(3), "place", Ticks(90))),
        SeededRng::new(u64::MAX, ("arena", 2_usize)),
        SeededRng::new(1, (Point::new(-4, 9), Point::new(300, 20))),
        SeededRng::new(1, (&"cave".to_owned(), "hound", 12)),
    ];
    let expected: [u64; 6] = [
        0x1329787493c2ae81,
        0x6e8825a880432387,
        0xb7218c17c65518c,
        0x150c74cdd7cbe78a,
        0xc80169340067f982,
        0x77e49a5ca9680554,
    ];
    assert_eq!(seeds.map(u64::from), expected);
}
