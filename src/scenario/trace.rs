//! The JSON records of a trace. Field names are the trace keys in docs/command-line.md.

use serde::Serialize;

use crate::base::{ActorId, AtomRect, Atoms, Facing, Point, Size, Ticks, WeaponId};
use crate::brain::{Reason, State};
use crate::combat::{FactionResponse, HitReaction};
use crate::sim::{Actor, ActorEvent, EventType, Sim, SimEvent};

/// The actors, events and state hash after one tick. Serialised with `serde_json`, it is one line
/// of a trace.
#[derive(Serialize)]
pub struct TraceRecord<'a> {
    tick: Ticks,
    hash: String,
    actors: Vec<ActorRecord<'a>>,
    events: Vec<EventRecord<'a>>,
}

impl<'a> TraceRecord<'a> {
    /// Creates the record of the tick that `sim` has just simulated.
    pub fn from_sim(sim: &'a Sim) -> Self {
        Self {
            tick: sim.now(),
            hash: format!("{:016x}", sim.hash()),
            actors: sim.actors().map(|actor| ActorRecord::new(actor, sim)).collect(),
            events: sim.events().iter().map(|&event| EventRecord::new(event, sim)).collect(),
        }
    }
}

#[derive(Serialize)]
struct ActorRecord<'a> {
    id: &'a str,
    kind: &'a str,
    x: Atoms,
    y: Atoms,
    size: Size,
    facing: Facing,
    grounded: bool,
    health: i32,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    reaction: Option<HitReaction>,
    target: Option<&'a str>,
    input: InputRecord<'a>,
}

impl<'a> ActorRecord<'a> {
    fn new(actor: Actor, sim: &'a Sim) -> Self {
        let kind = sim.kind_of(actor);
        Self {
            id: sim.name(actor.identity.id),
            kind: &kind.name,
            x: actor.body.at.x,
            y: actor.body.at.y,
            size: kind.size,
            facing: *actor.facing,
            grounded: actor.body.grounded,
            health: actor.health.0,
            state: actor.decision.state,
            reaction: actor.condition.reaction(),
            target: actor.memory.target_id().map(|target| sim.name(target)),
            input: InputRecord::new(actor, sim),
        }
    }
}

/// An actor's controls, in the format of a script's `input` table.
#[derive(Serialize)]
struct InputRecord<'a> {
    r#move: i8,
    jump: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    climb: Option<i8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aim: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fire: Option<FireRecord<'a>>,
}

impl<'a> InputRecord<'a> {
    fn new(actor: Actor, sim: &'a Sim) -> Self {
        let controls = actor.controls;
        Self {
            r#move: controls.run,
            jump: controls.jump,
            climb: (controls.climb != 0).then_some(controls.climb),
            aim: (controls.aim != Point::ZERO).then_some(controls.aim),
            fire: controls.fire.map(|weapon| match weapon {
                WeaponId(0) => FireRecord::FirstWeapon(true),
                _ => FireRecord::NamedWeapon(get_weapon_name(sim, actor.identity.id, weapon)),
            }),
        }
    }
}

/// The first weapon is written as `true`, so that one kind's inputs can be replayed on another kind.
#[derive(Serialize)]
#[serde(untagged)]
enum FireRecord<'a> {
    FirstWeapon(bool),
    NamedWeapon(&'a str),
}

#[derive(Serialize)]
struct EventRecord<'a> {
    r#type: EventType,
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'a str>,
    #[serde(flatten)]
    payload: Option<EventPayload<'a>>,
}

impl<'a> EventRecord<'a> {
    fn new(event: SimEvent, sim: &'a Sim) -> Self {
        let payload = match event {
            SimEvent::Actor(id, actor_event) => {
                EventPayload::from_actor_event(id, actor_event, sim)
            }
            SimEvent::Edit(edit) | SimEvent::Request(edit) => {
                Some(EventPayload::Area { rect: edit.area.bounds() })
            }
            SimEvent::SandMoved(rect) | SimEvent::DoorOpened(rect) | SimEvent::DoorClosed(rect) => {
                Some(EventPayload::Area { rect })
            }
            SimEvent::Ended(_) => None,
        };
        Self {
            r#type: event.event_type(),
            actor: event.actor().map(|id| sim.name(id)),
            by: event.by().map(|id| sim.name(id)),
            payload,
        }
    }
}

/// The keys that depend on the event type. Variant names are not serialised.
#[derive(Serialize)]
#[serde(untagged)]
enum EventPayload<'a> {
    State { state: State, reason: Reason },
    Weapon { weapon: &'a str },
    Attack { weapon: &'a str, aim: Point },
    Position { at: Point },
    Summon { called: &'a str },
    Noise { at: Point, range: Atoms },
    Damage { damage: i32 },
    Reaction { reaction: HitReaction },
    Rule { rule: &'a str, response: FactionResponse },
    Health { health: i32 },
    Death { at: Point, burst: bool },
    Area { rect: AtomRect },
}

impl<'a> EventPayload<'a> {
    fn from_actor_event(id: ActorId, event: ActorEvent, sim: &'a Sim) -> Option<Self> {
        let payload = match event {
            ActorEvent::State(state, reason) => Self::State { state, reason },
            ActorEvent::Hit { damage, .. } | ActorEvent::EnvironmentDamage(damage) => {
                Self::Damage { damage }
            }
            ActorEvent::Alarm(index) => Self::Position { at: *sim.rules().alarms.get(index)? },
            ActorEvent::Summon(minion) => Self::Summon { called: sim.name(minion) },
            ActorEvent::WindUp(weapon) | ActorEvent::Dig(weapon) => {
                Self::Weapon { weapon: get_weapon_name(sim, id, weapon) }
            }
            ActorEvent::Attack(weapon, aim) => {
                Self::Attack { weapon: get_weapon_name(sim, id, weapon), aim }
            }
            ActorEvent::Impact(position) => Self::Position { at: position },
            ActorEvent::Death { position, burst, .. } => Self::Death { at: position, burst },
            ActorEvent::React(reaction) => Self::Reaction { reaction },
            ActorEvent::Drop(health) | ActorEvent::Heal(health) => Self::Health { health },
            ActorEvent::Rule { rule: rule_index, response, .. } => {
                let faction = sim.rules().factions.get(&sim.get_spawn_kind(id).faction)?;
                let (rule_name, _) = faction.rules.get_index(rule_index)?;
                Self::Rule { rule: rule_name, response }
            }
            ActorEvent::Noise { position, range } => Self::Noise { at: position, range },
            ActorEvent::Spawn
            | ActorEvent::Jump
            | ActorEvent::Arrive
            | ActorEvent::SecondWind
            | ActorEvent::Finished { .. } => return None,
        };
        Some(payload)
    }
}

fn get_weapon_name(sim: &Sim, actor: ActorId, weapon: WeaponId) -> &str {
    sim.get_spawn_kind(actor).weapons.names().nth(weapon.0.into()).unwrap_or_default()
}
