//! Measures the heap memory of a terrain.

use fixtures::terrain::{TerrainFixture, get_body_size};
use quarry2d::prelude::*;

use crate::comparison::Comparison;

/// Returns the bytes of the atoms, the bitplanes and one complete collision map as the measured
/// value, and the number of atoms as the baseline.
pub fn compare_bytes_with_atoms(fixture: TerrainFixture) -> Comparison {
    let source = fixture.generate_terrain();
    let bounds = source.bounds();
    // The copy must outlive the measurement, which counts only memory that is still allocated.
    let mut copy = None;
    let allocations = allocation_counter::measure(|| {
        let materials = source.materials().clone();
        let terrain = Terrain::from_fn(materials, bounds, |atom| source.material_at(atom))
            .expect("the bounds are those of a valid terrain");
        // Collision maps are built on first use, so query every position.
        for position in bounds.points() {
            terrain.space(get_body_size()).fits(position);
        }
        copy = Some(terrain);
    });
    Comparison {
        measured: allocations.bytes_current as f64,
        baseline: f64::from(bounds.width() * bounds.height()),
    }
}
