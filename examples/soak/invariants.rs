//! The invariants that the soak checks after each tick.

use std::collections::{BTreeMap, VecDeque};

use quarry2d::prelude::*;
use quarry2d::script::Action;

use crate::failure::{SoakFailure, Violation};

/// A terrain change within this many atoms of an actor's collider resets the actor's timeouts.
const EDIT_MARGIN: i32 = 8;

/// An actor with a path is stuck if it stays within this many atoms for `STUCK_TIMEOUT_TICKS`.
const STUCK_RADIUS: i32 = 6;
const STUCK_TIMEOUT_TICKS: u32 = 600;
/// The limit on travel to one goal. It is enough to walk across the world ten times.
const TRAVEL_TIMEOUT_TICKS: u32 = 2700;

/// An actor may wait for a path for as long as the planner's budget takes to cover these steps.
const PLANNING_TIMEOUT_STEPS: u32 = 10_000_000;
const MIN_PLANNING_TIMEOUT_TICKS: u32 = 600;

/// An enemy may reverse its horizontal direction this often within `REVERSAL_WINDOW_TICKS`.
const MAX_REVERSALS: usize = 12;
const REVERSAL_WINDOW_TICKS: u32 = 60;

/// Serialising a snapshot is slow, so the state size is checked only at this interval.
const SIZE_CHECK_INTERVAL_TICKS: u32 = 2500;
const MAX_SPAWN_TABLE_ENTRIES: usize = 1000;
const MAX_SNAPSHOT_BYTES: usize = 16 << 20;

/// The most positions that a failure message lists.
const MAX_RECENT_POSITIONS: usize = 12;

pub struct InvariantChecker {
    planning_timeout_ticks: u32,
    histories: BTreeMap<ActorId, ActorHistory>,
    /// The terrain revision before the current tick's actions.
    previous_revision: u32,
}

impl InvariantChecker {
    pub fn new(setup: &Setup) -> Self {
        let budget_ticks = PLANNING_TIMEOUT_STEPS / setup.planning_budget;
        Self {
            planning_timeout_ticks: budget_ticks.max(MIN_PLANNING_TIMEOUT_TICKS),
            histories: BTreeMap::new(),
            previous_revision: 0,
        }
    }

    /// Must be called before the tick's actions are applied.
    pub fn begin_tick(&mut self, sim: &Sim) {
        self.previous_revision = sim.terrain().revision();
    }

    /// Checks the state after a tick for which `actions` were scheduled.
    pub fn check_tick(&mut self, sim: &Sim, actions: &[Action]) -> Result<(), SoakFailure> {
        let tick = sim.now().0;
        // Rebuilding the map drops the histories of removed actors.
        let mut previous_histories = std::mem::take(&mut self.histories);
        for actor in sim.actors() {
            let id = actor.identity.id;
            let mut history = previous_histories.remove(&id).unwrap_or_default();
            // An order can teleport the actor or replace its goal.
            if actions.iter().any(|action| matches!(action, Action::Order(to, _) if *to == id)) {
                history = ActorHistory::default();
            }
            if let Err(violation) = self.check_actor(sim, actor, &mut history) {
                let actor_description = Some(describe_actor(sim, actor, &history));
                return Err(SoakFailure { tick, violation, actor_description });
            }
            self.histories.insert(id, history);
        }
        check_attack_tokens(sim).map_err(|violation| SoakFailure::new(tick, violation))?;
        check_state_size(sim).map_err(|violation| SoakFailure::new(tick, violation))
    }

    fn check_actor(
        &self,
        sim: &Sim,
        actor: Actor,
        history: &mut ActorHistory,
    ) -> Result<(), Violation> {
        let tick = sim.now().0;
        let position = actor.body.at;
        let kind = sim.kind_of(actor);
        let status = actor.navigator.status();
        history.record_position(position);

        let nearby_area = kind.size.at(position).grown(EDIT_MARGIN, EDIT_MARGIN);
        let is_near_edit = sim
            .terrain()
            .changes_since(self.previous_revision)
            .any(|changed_area| changed_area.overlaps(nearby_area));

        // An edit may bury a body, but a body must never move into terrain.
        let was_clear = history.is_clear_of_terrain;
        let collider = sim.kinds().physics(actor.identity.kind).hull();
        history.is_clear_of_terrain = sim.terrain().space(collider).fits(position);
        if was_clear && !history.is_clear_of_terrain && !is_near_edit {
            return Err(Violation::TerrainPenetration);
        }

        // A body may slip on changing ground, but depenetration must not make it oscillate.
        let may_be_slipping = is_near_edit && was_clear;
        if !kind.player && !may_be_slipping {
            history.check_oscillation(actor.moved.0.x, tick)?;
        }

        let is_planning = status == Status::Thinking && !is_near_edit;
        history.planning_ticks = if is_planning { history.planning_ticks + 1 } else { 0 };
        if history.planning_ticks > self.planning_timeout_ticks {
            return Err(Violation::PlanningTimeout);
        }

        let is_travelling = status == Status::OnTheWay
            && !is_near_edit
            && !actor.condition.is_reeling()
            && actor.decision.attack_goal.is_none();
        if is_travelling && let Some(goal) = actor.decision.move_goal {
            history.check_progress(goal, position, tick)
        } else {
            history.travel = None;
            Ok(())
        }
    }
}

/// The state that the checks of one actor carry from tick to tick.
#[derive(Default)]
struct ActorHistory {
    is_clear_of_terrain: bool,
    /// The number of consecutive ticks for which the actor has waited for a path.
    planning_ticks: u32,
    travel: Option<TravelProgress>,
    /// The last horizontal displacement that was not zero, in atoms.
    last_displacement_x: i32,
    /// The ticks of the direction reversals within `REVERSAL_WINDOW_TICKS`.
    reversal_ticks: VecDeque<u32>,
    /// The newest position is first.
    recent_positions: VecDeque<Point>,
}

/// Uninterrupted travel toward one goal.
#[derive(Clone, Copy)]
struct TravelProgress {
    goal: Point,
    start_tick: u32,
    /// The actor has stayed within `STUCK_RADIUS` of this position since `checkpoint_tick`.
    checkpoint: Point,
    checkpoint_tick: u32,
}

impl ActorHistory {
    fn record_position(&mut self, position: Point) {
        self.recent_positions.truncate(MAX_RECENT_POSITIONS - 1);
        if self.recent_positions.front() != Some(&position) {
            self.recent_positions.push_front(position);
        }
    }

    /// Counts horizontal reversals only, because slopes and jumps reverse vertical motion.
    fn check_oscillation(&mut self, displacement_x: i32, tick: u32) -> Result<(), Violation> {
        if displacement_x != 0 {
            if displacement_x * self.last_displacement_x < 0 {
                self.reversal_ticks.push_back(tick);
            }
            self.last_displacement_x = displacement_x;
        }
        self.reversal_ticks.retain(|reversal_tick| tick - reversal_tick < REVERSAL_WINDOW_TICKS);
        if self.reversal_ticks.len() > MAX_REVERSALS {
            return Err(Violation::Oscillation);
        }
        Ok(())
    }

    fn check_progress(&mut self, goal: Point, position: Point, tick: u32) -> Result<(), Violation> {
        let mut travel = match self.travel {
            Some(travel) if travel.goal == goal => travel,
            _ => TravelProgress {
                goal,
                start_tick: tick,
                checkpoint: position,
                checkpoint_tick: tick,
            },
        };
        if !position.is_within(STUCK_RADIUS, travel.checkpoint) {
            travel.checkpoint = position;
            travel.checkpoint_tick = tick;
        }
        self.travel = Some(travel);

        if tick - travel.checkpoint_tick > STUCK_TIMEOUT_TICKS {
            return Err(Violation::StuckOnPath);
        }
        if tick - travel.start_tick > TRAVEL_TIMEOUT_TICKS {
            return Err(Violation::TravelTimeout);
        }
        Ok(())
    }
}

fn describe_actor(sim: &Sim, actor: Actor, history: &ActorHistory) -> String {
    let positions: Vec<_> = history.recent_positions.iter().map(Point::to_string).collect();
    format!(
        "{} #{}, state {:?}, status {}, goal {}; positions, newest first: {}",
        sim.kind_of(actor).name,
        actor.identity.id.0,
        actor.decision.state,
        actor.navigator.status(),
        actor.decision.move_goal.map_or("none".to_owned(), |goal| goal.to_string()),
        positions.join(" "),
    )
}

/// Checks that each token holder is alive and winding up, and that no pool exceeds its limit.
fn check_attack_tokens(sim: &Sim) -> Result<(), Violation> {
    let is_winding_up = |id| sim.actor(id).is_some_and(|actor| actor.arsenal.winding().is_some());
    for (pool, token) in sim.turns().pools.iter().zip(sim.rules().tokens.values()) {
        if !pool.holders().all(is_winding_up) {
            return Err(Violation::LeakedToken);
        }
        if token.count.is_some_and(|limit| pool.holders().count() > limit.into()) {
            return Err(Violation::TokenLimitExceeded);
        }
    }
    Ok(())
}

/// Measures the state by its serialised snapshot, which includes every cache.
fn check_state_size(sim: &Sim) -> Result<(), Violation> {
    if !sim.now().0.is_multiple_of(SIZE_CHECK_INTERVAL_TICKS) {
        return Ok(());
    }
    let bytes = postcard::to_allocvec(&sim.snapshot()).expect("a snapshot serialises");
    if sim.cast().count() > MAX_SPAWN_TABLE_ENTRIES || bytes.len() > MAX_SNAPSHOT_BYTES {
        return Err(Violation::UnboundedGrowth);
    }
    Ok(())
}
