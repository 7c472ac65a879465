//! Mirrors or translates a level's terrain, spawns, script and expectations.

use quarry2d::base::{AtomRect, Facing, Point};
use quarry2d::level::{Assertion, Level, Predicate};
use quarry2d::script::{Action, Order, Script};
use quarry2d::terrain::{Area, Terrain};

/// Multiplies x by `x_sign`, and then adds `offset`.
///
/// Mirroring is exact only for colliders of even width.
#[derive(Clone, Copy)]
pub struct Transform {
    /// Either 1, or -1 to mirror.
    x_sign: i32,
    offset: Point,
}

impl Transform {
    /// Creates the transform that mirrors the columns `0..width` onto themselves.
    pub fn from_mirror(width: i32) -> Self {
        Self { x_sign: -1, offset: Point::new(width, 0) }
    }

    pub fn from_translation(offset: Point) -> Self {
        Self { x_sign: 1, offset }
    }

    pub fn apply_to_level(self, level: &mut Level) {
        let setup = &mut level.setup;
        setup.terrain = self.map_terrain(&setup.terrain);

        for spawn in &mut setup.cast {
            spawn.at = self.map_position(spawn.at);
            spawn.facing = self.map_facing(spawn.facing);
            spawn.goal = spawn.goal.map(|goal| self.map_position(goal));
        }

        let mut actions = setup.script.pending_actions().to_vec();
        for (_, action) in &mut actions {
            self.apply_to_action(action);
        }
        setup.script = Script::new(actions);

        for expectation in &mut level.expectations {
            if let Assertion::Condition(_, predicates) = &mut expectation.assertion {
                for predicate in predicates {
                    self.apply_to_predicate(predicate);
                }
            }
        }
    }

    fn apply_to_action(self, action: &mut Action) {
        match action {
            Action::Edit(edit) => match &mut edit.area {
                Area::Circle { at: center, .. } => *center = self.map_atom(*center),
                Area::Rect(rect) => *rect = self.map_rect(*rect, Self::map_atom),
            },
            Action::Order(_, Order::Hold(controls)) => {
                controls.run *= self.x_sign as i8;
                controls.aim.x *= self.x_sign;
            }
            Action::Order(_, Order::Teleport(position) | Order::Go(position)) => {
                *position = self.map_position(*position);
            }
            _ => {}
        }
    }

    fn apply_to_predicate(self, predicate: &mut Predicate) {
        match predicate {
            Predicate::At(position) => *position = self.map_position(*position),
            Predicate::Inside(rect) => *rect = self.map_rect(*rect, Self::map_position),
            Predicate::Facing(facing) => *facing = self.map_facing(*facing),
            _ => {}
        }
    }

    fn map_terrain(self, terrain: &Terrain) -> Terrain {
        let inverse_offset = Point::new(-self.offset.x * self.x_sign, -self.offset.y);
        let inverse = Self { offset: inverse_offset, ..self };
        let bounds = self.map_rect(terrain.bounds(), Self::map_atom);
        let get_material = |atom| terrain.material_at(inverse.map_atom(atom));
        Terrain::from_fn(terrain.materials().clone(), bounds, get_material).unwrap()
    }

    /// Maps a foot position, which lies on the boundary between two columns.
    fn map_position(self, position: Point) -> Point {
        Point::new(position.x * self.x_sign, position.y) + self.offset
    }

    /// Maps an atom. Its coordinate is its left edge, which mirroring turns into its right edge.
    fn map_atom(self, atom: Point) -> Point {
        self.map_position(atom) + Point::new(self.x_sign.min(0), 0)
    }

    /// Maps `rect` by applying `map_corner` to its inclusive corners.
    fn map_rect(self, rect: AtomRect, map_corner: fn(Self, Point) -> Point) -> AtomRect {
        let first = map_corner(self, Point::new(rect.left, rect.top));
        let last = map_corner(self, Point::new(rect.right - 1, rect.bottom - 1));
        AtomRect::from_atom(first).union(AtomRect::from_atom(last))
    }

    fn map_facing(self, facing: Facing) -> Facing {
        facing.turn_toward(facing.sign() * self.x_sign)
    }
}
