//! A bot that controls the player in headless runs.

use std::ops::RangeInclusive;

use crate::base::{AtomRect, Atoms, Point};
use crate::body::Controls;
use crate::brain::{AgentContext, solve_aim};
use crate::combat::{HitReaction, TeamId, Weapon};
use crate::nav::{Navigator, Planner};
use crate::script::WinCondition;
use crate::sim::{Actor, Sim};

/// The distance within which the autopilot approaches a staggered enemy or a health pickup.
const DETOUR_RADIUS: Atoms = 110;
/// The length of a leftward strafe. A rightward strafe is twice as long.
const STRAFE_DISTANCE: Atoms = 50;
/// The distances at which a strafe goal stays valid. The minimum reverses the strafe before braking.
const STRAFE_GOAL_RANGE: RangeInclusive<Atoms> = 8..=2 * STRAFE_DISTANCE;
/// The number of enemies for which the aim solver runs on each tick.
const MAX_AIM_CANDIDATES: usize = 3;

/// The movement policy of an [`Autopilot`]. With each policy it shoots any enemy that it can hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Approaches enemies or the exit, strafes while shooting, finishes staggered enemies, collects
    /// health, and digs when there is no path.
    #[default]
    Push,
    /// Stays at the start position.
    Stand,
    /// Moves to the left edge of the level and stays there.
    Camp,
}

/// A bot for the first player. It reads the whole simulation state, and outputs only [`Controls`].
///
/// ```
/// use quarry2d::level::Level;
/// use quarry2d::scenario::{Autopilot, Style};
///
/// let mut sim = Level::built_in("starter")?.start();
/// let mut autopilot = Autopilot::new(Style::Push);
/// for _ in 0..60 {
///     autopilot.drive(&mut sim);
///     sim.tick();
/// }
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone, Default)]
pub struct Autopilot {
    style: Style,
    navigator: Option<Navigator>,
    /// This is separate from the simulation's planners, so that the inputs alone replay a run.
    planner: Planner,
    strafe_goal: Option<Point>,
    is_strafing_left: bool,
    is_digging: bool,
}

impl Autopilot {
    /// Creates an autopilot with the movement policy `style`.
    pub fn new(style: Style) -> Self {
        Self { style, ..Self::default() }
    }

    /// Sets the first player's controls for the next tick. Does nothing if there is no player.
    pub fn drive(&mut self, sim: &mut Sim) {
        let Some(player) = sim.player() else { return };
        let player_id = player.identity.id;
        let controls = self.compute_controls(sim, player);
        sim.drive(player_id, controls);
    }

    /// Returns the controls of `player` for the next tick, without applying them. Call it once per
    /// tick, because it advances the autopilot's navigator and planner.
    pub fn compute_controls(&mut self, sim: &Sim, player: Actor) -> Controls {
        let agent = sim.me(player);
        let targets = self.find_targets(sim, &agent);
        let attack = self.select_attack(sim, &agent, &targets);
        let goal = self.select_goal(sim, player, &targets, attack.is_some());
        let movement = self.steer_to_goal(sim, player, goal, attack.is_some());

        let weapon_input = match (attack, goal) {
            (None, Some(goal)) if self.style == Style::Push && self.is_stuck() => {
                aim_crater_weapon(&agent, goal)
            }
            _ => attack,
        };
        let Controls { aim, fire, .. } = weapon_input.unwrap_or(movement);
        Controls { aim, fire, ..movement }
    }

    fn is_stuck(&self) -> bool {
        self.navigator.as_ref().is_some_and(Navigator::is_waiting)
    }

    fn is_finisher_candidate(&self, enemy: Actor, agent: &AgentContext) -> bool {
        self.style == Style::Push
            && enemy.condition.reaction() == Some(HitReaction::Stagger)
            && enemy.body.at.is_within(DETOUR_RADIUS, agent.body.at)
    }

    fn find_targets<'a>(&self, sim: &'a Sim, agent: &AgentContext) -> AutopilotTargets<'a> {
        let mut enemies: Vec<_> =
            sim.actors().filter(|actor| actor.identity.team == TeamId::Enemies).collect();
        enemies.sort_by_key(|enemy| enemy.body.at.distance_squared(agent.body.at));
        let finisher_target =
            enemies.iter().copied().find(|&enemy| self.is_finisher_candidate(enemy, agent));
        AutopilotTargets { enemies, finisher_target }
    }

    fn select_attack(
        &self,
        sim: &Sim,
        agent: &AgentContext,
        targets: &AutopilotTargets,
    ) -> Option<Controls> {
        if let Some(enemy) = targets.finisher_target
            && let Some(attack) = aim_weapon(agent, sim.me(enemy).rect(), is_finisher)
        {
            return Some(attack);
        }
        // The staggered enemy is shot only if there is no path to finish it.
        let unreachable_target = if self.is_stuck() { targets.finisher_target } else { None };
        let enemies = targets.enemies.iter().copied();
        enemies
            .filter(|&enemy| !self.is_finisher_candidate(enemy, agent))
            .chain(unreachable_target)
            .take(MAX_AIM_CANDIDATES)
            .find_map(|enemy| aim_weapon(agent, sim.me(enemy).rect(), is_basic_ranged_weapon))
    }

    fn select_goal(
        &mut self,
        sim: &Sim,
        player: Actor,
        targets: &AutopilotTargets,
        is_attacking: bool,
    ) -> Option<Point> {
        match (self.style, sim.win_condition()) {
            (Style::Stand, _) => None,
            (Style::Camp, _) => {
                let x = sim.terrain().bounds().left + sim.kind_of(player).size.width();
                Some(Point::new(x, 0))
            }
            (Style::Push, WinCondition::Reach(exit)) => {
                Some(Point::new(exit.centre().x, exit.bottom))
            }
            (Style::Push, WinCondition::KillAll | WinCondition::Event) => {
                if let Some(enemy) = targets.finisher_target {
                    Some(enemy.body.at)
                } else if !is_attacking {
                    targets.enemies.first().map(|enemy| enemy.body.at)
                } else if let Some(position) = find_health_pickup(sim, player) {
                    Some(position)
                } else {
                    Some(self.update_strafe_goal(&sim.me(player)))
                }
            }
        }
    }

    fn update_strafe_goal(&mut self, agent: &AgentContext) -> Point {
        let position = agent.body.at;
        if let Some(goal) = self.strafe_goal
            && STRAFE_GOAL_RANGE.contains(&goal.axis_distance(position))
        {
            return goal;
        }
        self.is_strafing_left = !self.is_strafing_left;
        let offset = if self.is_strafing_left { -STRAFE_DISTANCE } else { 2 * STRAFE_DISTANCE };
        let goal = agent.find_walk_limit(position, position.x + offset);
        self.strafe_goal = Some(goal);
        goal
    }

    fn steer_to_goal(
        &mut self,
        sim: &Sim,
        player: Actor,
        goal: Option<Point>,
        is_attacking: bool,
    ) -> Controls {
        let agent = sim.me(player);
        let kind = sim.kind_of(player);
        // Digging starts when there is no walking path, and continues until the next attack.
        let should_dig = self.style == Style::Push
            && kind.dig_params().is_some()
            && (self.is_stuck() || self.is_digging)
            && !is_attacking;
        if should_dig != self.is_digging && agent.body.is_supported() {
            self.is_digging = should_dig;
            self.navigator = None;
        }
        let dig_params = if self.is_digging { kind.dig_params() } else { None };
        let navigator = self.navigator.get_or_insert_with(|| {
            Navigator::with_method(kind.navigator, agent.physics, dig_params)
        });
        let controls =
            navigator.steer(&mut self.planner, agent.physics, agent.body, &agent.space(), goal);
        self.planner.think(agent.terrain);
        controls
    }
}

struct AutopilotTargets<'a> {
    /// All enemies, nearest first.
    enemies: Vec<Actor<'a>>,
    /// The nearest staggered enemy within [`DETOUR_RADIUS`].
    finisher_target: Option<Actor<'a>>,
}

/// Returns the position of a pickup within [`DETOUR_RADIUS`], if `player` is damaged.
fn find_health_pickup(sim: &Sim, player: Actor) -> Option<Point> {
    if player.health.0 >= player.max_health.0 {
        return None;
    }
    let mut positions = sim.corpses_and_pickups().pickups.iter().map(|pickup| pickup.position);
    positions.find(|position| position.is_within(DETOUR_RADIUS, player.body.at))
}

fn is_finisher(weapon: &Weapon) -> bool {
    weapon.finisher.0 > 0
}

/// Crater weapons are excluded, because they could destroy the autopilot's own path.
fn is_basic_ranged_weapon(weapon: &Weapon) -> bool {
    weapon.get_ballistics().is_some() && weapon.get_crater_radius().is_none() && weapon.mana == 0
}

/// Returns controls that fire the first weapon that passes `is_eligible` and can hit `target`.
fn aim_weapon(
    agent: &AgentContext,
    target: AtomRect,
    is_eligible: fn(&Weapon) -> bool,
) -> Option<Controls> {
    agent.weapons.iter().filter(|(_, weapon)| is_eligible(weapon)).find_map(|(id, weapon)| {
        let aim = solve_aim(agent, weapon, target)?;
        Some(Controls { aim, fire: Some(id), ..Controls::default() })
    })
}

/// Returns controls that fire a crater weapon toward `goal`, to clear the terrain in between.
fn aim_crater_weapon(agent: &AgentContext, goal: Point) -> Option<Controls> {
    let (id, _) = agent.weapons.iter().find(|(_, weapon)| weapon.get_crater_radius().is_some())?;
    let aim = agent.physics.size().at(goal).centre() - Weapon::get_muzzle_position(agent.rect());
    Some(Controls { aim, fire: Some(id), ..Controls::default() })
}
