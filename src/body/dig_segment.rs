//! The volume that one dig action removes.

use serde::{Deserialize, Serialize};

use crate::base::{AtomRect, Point, Size};

/// One dig action, which clears the volume that a body sweeps as it walks or drops between two
/// foot positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct DigSegment {
    /// The foot position at the start.
    pub from: Point,
    /// The foot position at the end.
    pub to: Point,
}

impl DigSegment {
    /// Splits the segment into one L-shaped move per column, and yields the foot positions
    /// `[corner, end]` of each.
    ///
    /// An ascending move goes up and then across, and a descending move goes across and then down,
    /// so that the floor under the body is never removed.
    pub fn iter_column_steps(self) -> impl Iterator<Item = [Point; 2]> {
        let offset = self.to - self.from;
        let step_count = offset.x.abs().max(1);
        let is_ascending_slope = offset.y < 0 && offset.x != 0;
        let interpolate_position = move |step| {
            self.from + Point::new(offset.x * step / step_count, offset.y * step / step_count)
        };
        (1..=step_count).map(move |step| {
            let start = interpolate_position(step - 1);
            let end = interpolate_position(step);
            let corner = if is_ascending_slope {
                Point::new(start.x, end.y)
            } else {
                Point::new(end.x, start.y)
            };
            [corner, end]
        })
    }

    /// Returns the horizontal segment in the row of `to`, for a body that jumps up to that row.
    pub fn to_horizontal(self) -> Self {
        Self { from: Point::new(self.from.x, self.to.y), ..self }
    }

    /// Iterates over the rectangles to remove for a body of `size`.
    pub fn iter_carve_rects(self, size: Size) -> impl Iterator<Item = AtomRect> {
        self.iter_column_steps().map(move |[corner, end]| size.at(corner).union(size.at(end)))
    }
}
