//! Selects the navigators and coordinate transforms under which each scenario runs.

use quarry2d::base::Point;
use quarry2d::level::Level;
use quarry2d::nav::Method;
use quarry2d::sim::Kind;

use crate::transform::Transform;

/// Areas whose scenarios must also pass when mirrored or translated.
pub const MOVEMENT_AREAS: [&str; 3] = ["body", "reflex", "planner"];

/// Movement areas whose scenarios must also pass with [`Method::Reflex`].
const REFLEX_AREAS: [&str; 2] = ["body", "reflex"];

/// The offsets are not multiples of the chunk size, so they move the chunk borders within the
/// level. The negative offset also moves the level across the origin.
const PLACEMENTS: [Placement; 4] = [
    Placement::Original,
    Placement::Mirrored,
    Placement::Translated { name: "chunk_border_negative", offset: Point::new(-19, -7) },
    Placement::Translated { name: "chunk_border_positive", offset: Point::new(41, 57) },
];

/// The position and orientation of a level in world coordinates.
#[derive(Clone, Copy)]
enum Placement {
    Original,
    Mirrored,
    Translated { name: &'static str, offset: Point },
}

/// One configuration under which a scenario must pass.
#[derive(Clone, Copy)]
pub struct Variant {
    /// Whether [`Method::Reflex`] replaces the navigator of every kind.
    forces_reflex: bool,
    placement: Placement,
}

/// Returns the variants for the scenarios in `area`, starting with the unmodified scenario.
pub fn list_variants(area: &str) -> Vec<Variant> {
    if !MOVEMENT_AREAS.contains(&area) {
        return vec![Variant { forces_reflex: false, placement: Placement::Original }];
    }
    let mut variants =
        Vec::from(PLACEMENTS.map(|placement| Variant { forces_reflex: false, placement }));
    if REFLEX_AREAS.contains(&area) {
        variants.extend(PLACEMENTS.map(|placement| Variant { forces_reflex: true, placement }));
    }
    variants
}

impl Variant {
    /// Returns the suffix of the test name, which is empty for the unmodified scenario.
    pub fn format_suffix(self) -> String {
        let navigator = if self.forces_reflex { "::reflex_navigator" } else { "" };
        match self.placement {
            Placement::Original => navigator.to_owned(),
            Placement::Mirrored => format!("{navigator}::mirrored"),
            Placement::Translated { name, .. } => format!("{navigator}::{name}"),
        }
    }

    pub fn apply_to_level(self, level: &mut Level) {
        if self.forces_reflex {
            let kinds = level.setup.kinds.iter();
            level.setup.kinds =
                kinds.map(|(_, kind)| Kind { navigator: Method::Reflex, ..kind.clone() }).collect();
        }
        let transform = match self.placement {
            Placement::Original => return,
            Placement::Mirrored => Transform::from_mirror(level.setup.terrain.bounds().right),
            Placement::Translated { offset, .. } => Transform::from_translation(offset),
        };
        transform.apply_to_level(level);
    }
}
