//! Compares carving a crater, and updating the collision data, with parry2d.

use fixtures::terrain::{CRATER_RADIUS, TerrainFixture, get_body_size, sample_standing_positions};
use quarry2d::prelude::*;
use quarry2d::terrain::{chunk_to_rect, rect_to_chunks};

use crate::baseline_parry::{ParryTerrain, time_fastest_representation};
use crate::comparison::Comparison;
use crate::timing::time_per_item_with_state;

const CRATER_COUNT: usize = 150;

pub fn compare_with_parry(fixture: TerrainFixture) -> Comparison {
    let terrain = fixture.generate_terrain();
    let centres = sample_standing_positions(&terrain, CRATER_COUNT);
    let measured = time_per_item_with_state(
        &centres,
        || generate_terrain_with_collision_map(fixture),
        |terrain, &centre| carve_and_query(terrain, centre),
    );
    let baseline = time_fastest_representation(|representation| {
        time_per_item_with_state(
            &centres,
            || ParryTerrain::new(&terrain, representation),
            |parry, &centre| parry.carve_crater(centre, CRATER_RADIUS),
        )
    });
    Comparison { measured, baseline }
}

/// Generates a new terrain. A clone would share its chunks, and add copying to the timed edits.
fn generate_terrain_with_collision_map(fixture: TerrainFixture) -> Terrain {
    let terrain = fixture.generate_terrain();
    // Collision maps are built on first use, and this query uses every chunk.
    terrain.space(get_body_size()).standing_spots(terrain.bounds()).count();
    terrain
}

/// Carves a crater, and queries each affected chunk so that the timing includes any lazy update.
///
/// The returned count keeps the optimiser from removing the queries.
fn carve_and_query(terrain: &mut Terrain, centre: Point) -> usize {
    let crater = Edit::crater(centre, CRATER_RADIUS);
    terrain.apply(crater);
    let size = get_body_size();
    let space = terrain.space(size);
    let affected_area = crater.area.bounds().grown(size.width(), size.height());
    rect_to_chunks(affected_area)
        .points()
        .filter(|&chunk| space.fits(chunk_to_rect(chunk).centre()))
        .count()
}
