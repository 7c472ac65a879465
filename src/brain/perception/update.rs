//! The per-tick update of [`Perception`]: hearing, the ally scan and the sight check.

use super::breadcrumbs::{Breadcrumb, BreadcrumbTrail};
use super::config::PerceptionConfig;
use super::hearing::NoisePropagation;
use super::proximity_grid::ProximityGrid;
use super::sight::{SightStimulus, can_see_actor, has_line_of_sight};
use super::state::Perception;
use crate::base::{ActorId, Point};
use crate::brain::agent::AgentContext;
use crate::brain::memory::state::Memory;
use crate::combat::{Corpse, TeamId, WeaponAction};

/// An agent that is tracking its target and has found its pack scans for allies only once per this
/// many sight checks.
const SIGHT_CHECKS_PER_ALLY_SCAN: u32 = 4;
/// The offset from a breadcrumb to its sight ray's target, so that uneven ground does not hide it.
const BREADCRUMB_RAY_OFFSET: Point = Point::new(0, -4);
/// The offset from a corpse's position, which is in the ground, to its sight ray's target.
const CORPSE_RAY_OFFSET: Point = Point::new(0, -2);

/// What enemies can perceive of one player.
pub(crate) struct PlayerStimulus {
    pub sight: SightStimulus,
    pub trail: BreadcrumbTrail,
}

/// Everything that can be perceived on one tick. Only the perception stage may read it.
#[derive(Clone, Copy)]
pub(crate) struct PerceptionInput<'a> {
    /// The players, sorted by id.
    pub players: &'a [PlayerStimulus],
    /// The enemies that are the infighting target of another enemy.
    pub infighting_targets: &'a [SightStimulus],
    pub ally_grid: &'a ProximityGrid,
    pub corpses: &'a [Corpse],
    /// This tick's noises, oldest first.
    pub noises: &'a [NoisePropagation],
}

impl Perception {
    /// Updates hearing, and runs the ally scan and the sight check if they are due.
    #[inline]
    pub(crate) fn update(
        &mut self,
        agent: &AgentContext,
        config: &PerceptionConfig,
        memory: &Memory,
        input: &PerceptionInput,
    ) {
        let noises = if config.hears { input.noises } else { &[] };
        self.heard = noises
            .iter()
            .rfind(|noise| noise.is_audible_at(agent.eye_position(), agent.terrain))
            .map(NoisePropagation::origin);

        let is_sight_check_due = config.get_next_sight_tick(agent.id, agent.now) == agent.now;
        if is_sight_check_due && self.is_ally_scan_due(agent, config, memory) {
            self.scan_allies(agent, config, memory, input.ally_grid);
        }
        // A wind-up checks sight on every tick, so that the aim uses the target's current position.
        if is_sight_check_due || agent.weapon_state.winding().is_some() {
            self.check_sight(agent, config, memory, input);
        }
    }

    fn is_ally_scan_due(
        &self,
        agent: &AgentContext,
        config: &PerceptionConfig,
        memory: &Memory,
    ) -> bool {
        if memory.contact().is_none() || self.get_pack_members().is_empty() {
            return true;
        }
        let sight_check_index = agent.now.0.wrapping_add(agent.id.0) / config.look_every.0.max(1);
        sight_check_index.is_multiple_of(SIGHT_CHECKS_PER_ALLY_SCAN)
    }

    fn scan_allies(
        &mut self,
        agent: &AgentContext,
        config: &PerceptionConfig,
        memory: &Memory,
        grid: &ProximityGrid,
    ) {
        self.ally_scan_tick = agent.now;
        self.scanned_all_allies = !memory.is_empty();
        let candidates =
            if self.scanned_all_allies { &grid.all_allies } else { &grid.informed_allies };
        let estimate_cutoff = memory.get_ally_estimate_cutoff();
        self.allies.clear();
        for ally in candidates.find_nearest(agent.id, agent.body.at, config.sight, estimate_cutoff)
        {
            if has_line_of_sight(agent, ally.head_position) {
                self.allies.push(*ally);
            }
        }
    }

    fn check_sight(
        &mut self,
        agent: &AgentContext,
        config: &PerceptionConfig,
        memory: &Memory,
        input: &PerceptionInput,
    ) {
        let infighting_target = input
            .infighting_targets
            .iter()
            .find(|enemy| Some(enemy.actor) == memory.infighting_target());
        let candidates = input.players.iter().map(|player| &player.sight).chain(infighting_target);

        self.removed_actors.clear();
        for threat in &self.threats {
            if !candidates.clone().any(|candidate| candidate.actor == threat.actor) {
                self.removed_actors.push(threat.actor);
            }
        }

        self.threats.clear();
        for candidate in candidates {
            if can_see_actor(agent, config, memory.is_alert(), candidate) {
                self.threats.push(*candidate);
            }
        }

        self.breadcrumb = self.find_breadcrumb(agent, config, memory, input);
        self.revivable_corpse = find_revivable_corpse(agent, input.corpses);
        self.sight_tick = agent.now;
    }

    /// Returns the value for the `breadcrumb` field. `threats` must already be up to date.
    fn find_breadcrumb(
        &self,
        agent: &AgentContext,
        config: &PerceptionConfig,
        memory: &Memory,
        input: &PerceptionInput,
    ) -> Option<Breadcrumb> {
        let target = memory.target_id()?;
        if self.threats.iter().any(|threat| threat.actor == target) {
            return None;
        }
        let trail = &input.players.iter().find(|player| player.sight.actor == target)?.trail;
        // The number of breadcrumbs tested has no limit. With a limit, hidden breadcrumbs would
        // displace visible ones, and so leak information about the hidden target.
        trail
            .iter_newest_first()
            .take_while(|breadcrumb| breadcrumb.created_at > memory.latest_stimulus_tick())
            .find(|breadcrumb| {
                breadcrumb.position.is_within(config.sight, agent.body.at)
                    && has_line_of_sight(agent, breadcrumb.position + BREADCRUMB_RAY_OFFSET)
            })
    }
}

/// Returns the nearest visible enemy corpse in range of the agent's first reviving weapon.
fn find_revivable_corpse(agent: &AgentContext, corpses: &[Corpse]) -> Option<ActorId> {
    if corpses.is_empty() {
        return None;
    }
    let (_, weapon) =
        agent.weapons.iter().find(|(_, weapon)| matches!(weapon.action, WeaponAction::Revive))?;
    let range_bounds = weapon.range.compute_bounds(agent.rect());
    corpses
        .iter()
        .filter(|corpse| corpse.team == TeamId::Enemies && range_bounds.contains(corpse.position))
        .filter(|corpse| has_line_of_sight(agent, corpse.position + CORPSE_RAY_OFFSET))
        .min_by_key(|corpse| corpse.position.distance_squared(agent.body.at))
        .map(|corpse| corpse.actor)
}
