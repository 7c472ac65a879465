//! The transitions of the decision state machine, and the goals that each state sets.

use serde::{Deserialize, Serialize};

use super::alarm_task::AlarmTask;
use super::back_off::find_back_off_position;
use super::firing_position::RepositionState;
use super::input::DecisionInput;
use super::intent::Intent;
use super::patrol::{Patrol, PatrolState};
use super::state::{Reason, State};
use super::weapon_selector::WeaponSelector;
use crate::base::{Atoms, Facing, Point, WeaponId};
use crate::brain::agent::AgentContext;
use crate::brain::firing::block_reason::FireBlockReason;
use crate::brain::memory::state::Memory;
use crate::brain::memory::target_estimate::StimulusType;
use crate::brain::perception::sight::SightStimulus;

/// A retreat ends within this distance of the ally's last known position.
const RETREAT_ARRIVAL_RADIUS: Atoms = 24;

/// The weapon and target that the decision stage selects for the firing stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AttackGoal {
    /// The weapon to use.
    pub weapon: WeaponId,
    /// The target's state when it was last seen.
    pub target: SightStimulus,
}

/// An agent's current [`State`], and the goals that it sets for the movement and firing stages.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Decision {
    /// The current state.
    pub state: State,
    /// The condition that selected `state`.
    pub reason: Reason,
    /// A foot position to which the level or the game ordered the agent, in atoms. It takes
    /// precedence over `intent` and over every other transition.
    pub ordered_goal: Option<Point>,
    /// The behaviour that the game selected in place of the state machine's transitions.
    pub intent: Option<Intent>,
    pub(crate) patrol_state: PatrolState,
    /// The foot position to move to, in atoms.
    pub move_goal: Option<Point>,
    /// The weapon to use and the target to use it on.
    pub attack_goal: Option<AttackGoal>,
    /// The direction to face. It is set for one tick, when the agent is back at its home position.
    pub requested_facing: Option<Facing>,
    pub(crate) reposition: RepositionState,
    /// Whether the agent requests a firing position on this tick.
    pub(crate) needs_firing_position: bool,
    pub(crate) alarm_task: AlarmTask,
    weapon_selector: WeaponSelector,
    /// Whether the agent has completed a retreat. It retreats again only after losing its target.
    has_retreated: bool,
}

impl Decision {
    /// Creates a decision in the state `Idle`.
    pub(crate) fn new(patrol_state: PatrolState, ordered_goal: Option<Point>) -> Self {
        Self {
            state: State::Idle,
            reason: Reason::Calm,
            ordered_goal,
            intent: None,
            patrol_state,
            move_goal: None,
            attack_goal: None,
            requested_facing: None,
            reposition: RepositionState::default(),
            needs_firing_position: false,
            alarm_task: AlarmTask::default(),
            weapon_selector: WeaponSelector::default(),
            has_retreated: false,
        }
    }

    /// Returns the next state and the reason for it. The first arm that matches has priority.
    fn select_next_state(&self, agent: &AgentContext, input: &DecisionInput) -> (State, Reason) {
        let memory = input.memory;
        let was_calm = self.reason == Reason::Calm;
        let is_returning = self.state == State::Return && input.reached_goal.is_none();
        match (memory.contact(), memory.lead()) {
            // Orders and tasks that take precedence over combat.
            _ if self.ordered_goal.is_some() => (State::Travel, Reason::Ordered),
            _ if let Some(intent) = self.intent => {
                (intent.to_state(self.has_shot()), Reason::Directed)
            }
            _ if self.alarm_task.goal().is_some() => (State::RaiseAlarm, Reason::Intruder),
            _ if self.should_retreat(input) => (State::Retreat, Reason::Hurt),

            // Combat. A tracked target that is briefly hidden does not change the state.
            (Some(target), _) if !target.is_in_view && !was_calm => (self.state, self.reason),
            (Some(_), _) if self.find_back_off_goal(agent, input).is_some() => {
                (State::BackOff, Reason::Rushed)
            }
            (_, Some(_)) if self.reposition.firing_position.is_some() => {
                (State::Position, Reason::BetterPost)
            }
            (Some(_), _) if self.is_waiting_for_token(input) => (State::Taunt, Reason::NoToken),
            (Some(_), _) if self.has_shot() => (State::Attack, Reason::ClearShot),
            (Some(_), _) => (State::Chase, Reason::NoShot),

            // The target is not tracked, but there is an estimate of its position.
            (None, Some(estimate)) => match estimate.source {
                _ if memory.has_reached_estimate() => (State::Search, Reason::NobodyThere),
                _ if memory.informant.is_some() => (State::Search, Reason::Alarm),
                StimulusType::Trail => (State::Search, Reason::Trail),
                StimulusType::Sight | StimulusType::LastKnownPosition => {
                    (State::Search, Reason::LostSight)
                }
                StimulusType::Hit => (State::Search, Reason::WasHit),
                StimulusType::Sound => (State::Search, Reason::Heard),
            },

            // There is no target and no estimate.
            (None, None) => match self.patrol_state.patrol {
                Patrol::Points(_) => (State::Patrol, Reason::Calm),
                _ if input.returns_home && (!was_calm || is_returning) => {
                    (State::Return, Reason::Calm)
                }
                Patrol::Pace => (State::Patrol, Reason::Calm),
                Patrol::None => (State::Idle, Reason::Calm),
            },
        }
    }

    /// Returns the move goal of the current state.
    fn select_move_goal(&mut self, agent: &AgentContext, input: &DecisionInput) -> Option<Point> {
        let DecisionInput { memory, tactics, reached_goal, .. } = *input;
        match self.state {
            State::Idle => None,
            State::Patrol => self.patrol_state.advance_patrol(agent, tactics, reached_goal),
            State::Travel => match (self.ordered_goal, self.intent) {
                (None, Some(Intent::Go(position))) => Some(position.clamp_to_world()),
                (ordered_goal, _) => ordered_goal,
            },
            State::Return => Some(self.patrol_state.home_position),
            State::RaiseAlarm => self.alarm_task.goal(),
            State::Retreat => memory.last_ally_position,
            State::BackOff => self.find_back_off_goal(agent, input),
            State::Search if memory.has_reached_estimate() => {
                self.patrol_state.advance_search(agent, tactics, memory.lead()?, reached_goal)
            }
            State::Search | State::Chase => get_chase_goal(agent, memory),
            State::Position => self.reposition.firing_position,
            State::Attack | State::Taunt => {
                let weapon = agent.weapons.get(self.weapon_selector.selected_weapon()?)?;
                if weapon.requires_standing_still() { None } else { get_chase_goal(agent, memory) }
            }
        }
    }

    /// Returns the attack goal of the current state. `Taunt` has one too, so that the firing stage
    /// keeps requesting a token.
    fn select_attack_goal(
        &self,
        agent: &AgentContext,
        input: &DecisionInput,
    ) -> Option<AttackGoal> {
        let is_attack_state = matches!(self.state, State::Attack | State::Taunt);
        if !is_attack_state || !input.is_reaction_delay_over(agent.now) {
            return None;
        }
        Some(AttackGoal {
            weapon: self.weapon_selector.selected_weapon()?,
            target: input.memory.contact()?.last_sighting,
        })
    }

    /// Returns whether a weapon can hit the target from the agent's current position.
    pub fn has_shot(&self) -> bool {
        self.weapon_selector.selected_weapon().is_some()
    }

    /// Returns whether the agent is idle, and would stay idle for as long as its memory is empty.
    /// It must be `false` while any transition depends on a timer.
    pub(crate) fn can_sleep(&self) -> bool {
        self.state == State::Idle
            && self.reason == Reason::Calm
            && self.patrol_state.patrol == Patrol::None
            && self.ordered_goal.is_none()
            && self.intent.is_none()
            && self.requested_facing.is_none()
            && self.alarm_task.triggered_index.is_none()
    }

    /// Selects the next state and sets its goals. Returns whether the state or the reason changed.
    pub(crate) fn update(&mut self, agent: &AgentContext, input: DecisionInput) -> bool {
        let is_chasing = self.state == State::Chase;
        self.weapon_selector.update(agent, &input, is_chasing);
        self.update_reposition(agent, &input);
        if input.tactics.raises_alarm {
            let is_calm = self.reason == Reason::Calm;
            self.alarm_task.update(agent, &input, is_calm);
        }
        self.update_retreat(agent, &input);

        let (state, reason) = self.select_next_state(agent, &input);
        let has_changed = state != self.state || reason != self.reason;
        let has_returned_home = self.state == State::Return && state == State::Idle;
        self.state = state;
        self.reason = reason;
        if has_changed {
            self.patrol_state.reset_waypoints();
        }

        self.requested_facing = has_returned_home.then_some(self.patrol_state.home_facing);
        self.move_goal = self.select_move_goal(agent, &input);
        self.attack_goal = self.select_attack_goal(agent, &input);
        has_changed
    }

    /// Ends a finished or obsolete move to a firing position, and requests a new position if the
    /// agent has no clear shot at a visible target.
    fn update_reposition(&mut self, agent: &AgentContext, input: &DecisionInput) {
        let has_shot = self.has_shot();
        let has_move_ended = input.reached_goal.is_some() || input.is_goal_unreachable;
        if self.state == State::Position && has_move_ended {
            if has_shot && !input.is_goal_unreachable {
                self.reposition.firing_position = None;
            } else {
                self.reposition.reject_position(agent.now);
            }
        } else if self.state == State::BackOff || input.memory.target_id().is_none() {
            self.reposition.firing_position = None;
        }
        self.needs_firing_position = input.tactics.preferred_distance > 0
            && self.intent.is_none()
            && self.reposition.firing_position.is_none()
            && agent.now >= self.reposition.next_query_tick
            && input.memory.contact().is_some_and(|target| target.is_in_view)
            && (!has_shot || input.fire_block_reason == Some(FireBlockReason::NoClearShot));
    }

    fn update_retreat(&mut self, agent: &AgentContext, input: &DecisionInput) {
        if input.memory.target_id().is_none() {
            self.has_retreated = false;
        } else if self.state == State::Retreat {
            let is_near_ally = input
                .memory
                .last_ally_position
                .is_some_and(|position| position.is_within(RETREAT_ARRIVAL_RADIUS, agent.body.at));
            self.has_retreated |= is_near_ally || input.reached_goal.is_some();
        }
    }

    fn should_retreat(&self, input: &DecisionInput) -> bool {
        input.health_fraction <= input.tactics.retreat_below
            && !self.has_retreated
            && input.memory.target_id().is_some()
            && input.memory.last_ally_position.is_some()
    }

    /// Returns whether the selected weapon was denied an attack token on the previous tick.
    fn is_waiting_for_token(&self, input: &DecisionInput) -> bool {
        self.weapon_selector
            .selected_weapon()
            .is_some_and(|id| input.fire_block_reason == Some(FireBlockReason::NoToken(id)))
    }

    fn find_back_off_goal(&self, agent: &AgentContext, input: &DecisionInput) -> Option<Point> {
        let weapon_id = self.weapon_selector.selected_weapon()?;
        let is_backing_off = self.state == State::BackOff;
        find_back_off_position(agent, input, weapon_id, is_backing_off, self.move_goal)
    }

    /// Replaces each weapon id, and forgets the weapons for which `map_weapon` returns `None`.
    pub(crate) fn remap_weapons(&mut self, map_weapon: impl Fn(WeaponId) -> Option<WeaponId>) {
        self.attack_goal = self
            .attack_goal
            .and_then(|goal| Some(AttackGoal { weapon: map_weapon(goal.weapon)?, ..goal }));
        self.weapon_selector.remap_weapons(map_weapon);
    }
}

/// Returns the position at which to approach the target: the estimate, which is on the ground, or
/// the exact position of a visible target if the agent flies.
fn get_chase_goal(agent: &AgentContext, memory: &Memory) -> Option<Point> {
    if agent.physics.flies()
        && let Some(target) = memory.contact()
        && target.is_in_view
    {
        return Some(target.last_sighting.at);
    }
    memory.lead().map(|estimate| estimate.at)
}
