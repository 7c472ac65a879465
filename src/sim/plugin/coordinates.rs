//! Conversion between atom coordinates and Bevy's world coordinates.

use bevy_ecs::prelude::Resource;
use bevy_math::Vec2;

use crate::base::{AtomRect, Point};

/// Converts between atoms, where y points down, and Bevy's world units, where y points up.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct CoordinateMapping {
    /// The world position of the top left corner of atom `[0, 0]`.
    pub origin: Vec2,
    /// The size of one atom in world units. It must be positive.
    pub scale: f32,
}

impl CoordinateMapping {
    /// Creates a mapping that puts the center of `bounds` at the world origin, which matches the
    /// default anchor of a sprite of the terrain.
    pub fn centred(bounds: AtomRect, scale: f32) -> Self {
        let unshifted = Self { origin: Vec2::ZERO, scale };
        Self { origin: -unshifted.center_of(bounds), scale }
    }

    /// Returns the world position of the center of `rect`. For a body's rectangle, this is the
    /// translation of its `Transform`.
    pub fn center_of(&self, rect: AtomRect) -> Vec2 {
        let top_left = Vec2::new(rect.left as f32, rect.top as f32);
        let bottom_right = Vec2::new(rect.right as f32, rect.bottom as f32);
        self.to_world(top_left.midpoint(bottom_right))
    }

    /// Returns the atom that contains `world_position`.
    pub fn atom_at(&self, world_position: Vec2) -> Point {
        let atom = self.to_atoms(world_position).floor();
        Point::new(atom.x as i32, atom.y as i32)
    }

    /// Converts a position in atoms to world units.
    pub fn to_world(&self, atom_position: Vec2) -> Vec2 {
        self.origin + atom_position * Vec2::new(self.scale, -self.scale)
    }

    /// Converts a position in world units to atoms.
    pub fn to_atoms(&self, world_position: Vec2) -> Vec2 {
        (world_position - self.origin) / Vec2::new(self.scale, -self.scale)
    }
}
