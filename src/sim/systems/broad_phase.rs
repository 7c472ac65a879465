//! The lazily built broad phase of each team's hitboxes.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use crate::base::AtomRect;
use crate::body::Body;
use crate::combat::{BroadPhase, Hitbox, TeamId};
use crate::sim::components::{Identity, TickDisplacement};
use crate::sim::definitions::kind::Kinds;

/// The storage behind [`Hitboxes`], indexed by team. It persists between ticks only to reuse its
/// allocations.
#[derive(Resource, Default)]
pub(crate) struct TeamBroadPhases {
    broad_phases: [BroadPhase; 2],
    /// The number of queries since the last invalidation. Zero means that the hitboxes are stale.
    query_counts: [usize; 2],
}

/// Spatial queries on the actors' hitboxes. A team's hitboxes are collected on first use.
#[derive(SystemParam)]
pub(crate) struct Hitboxes<'w, 's> {
    kinds: Res<'w, Kinds>,
    teams: ResMut<'w, TeamBroadPhases>,
    bodies: Query<'w, 's, (&'static Identity, &'static Body, &'static TickDisplacement)>,
}

impl Hitboxes<'_, '_> {
    /// Marks the hitboxes of both teams as stale. Call this whenever bodies may have moved.
    pub fn invalidate(&mut self) {
        self.teams.query_counts.fill(0);
    }

    /// Collects the hitboxes of `team` if they are stale, and prepares its broad phase for about
    /// `query_count` more queries. The total count decides whether building a tree is worthwhile.
    pub fn prepare_for_queries(&mut self, team: TeamId, query_count: usize) {
        debug_assert!(query_count > 0, "`query_count` must be positive, because 0 means stale");
        let teams = &mut *self.teams;
        let broad_phase = &mut teams.broad_phases[team as usize];
        let total_query_count = &mut teams.query_counts[team as usize];
        if *total_query_count == 0 {
            let members = self.bodies.iter().filter(|(identity, ..)| identity.team == team);
            broad_phase.set_hitboxes(members.map(|(identity, body, displacement)| Hitbox {
                actor: identity.id,
                rect: self.kinds.get(identity.kind).size.at(body.at),
                displacement: displacement.0,
            }));
        }
        *total_query_count += query_count;
        broad_phase.prepare_for_queries(*total_query_count);
    }

    /// Returns the broad phase of `team` as of the last [`Self::prepare_for_queries`] call.
    pub fn get_broad_phase(&self, team: TeamId) -> &BroadPhase {
        &self.teams.broad_phases[team as usize]
    }

    /// Returns the hitboxes of `team` that overlap `area`, in actor id order.
    pub fn find_overlapping(&mut self, team: TeamId, area: AtomRect) -> Vec<Hitbox> {
        self.prepare_for_queries(team, 1);
        self.get_broad_phase(team).find_overlapping(area)
    }
}
