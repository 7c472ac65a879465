//! Automatic doors, which open when a body approaches and close after a timeout.
//!
//! The open state affects only sight, sound and projectiles. Whether a door blocks a body depends
//! only on its [`Door`] type, so opening and closing never invalidate a collision map or a path.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point, Ticks};
use crate::terrain::material::{Door, Layer, MaterialFlags};
use crate::terrain::state::Terrain;
use crate::terrain::storage::chunk_index::{split_by_chunk, to_local};

/// The time that a door stays open after the last body has left it.
const CLOSE_DELAY: Ticks = Ticks(30);
/// The number of atoms scanned in each direction for the extent of a door. A larger door opens in parts.
const MAX_SCAN_LENGTH: Atoms = 128;
const SCAN_DIRECTIONS: [Point; 4] =
    [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)];

/// The doors that are currently open.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct OpenDoors(Vec<OpenDoor>);

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
struct OpenDoor {
    bounds: AtomRect,
    close_tick: Ticks,
}

impl OpenDoors {
    /// Handles a body whose activation area is `area`. If the area contains a door that the body may
    /// use, this restarts the timeouts of the open doors there, and opens at most one closed door.
    ///
    /// Returns the bounds of the door that was opened, if any.
    #[inline]
    pub fn open_in_area(
        &mut self,
        terrain: &mut Terrain,
        area: AtomRect,
        is_player: bool,
        current_tick: Ticks,
    ) -> Option<AtomRect> {
        let usable_door_flags: &[MaterialFlags] = if is_player {
            &[MaterialFlags::SHARED_DOOR, MaterialFlags::PLAYER_DOOR]
        } else {
            &[MaterialFlags::SHARED_DOOR]
        };
        let closed_atom = {
            let mut door_atoms = usable_door_flags
                .iter()
                .flat_map(|&flag| terrain.iter_flagged_atoms(area, flag))
                .peekable();
            door_atoms.peek()?;
            for door in &mut self.0 {
                if door.bounds.overlaps(area) {
                    door.close_tick = current_tick + CLOSE_DELAY;
                }
            }
            door_atoms.find(|&atom| terrain.blocks(atom, Layer::Bodies))?
        };

        let bounds = terrain.find_door_bounds(closed_atom);
        terrain.set_door_open(bounds, true);
        self.0.push(OpenDoor { bounds, close_tick: current_tick + CLOSE_DELAY });
        Some(bounds)
    }

    /// Closes the doors whose timeout has expired, and returns their bounds.
    pub fn close_expired(&mut self, terrain: &mut Terrain, current_tick: Ticks) -> Vec<AtomRect> {
        let mut closed_bounds = Vec::new();
        for door in self.0.extract_if(.., |door| current_tick >= door.close_tick) {
            terrain.set_door_open(door.bounds, false);
            closed_bounds.push(door.bounds);
        }
        closed_bounds
    }
}

impl Terrain {
    /// Returns the bounds of the horizontal and vertical runs of one material through `door_atom`.
    fn find_door_bounds(&self, door_atom: Point) -> AtomRect {
        let door_material = self.material_at(door_atom);
        let mut bounds = AtomRect::from_atom(door_atom);
        for direction in SCAN_DIRECTIONS {
            for distance in 1..MAX_SCAN_LENGTH {
                let atom = door_atom + Point::new(direction.x * distance, direction.y * distance);
                if self.material_at(atom) != door_material {
                    break;
                }
                bounds = bounds.union(AtomRect::from_atom(atom));
            }
        }
        bounds
    }

    /// Opens or closes the unlocked door atoms in `door_bounds`.
    fn set_door_open(&mut self, door_bounds: AtomRect, is_open: bool) {
        for part in split_by_chunk(door_bounds.intersection(self.bounds)) {
            let (chunk, materials) = self.begin_chunk_write(part);
            for atom in part.points() {
                let material = materials.get(chunk.material_at(atom));
                if matches!(material.door, Some(Door::Anyone | Door::Players)) {
                    let stencil = [1 << to_local(atom.y)];
                    let blocks_bodies = material.blocks_bodies && !is_open;
                    let blocks_sight = material.blocks_sight && !is_open;
                    chunk.set_blocking(to_local(atom.x), &stencil, blocks_bodies, blocks_sight);
                }
            }
        }
        // The new revision signals that sight changed. Its area is empty because no path did.
        self.change_log.record_change(AtomRect::default());
    }
}
