//! The combat rules that apply to a whole level.

use std::sync::Arc;

use bevy_ecs::prelude::Resource;
use indexmap::IndexMap;

use crate::base::{Point, Ticks};
use crate::combat::{Faction, TokenType, Weapon};

/// The combat rules that are independent of actor kinds.
#[derive(Clone, Debug, Default, Resource)]
pub struct Rules {
    /// The attack token types, by name.
    pub tokens: Arc<IndexMap<String, TokenType>>,
    /// The factions, by name.
    pub factions: Arc<IndexMap<String, Faction>>,
    /// The positions of the alarm points, in atoms.
    pub alarms: Arc<[Point]>,
    /// The time after which an enemy's corpse is revived. `None` disables automatic revival.
    pub rise_after: Option<Ticks>,
    /// Whether the game owns the terrain. If so, craters, digging and sand do not change Quarry's
    /// copy, and emit [`SimEvent::Request`](crate::sim::SimEvent::Request) instead.
    pub game_edits_terrain: bool,
    /// Whether the game owns damage. If so, Quarry spawns no projectiles, applies no weapon or
    /// hazard damage, and heals no enemy. The game handles each
    /// [`ActorEvent::Attack`](crate::sim::ActorEvent::Attack), and reports hits with
    /// [`Order::Hit`](crate::script::Order::Hit).
    pub game_deals_damage: bool,
}

impl Rules {
    /// Returns the index in [`Self::tokens`] and the definition of the token type that `weapon`
    /// needs. Returns `None` if it needs no token, or if the type's count is unlimited.
    pub fn find_token_type(&self, weapon: &Weapon) -> Option<(usize, &TokenType)> {
        let token_name = weapon.token.as_ref()?;
        // A level has few token types, so a scan is faster than hashing the name.
        let index = self.tokens.keys().position(|name| name == token_name)?;
        let token_type = &self.tokens[index];
        token_type.count.is_some().then_some((index, token_type))
    }
}
