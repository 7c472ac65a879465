//! Noises, and their propagation through open air.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Atoms, DebugCategory, DebugShape, Point, Ticks};
use crate::terrain::{FloodFill, Terrain};

/// The spacing of the dots that show where a noise is audible.
const DEBUG_DOT_SPACING: Atoms = 6;

/// A noise that enemies can hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct NoiseEvent {
    pub position: Point,
    /// The maximum distance that the noise travels through open air.
    pub range: Atoms,
    /// The tick on which enemies hear the noise.
    pub heard_at: Ticks,
}

/// The area in which a noise is audible.
///
/// All listeners share one flood fill, which is computed only if a listener is within range.
pub(crate) struct NoisePropagation {
    noise: NoiseEvent,
    flood_fill: OnceCell<FloodFill>,
}

impl NoisePropagation {
    pub fn new(noise: NoiseEvent) -> Self {
        Self { noise, flood_fill: OnceCell::new() }
    }

    /// Returns the position of the noise's source.
    pub(super) fn origin(&self) -> Point {
        self.noise.position
    }

    pub(super) fn is_audible_at(&self, listener_position: Point, terrain: &Terrain) -> bool {
        let NoiseEvent { position, range, .. } = self.noise;
        if !position.is_within(range, listener_position) {
            return false;
        }
        let flood_fill = self.flood_fill.get_or_init(|| terrain.flood_fill(position, range));
        flood_fill.contains(listener_position)
    }

    /// Adds a grid of dots over the part of `view` in which the noise is audible.
    pub fn collect_debug_shapes(
        &self,
        terrain: &Terrain,
        view: AtomRect,
        shapes: &mut Vec<DebugShape>,
    ) {
        let NoiseEvent { position, range, .. } = self.noise;
        let area = AtomRect::from_atom(position).grown(range, range).intersection(view);
        let grid = AtomRect {
            left: area.left / DEBUG_DOT_SPACING,
            top: area.top / DEBUG_DOT_SPACING,
            right: area.right / DEBUG_DOT_SPACING,
            bottom: area.bottom / DEBUG_DOT_SPACING,
        };
        for cell in grid.points() {
            let dot = Point::new(cell.x * DEBUG_DOT_SPACING, cell.y * DEBUG_DOT_SPACING);
            if self.is_audible_at(dot, terrain) {
                shapes.push(DebugCategory::Sound.create_rect(AtomRect::from_atom(dot)));
            }
        }
    }
}
