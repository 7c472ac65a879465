//! The events that a tick emits, and the log that collects them.

use bevy_ecs::prelude::Resource;
use serde::{Deserialize, Serialize};

use crate::base::{ActorId, AtomRect, Atoms, Point, WeaponId};
use crate::brain::{Reason, State};
use crate::combat::{FactionResponse, HitReaction};
use crate::script::Outcome;
use crate::terrain::Edit;

/// An event that the simulation emits. [`Sim::events`](super::Sim::events) returns those of the
/// last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SimEvent {
    /// An event that concerns the actor with this id.
    Actor(ActorId, ActorEvent),
    /// This edit changed the terrain.
    Edit(Edit),
    /// The game is asked to apply this edit, because
    /// [`Rules::game_edits_terrain`](super::Rules::game_edits_terrain) is set.
    Request(Edit),
    /// Falling material moved within this rectangle.
    #[serde(rename = "Slide")]
    SandMoved(AtomRect),
    /// The door with these bounds opened.
    #[serde(rename = "Opened")]
    DoorOpened(AtomRect),
    /// The door with these bounds closed.
    #[serde(rename = "Shut")]
    DoorClosed(AtomRect),
    /// The level ended with this outcome. The simulation continues to run.
    Ended(Outcome),
}

/// An event that concerns one actor. Positions and distances are in atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ActorEvent {
    /// The actor was spawned after the start of the level, or revived.
    Spawn,
    /// The actor's decision state, or the reason for that state, changed.
    State(State, Reason),
    /// The actor jumped.
    Jump,
    /// The actor stopped at the goal that it was ordered to reach.
    Arrive,
    /// The actor started the wind-up of this weapon.
    WindUp(WeaponId),
    /// The actor attacked with this weapon, along this aim vector.
    Attack(WeaponId, Point),
    /// The actor dug with this weapon.
    Dig(WeaponId),
    /// One of the actor's projectiles collided at this position.
    Impact(Point),
    /// The actor, or one of its projectiles, made a noise.
    Noise {
        /// The source of the noise.
        #[serde(rename = "at")]
        position: Point,
        /// The distance up to which the noise is audible. It is always positive.
        range: Atoms,
    },
    /// The actor was hit by an actor's attack.
    Hit {
        /// The attacker.
        by: ActorId,
        /// The damage in health points, which can exceed the remaining health.
        damage: i32,
    },
    /// The actor took this much damage from a hazard, or from a reported hit with no attacker.
    #[serde(rename = "Harmed")]
    EnvironmentDamage(i32),
    /// The actor activated the alarm point at this index in
    /// [`Rules::alarms`](super::Rules::alarms).
    Alarm(usize),
    /// The actor summoned or revived the actor with this id.
    Summon(ActorId),
    /// The actor started this hit reaction.
    React(HitReaction),
    /// The actor recovered from a stagger.
    SecondWind,
    /// Friendly fire triggered one of the rules of the actor's faction.
    Rule {
        /// The attacker.
        by: ActorId,
        /// The index of the rule in the faction's list.
        rule: usize,
        /// The rule's response.
        response: FactionResponse,
    },
    /// The actor was hit by a finisher while it was staggered.
    Finished {
        /// The attacker.
        by: ActorId,
    },
    /// The actor dropped a pickup that restores this much health.
    Drop(i32),
    /// The actor gained this much health from a pickup.
    Heal(i32),
    /// The actor died.
    Death {
        /// The killer, or `None` if the actor died of environment damage or fell out of bounds.
        by: Option<ActorId>,
        /// The bottom center of the body.
        #[serde(rename = "at")]
        position: Point,
        /// Whether overkill damage or a finisher destroyed the body, which leaves no corpse.
        burst: bool,
    },
}

/// The name of a [`SimEvent`] in traces and expectations. See [`SimEvent::event_type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is documented on the event that it names")]
#[non_exhaustive]
pub enum EventType {
    Spawn,
    State,
    Jump,
    Arrive,
    WindUp,
    Attack,
    Dig,
    Impact,
    Noise,
    Hit,
    React,
    SecondWind,
    Rule,
    Finished,
    Drop,
    Heal,
    Death,
    Alarm,
    Summon,
    Edit,
    Open,
    Shut,
    Won,
    Lost,
}

impl EventType {
    /// Returns whether [`SimEvent::by`] can return an actor for events of this type.
    pub(crate) fn has_instigator(self) -> bool {
        matches!(self, Self::Hit | Self::Rule | Self::Finished | Self::Death)
    }
}

impl ActorEvent {
    fn event_type(&self) -> EventType {
        match self {
            Self::Spawn => EventType::Spawn,
            Self::State(..) => EventType::State,
            Self::Jump => EventType::Jump,
            Self::Arrive => EventType::Arrive,
            Self::WindUp(_) => EventType::WindUp,
            Self::Attack(..) => EventType::Attack,
            Self::Dig(_) => EventType::Dig,
            Self::Impact(_) => EventType::Impact,
            Self::Noise { .. } => EventType::Noise,
            Self::Hit { .. } | Self::EnvironmentDamage(_) => EventType::Hit,
            Self::Alarm(_) => EventType::Alarm,
            Self::Summon(_) => EventType::Summon,
            Self::React(_) => EventType::React,
            Self::SecondWind => EventType::SecondWind,
            Self::Rule { .. } => EventType::Rule,
            Self::Finished { .. } => EventType::Finished,
            Self::Drop(_) => EventType::Drop,
            Self::Heal(_) => EventType::Heal,
            Self::Death { .. } => EventType::Death,
        }
    }
}

impl SimEvent {
    /// Returns the event's name in traces and expectations.
    pub fn event_type(&self) -> EventType {
        match self {
            Self::Actor(_, event) => event.event_type(),
            Self::Edit(_) | Self::Request(_) | Self::SandMoved(_) => EventType::Edit,
            Self::DoorOpened(_) => EventType::Open,
            Self::DoorClosed(_) => EventType::Shut,
            Self::Ended(Outcome::Won) => EventType::Won,
            Self::Ended(Outcome::Lost) => EventType::Lost,
        }
    }

    /// Returns the actor that the event concerns, if any.
    pub fn actor(&self) -> Option<ActorId> {
        if let Self::Actor(actor, _) = self { Some(*actor) } else { None }
    }

    /// Returns the instigator: the attacker of a hit, a faction rule, a finisher or a death.
    pub fn by(&self) -> Option<ActorId> {
        let Self::Actor(_, event) = *self else { return None };
        match event {
            ActorEvent::Hit { by, .. }
            | ActorEvent::Rule { by, .. }
            | ActorEvent::Finished { by } => Some(by),
            ActorEvent::Death { by, .. } => by,
            _ => None,
        }
    }
}

/// The simulation's output. No system reads it, so it is not hashed.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct EventLog {
    /// The events of the last completed tick, followed by those emitted since.
    pub events: Vec<SimEvent>,
    /// The number of leading `events` that belong to the last completed tick.
    pub published_count: usize,
}

impl EventLog {
    /// Returns the events of the last completed tick.
    pub fn get_published(&self) -> &[SimEvent] {
        &self.events[..self.published_count.min(self.events.len())]
    }

    /// Replaces the published events with those emitted since the last call.
    pub fn publish(&mut self) {
        self.events.drain(..self.get_published().len());
        self.published_count = self.events.len();
    }

    pub fn emit(&mut self, event: SimEvent) {
        self.events.push(event);
    }

    pub fn emit_actor_event(&mut self, actor: ActorId, event: ActorEvent) {
        self.emit(SimEvent::Actor(actor, event));
    }

    /// Calls `emit_events`, and then stably sorts the events that it emitted by actor id.
    ///
    /// A system that emits events while it iterates over a query needs this to be deterministic,
    /// because despawns and restores change the iteration order.
    pub fn emit_sorted_by_actor(&mut self, emit_events: impl FnOnce(&mut Self)) {
        let start_index = self.events.len();
        emit_events(self);
        self.events[start_index..].sort_by_key(SimEvent::actor);
    }
}
