//! Removes dead actors, and updates the corpses and health pickups that they leave.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::sleep::Awake;
use super::terrain::{EditQueue, TerrainResource};
use crate::base::{ActorId, AtomRect, Atoms, Facing, Point, Size, TICKS_PER_SECOND, Ticks};
use crate::body::Body;
use crate::combat::{Corpse, Health, MaxHealth, Pickup, StatusEffects, TeamId};
use crate::sim::components::Identity;
use crate::sim::definitions::kind::{Kind, Kinds};
use crate::sim::events::{ActorEvent, EventLog};
use crate::sim::match_state::MatchState;
use crate::terrain::{Edit, Space};

/// The number of corpses above which the oldest are removed.
const MAX_CORPSES: usize = 500;
const PICKUP_LIFETIME: Ticks = Ticks(20 * TICKS_PER_SECOND);
/// The distance on each axis within which a player collects a pickup.
const PICKUP_RANGE: Atoms = 5;
/// The constant fall speed of corpses and pickups, in atoms per tick.
const FALL_SPEED: Atoms = 3;
/// The collider width of corpses and pickups.
const FALLING_OBJECT_WIDTH: Atoms = 4;
/// The collider height of corpses and pickups.
const FALLING_OBJECT_HEIGHT: Atoms = 2;

/// The objects that dead actors have left.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub struct CorpsesAndPickups {
    /// The corpses, oldest first. The oldest are removed when there are more than 500.
    pub corpses: Vec<Corpse>,
    /// The health pickups, oldest first. Each expires after 20 seconds.
    pub pickups: Vec<Pickup>,
}

/// Lethal damage. A death by leaving the terrain has none.
#[derive(Clone, Copy)]
pub(crate) struct Kill {
    pub victim: ActorId,
    pub killer: Option<ActorId>,
    /// The damage in excess of the victim's remaining health.
    pub overkill: i32,
    pub is_finisher: bool,
}

/// The lethal hits of this tick.
#[derive(Resource, Default)]
pub(crate) struct KillQueue(pub Vec<Kill>);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct DeathQuery {
    entity: Entity,
    identity: &'static Identity,
    body: &'static Body,
    facing: &'static Facing,
    health: &'static Health,
    max_health: &'static MaxHealth,
    status_effects: &'static mut StatusEffects,
}

/// A sleeping actor does not move, so it can die only if its health has changed.
type AwakeOrDamaged = Or<(Awake, Changed<Health>)>;

/// Despawns each mortal actor that has no health left or is out of bounds, in actor id order.
pub(crate) fn remove_dead_actors(
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    mut kill_queue: ResMut<KillQueue>,
    mut params: DeathParams,
    mut actors: Query<DeathQuery, AwakeOrDamaged>,
    mut commands: Commands,
) {
    let mut dead_actors = Vec::new();
    let mut min_player_health_fraction = 1.0_f64;
    for actor in &mut actors {
        let kind = kinds.get(actor.identity.kind);
        let is_dead = !actor.identity.is_immortal
            && (actor.health.is_depleted() || terrain.0.is_out_of_bounds(kind.size, actor.body.at));
        if is_dead {
            dead_actors.push(actor);
        } else if kind.player {
            let health_fraction = actor.health.to_fraction(*actor.max_health);
            min_player_health_fraction = min_player_health_fraction.min(health_fraction);
        }
    }
    dead_actors.sort_unstable_by_key(|actor| actor.identity.id);

    let kills = &mut kill_queue.0;
    kills.sort_unstable_by_key(|kill| kill.victim);
    for mut actor in dead_actors {
        let kill_index = kills.binary_search_by_key(&actor.identity.id, |kill| kill.victim).ok();
        let kill = kill_index.map(|index| kills[index]);
        let kind = kinds.get(actor.identity.kind);
        params.apply_death_effects(&mut actor, kind, kill, min_player_health_fraction);
        commands.entity(actor.entity).try_despawn();
    }
    kills.clear();
}

/// The resources that a death writes to, and the clock.
#[derive(SystemParam)]
pub(crate) struct DeathParams<'w> {
    clock: Res<'w, Clock>,
    match_state: ResMut<'w, MatchState>,
    corpses_and_pickups: ResMut<'w, CorpsesAndPickups>,
    edit_queue: ResMut<'w, EditQueue>,
    events: ResMut<'w, EventLog>,
}

impl DeathParams<'_> {
    /// Emits the death event of `actor`, and creates its crater, corpse and health pickup. The size
    /// of the pickup depends on `min_player_health_fraction`.
    fn apply_death_effects(
        &mut self,
        actor: &mut DeathQueryItem,
        kind: &Kind,
        kill: Option<Kill>,
        min_player_health_fraction: f64,
    ) {
        let Identity { id, team, .. } = *actor.identity;
        let config = &kind.death;
        let position = actor.body.at;
        let now = self.clock.0;
        // A `burst` threshold of 0 disables bursting by overkill.
        let burst = kill.is_some_and(|kill| {
            kill.is_finisher || (config.burst > 0 && kill.overkill >= config.burst)
        });
        let killer = kill.and_then(|kill| kill.killer);
        self.events.emit_actor_event(id, ActorEvent::Death { by: killer, position, burst });
        self.match_state.has_player_died |= team == TeamId::Players;
        if config.crater > 0 {
            self.edit_queue.0.push(Edit::crater(kind.size.at(position).centre(), config.crater));
        }

        // A corpse or a pickup outside the terrain would be lost at once.
        let Some(kill) = kill else { return };
        if !burst {
            let corpse = Corpse { actor: id, team, position, facing: *actor.facing, died_at: now };
            self.corpses_and_pickups.corpses.push(corpse);
        }
        if config.drop > 0 {
            let drop_chance = config.drop_chance;
            let should_drop = kill.is_finisher || actor.status_effects.rng.chance(drop_chance);
            if should_drop {
                let health = config.compute_health_drop(min_player_health_fraction);
                self.corpses_and_pickups.pickups.push(Pickup { position, health, dropped_at: now });
                self.events.emit_actor_event(id, ActorEvent::Drop(health));
            }
        }
    }
}

/// Applies gravity to corpses and pickups, removes the expired ones, and gives each pickup to the
/// first injured player in range.
pub(crate) fn update_corpses_and_pickups(
    clock: Res<Clock>,
    terrain: Res<TerrainResource>,
    kinds: Res<Kinds>,
    mut corpses_and_pickups: ResMut<CorpsesAndPickups>,
    mut events: ResMut<EventLog>,
    mut actors: Query<(&Identity, &Body, &MaxHealth, &mut Health)>,
) {
    let CorpsesAndPickups { corpses, pickups } = &mut *corpses_and_pickups;
    let space = terrain.0.space(Size::new(FALLING_OBJECT_WIDTH, FALLING_OBJECT_HEIGHT));
    corpses.drain(..corpses.len().saturating_sub(MAX_CORPSES));
    corpses.retain_mut(|corpse| {
        apply_gravity(&mut corpse.position, &space);
        !space.is_lost(corpse.position)
    });
    if pickups.is_empty() {
        return;
    }

    let mut players: Vec<_> =
        actors.iter_mut().filter(|(identity, ..)| identity.team == TeamId::Players).collect();
    players.sort_unstable_by_key(|(identity, ..)| identity.id);
    pickups.retain_mut(|pickup| {
        let pickup_area = AtomRect::from_atom(pickup.position).grown(PICKUP_RANGE, PICKUP_RANGE);
        for (identity, body, max_health, health) in &mut players {
            let kind = kinds.get(identity.kind);
            let health_gain = pickup.health.min(max_health.0 - health.0);
            if health_gain > 0 && kind.size.at(body.at).overlaps(pickup_area) {
                health.0 += health_gain;
                events.emit_actor_event(identity.id, ActorEvent::Heal(health_gain));
                return false;
            }
        }
        apply_gravity(&mut pickup.position, &space);
        !space.is_lost(pickup.position) && clock.0.since(pickup.dropped_at) < PICKUP_LIFETIME
    });
}

fn apply_gravity(position: &mut Point, space: &Space) {
    position.y += space.measure_clearance_below(*position, FALL_SPEED);
}
