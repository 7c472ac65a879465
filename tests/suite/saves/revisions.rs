//! Checks what a save keeps when another revision or format version reads it.

use quarry2d::base::Ticks;
use quarry2d::nav::Method;
use quarry2d::prelude::*;
use quarry2d::sim::REVISION;
use rmpv::Value;

use super::container::{HEADER, edit_sections, edit_state, get_field, load_payload, save_payload};
use crate::support::{load_scenario, run_ticks};

/// Rewrites `payload` as if a revision with another layout of navigation data had written it.
fn change_revision(payload: &[u8]) -> Vec<u8> {
    edit_sections(payload, |sections| {
        *get_field(sections, "derived/revision") = (REVISION + 1).into();
    })
}

#[test]
fn snapshot_of_another_revision_replans() {
    let level = load_scenario("planner/overhang");
    let mut sim = level.start();
    run_ticks(&mut sim, 20);
    let body = *sim.actors().next().unwrap().body;
    assert!(sim.planner().steps_spent() > 0);

    let snapshot: Snapshot =
        load_payload(&change_revision(&save_payload(&sim.snapshot()))).unwrap();
    // A snapshot that has lost its navigation data can be saved again.
    let snapshot: Snapshot = load_payload(&save_payload(&snapshot)).unwrap();
    let mut restored = level.start();
    restored.restore(&snapshot).unwrap();
    assert_eq!(restored.now(), Ticks(20));
    assert_eq!(*restored.actors().next().unwrap().body, body);
    assert_eq!(restored.planner().steps_spent(), 0);

    run_ticks(&mut restored, level.ticks.0);
    assert_eq!(restored.actors().next().unwrap().navigator.status(), Status::Arrived);
}

#[test]
fn navigator_of_another_revision_keeps_its_method() {
    let Setup { terrain, cast, kinds, .. } = load_scenario("planner/overhang").setup;
    let physics = kinds.physics(cast[0].kind);
    let space = terrain.space(physics.hull());
    let body = Body::new(cast[0].at, &space);
    for method in [Method::Planner, Method::Reflex, Method::Reckless] {
        let idle_navigator = Navigator::with_method(method, physics, None);
        let mut navigator = idle_navigator.clone();
        navigator.steer(&mut Planner::default(), physics, &body, &space, cast[0].goal);
        assert_ne!(navigator.status(), Status::Idle);

        let loaded: Navigator = load_payload(&change_revision(&save_payload(&navigator))).unwrap();
        assert_eq!(save_payload(&loaded), save_payload(&idle_navigator));
    }
}

#[test]
fn unknown_field_is_ignored() {
    let mut sim = load_scenario("planner/overhang").start();
    let payload = edit_state(&save_payload(&sim.snapshot()), |state| {
        let Value::Map(fields) = get_field(state, "simulation/actors/0") else { panic!() };
        fields.insert(0, ("stamina".into(), 5.into()));
    });
    let hash = sim.hash();
    run_ticks(&mut sim, 5);
    sim.restore(&load_payload(&payload).unwrap()).unwrap();
    assert_eq!(sim.hash(), hash);
}

#[test]
fn later_format_is_rejected_with_its_version() {
    let mut payload = save_payload(&load_scenario("planner/overhang").start().snapshot());
    payload[HEADER.len() - 1] = 9;
    let error = load_payload::<Snapshot>(&payload).err().unwrap();
    assert!(error.to_string().contains("the save has format 9"), "{error}");
}
