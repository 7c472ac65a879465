//! Falling sand. Only areas where the terrain changed are simulated, so settled sand costs nothing.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::material::{MaterialFlags, MaterialId};
use crate::terrain::state::Terrain;

/// The speed of a falling column, in atoms per tick.
const FALL_SPEED: Atoms = 2;
/// The maximum distance that grains slide down a slope in one tick.
const MAX_SLIDE_DEPTH: Atoms = 24;
/// The height difference between adjacent columns at which grains start to slide.
const MIN_SLIDE_DEPTH: Atoms = 2;

/// Simulates the materials that [fall](crate::terrain::TerrainMaterial::falls).
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct SandSimulation {
    /// The terrain revision at the previous step, or `None` before the first step.
    #[serde(rename = "revision")]
    last_revision: Option<u32>,
    /// The top atom of each column that only a body blocks. A body can leave without changing the
    /// terrain, so these columns are tested again on the next step.
    #[serde(rename = "held_up")]
    body_blocked_tops: Vec<AtomRect>,
}

/// A transfer of grains from the top of a column to a new position.
#[derive(Clone, Copy)]
struct GrainTransfer {
    /// The maximum number of grains that move.
    grain_count: Atoms,
    /// The atom directly below the lowest grain after the move.
    landing_atom: Point,
}

impl SandSimulation {
    /// Simulates one tick, and returns the writes to pass to [`Terrain::set_atoms`].
    ///
    /// `find_bodies_in` returns the boxes of the bodies that overlap an area. Grains pile up on and
    /// around those boxes, since a grain inside a box would displace the body.
    pub fn step(
        &mut self,
        terrain: &Terrain,
        mut find_bodies_in: impl FnMut(AtomRect) -> Vec<AtomRect>,
    ) -> Vec<(Point, MaterialId)> {
        let previous_revision = self.last_revision.replace(terrain.revision());
        if !terrain.grid.seen_flags.contains(MaterialFlags::FALLS) {
            return Vec::new();
        }

        let mut dirty_areas = std::mem::take(&mut self.body_blocked_tops);
        if let Some(revision) = previous_revision {
            // The margin includes each column that could fall or slide into a changed atom.
            let changes = terrain.changes_since(revision);
            dirty_areas.extend(changes.map(|area| area.grown(1, MIN_SLIDE_DEPTH)));
        } else {
            dirty_areas.push(terrain.bounds());
        }
        // Nothing slides on the first step, so a level's steep slopes stay until an edit is near.
        let can_slide = previous_revision.is_some();

        // The tops of the columns already handled, and the destinations of the grains already moved.
        let mut claimed_atoms = FxHashSet::default();
        let mut writes = Vec::new();
        for column in dirty_areas.into_iter().flat_map(|area| iter_sand_columns(terrain, area)) {
            let top_atom = Point::new(column.left, column.top);
            let is_new_column = claimed_atoms.insert(top_atom);
            if !is_new_column {
                continue;
            }

            // Most columns cannot move, so the body query runs only after the terrain test.
            let is_free =
                |atom: Point| can_sand_enter(terrain, atom) && !claimed_atoms.contains(&atom);
            let Some(mut transfer) = find_transfer(column, can_slide, is_free) else { continue };
            let bodies = find_bodies_in(column.grown(1, MAX_SLIDE_DEPTH));
            if !bodies.is_empty() {
                let is_free_of_bodies =
                    |atom: Point| is_free(atom) && !bodies.iter().any(|body| body.contains(atom));
                let Some(limited_transfer) = find_transfer(column, can_slide, is_free_of_bodies)
                else {
                    self.body_blocked_tops.push(AtomRect::from_atom(top_atom));
                    continue;
                };
                transfer = limited_transfer;
            }

            for grain_index in 0..transfer.grain_count.min(column.height()) {
                let source = top_atom + Point::new(0, grain_index);
                let destination = transfer.landing_atom - Point::new(0, grain_index + 1);
                claimed_atoms.insert(destination);
                writes.push((source, MaterialId::AIR));
                writes.push((destination, terrain.material_at(source)));
            }
        }
        writes
    }
}

/// Returns how the grains of `column` move on this tick, or `None` if they are at rest.
///
/// An unsupported column falls as a whole, by moving grains from its top to below its bottom. A
/// supported column slides grains into an adjacent column until the two are level.
fn find_transfer(
    column: AtomRect,
    can_slide: bool,
    is_free: impl Fn(Point) -> bool,
) -> Option<GrainTransfer> {
    let measure_free_depth = |start: Point, max_depth: Atoms| {
        (0..max_depth).take_while(|&dy| is_free(start + Point::new(0, dy))).count() as Atoms
    };

    let atom_below = Point::new(column.left, column.bottom);
    let fall_distance = measure_free_depth(atom_below, FALL_SPEED);
    if fall_distance > 0 {
        let landing_atom = atom_below + Point::new(0, fall_distance);
        return Some(GrainTransfer { grain_count: fall_distance, landing_atom });
    }
    if !can_slide {
        return None;
    }

    // The preferred side alternates in a checkerboard pattern, so that piles are symmetric.
    let top_atom = Point::new(column.left, column.top);
    let first_direction = if (top_atom.x + top_atom.y) & 1 == 0 { 1 } else { -1 };
    for direction in [first_direction, -first_direction] {
        let depth = measure_free_depth(top_atom + Point::new(direction, 0), MAX_SLIDE_DEPTH);
        if depth >= MIN_SLIDE_DEPTH {
            let landing_atom = top_atom + Point::new(direction, depth);
            return Some(GrainTransfer { grain_count: depth / 2, landing_atom });
        }
    }
    None
}

/// Returns whether a grain can replace `atom`. Sand replaces air and non-solid hazards, such as lava.
fn can_sand_enter(terrain: &Terrain, atom: Point) -> bool {
    let material_id = terrain.material_at(atom);
    let material = terrain.materials().get(material_id);
    material_id == MaterialId::AIR
        || (material.harm > 0 && !material.blocks_bodies && !material.falls)
}

/// Iterates over the maximal vertical runs of one falling material that overlap `area`. A run that
/// spans several chunks may be yielded more than once.
fn iter_sand_columns(terrain: &Terrain, area: AtomRect) -> impl Iterator<Item = AtomRect> {
    let mut sand_atoms = terrain.iter_flagged_atoms(area, MaterialFlags::FALLS);
    let mut last_column = AtomRect::default();
    std::iter::from_fn(move || {
        let atom = sand_atoms.find(|&atom| !last_column.contains(atom))?;
        last_column = find_vertical_run(terrain, atom);
        Some(last_column)
    })
}

/// Returns the maximal vertical run of one material that contains `atom`.
fn find_vertical_run(terrain: &Terrain, atom: Point) -> AtomRect {
    let material_id = terrain.material_at(atom);
    let bounds = terrain.bounds();
    let is_other_material = |&y: &Atoms| terrain.material_at(Point::new(atom.x, y)) != material_id;
    let top = (bounds.top..atom.y).rev().find(is_other_material).map_or(bounds.top, |y| y + 1);
    let bottom = (atom.y..bounds.bottom).find(is_other_material).unwrap_or(bounds.bottom);
    AtomRect { top, bottom, ..AtomRect::from_atom(atom) }
}
