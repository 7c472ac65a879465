//! Loads a mutated save and uses the result. The checksum is recomputed, so that every mutation
//! reaches the decoders.

use std::sync::LazyLock;

use quarry2d::prelude::*;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

const TICK_COUNT: u32 = 5;

/// The level that the snapshots in `tests/fixtures` were taken from.
static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    Level::parse("fight.toml", include_str!("../tests/fixtures/format_1/fight.toml")).unwrap()
});

fn load_save<T: DeserializeOwned>(save: &[u8]) -> Option<T> {
    let (payload, _checksum) = save.split_last_chunk::<8>()?;
    let bytes = [payload, &xxh3_64(payload).to_le_bytes()].concat();
    postcard::from_bytes(&postcard::to_allocvec(&bytes).unwrap()).ok()
}

pub fn run_snapshot(save: &[u8]) {
    let Some(snapshot) = load_save::<Snapshot>(save) else { return };
    let mut sim = LEVEL.start();
    let initial_hash = sim.hash();
    if sim.restore(&snapshot).is_err() {
        assert_eq!(sim.hash(), initial_hash);
        return;
    }
    for _ in 0..TICK_COUNT {
        sim.tick();
    }
}

pub fn run_terrain(save: &[u8]) {
    let Some(mut terrain) = load_save::<Terrain>(save) else { return };
    terrain.apply(Edit::crater(terrain.bounds().centre(), 20));
    // The fixtures have a dynamic obstacle with this id.
    terrain.unstamp(7);
    let mut sim = Sim::new(&Setup { terrain, ..LEVEL.setup.clone() });
    for _ in 0..TICK_COUNT {
        sim.tick();
    }
}
