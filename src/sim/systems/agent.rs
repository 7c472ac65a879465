//! The query and system parameter from which each brain stage builds an [`AgentContext`].

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;

use super::clock::Clock;
use super::terrain::TerrainResource;
use crate::base::{Facing, Ticks};
use crate::body::Body;
use crate::brain::AgentContext;
use crate::combat::WeaponState;
use crate::sim::components::Identity;
use crate::sim::definitions::kind::{Kind, Kinds};
use crate::terrain::Terrain;

/// The components that an [`AgentContext`] needs.
#[derive(QueryData)]
pub(crate) struct AgentQuery {
    pub identity: &'static Identity,
    pub body: &'static Body,
    pub facing: &'static Facing,
    pub weapon_state: &'static WeaponState,
}

impl<'a> AgentQueryItem<'a, '_> {
    #[inline]
    pub fn to_agent_context(
        &self,
        kinds: &'a Kinds,
        terrain: &'a Terrain,
        now: Ticks,
    ) -> AgentContext<'a> {
        AgentContext {
            id: self.identity.id,
            body: self.body,
            physics: kinds.physics(self.identity.kind),
            facing: *self.facing,
            weapons: &kinds.get(self.identity.kind).weapons,
            weapon_state: self.weapon_state,
            terrain,
            now,
        }
    }
}

/// The resources that an [`AgentContext`] needs.
#[derive(SystemParam)]
pub(crate) struct WorldContext<'w> {
    clock: Res<'w, Clock>,
    terrain: Res<'w, TerrainResource>,
    kinds: Res<'w, Kinds>,
}

impl WorldContext<'_> {
    #[inline]
    pub fn now(&self) -> Ticks {
        self.clock.0
    }

    #[inline]
    pub fn get_kind(&self, agent: &AgentQueryItem) -> &Kind {
        self.kinds.get(agent.identity.kind)
    }

    #[inline]
    pub fn create_agent_context<'a>(&'a self, agent: &AgentQueryItem<'a, '_>) -> AgentContext<'a> {
        agent.to_agent_context(&self.kinds, &self.terrain.0, self.clock.0)
    }
}
