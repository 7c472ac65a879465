//! Executes a plan until it ends or an invariant fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

use quarry2d::prelude::*;
use quarry2d::script::Action;

use crate::failure::{SoakFailure, Violation};
use crate::invariants::InvariantChecker;
use crate::plan::{SoakAction, SoakPlan};

/// `SoakAction::Spawn` adds no enemy beyond this count. Summoning can exceed it.
const MAX_ENEMIES: usize = 10;

pub struct RunReport {
    pub failure: Option<SoakFailure>,
    /// The script actions of each tick. These are the only actions that a level file can express.
    pub action_log: Vec<Vec<Action>>,
}

/// The state hash that a rollback computed for a future tick.
struct ExpectedHash {
    tick: u32,
    hash: u64,
}

pub fn run_plan(plan: &SoakPlan) -> RunReport {
    let mut action_log = Vec::new();
    let failure = match catch_unwind(AssertUnwindSafe(|| run_ticks(plan, &mut action_log))) {
        Ok(result) => result.err(),
        Err(_) => Some(SoakFailure::new(action_log.len() as u32, Violation::Panic)),
    };
    RunReport { failure, action_log }
}

fn run_ticks(plan: &SoakPlan, action_log: &mut Vec<Vec<Action>>) -> Result<(), SoakFailure> {
    let mut sim = create_sim(plan);
    let mut checker = InvariantChecker::new(&plan.level.setup);
    let mut expected_hashes = Vec::new();
    for tick in 1..=plan.tick_count {
        for action in plan.get_actions(tick) {
            if let SoakAction::Rollback { extra_ticks, is_serialized } = action {
                let hash = run_ahead_and_restore(plan, &mut sim, extra_ticks, is_serialized);
                expected_hashes.push(ExpectedHash { tick: tick + extra_ticks, hash });
            }
        }

        checker.begin_tick(&sim);
        // The actions are logged first, so that the log includes a tick that panics.
        let scheduled = action_log.push_mut(apply_actions(plan, &mut sim));
        sim.tick();
        checker.check_tick(&sim, scheduled)?;

        for expected in expected_hashes.extract_if(.., |expected| expected.tick == tick) {
            if sim.hash() != expected.hash {
                return Err(SoakFailure::new(tick, Violation::ReplayMismatch));
            }
        }
    }
    Ok(())
}

fn create_sim(plan: &SoakPlan) -> Sim {
    let mut setup = plan.level.setup.clone();
    if plan.is_streamed {
        setup.terrain = Terrain::streamed(setup.terrain.materials().clone());
        load_original_terrain(plan, &mut setup.terrain, plan.level.setup.terrain.bounds());
    }
    Sim::new(&setup)
}

/// Runs `1 + extra_ticks` ticks, restores the initial state, and returns the hash of the last tick.
fn run_ahead_and_restore(
    plan: &SoakPlan,
    sim: &mut Sim,
    extra_ticks: u32,
    is_serialized: bool,
) -> u64 {
    let mut snapshot = sim.snapshot();
    for _ in 0..=extra_ticks {
        apply_actions(plan, sim);
        sim.tick();
    }
    let hash = sim.hash();
    if is_serialized {
        let bytes = postcard::to_allocvec(&snapshot).expect("a snapshot serialises");
        snapshot = postcard::from_bytes(&bytes).expect("a serialised snapshot deserialises");
        *sim = create_sim(plan);
    }
    sim.restore(&snapshot).expect("the snapshot is from the same setup");
    hash
}

/// Applies the plan's actions for the next tick, and returns the script actions among them.
fn apply_actions(plan: &SoakPlan, sim: &mut Sim) -> Vec<Action> {
    let mut script_actions = Vec::new();
    for action in plan.get_actions(sim.now().0 + 1) {
        match action {
            SoakAction::Unload(area) => sim.terrain_mut().unload(area),
            SoakAction::Load(area) => load_original_terrain(plan, sim.terrain_mut(), area),
            _ => script_actions.extend(to_script_action(action, sim)),
        }
    }
    for action in &script_actions {
        sim.schedule(action.clone());
    }
    script_actions
}

/// Returns `None` if `action` has no script equivalent, or does not apply to the current state.
fn to_script_action(action: SoakAction, sim: &Sim) -> Option<Action> {
    let enemies: Vec<_> = sim.actors().filter(|&actor| !sim.kind_of(actor).player).collect();
    match action {
        SoakAction::Edit(edit) => Some(Action::Edit(edit)),
        SoakAction::Spawn(kind_id, position) => {
            let kind = sim.kinds().get(kind_id);
            let can_spawn =
                if kind.player { sim.player().is_none() } else { enemies.len() < MAX_ENEMIES };
            can_spawn.then(|| Action::Add(Spawn::new(&kind.name, kind_id, position).into()))
        }
        SoakAction::OrderEnemy(index, order) => {
            let enemy = enemies[index.checked_rem(enemies.len())?];
            Some(Action::Order(enemy.identity.id, order))
        }
        SoakAction::OrderPlayer(order) => Some(Action::Order(sim.player()?.identity.id, order)),
        SoakAction::Tune(kind_id, setting) => Some(Action::Tune(kind_id, setting)),
        SoakAction::Unload(_) | SoakAction::Load(_) | SoakAction::Rollback { .. } => None,
    }
}

fn load_original_terrain(plan: &SoakPlan, terrain: &mut Terrain, area: AtomRect) {
    let original = &plan.level.setup.terrain;
    terrain
        .copy_in(area, |atom| original.material_at(atom))
        .expect("`area` is within the level's bounds");
}
