//! The area damage of a projectile's impact, and its occlusion by terrain.

use crate::base::{AtomRect, Atoms, Point};
use crate::terrain::{Layer, Terrain};

/// A blast that removes the destructible terrain within `radius` of `center`.
#[derive(Clone, Copy)]
pub(crate) struct Splash {
    /// The center of the crater. After an impact on terrain, this is the atom that was hit.
    pub center: Point,
    /// The free position from which occlusion is tested.
    pub origin: Point,
    pub radius: Atoms,
}

impl Splash {
    pub fn bounds(self) -> AtomRect {
        AtomRect::from_atom(self.center).grown(self.radius, self.radius)
    }

    /// Returns whether the blast reaches a body that covers `rect`. The nearest atom and the four
    /// corners are tested, so partial cover does not protect the body.
    pub fn reaches(self, rect: AtomRect, terrain: &Terrain) -> bool {
        let samples = [
            rect.clamp_point(self.center),
            Point::new(rect.left, rect.top),
            Point::new(rect.right - 1, rect.top),
            Point::new(rect.left, rect.bottom - 1),
            Point::new(rect.right - 1, rect.bottom - 1),
        ];
        samples.into_iter().any(|sample| {
            sample.is_within(self.radius, self.center) && !self.is_occluded(sample, terrain)
        })
    }

    /// Returns whether an atom that survives the crater lies between `origin` and `target`.
    fn is_occluded(self, target: Point, terrain: &Terrain) -> bool {
        if terrain.cast_ray(self.origin, target, Layer::Bodies).is_none() {
            return false;
        }
        // Each step changes one coordinate, so the line cannot cross a diagonal wall.
        let offset = target - self.origin;
        let mut atom = self.origin;
        while atom != target {
            let progress = atom - self.origin;
            let next_column_time = (2 * progress.x.abs() + 1) * offset.y.abs();
            let next_row_time = (2 * progress.y.abs() + 1) * offset.x.abs();
            if next_column_time < next_row_time {
                atom.x += offset.x.signum();
            } else {
                atom.y += offset.y.signum();
            }
            if terrain.blocks(atom, Layer::Bodies) && !terrain.is_carvable(atom) {
                return true;
            }
        }
        false
    }
}
