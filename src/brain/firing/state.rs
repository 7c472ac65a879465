//! An agent's firing state, and the rules for holding the trigger.

use serde::{Deserialize, Serialize};

use super::aim_solver::{ShotRequest, plan_shot};
use super::block_reason::FireBlockReason;
use crate::base::{Atoms, Fixed, Point, SeededRng, TICKS_PER_SECOND, Ticks, WeaponId};
use crate::body::Controls;
use crate::brain::agent::AgentContext;
use crate::brain::decision::state_machine::AttackGoal;
use crate::brain::perception::sight::SightStimulus;
use crate::combat::{BroadPhase, Weapon};

/// An agent at least this far above its target is on high ground.
const MIN_HIGH_GROUND_HEIGHT: Atoms = 16;
/// The delay before an agent tests a blocked shot again.
const BLOCKED_SHOT_RETRY_DELAY: Ticks = Ticks(20);

/// The state of an agent's firing stage.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Firing {
    /// The reason that the agent did not hold a trigger in its last update, or `None` if it did.
    pub block_reason: Option<FireBlockReason>,
    /// The tick on which the agent began to wait for an attack token.
    pub token_wait_start: Option<Ticks>,
    /// The number of consecutive ticks for which the agent has stood at least 16 atoms above its
    /// target without being hit. It is compared with a weapon's `aim.settle_time`.
    pub high_ground_ticks: Ticks,
    /// The agent starts no wind-up before this tick, because its last shot was blocked.
    shot_retry_tick: Ticks,
    /// The generator for aim error.
    rng: SeededRng,
}

/// The inputs of [`Firing::update`] that depend on other actors or on earlier systems.
#[derive(Clone, Copy)]
pub(crate) struct FiringContext<'a> {
    /// The result of [`Firing::select_weapon`] on this tick.
    pub selected_weapon: Result<(WeaponId, &'a Weapon), FireBlockReason>,
    /// Whether the agent holds an attack token or needs none.
    pub has_attack_permission: bool,
    /// Whether the agent's hit reaction is `Twitch`, which maximises its aim error.
    pub is_twitching: bool,
    /// The hitboxes of the agent's team.
    pub allies: &'a BroadPhase,
}

impl Firing {
    pub(crate) fn new(rng: SeededRng) -> Self {
        Self {
            block_reason: None,
            token_wait_start: None,
            high_ground_ticks: Ticks(0),
            shot_retry_tick: Ticks(0),
            rng,
        }
    }

    /// Returns whether the last update had no attack goal. Further updates without one would not
    /// change the state.
    pub(crate) fn is_idle(&self) -> bool {
        self.block_reason == Some(FireBlockReason::NothingToAttack)
    }

    /// Returns the weapon whose trigger the agent would hold on this tick if it had an attack
    /// token. `controls` is the output of the movement stage.
    ///
    /// # Errors
    ///
    /// Returns the reason that the agent cannot attack, even with a token.
    #[inline]
    pub(crate) fn select_weapon<'a>(
        &self,
        agent: &AgentContext<'a>,
        goal: Option<AttackGoal>,
        controls: &Controls,
    ) -> Result<(WeaponId, &'a Weapon), FireBlockReason> {
        // A strike is never cancelled once its wind-up has started, even if it will miss.
        let winding_weapon = agent.weapon_state.winding().map(|(id, _)| id);
        if let Some(id) = winding_weapon
            && let Some(weapon) = agent.weapons.get(id)
            && weapon.is_strike()
        {
            return Ok((id, weapon));
        }

        let id = goal.ok_or(FireBlockReason::NothingToAttack)?.weapon;
        let weapon = agent.weapons.get(id).ok_or(FireBlockReason::NothingToAttack)?;
        let is_standing_still =
            agent.body.is_still() && controls.run == 0 && controls.climb == 0 && !controls.jump;
        if weapon.requires_standing_still() && !is_standing_still {
            return Err(FireBlockReason::Moving);
        }
        if winding_weapon != Some(id) {
            if !agent.weapon_state.is_ready(agent.weapons, id, agent.now) {
                return Err(FireBlockReason::CoolingDown);
            }
            if agent.now < self.shot_retry_tick {
                return Err(FireBlockReason::NoClearShot);
            }
        }
        Ok((id, weapon))
    }

    /// Returns whether a shot with weapon `id` is tested for obstructions on this tick. It is
    /// tested before the wind-up starts, and again on the release tick.
    pub(crate) fn is_shot_check_due(agent: &AgentContext, id: WeaponId) -> bool {
        get_release_tick(agent, id).is_none_or(|release_tick| agent.now >= release_tick)
    }

    /// Adds the aim and trigger inputs to the movement stage's `controls`.
    #[inline]
    pub(crate) fn update(
        &mut self,
        agent: &AgentContext,
        goal: Option<AttackGoal>,
        context: FiringContext,
        controls: &mut Controls,
    ) {
        let has_high_ground = goal.is_some_and(|goal| {
            agent.body.is_still() && goal.target.at.y - agent.body.at.y >= MIN_HIGH_GROUND_HEIGHT
        });
        self.high_ground_ticks =
            if has_high_ground { self.high_ground_ticks + Ticks(1) } else { Ticks(0) };

        if let Some(goal) = goal
            && !agent.weapon_state.is_charging()
            && !agent.weapon_state.is_recovering(agent.now)
        {
            // An attack takes precedence over any dig input from the movement stage.
            controls.fire = None;
            controls.aim = goal.target.rect().centre() - Weapon::get_muzzle_position(agent.rect());
        }
        self.block_reason = self.try_hold_trigger(agent, goal, context, controls).err();

        self.token_wait_start = match self.block_reason {
            Some(FireBlockReason::NoToken(_)) => self.token_wait_start.or(Some(agent.now)),
            Some(_) => None,
            // The wait is kept until the release, so that an agent whose token is stolen during the
            // wind-up keeps its position in the queue.
            None => self
                .token_wait_start
                .filter(|&start_tick| agent.weapon_state.last_attack_tick() < Some(start_tick)),
        };
    }

    fn try_hold_trigger(
        &mut self,
        agent: &AgentContext,
        goal: Option<AttackGoal>,
        context: FiringContext,
        controls: &mut Controls,
    ) -> Result<(), FireBlockReason> {
        let (id, weapon) = context.selected_weapon?;
        if !context.has_attack_permission {
            return Err(FireBlockReason::NoToken(id));
        }
        if let Some(goal) = goal
            && weapon.get_ballistics().is_some()
        {
            self.aim_projectile(agent, id, weapon, goal.target, context, controls)?;
        }
        controls.fire = Some(id);
        Ok(())
    }

    /// Tests the shot when a test is due, and on the release tick writes its aim to `controls`.
    fn aim_projectile(
        &mut self,
        agent: &AgentContext,
        id: WeaponId,
        weapon: &Weapon,
        target: SightStimulus,
        context: FiringContext,
        controls: &mut Controls,
    ) -> Result<(), FireBlockReason> {
        let release_tick = get_release_tick(agent, id);
        if release_tick.is_some() && controls.resolve_facing(agent.facing) != agent.facing {
            return Err(FireBlockReason::Turning);
        }
        if !Self::is_shot_check_due(agent, id) {
            return Ok(());
        }

        let is_release = agent.now >= release_tick.unwrap_or(agent.now + weapon.wind_up);
        let miss = if is_release {
            self.sample_miss(agent, weapon, &target, context.is_twitching)
        } else {
            0.0
        };
        let request = ShotRequest { target, miss, allies: context.allies };
        let Some(aim) = plan_shot(agent, weapon, request) else {
            self.shot_retry_tick = agent.now + BLOCKED_SHOT_RETRY_DELAY;
            return Err(FireBlockReason::NoClearShot);
        };
        self.shot_retry_tick = agent.now;
        if is_release {
            controls.aim = aim;
        }
        Ok(())
    }

    /// Draws the signed distance by which a shot passes the centre of `target`, in atoms.
    fn sample_miss(
        &mut self,
        agent: &AgentContext,
        weapon: &Weapon,
        target: &SightStimulus,
        is_twitching: bool,
    ) -> f64 {
        let accuracy = &weapon.aim;
        let max_miss = if is_twitching {
            accuracy.miss_limit
        } else {
            let distance = (target.at.distance_squared(agent.body.at) as f64).sqrt();
            let velocity = Point::new(target.velocity.x.0, target.velocity.y.0);
            let sub_atoms_per_tick = (velocity.distance_squared(Point::ZERO) as f64).sqrt();
            let atoms_per_second =
                sub_atoms_per_tick / f64::from(Fixed::ATOM.0) * f64::from(TICKS_PER_SECOND);
            accuracy.compute_max_miss(distance, atoms_per_second, self.high_ground_ticks)
        };
        accuracy.curve.sample(&mut self.rng) * max_miss
    }
}

/// Returns the release tick of weapon `id`, if that weapon is winding up.
fn get_release_tick(agent: &AgentContext, id: WeaponId) -> Option<Ticks> {
    let (winding_weapon, release_tick) = agent.weapon_state.winding()?;
    (winding_weapon == id).then_some(release_tick)
}
