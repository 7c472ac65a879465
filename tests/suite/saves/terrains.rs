//! Checks terrains that are saved without a simulation.

use quarry2d::prelude::*;

use super::container::round_trip;

fn create_materials(names: &[&str]) -> Materials {
    let mut materials = Materials::default();
    for name in names {
        materials.add(name, TerrainMaterial::default());
    }
    materials
}

#[test]
fn streamed_terrain_round_trips() {
    let mut terrain = Terrain::streamed(create_materials(&["rock"]));
    let assert_round_trips = |terrain: &Terrain| {
        let loaded = round_trip(terrain);
        assert_eq!(StateHasher::of(&loaded), StateHasher::of(terrain));
        assert_eq!(loaded.revision(), terrain.revision());
    };
    assert_round_trips(&terrain);

    let area = AtomRect::new(Point::LIMIT - 150, -70, 150, 100);
    terrain.copy_in(area, |atom| MaterialId((atom.y > 0).into())).unwrap();
    terrain.stamp(1, Area::Rect(area.grown(-20, -20)), MaterialId(1)).unwrap();
    assert_round_trips(&terrain);
    terrain.unload(AtomRect { right: area.left + 100, ..area });
    assert_round_trips(&terrain);
    terrain.unload(area);
    assert_round_trips(&terrain);
}

#[test]
fn remap_follows_names_in_and_beneath_obstacles() {
    let bounds = AtomRect::new(0, 0, 20, 20);
    let materials = create_materials(&["rock", "wood"]);
    let mut terrain = Terrain::from_fn(materials, bounds, |_| MaterialId(1)).unwrap();
    terrain.stamp(1, Area::Rect(bounds), MaterialId(2)).unwrap();

    let initial_hash = StateHasher::of(&terrain);
    let error = terrain.remap_materials(create_materials(&["wood"])).unwrap_err();
    assert_eq!(error.name, "rock");
    assert_eq!(StateHasher::of(&terrain), initial_hash);

    terrain.remap_materials(create_materials(&["wood", "ice", "rock"])).unwrap();
    assert_eq!(terrain.material_at(Point::new(5, 5)), MaterialId(1));
    terrain.unstamp(1);
    assert_eq!(terrain.material_at(Point::new(5, 5)), MaterialId(3));
    assert_eq!(terrain.material_at(Point::new(-1, 5)), MaterialId::WALL);
}
