//! Computes the color of a terrain atom from its material, its edges and a noise texture.

use image::Rgba;
use noise::{NoiseFn, Perlin};
use quarry2d::base::{AtomRect, Atoms, Point};
use quarry2d::terrain::{Layer, MaterialId, Terrain};

use super::palette::{from_rgb, scale_brightness};

/// The side length of the repeating noise texture.
const GRAIN_SIZE: Atoms = 128;
const GRAIN_SEED: u32 = 1;
/// The horizontal and vertical wavelengths of the two noise octaves, in atoms.
const COARSE_WAVELENGTH: [f64; 2] = [9.3, 4.7];
const FINE_WAVELENGTH: [f64; 2] = [2.3, 2.1];
/// The noise is quantized to multiples of this brightness.
const GRAIN_BRIGHTNESS_STEP: f32 = 0.045;

const LADDER_RUNG_SPACING: Atoms = 4;
const DOOR_PANEL_HEIGHT: Atoms = 8;
/// Only the top of a platform supports bodies, so the rest is drawn as a deck on diagonal struts.
const PLATFORM_DECK_DEPTH: Atoms = 3;
const PLATFORM_STRUT_DEPTH: Atoms = 6;
const PLATFORM_STRUT_SPACING: Atoms = 6;

const OPEN_DOOR_BRIGHTNESS: f32 = 0.35;
const SHADOW_BRIGHTNESS: f32 = 0.7;
const SURFACE_BRIGHTNESS: f32 = 1.45;
const SUBSURFACE_BRIGHTNESS: f32 = 1.2;

pub struct TerrainShader {
    /// The brightness offset of each atom of the noise texture, in row-major order.
    grain: Vec<f32>,
}

impl TerrainShader {
    pub fn new() -> Self {
        let noise = Perlin::new(GRAIN_SEED);
        let grain = AtomRect::new(0, 0, GRAIN_SIZE, GRAIN_SIZE).points().map(|atom| {
            // Mirroring about the center makes the texture repeat without a seam.
            let x = f64::from((atom.x - GRAIN_SIZE / 2).abs());
            let y = f64::from((atom.y - GRAIN_SIZE / 2).abs());
            let sample_octave = |[width, height]: [f64; 2]| noise.get([x / width, y / height]);
            let value = 2.0 * sample_octave(COARSE_WAVELENGTH) + sample_octave(FINE_WAVELENGTH);
            value.round() as f32 * GRAIN_BRIGHTNESS_STEP
        });
        Self { grain: grain.collect() }
    }

    /// Returns the color of `atom`, or `None` if the background is visible there.
    pub fn shade_atom(&self, terrain: &Terrain, atom: Point) -> Option<Rgba<u8>> {
        let material_id = terrain.material_at(atom);
        if material_id == MaterialId::AIR {
            return None;
        }
        let material = terrain.materials().get(material_id);
        let is_door = material.door.is_some();
        // Adjacent solid materials form one shape. Any other material has its own edges.
        let is_outside = |dx, dy| {
            let neighbor = atom + Point::new(dx, dy);
            if material.blocks_bodies && !is_door {
                !terrain.blocks(neighbor, Layer::Bodies)
            } else {
                terrain.material_at(neighbor) != material_id
            }
        };
        let is_side_edge = || is_outside(-1, 0) || is_outside(1, 0);

        if material.ladder && !is_side_edge() && atom.y % LADDER_RUNG_SPACING != 0 {
            return None;
        }
        if material.platform && !is_outside(0, -PLATFORM_DECK_DEPTH) {
            let is_strut = (atom.x + atom.y) % PLATFORM_STRUT_SPACING == 0
                && is_outside(0, -PLATFORM_STRUT_DEPTH);
            if !is_strut {
                return None;
            }
        }

        let brightness = if is_door && !terrain.blocks(atom, Layer::Bodies) {
            OPEN_DOOR_BRIGHTNESS
        } else if is_door && (is_side_edge() || atom.y % DOOR_PANEL_HEIGHT == 0) {
            SHADOW_BRIGHTNESS
        } else if is_outside(0, -1) {
            SURFACE_BRIGHTNESS
        } else if is_outside(0, -2) {
            SUBSURFACE_BRIGHTNESS
        } else if is_outside(0, 1) {
            SHADOW_BRIGHTNESS
        } else {
            1.0
        };
        Some(scale_brightness(from_rgb(material.colour.0), brightness + self.sample_grain(atom)))
    }

    fn sample_grain(&self, atom: Point) -> f32 {
        let column = atom.x.rem_euclid(GRAIN_SIZE);
        let row = atom.y.rem_euclid(GRAIN_SIZE);
        self.grain[(row * GRAIN_SIZE + column) as usize]
    }
}
