//! An agent's memory, and its update from each type of stimulus.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::config::MemoryConfig;
use super::target_estimate::{StimulusType, TargetEstimate, estimate_velocity};
use super::tracked_target::TrackedTarget;
use crate::base::save_format::{SaveError, validate_position};
use crate::base::{ActorId, Atoms, Fixed, Point, Ticks};
use crate::brain::agent::AgentContext;
use crate::brain::perception::proximity_grid::AllyInfo;
use crate::brain::perception::sight::SightStimulus;
use crate::brain::perception::state::Perception;

/// An agent within this distance of the estimated position has reached it.
const SEARCH_ARRIVAL_RADIUS: Atoms = 10;

/// An ally's estimate that the agent accepts once [`MemoryConfig::alarm_delay`] has elapsed.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct PendingAlert {
    ally: AllyInfo,
    accept_tick: Ticks,
}

/// Restricts target selection to one other enemy, during infighting.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct AggroOverride {
    target: ActorId,
    end_tick: Ticks,
}

/// An agent's target, and the rest of its information about other actors.
///
/// ```
/// use quarry2d::brain::StimulusType;
/// use quarry2d::level::Level;
///
/// let level = Level::parse("example", "terrain = { scale = 8, map = \"....\\n.hP.\\ndddd\" }")?;
/// let mut sim = level.start();
/// for _ in 0..10 {
///     sim.tick();
/// }
/// let estimate = sim.actors().find_map(|actor| actor.memory.lead()).unwrap();
/// assert_eq!(estimate.source, StimulusType::Sight);
/// assert_eq!(estimate.actor, sim.player().map(|player| player.identity.id));
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Memory {
    /// The ally that shared the current estimate, or `None` if the agent perceived it directly.
    pub informant: Option<ActorId>,
    /// The foot position of the nearest ally when the agent last saw one, in atoms.
    pub last_ally_position: Option<Point>,
    /// The nearest visible corpse that the agent can revive.
    pub revivable_corpse: Option<ActorId>,
    tracked_targets: SmallVec<[TrackedTarget; 1]>,
    estimate: Option<TargetEstimate>,
    /// The tick on which the agent reached the estimated position, or the end of its path there.
    search_start_tick: Option<Ticks>,
    /// The maximum [`TargetEstimate::sensed_at`] of all estimates that the agent has had.
    latest_stimulus_tick: Ticks,
    pending_alert: Option<PendingAlert>,
    aggro_override: Option<AggroOverride>,
    alerted_at: Ticks,
    is_ambusher: bool,
    /// Whether the agent is an ambusher that has heard a noise, and so stays alert.
    is_ambusher_alerted: bool,
}

impl Memory {
    /// Creates an empty memory. If `is_ambusher`, a noise makes an idle agent alert, but does not
    /// make it investigate.
    pub(crate) fn new(is_ambusher: bool) -> Self {
        Self { is_ambusher, ..Self::default() }
    }

    /// Returns the agent's target.
    pub fn target_id(&self) -> Option<ActorId> {
        self.estimate?.actor
    }

    /// Returns the enemy that the agent targets because of a faction rule.
    pub fn infighting_target(&self) -> Option<ActorId> {
        self.aggro_override.map(|aggro| aggro.target)
    }

    /// Returns the target's record, if the target is in view or was within
    /// [`MemoryConfig::patience`].
    pub fn contact(&self) -> Option<&TrackedTarget> {
        let target = self.target_id()?;
        self.tracked_targets.iter().find(|tracked| tracked.last_sighting.actor == target)
    }

    /// Returns the estimate of the target's position.
    pub fn lead(&self) -> Option<TargetEstimate> {
        self.estimate
    }

    /// Returns whether the agent has reached the estimated position, and is searching around it.
    pub fn has_reached_estimate(&self) -> bool {
        self.search_start_tick.is_some()
    }

    /// Returns whether the agent has no estimate, pending alert, infighting target or tracked
    /// actor.
    pub fn is_empty(&self) -> bool {
        self.estimate.is_none()
            && self.pending_alert.is_none()
            && self.aggro_override.is_none()
            && self.tracked_targets.is_empty()
    }

    /// Returns whether the agent is alert, and so sees in all directions.
    pub fn is_alert(&self) -> bool {
        self.estimate.is_some() || self.pending_alert.is_some() || self.is_ambusher_alerted
    }

    /// Returns the last tick on which the agent received an estimate while it had no target.
    pub fn alerted_at(&self) -> Ticks {
        self.alerted_at
    }

    pub(crate) fn latest_stimulus_tick(&self) -> Ticks {
        self.latest_stimulus_tick
    }

    /// Returns the estimate that allies can copy. Estimates of an unidentified source or of an
    /// infighting target are not shared.
    pub(crate) fn shared_estimate(&self) -> Option<TargetEstimate> {
        self.estimate.filter(|estimate| estimate.actor.is_some() && self.aggro_override.is_none())
    }

    /// Returns the tick after which an ally's estimate must have been sensed to be accepted.
    ///
    /// None is accepted while the agent tracks an actor, is infighting, or has yet to reach an
    /// estimate of a target that it perceived directly.
    pub(crate) fn get_ally_estimate_cutoff(&self) -> Ticks {
        let has_unvisited_own_estimate = self.shared_estimate().is_some()
            && self.informant.is_none()
            && !self.has_reached_estimate();
        let rejects_all = has_unvisited_own_estimate
            || !self.tracked_targets.is_empty()
            || self.aggro_override.is_some();
        if rejects_all { Ticks(u32::MAX) } else { self.latest_stimulus_tick }
    }

    /// Processes `perception`, expires old information and selects a target. `reached_goal` is the
    /// move goal, if the agent has reached it or the end of a partial path to it.
    pub(crate) fn update(
        &mut self,
        agent: &AgentContext,
        config: &MemoryConfig,
        perception: &Perception,
        reached_goal: Option<Point>,
    ) {
        self.revivable_corpse = perception.revivable_corpse;
        if perception.sight_tick == agent.now {
            self.process_sight(agent, perception);
            self.process_allies(agent, config, &perception.allies);
        }
        if self.should_end_infighting(agent, config, perception) {
            self.clear_aggro();
        }
        self.tracked_targets.retain(|tracked| {
            tracked.is_in_view || agent.now.since(tracked.seen_at) <= config.patience
        });
        if let Some(target) = self.select_target(agent) {
            self.set_target(agent, target);
        }
        if self.target_id().is_some_and(|target| perception.removed_actors.contains(&target)) {
            self.clear_estimate();
        }
        if let Some(alert) = self.pending_alert.take_if(|alert| agent.now >= alert.accept_tick) {
            self.accept_ally_estimate(&alert.ally, agent.now);
        }
        if let Some(noise_position) = perception.heard {
            self.process_noise(agent, config, noise_position);
        }
        if self.tracked_targets.is_empty() {
            self.update_search(agent, config, reached_goal);
        }
    }

    /// Replaces [`Self::update`] for an agent with the level key `hunt`, which targets the nearest
    /// of `players` without perceiving it.
    pub(crate) fn reveal_nearest_player(
        &mut self,
        agent: &AgentContext,
        perception: &Perception,
        players: impl Iterator<Item = SightStimulus>,
    ) {
        self.revivable_corpse = perception.revivable_corpse;
        let nearest_player =
            players.min_by_key(|player| (player.at.distance_squared(agent.body.at), player.actor));
        let Some(player) = nearest_player else {
            self.tracked_targets.clear();
            self.clear_estimate();
            return;
        };
        // Usually nothing is removed, and this test is cheaper than `retain`.
        if self.tracked_targets.iter().any(|tracked| tracked.last_sighting.actor != player.actor) {
            self.tracked_targets.retain(|tracked| tracked.last_sighting.actor == player.actor);
        }
        let target = self.record_sighting(player, agent.now);
        self.set_target(agent, target);
    }

    /// Makes the enemy `attacker` the agent's infighting target for `duration`.
    pub(crate) fn set_aggro_target(
        &mut self,
        agent_id: ActorId,
        attacker: ActorId,
        attack_origin: Point,
        now: Ticks,
        duration: Ticks,
    ) {
        if self.infighting_target() != Some(attacker) {
            self.clear_aggro();
            self.record_stimulus(agent_id, Some(attacker), attack_origin, StimulusType::Hit, now);
        }
        self.aggro_override = Some(AggroOverride { target: attacker, end_tick: now + duration });
    }

    /// Makes an agent that has no estimate investigate an unidentified stimulus at `position`.
    pub(crate) fn report_stimulus(
        &mut self,
        agent_id: ActorId,
        position: Point,
        source: StimulusType,
        now: Ticks,
    ) {
        if self.estimate.is_none() {
            self.record_stimulus(agent_id, None, position, source, now);
        }
    }

    /// Processes a hit from the opposing team. It ends any infighting, and `attacker` becomes the
    /// target unless the agent is tracking an actor.
    pub(crate) fn report_hit(
        &mut self,
        agent_id: ActorId,
        attacker: ActorId,
        attack_origin: Point,
        now: Ticks,
    ) {
        self.clear_aggro();
        if self.tracked_targets.is_empty() {
            self.record_stimulus(agent_id, Some(attacker), attack_origin, StimulusType::Hit, now);
        }
    }

    /// Clears the tracked actors, the estimate, the pending alert and the infighting target.
    pub(crate) fn clear_targets(&mut self) {
        self.tracked_targets.clear();
        self.pending_alert = None;
        self.aggro_override = None;
        self.clear_estimate();
    }

    fn process_sight(&mut self, agent: &AgentContext, perception: &Perception) {
        self.tracked_targets
            .retain(|tracked| !perception.removed_actors.contains(&tracked.last_sighting.actor));
        for tracked in &mut self.tracked_targets {
            tracked.is_in_view = false;
        }
        for threat in &perception.threats {
            self.record_sighting(*threat, agent.now);
        }
        // If the target is still in view, `set_target` restores `Sight` later in this update.
        if let Some(estimate) = &mut self.estimate
            && estimate.source == StimulusType::Sight
            && self.informant.is_none()
        {
            estimate.source = StimulusType::LastKnownPosition;
        }
        if let Some(breadcrumb) = perception.breadcrumb
            && let Some(previous) = self.estimate
        {
            let estimate = TargetEstimate {
                actor: previous.actor,
                at: breadcrumb.position,
                velocity: estimate_velocity(previous.velocity, agent.body.at, breadcrumb.position),
                sensed_at: breadcrumb.created_at,
                source: StimulusType::Trail,
                witness: agent.id,
            };
            self.set_estimate(estimate, None, agent.now);
        }
    }

    /// Records the nearest ally's position, and selects the best new estimate among `allies`. An
    /// agent with a target accepts that estimate at once, and one without after `alarm_delay`.
    fn process_allies(&mut self, agent: &AgentContext, config: &MemoryConfig, allies: &[AllyInfo]) {
        let nearest_ally =
            allies.iter().min_by_key(|ally| ally.position.distance_squared(agent.body.at));
        if let Some(ally) = nearest_ally {
            self.last_ally_position = Some(ally.position);
        }

        let cutoff = self.get_ally_estimate_cutoff();
        let best_informant =
            allies.iter().filter(|ally| ally.estimate_tick() > cutoff).min_by_key(|ally| {
                let source = ally.shared_estimate.map(|estimate| estimate.source);
                (source, Reverse(ally.estimate_tick()))
            });
        let Some(&ally) = best_informant else {
            return;
        };
        if self.target_id().is_some() {
            self.accept_ally_estimate(&ally, agent.now);
        } else {
            // A newer estimate replaces a pending one without restarting the delay.
            let accept_tick = self
                .pending_alert
                .map_or(agent.now + config.alarm_delay, |alert| alert.accept_tick);
            self.pending_alert = Some(PendingAlert { ally, accept_tick });
        }
    }

    fn process_noise(&mut self, agent: &AgentContext, config: &MemoryConfig, position: Point) {
        self.is_ambusher_alerted |= self.is_ambusher;
        let should_investigate = match self.estimate {
            None => !self.is_ambusher,
            // The origin of a recent hit locates the target better than the noise of its impact.
            Some(estimate) => {
                estimate.source != StimulusType::Hit
                    || agent.now.since(estimate.sensed_at) > config.patience
            }
        };
        if should_investigate && self.tracked_targets.is_empty() {
            let target = self.target_id();
            self.record_stimulus(agent.id, target, position, StimulusType::Sound, agent.now);
        }
    }

    /// Starts the search timer at the estimated position, and clears an expired estimate.
    fn update_search(
        &mut self,
        agent: &AgentContext,
        config: &MemoryConfig,
        reached_goal: Option<Point>,
    ) {
        let Some(estimate) = self.estimate else {
            return;
        };
        let age = agent.now.since(estimate.sensed_at);
        // While new estimates keep arriving the target is not lost, so no search starts.
        let is_stale = age > config.patience;
        let has_arrived = reached_goal == Some(estimate.at)
            || estimate.at.is_within(SEARCH_ARRIVAL_RADIUS, agent.body.at);
        if is_stale && has_arrived && self.search_start_tick.is_none() {
            self.search_start_tick = Some(agent.now);
        }
        let is_search_over = self
            .search_start_tick
            .is_some_and(|start_tick| agent.now.since(start_tick) >= config.search_time);
        if is_search_over || age > config.forget_after {
            self.clear_estimate();
        }
    }

    fn should_end_infighting(
        &self,
        agent: &AgentContext,
        config: &MemoryConfig,
        perception: &Perception,
    ) -> bool {
        let Some(aggro) = self.aggro_override else {
            return false;
        };
        let is_nearby_player = |threat: &SightStimulus| {
            threat.actor != aggro.target && threat.at.is_within(config.attention, agent.body.at)
        };
        agent.now >= aggro.end_tick
            || self.target_id() != Some(aggro.target)
            || perception.threats.iter().any(is_nearby_player)
    }

    /// Ends any infighting, and removes all information about the infighting target.
    fn clear_aggro(&mut self) {
        let Some(aggro) = self.aggro_override.take() else {
            return;
        };
        self.tracked_targets.retain(|tracked| tracked.last_sighting.actor != aggro.target);
        if self.target_id() == Some(aggro.target) {
            self.clear_estimate();
        }
    }

    /// Inserts or updates the record of a visible actor, and returns it.
    #[inline]
    fn record_sighting(&mut self, sighting: SightStimulus, now: Ticks) -> TrackedTarget {
        let mut record = TrackedTarget { last_sighting: sighting, seen_at: now, is_in_view: true };
        let existing_record = self
            .tracked_targets
            .iter_mut()
            .find(|tracked| tracked.last_sighting.actor == sighting.actor);
        match existing_record {
            Some(existing) => {
                record.last_sighting.ground_position =
                    sighting.ground_position.or(existing.last_sighting.ground_position);
                *existing = record;
            }
            None => self.tracked_targets.push(record),
        }
        record
    }

    /// Returns the best tracked actor. In order, it prefers the current target, an actor in view,
    /// one in front, and the nearest.
    fn select_target(&self, agent: &AgentContext) -> Option<TrackedTarget> {
        let is_eligible = |tracked: &&TrackedTarget| {
            self.infighting_target().is_none_or(|target| target == tracked.last_sighting.actor)
        };
        let get_sort_key = |tracked: &&TrackedTarget| {
            let sighting = &tracked.last_sighting;
            let is_new_target = Some(sighting.actor) != self.target_id();
            let is_behind = (sighting.at.x - agent.body.at.x) * agent.facing.sign() < 0;
            let distance_squared = sighting.at.distance_squared(agent.body.at);
            (is_new_target, !tracked.is_in_view, is_behind, distance_squared, sighting.actor)
        };
        self.tracked_targets.iter().filter(is_eligible).min_by_key(get_sort_key).copied()
    }

    /// Sets the estimate from the last sighting of `target`, unless `target` is already the target
    /// and is hidden: the estimate may then be newer than the sighting.
    #[inline]
    fn set_target(&mut self, agent: &AgentContext, target: TrackedTarget) {
        let sighting = target.last_sighting;
        if !target.is_in_view && self.target_id() == Some(sighting.actor) {
            return;
        }
        // An airborne target's estimate is its take-off position. The ground directly below it
        // would send the agent into every pit that the target jumps over.
        let position = sighting.ground_position.unwrap_or(sighting.at);
        let velocity = if position == sighting.at {
            sighting.velocity.x
        } else {
            estimate_velocity(sighting.velocity.x, position, sighting.at)
        };
        let estimate = TargetEstimate {
            actor: Some(sighting.actor),
            at: position,
            velocity,
            sensed_at: target.seen_at,
            source: StimulusType::Sight,
            witness: agent.id,
        };
        self.set_estimate(estimate, None, agent.now);
    }

    fn accept_ally_estimate(&mut self, ally: &AllyInfo, now: Ticks) {
        if let Some(estimate) = ally.shared_estimate
            && estimate.sensed_at > self.get_ally_estimate_cutoff()
        {
            self.set_estimate(estimate, Some(ally.actor), now);
        }
    }

    /// Sets the estimate from a stimulus that gives a position but no velocity.
    fn record_stimulus(
        &mut self,
        witness: ActorId,
        target: Option<ActorId>,
        position: Point,
        source: StimulusType,
        now: Ticks,
    ) {
        let estimate = TargetEstimate {
            actor: target,
            at: position,
            velocity: Fixed::ZERO,
            sensed_at: now,
            source,
            witness,
        };
        self.set_estimate(estimate, None, now);
    }

    #[inline]
    fn set_estimate(&mut self, estimate: TargetEstimate, informant: Option<ActorId>, now: Ticks) {
        if self.target_id().is_none() {
            self.alerted_at = now;
        }
        self.estimate = Some(estimate);
        self.informant = informant;
        self.search_start_tick = None;
        self.latest_stimulus_tick = self.latest_stimulus_tick.max(estimate.sensed_at);
    }

    fn clear_estimate(&mut self) {
        self.estimate = None;
        self.informant = None;
        self.search_start_tick = None;
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        for target in &self.tracked_targets {
            target.last_sighting.validate_saved()?;
        }
        self.estimate.iter().try_for_each(TargetEstimate::validate_saved)?;
        self.pending_alert.iter().try_for_each(|alert| alert.ally.validate_saved())?;
        self.last_ally_position.map_or(Ok(()), validate_position)
    }
}
