//! Generates the parallax layers behind the terrain: the sky and two ranges of hills.

use std::f64::consts::TAU;

use image::{Pixel, Rgba, RgbaImage};
use noise::{NoiseFn, Perlin};
use quarry2d::base::SeededRng;

use super::palette;

/// The size of each layer, in pixels. A layer repeats horizontally.
pub const BACKDROP_WIDTH: u32 = 512;
pub const BACKDROP_HEIGHT: u32 = 270;

/// The gradient coordinate is 0 at `SKY_TOP`, 1 at `SKY_MIDDLE` and 2 at `SKY_HORIZON`. This is its
/// value at the bottom row, before clamping.
const GRADIENT_SCALE: f32 = 2.6;
/// The gradient coordinate stays below 2, so that its fraction does not wrap to 0.
const MAX_GRADIENT: f32 = 1.99;
/// The number of color bands between two gradient stops.
const BAND_COUNT: f32 = 7.0;
/// The number of checkered rows at the edge of each band.
const DITHER_ROWS: u32 = 4;
const STAR_COUNT: usize = 70;
const BRIGHT_STAR_PROBABILITY: f64 = 0.25;

/// The scale of the ridge noise, in pixels.
const RIDGE_AMPLITUDE: f64 = 52.0;
/// The radii of the circles in noise space on which the three octaves are sampled.
const RIDGE_FREQUENCIES: [f64; 3] = [1.3, 3.7, 11.0];
/// The center of those circles. It avoids the integer lattice, where Perlin noise is zero.
const RIDGE_NOISE_CENTER: [f64; 2] = [0.3, 0.7];

pub struct BackdropLayer {
    pub image: RgbaImage,
    /// The fraction of the camera's horizontal movement by which the layer scrolls.
    pub parallax: f32,
}

struct HillRange {
    seed: u32,
    /// The mean row of the ridge.
    base_row: f64,
    color: Rgba<u8>,
}

/// Returns the layers in back-to-front order.
pub fn generate_backdrop() -> [BackdropLayer; 3] {
    let far_hills = HillRange { seed: 3, base_row: 165.0, color: palette::FAR_HILLS };
    let near_hills = HillRange { seed: 8, base_row: 212.0, color: palette::NEAR_HILLS };
    [
        BackdropLayer { image: generate_sky(), parallax: 0.02 },
        BackdropLayer { image: generate_hills(&far_hills), parallax: 0.12 },
        BackdropLayer { image: generate_hills(&near_hills), parallax: 0.3 },
    ]
}

fn generate_sky() -> RgbaImage {
    let mut sky = RgbaImage::from_fn(BACKDROP_WIDTH, BACKDROP_HEIGHT, compute_sky_color);
    let mut rng = SeededRng::new(1, "stars");
    for _ in 0..STAR_COUNT {
        let x = rng.within(0..BACKDROP_WIDTH as i32) as u32;
        let y = rng.within(0..BACKDROP_HEIGHT as i32 / 2) as u32;
        let is_bright = rng.chance(BRIGHT_STAR_PROBABILITY);
        sky.put_pixel(x, y, if is_bright { palette::LIGHT_GRAY } else { palette::GRAY });
    }
    sky
}

fn compute_sky_color(x: u32, y: u32) -> Rgba<u8> {
    let dithered_row = y + (x + y) % 2 * DITHER_ROWS;
    let gradient = dithered_row as f32 / BACKDROP_HEIGHT as f32 * GRADIENT_SCALE;
    let [upper_color, lower_color] = if gradient < 1.0 {
        [palette::SKY_TOP, palette::SKY_MIDDLE]
    } else {
        [palette::SKY_MIDDLE, palette::SKY_HORIZON]
    };
    let fraction = (gradient.min(MAX_GRADIENT).fract() * BAND_COUNT).floor() / BAND_COUNT;
    upper_color.map2(&lower_color, |upper, lower| {
        (f32::from(upper) * (1.0 - fraction) + f32::from(lower) * fraction).round() as u8
    })
}

fn generate_hills(hills: &HillRange) -> RgbaImage {
    let noise = Perlin::new(hills.seed);
    let compute_ridge_row = |x| {
        // Sampling along a circle makes the left and right edges match.
        let (sin, cos) = libm::sincos(f64::from(x) / f64::from(BACKDROP_WIDTH) * TAU);
        let [center_x, center_y] = RIDGE_NOISE_CENTER;
        let [low, middle, high] = RIDGE_FREQUENCIES.map(|frequency| {
            noise.get([sin * frequency + center_x, cos * frequency + center_y]) / frequency
        });
        hills.base_row + RIDGE_AMPLITUDE * (low + middle + high / 2.0)
    };
    let ridge_rows: Vec<_> = (0..BACKDROP_WIDTH).map(compute_ridge_row).collect();
    RgbaImage::from_fn(BACKDROP_WIDTH, BACKDROP_HEIGHT, |x, y| {
        if f64::from(y) > ridge_rows[x as usize] { hills.color } else { palette::TRANSPARENT }
    })
}
