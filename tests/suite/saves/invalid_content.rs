//! Checks that a save with a valid checksum and inconsistent content never causes a panic.

use proptest::prelude::*;
use quarry2d::base::SeededRng;
use quarry2d::prelude::*;
use rmpv::Value;

use super::container::{edit_state, get_field, load_payload, save_payload};
use super::content_patches::{BATTLE, SNAPSHOTS};
use crate::support::{create_proptest_config, parse_level, run_ticks};

const BOUNDARY_VALUES: [i64; 10] =
    [0, 1, -1, 7, 255, 65_535, 1_000_000, i32::MAX as i64, i32::MIN as i64, u32::MAX as i64];

#[test]
fn inconsistent_content_is_rejected_at_load() {
    let cases: [(&str, Value, &str); 11] = [
        ("terrain/bounds/2", 60_000.into(), "`chunks` and `chunk_versions` must each have"),
        ("terrain/bounds/3", (-5).into(), "kill_plane_y"),
        ("terrain/chunks/0/0/1", 7.into(), "has 7 atoms, and must have 4096"),
        ("terrain/chunks/0/0/0", 0.into(), "is outside the bounds"),
        ("script/done", 99.into(), "the timeline has run 99 of 3 actions"),
        ("encounters/trigger_states", Value::Array(Vec::new()), "must have one state"),
        ("actors/1/identity/id", 0.into(), "ascending order"),
        ("actors/0/body/velocity/x", i32::MIN.into(), "`velocity`"),
        ("actors/1/formation/side", 2.into(), "`side` is 2"),
        ("actors/1/memory/estimate/at/0", i32::MIN.into(), "atoms from the origin"),
        ("spawn_table/next_id", 0.into(), "`next_id` is 0"),
    ];
    let payload = save_payload(&SNAPSHOTS[0]);
    for (path, value, expected_message) in cases {
        let edited = edit_state(&payload, |state| {
            *get_field(state, &format!("simulation/{path}")) = value;
        });
        let error = load_payload::<Snapshot>(&edited).err().expect(path);
        assert!(error.to_string().contains(expected_message), "{path}: {error}");
    }
}

/// Changes one number, flag or list length at the end of a random walk down from `value`. Returns
/// the path of the change, or `None` if the walk ended at something else.
fn mutate_value(value: &mut Value, rng: &mut SeededRng) -> Option<String> {
    match value {
        Value::Integer(_) => *value = (*rng.pick(&BOUNDARY_VALUES)?).into(),
        Value::Boolean(flag) => *flag = !*flag,
        Value::Array(elements) if !elements.is_empty() => {
            let index = rng.within(0..elements.len() as i32) as usize;
            match rng.within(0..12) {
                0 => drop(elements.remove(index)),
                1 => elements.push(elements[index].clone()),
                _ => return Some(format!("{index}/{}", mutate_value(&mut elements[index], rng)?)),
            }
            return Some("length".into());
        }
        Value::Map(entries) if !entries.is_empty() => {
            // Actors have most of the fields, so they get half of the mutations.
            let actors_index = entries.iter().position(|(key, _)| key.as_str() == Some("actors"));
            let index = match actors_index {
                Some(index) if rng.chance(0.5) => index,
                _ => rng.within(0..entries.len() as i32) as usize,
            };
            let (key, field) = &mut entries[index];
            return Some(format!("{key}/{}", mutate_value(field, rng)?));
        }
        _ => return None,
    }
    Some(value.to_string())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..create_proptest_config(200) })]

    #[test]
    fn mutated_snapshot_never_panics(snapshot_index in 0..20_usize, seed: u64) {
        let mut rng = SeededRng::new(seed, "mutation");
        let payload = edit_state(&save_payload(&SNAPSHOTS[snapshot_index]), |state| {
            let root = if rng.chance(0.9) { get_field(state, "simulation") } else { state };
            let path = std::iter::repeat_with(|| mutate_value(root, &mut rng)).flatten().next();
            println!("{path:?}");
        });
        let mut sim = parse_level(BATTLE).start();
        if let Ok(snapshot) = load_payload::<Snapshot>(&payload)
            && sim.restore(&snapshot).is_ok()
        {
            run_ticks(&mut sim, 8);
        }
    }
}
