//! Renderer-independent shapes that visualise AI and navigation state.

use super::geometry::{AtomRect, Point};

/// One shape of a debug overlay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugShape {
    /// The state that the shape visualises, which also determines its colour.
    pub category: DebugCategory,
    /// The geometry to draw.
    pub primitive: DebugPrimitive,
}

/// The geometry of a [`DebugShape`], in atoms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DebugPrimitive {
    /// A line between two atoms.
    Line(Point, Point),
    /// The outline of a rectangle.
    Rect(AtomRect),
    /// Text, centred above a point.
    Label(Point, String),
}

/// The state that a [`DebugShape`] visualises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugCategory {
    /// The range of a weapon.
    AttackRange,
    /// An attack that an enemy is attempting.
    AttackAttempt,
    /// A sight ray that reached its target.
    SightClear,
    /// A sight ray that terrain blocked.
    SightBlocked,
    /// The view cone of an enemy that is not alerted.
    ViewCone,
    /// The area that a noise has propagated to.
    Sound,
    /// A breadcrumb of a player's trail.
    Breadcrumb,
    /// An enemy's estimate of its target's position.
    TargetEstimate,
    /// A line from an enemy to the ally whose target estimate it uses.
    AllyEstimate,
    /// A ground probe or a simulated jump.
    Probe,
    /// Nodes of the navigation graph.
    Node,
    /// A link of the navigation graph, such as a jump or a drop.
    Link,
    /// The path that an actor is following.
    Path,
    /// The state of an enemy's decision state machine.
    State,
}

impl DebugCategory {
    /// Returns the RGB colour that every overlay uses for this category.
    pub fn colour(self) -> [u8; 3] {
        match self {
            Self::AttackRange => [70, 220, 90],
            Self::AttackAttempt => [255, 150, 30],
            Self::SightClear => [250, 240, 150],
            Self::SightBlocked => [130, 130, 150],
            Self::ViewCone => [135, 125, 70],
            Self::Sound => [120, 170, 255],
            Self::Breadcrumb => [255, 235, 200],
            Self::TargetEstimate => [255, 80, 80],
            Self::AllyEstimate => [190, 130, 255],
            Self::Probe => [90, 200, 255],
            Self::Node => [90, 235, 210],
            Self::Link => [70, 85, 135],
            Self::Path => [255, 110, 220],
            Self::State => [255, 255, 255],
        }
    }

    /// Creates a line of this category.
    pub(crate) fn create_line(self, from: Point, to: Point) -> DebugShape {
        DebugShape { category: self, primitive: DebugPrimitive::Line(from, to) }
    }

    /// Creates a line of this category between each consecutive pair of `points`.
    pub(crate) fn create_polyline(self, points: &[Point]) -> impl Iterator<Item = DebugShape> {
        points.windows(2).map(move |pair| self.create_line(pair[0], pair[1]))
    }

    /// Creates a rectangle outline of this category.
    pub(crate) fn create_rect(self, rect: AtomRect) -> DebugShape {
        DebugShape { category: self, primitive: DebugPrimitive::Rect(rect) }
    }

    /// Creates a label of this category, centred above `position`.
    pub(crate) fn create_label(self, position: Point, text: String) -> DebugShape {
        DebugShape { category: self, primitive: DebugPrimitive::Label(position, text) }
    }
}
