//! Generates caves, hills and islands from fractal Perlin noise.
//!
//! A density field is sampled on a coarse grid and interpolated for each atom. Negative density is
//! air, and the rest is dirt or rock. Recordings store only the seed of generated terrain, so a
//! change to any constant here invalidates them.

use std::sync::Arc;

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

use super::feature_placement::place_features;
use crate::base::{AtomRect, Atoms, Point, SeededRng};
use crate::level::schema::{GeneratorConfig, TerrainStyle};
use crate::terrain::{MaterialId, Materials, Terrain, TerrainBoundsError};

/// The distance between density samples. It is much smaller than the dominant noise wavelengths.
const SAMPLE_SPACING: Atoms = 4;
/// The thickness of the indestructible border of caves, and of the floor of hills.
const BEDROCK_THICKNESS: Atoms = 4;
/// The density at which dirt changes to rock.
const MIN_ROCK_DENSITY: f32 = 0.3;

const NOISE_OCTAVES: usize = 4;
/// The amplitude of each octave, relative to the previous one.
const NOISE_PERSISTENCE: f64 = 0.5;
/// The exclusive upper bound of the noise seed. `Fbm` adds the index of each octave to the seed.
const NOISE_SEED_BOUND: i32 = i32::MAX - 16;
/// Fractional offsets in noise space that avoid the integer lattice, where Perlin noise is zero.
const NOISE_OFFSET_X: f64 = 0.37;
const NOISE_OFFSET_Y: f64 = 0.61;

/// Generates the terrain for `seed`. `scale` multiplies the wavelengths of the noise.
pub(crate) fn generate_terrain(
    config: &GeneratorConfig,
    materials: &Arc<Materials>,
    seed: u64,
    scale: Atoms,
) -> Result<Terrain, TerrainBoundsError> {
    TerrainBoundsError::check_size(config.size.x.into(), config.size.y.into())?;
    let bounds = AtomRect::new(0, 0, config.size.x, config.size.y);
    let destructible_bounds = match config.style {
        TerrainStyle::Caves => bounds.grown(-BEDROCK_THICKNESS, -BEDROCK_THICKNESS),
        TerrainStyle::Hills => AtomRect { bottom: bounds.bottom - BEDROCK_THICKNESS, ..bounds },
        TerrainStyle::Islands => bounds,
    };
    let density_grid = DensityGrid::new(config, seed, scale);
    let [dirt, rock, bedrock] =
        ["dirt", "rock", "bedrock"].map(|name| materials.id(name).unwrap_or(MaterialId::WALL));
    let mut terrain = Terrain::from_fn(materials.clone(), bounds, |atom| {
        if !destructible_bounds.contains(atom) {
            return bedrock;
        }
        match density_grid.interpolate_density(atom) {
            MIN_ROCK_DENSITY.. => rock,
            0.0.. => dirt,
            _ => MaterialId::AIR,
        }
    })?;
    place_features(&mut terrain, &config.feature_counts, seed);
    Ok(terrain)
}

/// Density samples in row-major order, [`SAMPLE_SPACING`] atoms apart.
struct DensityGrid {
    samples: Vec<f32>,
    column_count: i32,
}

impl DensityGrid {
    fn new(config: &GeneratorConfig, seed: u64, scale: Atoms) -> Self {
        let noise_seed = SeededRng::new(seed, "terrain").within(0..NOISE_SEED_BOUND) as u32;
        let noise = Fbm::<Perlin>::new(noise_seed)
            .set_octaves(NOISE_OCTAVES)
            .set_persistence(NOISE_PERSISTENCE);
        // One extra sample covers the remainder of the division, and one the interpolation.
        let column_count = config.size.x / SAMPLE_SPACING + 2;
        let row_count = config.size.y / SAMPLE_SPACING + 2;
        let samples = AtomRect::new(0, 0, column_count, row_count)
            .points()
            .map(|index| {
                let atom = Point::new(index.x * SAMPLE_SPACING, index.y * SAMPLE_SPACING);
                compute_density(config, &noise, atom, scale) as f32
            })
            .collect();
        Self { samples, column_count }
    }

    /// Interpolates bilinearly between the four samples around `atom`.
    fn interpolate_density(&self, atom: Point) -> f32 {
        let lerp = |start: f32, end: f32, fraction: f32| start + (end - start) * fraction;
        let fraction_x = (atom.x % SAMPLE_SPACING) as f32 / SAMPLE_SPACING as f32;
        let fraction_y = (atom.y % SAMPLE_SPACING) as f32 / SAMPLE_SPACING as f32;
        let top_index =
            (atom.y / SAMPLE_SPACING * self.column_count + atom.x / SAMPLE_SPACING) as usize;
        let bottom_index = top_index + self.column_count as usize;
        let top = lerp(self.samples[top_index], self.samples[top_index + 1], fraction_x);
        let bottom = lerp(self.samples[bottom_index], self.samples[bottom_index + 1], fraction_x);
        lerp(top, bottom, fraction_y)
    }
}

/// Returns a value that is negative in air, and that increases with the depth inside the ground.
fn compute_density(
    config: &GeneratorConfig,
    noise: &Fbm<Perlin>,
    atom: Point,
    scale: Atoms,
) -> f64 {
    // The functions below, and their constants, measure lengths in units of `scale` atoms.
    let x = f64::from(atom.x) / f64::from(scale);
    let y = f64::from(atom.y) / f64::from(scale);
    match config.style {
        TerrainStyle::Caves => compute_cave_density(noise, x, y),
        TerrainStyle::Hills => {
            let terrain_height = f64::from(config.size.y) / f64::from(scale);
            compute_hill_density(noise, x, y, terrain_height)
        }
        TerrainStyle::Islands => {
            let depth_fraction = f64::from(atom.y) / f64::from(config.size.y);
            compute_island_density(noise, x, y, depth_fraction)
        }
    }
}

/// Tunnels follow the zero contour of one noise sample, and chambers fill the minima of another.
fn compute_cave_density(noise: &Fbm<Perlin>, x: f64, y: f64) -> f64 {
    const TUNNEL_WAVELENGTH_X: f64 = 260.0;
    const TUNNEL_WAVELENGTH_Y: f64 = 130.0;
    /// Noise of a smaller magnitude is air. A larger value widens the tunnels.
    const TUNNEL_THRESHOLD: f64 = 0.11;
    const CHAMBER_WAVELENGTH_X: f64 = 200.0;
    const CHAMBER_WAVELENGTH_Y: f64 = 120.0;
    /// Decorrelates the chambers from the tunnels.
    const CHAMBER_NOISE_OFFSET_X: f64 = 90.37;
    /// Noise below the negative of this value is air. A larger value shrinks the chambers.
    const CHAMBER_THRESHOLD: f64 = 0.22;

    let tunnel_noise = sample_noise(noise, x / TUNNEL_WAVELENGTH_X, y / TUNNEL_WAVELENGTH_Y);
    let chamber_noise = noise.get([
        x / CHAMBER_WAVELENGTH_X + CHAMBER_NOISE_OFFSET_X,
        y / CHAMBER_WAVELENGTH_Y + NOISE_OFFSET_Y,
    ]);
    (tunnel_noise.abs() - TUNNEL_THRESHOLD).min(chamber_noise + CHAMBER_THRESHOLD)
}

/// One-dimensional noise displaces the surface, and two-dimensional noise adds overhangs.
fn compute_hill_density(noise: &Fbm<Perlin>, x: f64, y: f64, terrain_height: f64) -> f64 {
    /// The mean depth of the surface, as a fraction of `terrain_height`.
    const SURFACE_DEPTH_FRACTION: f64 = 0.55;
    const ELEVATION_WAVELENGTH: f64 = 600.0;
    /// The row of noise space along which the elevation is sampled.
    const ELEVATION_NOISE_Y: f64 = 40.5;
    /// The amplitude of the elevation, as a fraction of `terrain_height`.
    const ELEVATION_FRACTION: f64 = 0.3;
    const MAX_ELEVATION: f64 = 160.0;
    /// The depth below the surface over which the density increases by 1.
    const DEPTH_PER_UNIT_DENSITY: f64 = 110.0;
    const DETAIL_WAVELENGTH_X: f64 = 90.0;
    const DETAIL_WAVELENGTH_Y: f64 = 70.0;
    const DETAIL_AMPLITUDE: f64 = 0.3;

    let amplitude = (terrain_height * ELEVATION_FRACTION).min(MAX_ELEVATION);
    let elevation =
        noise.get([x / ELEVATION_WAVELENGTH + NOISE_OFFSET_X, ELEVATION_NOISE_Y]) * amplitude;
    let depth = y - terrain_height * SURFACE_DEPTH_FRACTION + elevation;
    let detail = sample_noise(noise, x / DETAIL_WAVELENGTH_X, y / DETAIL_WAVELENGTH_Y);
    depth / DEPTH_PER_UNIT_DENSITY + detail * DETAIL_AMPLITUDE
}

/// A cubic falloff confines the ground to a horizontal band. `depth_fraction` is 0 at the top of
/// the terrain and 1 at the bottom.
fn compute_island_density(noise: &Fbm<Perlin>, x: f64, y: f64, depth_fraction: f64) -> f64 {
    const WAVELENGTH_X: f64 = 150.0;
    const WAVELENGTH_Y: f64 = 60.0;
    /// Noise above this value is ground at the centre of the band.
    const GROUND_THRESHOLD: f64 = 0.05;
    const BAND_DEPTH_FRACTION: f64 = 0.55;
    /// The density that is subtracted at half the terrain's height from the centre of the band.
    const FALLOFF_STRENGTH: f64 = 1.2;

    let band_offset = (depth_fraction - BAND_DEPTH_FRACTION) * 2.0;
    let falloff = FALLOFF_STRENGTH * band_offset * band_offset * band_offset.abs();
    sample_noise(noise, x / WAVELENGTH_X, y / WAVELENGTH_Y) - GROUND_THRESHOLD - falloff
}

fn sample_noise(noise: &Fbm<Perlin>, x: f64, y: f64) -> f64 {
    noise.get([x + NOISE_OFFSET_X, y + NOISE_OFFSET_Y])
}
