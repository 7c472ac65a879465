//! The terrain resource, and the systems that change it: queued edits, falling sand and doors.
//!
//! A mutable access to [`TerrainResource`] repeats the sleep test of every sleeping enemy, so these
//! systems dereference it mutably only when they have a change to make.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use serde::{Deserialize, Serialize};

use super::broad_phase::Hitboxes;
use super::clock::Clock;
use crate::base::{AtomRect, Atoms};
use crate::body::Body;
use crate::combat::TeamId;
use crate::sim::components::{ActorEntityMap, Identity, TickDisplacement};
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;
use crate::sim::events::{EventLog, SimEvent};
use crate::terrain::{Area, Edit, OpenDoors, SandSimulation, Terrain};

/// The horizontal distance at which a body opens a door, in addition to its last displacement.
const DOOR_RANGE_X: Atoms = 3;
/// The vertical distance at which a body opens a door, in addition to its last displacement.
const DOOR_RANGE_Y: Atoms = 1;

/// The simulation's terrain, as an ECS resource. The game can modify it between ticks.
#[derive(Resource, Clone, Hash, Serialize, Deserialize)]
pub struct TerrainResource(pub Terrain);

/// The state of the terrain's moving parts.
#[derive(Resource, Clone, Default, Hash, Serialize, Deserialize)]
pub(crate) struct TerrainDynamics {
    doors: OpenDoors,
    sand: SandSimulation,
}

/// The edits that attacks and deaths have produced on this tick.
#[derive(Resource, Default)]
pub(crate) struct EditQueue(pub Vec<Edit>);

/// Applies `edit` to `terrain`, or emits it as a request if [`Rules::game_edits_terrain`] is set.
pub(crate) fn apply_or_request_edit(
    edit: Edit,
    terrain: &mut Terrain,
    rules: &Rules,
    events: &mut EventLog,
) {
    if rules.game_edits_terrain {
        events.emit(SimEvent::Request(edit));
        return;
    }
    let has_changed = terrain.apply(edit);
    if has_changed {
        events.emit(SimEvent::Edit(edit));
    }
}

pub(crate) fn apply_queued_edits(
    mut terrain: ResMut<TerrainResource>,
    rules: Res<Rules>,
    mut edit_queue: ResMut<EditQueue>,
    mut events: ResMut<EventLog>,
) {
    for edit in edit_queue.0.drain(..) {
        apply_or_request_edit(edit, &mut terrain.0, &rules, &mut events);
    }
}

pub(crate) fn update_sand_and_doors(mut params: TerrainDynamicsParams) {
    params.update_sand();
    params.update_doors();
}

/// The state that the sand and door updates read and write.
#[derive(SystemParam)]
pub(crate) struct TerrainDynamicsParams<'w, 's> {
    clock: Res<'w, Clock>,
    kinds: Res<'w, Kinds>,
    rules: Res<'w, Rules>,
    entity_map: Res<'w, ActorEntityMap>,
    terrain: ResMut<'w, TerrainResource>,
    dynamics: ResMut<'w, TerrainDynamics>,
    events: ResMut<'w, EventLog>,
    hitboxes: Hitboxes<'w, 's>,
    actors: Query<'w, 's, (&'static Identity, &'static Body, &'static TickDisplacement)>,
}

impl TerrainDynamicsParams<'_, '_> {
    /// Moves falling material by one step. Bodies block it.
    fn update_sand(&mut self) {
        self.hitboxes.invalidate();
        let changed_atoms = self.dynamics.sand.step(&self.terrain.0, |area| {
            let players = self.hitboxes.find_overlapping(TeamId::Players, area);
            let enemies = self.hitboxes.find_overlapping(TeamId::Enemies, area);
            players.iter().chain(&enemies).map(|hitbox| hitbox.rect).collect()
        });
        if self.rules.game_edits_terrain {
            for (atom, material) in changed_atoms {
                let edit = Edit::fill(Area::Rect(AtomRect::from_atom(atom)), material);
                self.events.emit(SimEvent::Request(edit));
            }
        } else if !changed_atoms.is_empty() {
            for changed_rect in self.terrain.0.set_atoms(changed_atoms) {
                self.events.emit(SimEvent::SandMoved(changed_rect));
            }
        }
    }

    /// Opens the doors that bodies are near, in actor id order, and closes those that have timed
    /// out.
    fn update_doors(&mut self) {
        if !self.terrain.0.has_doors() {
            return;
        }
        // Whether a door is open does not affect body collision, so it cannot change a sleep test.
        let terrain = &mut self.terrain.bypass_change_detection().0;
        let doors = &mut self.dynamics.doors;
        let now = self.clock.0;
        let actors = self.actors.iter_many(self.entity_map.iter_entities()).flatten();
        for (identity, body, displacement) in actors {
            let collider = self.kinds.physics(identity.kind).hull();
            let range_x = DOOR_RANGE_X + displacement.0.x.abs();
            let range_y = DOOR_RANGE_Y + displacement.0.y.abs();
            let area = collider.size.at(body.at).grown(range_x, range_y);
            let opened_doors = doors.open_in_area(terrain, area, collider.is_player, now);
            self.events.events.extend(opened_doors.map(SimEvent::DoorOpened));
        }
        for door_bounds in doors.close_expired(terrain, now) {
            self.events.emit(SimEvent::DoorClosed(door_bounds));
        }
    }
}
