//! Checks copying, streaming and dynamic obstacles against terrain that is built from scratch.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use quarry2d::prelude::*;
use quarry2d::terrain::CastHit;

use crate::support::{
    BEDROCK, DIRT, PLATFORM, ROCK, TERRAIN_BOUNDS, arb_edit, arb_point, create_empty_terrain,
    create_proptest_config,
};

/// The material of each dynamic obstacle, indexed by obstacle id.
const OBSTACLE_MATERIALS: [MaterialId; 3] = [DIRT, ROCK, BEDROCK];

#[derive(Clone, Copy, Debug)]
enum Operation {
    CopyIn { rect: AtomRect, cell_size: i32 },
    Unload(AtomRect),
    Edit(Edit),
    Stamp { id: u64, area: Area },
    Unstamp { id: u64 },
}

impl Operation {
    fn apply_to_terrain(self, terrain: &mut Terrain) {
        match self {
            Self::CopyIn { rect, cell_size } => {
                terrain.copy_in(rect, |atom| sample_pattern(atom, cell_size)).unwrap();
            }
            Self::Unload(rect) => {
                terrain.unload(rect);
            }
            Self::Edit(edit) => {
                terrain.apply(edit);
            }
            Self::Stamp { id, area } => {
                terrain.stamp(id, area, OBSTACLE_MATERIALS[id as usize]).unwrap();
            }
            Self::Unstamp { id } => {
                terrain.unstamp(id);
            }
        }
    }
}

/// A model of streamed terrain, with one map entry for each loaded atom.
#[derive(Default)]
struct ReferenceModel {
    atoms: BTreeMap<Point, MaterialId>,
    obstacles: BTreeMap<u64, Area>,
}

impl ReferenceModel {
    fn apply_operation(&mut self, operation: Operation, materials: &Materials) {
        match operation {
            Operation::CopyIn { rect, cell_size } => {
                self.atoms
                    .extend(rect.points().map(|atom| (atom, sample_pattern(atom, cell_size))));
            }
            Operation::Unload(rect) => self.atoms.retain(|atom, _| !rect.contains(*atom)),
            Operation::Edit(edit) => {
                for atom in edit.atoms(TERRAIN_BOUNDS) {
                    if let Some(material) = self.atoms.get_mut(&atom)
                        && edit.only.allows(materials.get(*material))
                    {
                        *material = edit.material;
                    }
                }
            }
            Operation::Stamp { id, area } => {
                self.obstacles.insert(id, area);
            }
            Operation::Unstamp { id } => {
                self.obstacles.remove(&id);
            }
        }
    }

    /// Builds terrain in which obstacles cover the loaded atoms, and unloaded atoms are walls.
    fn into_terrain(mut self, materials: Arc<Materials>, bounds: AtomRect) -> Terrain {
        for (id, area) in self.obstacles {
            for atom in Edit::carve(area).atoms(TERRAIN_BOUNDS) {
                if let Some(material) = self.atoms.get_mut(&atom) {
                    *material = OBSTACLE_MATERIALS[id as usize];
                }
            }
        }
        let get_material = |atom| self.atoms.get(&atom).copied().unwrap_or(MaterialId::WALL);
        Terrain::from_fn(materials, bounds, get_material).unwrap()
    }
}

/// The result of each type of terrain query at one position.
#[derive(Debug, PartialEq)]
struct QueryResults {
    material: MaterialId,
    fits: bool,
    is_supported: bool,
    ray_to_origin: Option<CastHit>,
}

fn create_body_space(terrain: &Terrain) -> Space<'_> {
    terrain.space(Size::new(5, 9))
}

fn run_queries(terrain: &Terrain, position: Point) -> QueryResults {
    let space = create_body_space(terrain);
    QueryResults {
        material: terrain.material_at(position),
        fits: space.fits(position),
        is_supported: space.is_supported(position),
        ray_to_origin: terrain.cast_ray(position, Point::ZERO, Layer::Sight),
    }
}

/// Returns the material at `atom` in an irregular pattern of square cells.
fn sample_pattern(atom: Point, cell_size: i32) -> MaterialId {
    const PALETTE: [MaterialId; 6] =
        [MaterialId::AIR, MaterialId::AIR, MaterialId::AIR, DIRT, ROCK, PLATFORM];
    let column = atom.x.div_euclid(cell_size);
    let row = atom.y.div_euclid(cell_size);
    PALETTE[(column * 7 + row * column).rem_euclid(PALETTE.len() as i32) as usize]
}

prop_compose! {
    fn arb_rect()(corner in arb_point(), width in 1..150, height in 1..120) -> AtomRect {
        AtomRect::new(corner.x, corner.y, width, height).intersection(TERRAIN_BOUNDS)
    }
}

fn arb_operation() -> impl Strategy<Value = Operation> {
    let obstacle_ids = 0..OBSTACLE_MATERIALS.len() as u64;
    let cell_sizes = (2..9_u8).prop_map(|multiple| 3 * i32::from(multiple));
    prop_oneof![
        2 => (arb_rect(), cell_sizes)
            .prop_map(|(rect, cell_size)| Operation::CopyIn { rect, cell_size }),
        1 => arb_rect().prop_map(|rect| Operation::Unload(rect.grown(40, 40))),
        1 => arb_edit().prop_map(Operation::Edit),
        2 => (obstacle_ids.clone(), arb_edit())
            .prop_map(|(id, edit)| Operation::Stamp { id, area: edit.area }),
        1 => obstacle_ids.prop_map(|id| Operation::Unstamp { id }),
    ]
}

proptest! {
    #![proptest_config(create_proptest_config(24))]

    #[test]
    fn streamed_terrain_matches_reference_model(operations in vec(arb_operation(), 1..12)) {
        let materials = create_empty_terrain().materials().clone();
        let checked_area = TERRAIN_BOUNDS.grown(80, 80);
        let mut terrain = Terrain::streamed(materials.clone());
        let mut model = ReferenceModel::default();

        for operation in operations {
            // These queries also build the collision maps that the operation must invalidate.
            let space = create_body_space(&terrain);
            let previous_fits: Vec<_> =
                checked_area.points().map(|position| space.fits(position)).collect();
            let previous_revision = terrain.revision();

            operation.apply_to_terrain(&mut terrain);
            model.apply_operation(operation, &materials);

            let space = create_body_space(&terrain);
            let dirty_rects: Vec<_> = space.changes_since(previous_revision).collect();
            for (position, previous_fit) in checked_area.points().zip(previous_fits) {
                if space.fits(position) != previous_fit {
                    let is_reported = dirty_rects.iter().any(|rect| rect.contains(position));
                    prop_assert!(is_reported, "the change at {} was not reported", position);
                }
            }
        }

        let reference = model.into_terrain(materials, checked_area.grown(20, 20));
        let json = serde_json::to_string(&terrain).unwrap();
        let deserialized: Terrain = serde_json::from_str(&json).unwrap();
        for position in checked_area.points() {
            let expected = run_queries(&reference, position);
            prop_assert_eq!(&run_queries(&terrain, position), &expected, "at {}", position);
            prop_assert_eq!(&run_queries(&deserialized, position), &expected, "at {}", position);
        }
    }
}

#[test]
fn copy_reports_only_changes_that_affect_navigation() {
    let mut materials = Materials::default();
    let mut add_material = |name, material| materials.add(name, material).unwrap();
    let water = add_material("water", TerrainMaterial::passable());
    let stone = add_material("stone", TerrainMaterial::default());
    let fog =
        add_material("fog", TerrainMaterial { blocks_sight: true, ..TerrainMaterial::passable() });
    let brick = add_material("brick", TerrainMaterial::default());
    let acid = add_material("acid", TerrainMaterial { harm: 5, ..TerrainMaterial::passable() });
    let steel =
        add_material("steel", TerrainMaterial { hardness: 9, ..TerrainMaterial::default() });

    // Changes the atom at the origin, and returns the dirty rectangles.
    let replace_atom = |old_material: MaterialId, new_material: MaterialId| -> Vec<AtomRect> {
        let mut terrain =
            Terrain::from_fn(materials.clone(), TERRAIN_BOUNDS, |_| old_material).unwrap();
        let get_material = |atom| if atom == Point::ZERO { new_material } else { old_material };
        terrain.copy_in(TERRAIN_BOUNDS, get_material).unwrap();
        assert_eq!(terrain.material_at(Point::ZERO), new_material);
        let blocks_sight = materials.get(new_material).blocks_sight;
        assert_eq!(terrain.blocks(Point::ZERO, Layer::Sight), blocks_sight);
        terrain.changes_since(0).collect()
    };

    assert_eq!(replace_atom(MaterialId::AIR, water), []);
    assert_eq!(replace_atom(water, fog), []);
    assert_eq!(replace_atom(stone, brick), []);
    assert_eq!(replace_atom(stone, stone), []);

    let origin = AtomRect::from_atom(Point::ZERO);
    assert_eq!(replace_atom(water, stone), [origin]);
    assert_eq!(replace_atom(water, acid), [origin]);
    assert_eq!(replace_atom(stone, steel), [origin]);
}

#[test]
fn copy_beyond_limits_fails_and_keeps_bounds() {
    let copy_air_at = |terrain: &mut Terrain, left| {
        terrain.copy_in(AtomRect::new(left, 0, 10, 10), |_| MaterialId::AIR)
    };
    let mut terrain = Terrain::streamed(Materials::default());
    copy_air_at(&mut terrain, -10).unwrap();
    let bounds = terrain.bounds();

    for (left, limit) in [(70_000, "65536"), (2_000_000, "1000000")] {
        let error = copy_air_at(&mut terrain, left).unwrap_err();
        assert!(error.to_string().contains(limit), "{error}");
        assert_eq!(terrain.bounds(), bounds);
    }

    // The size limit applies only to the area that is currently loaded.
    terrain.unload(bounds);
    copy_air_at(&mut terrain, 70_000).unwrap();
}
