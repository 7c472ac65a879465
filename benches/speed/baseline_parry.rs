//! The baseline terrain for parry2d and rapier2d: one shape per chunk, in a BVH.

use parry2d::math::{IVector, Pose, Vector};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhNode};
use parry2d::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry2d::shape::{Cuboid, SharedShape};
use quarry2d::base::{AtomRect, Point, Size};
use quarry2d::terrain::{CHUNK_SIZE, Layer, Terrain, chunk_to_rect, rect_to_chunks};
use rapier2d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld};

/// The side of the blocks in which parry2d stores `Voxels`, in atoms.
const VOXEL_BLOCK_SIZE: i32 = 16;
/// A body's cuboid is inset by this many atoms, so that a standing body does not touch the ground.
const CUBOID_INSET: f32 = 0.1;
/// The offset from the corner of an atom to its centre.
const HALF_ATOM: f32 = 0.5;
/// Casts use the whole segment as their direction, so a time of impact of 1 is the segment's end.
const MAX_TIME_OF_IMPACT: f32 = 1.0;

/// The step height of `Movement::default`, in atoms.
const STEP_HEIGHT: f32 = 3.0;
/// The narrowest ledge that rapier2d's controller steps onto, in atoms.
const MIN_STEP_WIDTH: f32 = 1.0;
/// The gap that rapier2d's controller keeps from terrain, in atoms.
const CONTROLLER_OFFSET: f32 = 0.05;

/// The type of shape that represents a chunk.
#[derive(Clone, Copy, PartialEq)]
pub enum Representation {
    /// A polyline of the edges between solid and clear atoms, with collinear edges merged.
    Outlines,
    Voxels,
}

/// Returns the lower of the durations that `measure` gives for the two representations.
pub fn time_fastest_representation(measure: impl Fn(Representation) -> f64) -> f64 {
    measure(Representation::Outlines).min(measure(Representation::Voxels))
}

pub fn to_vector(point: Point) -> Vector {
    Vector::new(point.x as f32, point.y as f32)
}

pub fn create_cuboid(size: Size) -> Cuboid {
    Cuboid::new(to_vector(Point::new(size.width(), size.height())) / 2.0 - CUBOID_INSET)
}

/// Returns the pose of the cuboid of a body at `foot_position`.
pub fn create_pose(size: Size, foot_position: Point) -> Pose {
    Pose::from_translation(to_vector(size.at(foot_position).centre()))
}

/// Creates a rapier2d character controller that steps up and snaps to the ground as Quarry does.
pub fn create_character_controller() -> KinematicCharacterController {
    KinematicCharacterController {
        up: Vector::NEG_Y,
        offset: CharacterLength::Absolute(CONTROLLER_OFFSET),
        autostep: Some(CharacterAutostep {
            max_height: CharacterLength::Absolute(STEP_HEIGHT),
            min_width: CharacterLength::Absolute(MIN_STEP_WIDTH),
            include_dynamic_bodies: false,
        }),
        snap_to_ground: Some(CharacterLength::Absolute(STEP_HEIGHT)),
        ..Default::default()
    }
}

pub struct ParryTerrain {
    representation: Representation,
    bounds: AtomRect,
    /// In row-major order.
    solid_atoms: Vec<bool>,
    /// The number of solid atoms in each voxel block, in row-major order.
    block_counts: Vec<u16>,
    /// The shape of each chunk in row-major order, or `None` if the shape would be empty.
    shapes: Vec<Option<SharedShape>>,
    /// Each leaf is an index into `shapes`.
    bvh: Bvh,
}

impl ParryTerrain {
    pub fn new(terrain: &Terrain, representation: Representation) -> Self {
        let bounds = terrain.bounds();
        let block_count =
            (bounds.width() / VOXEL_BLOCK_SIZE) * (bounds.height() / VOXEL_BLOCK_SIZE);
        let mut parry = Self {
            representation,
            bounds,
            solid_atoms: bounds.points().map(|atom| terrain.blocks(atom, Layer::Bodies)).collect(),
            block_counts: vec![0; block_count as usize],
            shapes: Vec::new(),
            bvh: Bvh::new(),
        };
        for atom in bounds.points() {
            let block_index = parry.get_block_index(atom);
            parry.block_counts[block_index] += u16::from(parry.is_solid(atom));
        }
        parry.shapes =
            rect_to_chunks(bounds).points().map(|chunk| parry.build_shape(chunk)).collect();
        let leaves = (parry.shapes.iter().enumerate())
            .filter_map(|(index, shape)| Some((index, shape.as_ref()?.compute_local_aabb())));
        parry.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        parry
    }

    /// Returns the fraction of the segment at which the ray hits terrain.
    pub fn cast_ray(&self, start: Point, end: Point) -> Option<f32> {
        let ray = Ray::new(to_vector(start) + HALF_ATOM, to_vector(end - start));
        let cast_at_leaf = |leaf: u32, max_time| {
            self.shapes[leaf as usize].as_ref()?.cast_local_ray(&ray, max_time, true)
        };
        self.bvh.cast_ray(&ray, MAX_TIME_OF_IMPACT, cast_at_leaf).map(|(_, time)| time)
    }

    /// Returns the fraction of the segment at which a box of `size` hits terrain.
    pub fn cast_box(&self, size: Size, start: Point, end: Point) -> Option<f32> {
        let cuboid = create_cuboid(size);
        let start_pose = create_pose(size, start);
        let translation = to_vector(end - start);
        let ray = Ray::new(start_pose.translation, translation);
        let cast_at_node = |node: &BvhNode, max_time| {
            let minkowski_sum = node.aabb().add_half_extents(cuboid.half_extents);
            minkowski_sum.cast_local_ray(&ray, max_time, true).unwrap_or(f32::MAX)
        };
        let cast_at_leaf = |leaf: u32, max_time| {
            let chunk_shape = self.shapes[leaf as usize].as_ref()?;
            let hit = cast_shapes(
                &Pose::IDENTITY,
                Vector::ZERO,
                &**chunk_shape,
                &start_pose,
                translation,
                &cuboid,
                ShapeCastOptions::with_max_time_of_impact(max_time),
            );
            Some(hit.ok()??.time_of_impact)
        };
        self.bvh.find_best(MAX_TIME_OF_IMPACT, cast_at_node, cast_at_leaf).map(|(_, time)| time)
    }

    /// Clears a disc and updates the shapes. The BVH is not refitted, which favours the baseline.
    pub fn carve_crater(&mut self, centre: Point, radius: i32) {
        let area = AtomRect::from_atom(centre).grown(radius, radius).intersection(self.bounds);
        for atom in area.points().filter(|atom| atom.is_within(radius, centre)) {
            let atom_index = self.get_atom_index(atom);
            let was_solid = std::mem::take(&mut self.solid_atoms[atom_index]);
            if was_solid && self.representation == Representation::Voxels {
                self.clear_voxel(atom);
            }
        }
        if self.representation == Representation::Outlines {
            for chunk in rect_to_chunks(area).points() {
                let chunk_index = self.get_chunk_index(chunk);
                self.shapes[chunk_index] = self.build_shape(chunk);
            }
        }
    }

    /// Creates a rapier2d world that has a fixed collider for each shape.
    pub fn create_rapier_world(&self) -> PhysicsWorld {
        let mut world = PhysicsWorld::new();
        for shape in self.shapes.iter().flatten() {
            world.insert_collider(ColliderBuilder::new(shape.clone()), None);
        }
        // Queries find a collider only after a step has added it to the broad phase.
        world.step();
        world
    }

    fn clear_voxel(&mut self, atom: Point) {
        let block_index = self.get_block_index(atom);
        self.block_counts[block_index] -= 1;
        // parry2d 0.31 can panic when a block becomes empty, so the last voxel is kept.
        if self.block_counts[block_index] == 0 {
            return;
        }
        let chunk_index =
            self.get_chunk_index(Point::new(atom.x / CHUNK_SIZE, atom.y / CHUNK_SIZE));
        let shape =
            self.shapes[chunk_index].as_mut().expect("a chunk with a solid atom has a shape");
        let voxels = shape.make_mut().as_voxels_mut().expect("the representation is `Voxels`");
        voxels.set_voxel(IVector::new(atom.x, atom.y), false);
    }

    fn build_shape(&self, chunk: Point) -> Option<SharedShape> {
        match self.representation {
            Representation::Outlines => self.build_outline(chunk_to_rect(chunk)),
            Representation::Voxels => self.build_voxels(chunk_to_rect(chunk)),
        }
    }

    fn build_voxels(&self, area: AtomRect) -> Option<SharedShape> {
        let solid_atoms = area.points().filter(|&atom| self.is_solid(atom));
        let keys: Vec<_> = solid_atoms.map(|atom| IVector::new(atom.x, atom.y)).collect();
        (!keys.is_empty()).then(|| SharedShape::voxels(Vector::ONE, &keys))
    }

    fn build_outline(&self, area: AtomRect) -> Option<SharedShape> {
        // Each consecutive pair of vertices is one segment.
        let mut vertices = Vec::new();
        for direction in [Point::new(1, 0), Point::new(0, 1)] {
            let normal = Point::new(direction.y, direction.x);
            for line in 0..CHUNK_SIZE {
                let mut atom = Point::new(area.left + normal.x * line, area.top + normal.y * line);
                let mut was_edge = false;
                // The extra step ends a segment that reaches the border of the chunk.
                for step in 0..=CHUNK_SIZE {
                    let is_edge =
                        step < CHUNK_SIZE && self.is_solid(atom) != self.is_solid(atom - normal);
                    if is_edge != was_edge {
                        vertices.push(to_vector(atom));
                    }
                    was_edge = is_edge;
                    atom = atom + direction;
                }
            }
        }
        let segments =
            (0..vertices.len() as u32).step_by(2).map(|first| [first, first + 1]).collect();
        (!vertices.is_empty()).then(|| SharedShape::polyline(vertices, Some(segments)))
    }

    /// An atom outside the bounds has the value of the nearest atom inside them.
    fn is_solid(&self, atom: Point) -> bool {
        self.solid_atoms[self.get_atom_index(self.bounds.clamp_point(atom))]
    }

    fn get_atom_index(&self, atom: Point) -> usize {
        (atom.y * self.bounds.width() + atom.x) as usize
    }

    fn get_block_index(&self, atom: Point) -> usize {
        let blocks_per_row = self.bounds.width() / VOXEL_BLOCK_SIZE;
        (atom.y / VOXEL_BLOCK_SIZE * blocks_per_row + atom.x / VOXEL_BLOCK_SIZE) as usize
    }

    fn get_chunk_index(&self, chunk: Point) -> usize {
        (chunk.y * rect_to_chunks(self.bounds).width() + chunk.x) as usize
    }
}
