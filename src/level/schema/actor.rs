//! The actor table, which `[[actor]]`, legends, `spawn` events and arenas share.

use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use toml::Spanned;

use super::spanned_string::SpannedString;
use crate::base::validation::deserialize_optional_i32;
use crate::base::{AtomRect, Facing, Point};
use crate::combat::MAX_HEALTH;
use crate::level::limits::MAX_ACTOR_COUNT;

/// Describes `count` actors of one kind. At most one of the position keys `at`, `near`, `within`
/// and `among` may be set.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActorTable {
    pub id: Option<SpannedString>,
    pub kind: SpannedString,
    /// An exact foot position.
    pub at: Option<Spanned<Point>>,
    /// A position that is snapped to the nearest standing position.
    pub near: Option<Spanned<Point>>,
    /// An area in which the position is chosen at random.
    pub within: Option<AtomRect>,
    /// Candidate positions, of which one is chosen at random.
    pub among: Option<Vec<Point>>,
    #[serde(default, deserialize_with = "deserialize_optional_i32::<1, MAX_ACTOR_COUNT, _>")]
    pub count: Option<i32>,
    #[serde(default)]
    pub facing: Facing,
    pub goal: Option<Point>,
    #[serde(default, deserialize_with = "deserialize_optional_i32::<1, MAX_HEALTH, _>")]
    pub health: Option<i32>,
    pub group: Option<SpannedString>,
    #[serde(default)]
    pub hunt: bool,
    #[serde(default)]
    pub ambush: bool,
    pub patrol: Option<PatrolValue>,
}

impl ActorTable {
    /// Creates a table that sets only `kind`.
    pub fn from_kind(kind: SpannedString) -> Self {
        Self {
            id: None,
            kind,
            at: None,
            near: None,
            within: None,
            among: None,
            count: None,
            facing: Facing::default(),
            goal: None,
            health: None,
            group: None,
            hunt: false,
            ambush: false,
            patrol: None,
        }
    }

    pub fn has_position(&self) -> bool {
        self.at.is_some() || self.near.is_some() || self.within.is_some() || self.among.is_some()
    }
}

/// The value of an actor's `patrol` key.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a list of [x, y] points, or a boolean")]
pub(crate) enum PatrolValue {
    /// Whether the actor walks back and forth on its ledge.
    Pace(bool),
    Points(Vec<Point>),
}

/// A legend value or an arena's actor: the name of a material or kind, or an actor table.
pub(crate) enum NameOrActor {
    Name(String),
    Actor(Box<ActorTable>),
}

/// The value of an event's `spawn` key.
pub(crate) enum OneOrMoreActors {
    One(Box<ActorTable>),
    Many(Vec<Spanned<ActorTable>>),
}

// Both enums implement `Deserialize` manually, because `#[serde(untagged)]` discards the span and
// the message of an error inside the table.

impl<'de> Deserialize<'de> for NameOrActor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrActorVisitor;

        impl<'de> Visitor<'de> for NameOrActorVisitor {
            type Value = NameOrActor;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a name or an actor table")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
                Ok(NameOrActor::Name(name.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(table)).map(NameOrActor::Actor)
            }
        }

        deserializer.deserialize_any(NameOrActorVisitor)
    }
}

impl<'de> Deserialize<'de> for OneOrMoreActors {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMoreActorsVisitor;

        impl<'de> Visitor<'de> for OneOrMoreActorsVisitor {
            type Value = OneOrMoreActors;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an actor table or a list of actor tables")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(SeqAccessDeserializer::new(list))
                    .map(OneOrMoreActors::Many)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(MapAccessDeserializer::new(table))
                    .map(OneOrMoreActors::One)
            }
        }

        deserializer.deserialize_any(OneOrMoreActorsVisitor)
    }
}
