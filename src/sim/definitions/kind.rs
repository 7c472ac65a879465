//! Actor kinds: the data that defines each type of enemy and player.

use std::sync::{Arc, LazyLock};

use bevy_ecs::prelude::Resource;
use serde::Deserialize;

use crate::base::validation::define_limits;
use crate::base::{KindId, Point, Size, ValueError};
use crate::body::{Movement, Physics};
use crate::brain::{MemoryConfig, PerceptionConfig, StimulusConfig, Tactics};
use crate::combat::{DeathConfig, HitReactionConfig, MAX_HEALTH, TeamId, WeaponAction, Weapons};
use crate::nav::{DigParams, Method, Navigator};
use crate::sim::error::InputError;

/// The definition of one type of actor, from a `[kind.NAME]` table of a level file.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kind {
    /// The kind's name in level files.
    #[serde(skip)]
    pub name: String,
    /// The name of the kind from which this one inherits its values.
    pub extends: Option<String>,
    /// The name of the sprite set with which the game draws the actor. The level key is `look`.
    #[serde(rename = "look")]
    pub appearance: String,
    /// The character that spawns this kind in a text map. It is not inherited.
    pub symbol: Option<char>,
    /// Whether the actor is a player. Enemies target players, and a player selects no targets.
    pub player: bool,
    /// The size of the collider, from 1 to 64 atoms on each axis.
    pub size: Size,
    /// The initial health, from 1 to 1,000,000,000.
    #[serde(deserialize_with = "deserialize_kind::health")]
    pub health: i32,
    /// The initial and maximum mana.
    pub mana: u16,
    /// The run, jump and climb parameters.
    pub movement: Movement,
    /// The navigation method.
    pub navigator: Method,
    /// The sight and hearing parameters.
    pub senses: PerceptionConfig,
    /// The durations for which targets are remembered.
    pub memory: MemoryConfig,
    /// The patrol, combat and group behavior parameters.
    pub tactics: Tactics,
    /// The breadcrumbs and landing noise that a player produces. The level key is `tracks`.
    #[serde(rename = "tracks")]
    pub stimuli: StimulusConfig,
    /// The name of the faction whose rules apply when another enemy hits the actor.
    pub faction: String,
    /// The armor and hit reaction parameters. The level key is `pain`.
    #[serde(rename = "pain")]
    pub hit_reactions: HitReactionConfig,
    /// The overkill threshold, crater and health drop on death.
    pub death: DeathConfig,
    /// The weapons, by name.
    pub weapons: Weapons,
}

define_limits!(Kind, mod deserialize_kind {
    health: 1..=MAX_HEALTH,
});

impl Default for Kind {
    fn default() -> Self {
        Self {
            name: String::new(),
            extends: None,
            appearance: String::new(),
            symbol: None,
            player: false,
            size: Size::new(6, 12),
            health: 30,
            mana: 0,
            movement: Movement::default(),
            navigator: Method::default(),
            senses: PerceptionConfig::default(),
            memory: MemoryConfig::default(),
            tactics: Tactics::default(),
            stimuli: StimulusConfig::default(),
            faction: String::new(),
            hit_reactions: HitReactionConfig::default(),
            death: DeathConfig::default(),
            weapons: Weapons::default(),
        }
    }
}

impl Kind {
    /// Checks every value against the limit that it has in a level file.
    ///
    /// # Errors
    ///
    /// Returns the first invalid value, with its key path from `kind`.
    pub fn validate(&self) -> Result<(), ValueError> {
        let kind_key = format!("kind.{}", self.name);
        self.validate_limits().map_err(|error| error.with_parent(&kind_key))?;
        let tables = [
            ("movement", self.movement.validate_limits()),
            ("senses", self.senses.validate_limits()),
            ("memory", self.memory.validate_limits()),
            ("tactics", self.tactics.validate_limits()),
            ("tracks", self.stimuli.validate_limits()),
            ("pain", self.hit_reactions.validate()),
            ("death", self.death.validate_limits()),
        ];
        for (key, result) in tables {
            result.map_err(|error| error.with_parent(key).with_parent(&kind_key))?;
        }
        for (name, (_, weapon)) in self.weapons.names().zip(self.weapons.iter()) {
            weapon
                .validate()
                .map_err(|error| error.with_parent(&format!("{kind_key}.weapons.{name}")))?;
        }
        Ok(())
    }

    /// Returns the team of the actors of this kind.
    pub fn team(&self) -> TeamId {
        if self.player { TeamId::Players } else { TeamId::Enemies }
    }

    /// Returns the tunneling parameters of the kind's first dig tool, if it has one.
    pub fn dig_params(&self) -> Option<DigParams> {
        let (weapon_id, weapon, strength) =
            self.weapons.iter().find_map(|(id, weapon)| match weapon.action {
                WeaponAction::Dig { strength } if weapon.range.x > 0 => {
                    Some((id, weapon, strength))
                }
                _ => None,
            })?;
        // A tunnel must not be steeper than the actor can walk.
        let max_walkable_rise = weapon.range.x * self.movement.step_height;
        let rise = weapon.range.y.min(max_walkable_rise).max(1);
        Some(DigParams {
            weapon: weapon_id,
            max_hardness: strength,
            range: Point::new(weapon.range.x, rise),
            interval: weapon.cooldown.max(weapon.wind_up),
        })
    }
}

/// A kind with its precomputed physics constants.
#[derive(Debug)]
struct KindEntry {
    kind: Kind,
    physics: Physics,
}

impl KindEntry {
    fn new(kind: Kind) -> Self {
        let physics = Physics::new(kind.size, &kind.movement).with_player_flag(kind.player);
        Self { kind, physics }
    }
}

/// All kinds of a level, indexed by [`KindId`]. Cloning is cheap.
///
/// A lookup with an id that is not in the list uses [`Kind::default`].
#[derive(Clone, Debug, Resource)]
pub struct Kinds(Arc<[KindEntry]>);

impl Kinds {
    /// The maximum number of kinds in a level.
    pub const MAX_COUNT: usize = 1000;

    /// Returns whether `id` is in the list.
    pub fn contains(&self, id: KindId) -> bool {
        usize::from(id.0) < self.0.len()
    }

    /// Returns the kind `id`, if it is in the list.
    ///
    /// # Errors
    ///
    /// Returns [`InputError::UnknownKind`] if it is not.
    pub fn try_get(&self, id: KindId) -> Result<&Kind, InputError> {
        let entry = self.0.get(usize::from(id.0));
        entry
            .map(|entry| &entry.kind)
            .ok_or(InputError::UnknownKind { id, kind_count: self.0.len() })
    }

    /// Returns the kind `id`, which must be in the list. See [`Self::try_get`].
    #[inline]
    pub fn get(&self, id: KindId) -> &Kind {
        &self.get_entry(id).kind
    }

    /// Returns the physics constants of the kind `id`.
    #[inline]
    pub fn physics(&self, id: KindId) -> &Physics {
        &self.get_entry(id).physics
    }

    /// Creates an idle navigator for the kind `id`. A player's navigator never digs.
    pub fn create_navigator(&self, id: KindId) -> Navigator {
        let KindEntry { kind, physics } = self.get_entry(id);
        let dig_params = if kind.player { None } else { kind.dig_params() };
        Navigator::with_method(kind.navigator, physics, dig_params)
    }

    /// Returns the id of the kind called `name`. Case is ignored unless a name matches exactly.
    pub fn id(&self, name: &str) -> Option<KindId> {
        let exact_match = self.iter().find(|(_, kind)| kind.name == name);
        let (id, _) = exact_match.or_else(|| {
            let lowercase_name = name.to_lowercase();
            self.iter().find(|(_, kind)| kind.name.to_lowercase() == lowercase_name)
        })?;
        Some(id)
    }

    /// Iterates over the kinds in id order.
    pub fn iter(&self) -> impl Iterator<Item = (KindId, &Kind)> + Clone {
        (0..=u16::MAX).map(KindId).zip(self.0.iter().map(|entry| &entry.kind))
    }

    #[inline]
    fn get_entry(&self, id: KindId) -> &KindEntry {
        static FALLBACK_ENTRY: LazyLock<KindEntry> =
            LazyLock::new(|| KindEntry::new(Kind::default()));
        self.0.get(usize::from(id.0)).unwrap_or_else(|| &FALLBACK_ENTRY)
    }

    /// Returns whether `other` is a clone of this list.
    pub(in crate::sim) fn shares_storage_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        Self(kinds.into_iter().map(KindEntry::new).collect())
    }
}
