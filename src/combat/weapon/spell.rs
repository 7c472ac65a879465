//! Settings for weapons that summon actors or build walls.

use serde::Deserialize;

use crate::base::{AtomRect, Atoms, Facing, Point, Size};
use crate::terrain::{Area, Edit, EditFilter, Terrain};

/// The minimum gap between a caster and its wall.
const MIN_WALL_GAP: Atoms = 2;
/// A wall extends this far below its base, so that uneven ground leaves no gap under it.
const WALL_FOUNDATION_DEPTH: Atoms = 3;

/// The minions that a weapon summons: a weapon's `summons` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SummonConfig {
    /// The name of the minions' kind.
    pub kind: String,
    /// The maximum number of living minions per summoner: 0 to 255.
    pub cap: u8,
}

/// The wall that a weapon builds: a weapon's `builds` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WallConfig {
    /// The name of the wall's material.
    pub material: String,
    /// The wall's width and height, in atoms.
    pub size: Size,
}

impl WallConfig {
    /// Returns the edit that builds the wall `distance` atoms in front of the caster, or `None` if
    /// `terrain` does not define the material.
    ///
    /// The wall never overlaps `caster_rect`. Its base is on the ground if there is ground nearby,
    /// and otherwise level with the caster's feet.
    pub(crate) fn build_edit(
        &self,
        caster_rect: AtomRect,
        facing: Facing,
        distance: Atoms,
        terrain: &Terrain,
    ) -> Option<Edit> {
        let min_distance = (caster_rect.width() + self.size.width()) / 2 + MIN_WALL_GAP;
        let column = caster_rect.centre().x + facing.sign() * distance.max(min_distance);

        let probe_start = Point::new(column, caster_rect.top);
        let probe_depth = caster_rect.height() + self.size.height() / 2;
        let clearance =
            terrain.space(Size::new(1, 1)).measure_clearance_below(probe_start, probe_depth);
        let has_ground = clearance < probe_depth;
        let base_row = if has_ground { probe_start.y + clearance } else { caster_rect.bottom };

        let wall = self.size.at(Point::new(column, base_row));
        let foundation = self.size.at(Point::new(column, base_row + WALL_FOUNDATION_DEPTH));
        let material = terrain.materials().id(&self.material)?;
        let fill = Edit::fill(Area::Rect(wall.union(foundation)), material);
        Some(Edit { only: EditFilter::Air, ..fill })
    }
}
