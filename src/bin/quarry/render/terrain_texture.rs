//! Renders the terrain as one cached texture per chunk, with grass and background walls.

use std::collections::BTreeMap;

use image::{Rgba, RgbaImage};
use quarry2d::base::{AtomRect, Atoms, Point};
use quarry2d::terrain::{CHUNK_SIZE, Layer, MaterialId, Terrain, chunk_to_rect, rect_to_chunks};

use super::palette::{self, scale_brightness};
use super::terrain_shading::TerrainShader;

/// A texture is evicted when its chunk is more than this many chunks outside the view.
const CACHE_MARGIN_CHUNKS: i32 = 2;
/// Grass grows on solid materials of this hardness that do not fall.
const SOIL_HARDNESS: i32 = 1;
/// The brightness of removed terrain that is drawn as a background wall.
const BACK_WALL_BRIGHTNESS: f32 = 0.36;
/// Removed terrain leaves a wall if this many samples above it, or below it, were all solid.
const BACK_WALL_SAMPLE_COUNT: i32 = 7;
const BACK_WALL_SAMPLE_SPACING: Atoms = 4;

const BRICK_WIDTH: Atoms = 16;
const BRICK_HEIGHT: Atoms = 8;
/// One brick in this many is highlighted in each row.
const BRICK_PERIOD: i32 = 5;
/// The number of bricks by which odd rows shift the pattern.
const BRICK_ROW_SHIFT: i32 = 3;

/// Textures of type `T` for the chunks near the view. Each is repainted only after its atoms change.
pub struct ChunkTextureCache<T> {
    painter: ChunkPainter,
    entries: BTreeMap<Point, ChunkTextureEntry<T>>,
}

struct ChunkTextureEntry<T> {
    /// The result of [`get_texture_version`] when the texture was painted.
    version: u32,
    texture: T,
}

impl<T> ChunkTextureCache<T> {
    pub fn new(initial_terrain: Terrain) -> Self {
        Self { painter: ChunkPainter::new(initial_terrain), entries: BTreeMap::new() }
    }

    /// Evicts the textures that do not match `terrain`. Call it after a rewind, because later edits
    /// reuse version numbers for different content.
    pub fn evict_stale_textures(&mut self, terrain: &Terrain) {
        self.entries.retain(|&chunk, entry| entry.version == get_texture_version(terrain, chunk));
    }

    /// Repaints the missing and stale textures in `view`, and returns each visible chunk's area and
    /// texture. `create_texture` converts a newly painted image.
    pub fn update_visible_textures(
        &mut self,
        terrain: &Terrain,
        view: AtomRect,
        create_texture: impl Fn(RgbaImage) -> T,
    ) -> impl Iterator<Item = (AtomRect, &T)> {
        let terrain_columns = terrain.bounds().grown(0, Point::LIMIT);
        let visible_chunks = rect_to_chunks(view.intersection(terrain_columns));
        let retained_chunks = visible_chunks.grown(CACHE_MARGIN_CHUNKS, CACHE_MARGIN_CHUNKS);
        self.entries.retain(|&chunk, _| retained_chunks.contains(chunk));
        for chunk in visible_chunks.points() {
            let version = get_texture_version(terrain, chunk);
            if self.entries.get(&chunk).is_none_or(|entry| entry.version != version) {
                let texture = create_texture(self.painter.paint_chunk(terrain, chunk));
                self.entries.insert(chunk, ChunkTextureEntry { version, texture });
            }
        }
        let entries = &self.entries;
        visible_chunks.points().map(move |chunk| (chunk_to_rect(chunk), &entries[&chunk].texture))
    }
}

/// Includes the chunks above and below, because edge shading reads vertical neighbors.
fn get_texture_version(terrain: &Terrain, chunk: Point) -> u32 {
    let center = chunk_to_rect(chunk).centre();
    let get_version = |dy| terrain.chunk_version_at(center + Point::new(0, dy));
    get_version(-CHUNK_SIZE).max(get_version(0)).max(get_version(CHUNK_SIZE))
}

struct ChunkPainter {
    shader: TerrainShader,
    /// The terrain at tick 0. Its surface has grass, and its interior is the wall behind craters.
    initial_terrain: Terrain,
    /// Whether the whole top row is solid, in which case a cave wall replaces the sky.
    is_underground: bool,
}

impl ChunkPainter {
    fn new(initial_terrain: Terrain) -> Self {
        let bounds = initial_terrain.bounds();
        let top_row = AtomRect { bottom: bounds.top + 1, ..bounds };
        let is_underground =
            top_row.points().all(|atom| initial_terrain.blocks(atom, Layer::Bodies));
        Self { shader: TerrainShader::new(), initial_terrain, is_underground }
    }

    fn paint_chunk(&self, terrain: &Terrain, chunk: Point) -> RgbaImage {
        let AtomRect { left, top, .. } = chunk_to_rect(chunk);
        RgbaImage::from_fn(CHUNK_SIZE as u32, CHUNK_SIZE as u32, |x, y| {
            self.compute_color(terrain, Point::new(left + x as i32, top + y as i32))
        })
    }

    fn compute_color(&self, terrain: &Terrain, atom: Point) -> Rgba<u8> {
        if !terrain.bounds().contains(atom) {
            return self.compute_border_color(terrain.bounds(), atom);
        }
        let initial = &self.initial_terrain;
        let initial_material = initial.materials().get(initial.material_at(atom));

        if let Some(color) = self.shader.shade_atom(terrain, atom) {
            let is_soil = initial_material.blocks_bodies
                && initial_material.hardness == SOIL_HARDNESS
                && !initial_material.falls;
            return if is_soil && self.is_below_surface(terrain, atom, 1) {
                palette::GREEN
            } else if is_soil && self.is_below_surface(terrain, atom, get_grass_depth(atom.x)) {
                palette::DARK_GREEN
            } else {
                color
            };
        }
        if initial_material.blocks_bodies
            && initial_material.door.is_none()
            && self.was_in_thick_terrain(atom)
        {
            return match self.shader.shade_atom(initial, atom) {
                Some(color) => scale_brightness(color, BACK_WALL_BRIGHTNESS),
                None => palette::TRANSPARENT,
            };
        }
        if self.is_underground { get_cave_wall_color(atom) } else { palette::TRANSPARENT }
    }

    /// Returns the color of an atom outside `bounds`: black where the level is closed.
    fn compute_border_color(&self, bounds: AtomRect, atom: Point) -> Rgba<u8> {
        let is_closed = if !(bounds.left..bounds.right).contains(&atom.x) {
            true
        } else if atom.y < bounds.top {
            self.is_underground
        } else {
            self.initial_terrain.blocks(Point::new(atom.x, bounds.bottom - 1), Layer::Bodies)
        };
        if is_closed { palette::BLACK } else { palette::TRANSPARENT }
    }

    /// Returns whether the atom `depth` rows above `atom` is air, both now and at tick 0.
    fn is_below_surface(&self, terrain: &Terrain, atom: Point, depth: Atoms) -> bool {
        let above = atom - Point::new(0, depth);
        terrain.material_at(above) == MaterialId::AIR
            && self.initial_terrain.material_at(above) == MaterialId::AIR
    }

    /// Returns `false` in a bridge or a thin ledge, so that a crater there shows the sky.
    fn was_in_thick_terrain(&self, atom: Point) -> bool {
        [-BACK_WALL_SAMPLE_SPACING, BACK_WALL_SAMPLE_SPACING].into_iter().any(|step| {
            (1..=BACK_WALL_SAMPLE_COUNT).all(|index| {
                self.initial_terrain.blocks(atom + Point::new(0, step * index), Layer::Bodies)
            })
        })
    }
}

/// Returns 2 or 3 by a hash of the column, which makes the lower edge of the grass irregular.
fn get_grass_depth(x: Atoms) -> Atoms {
    let hash = x ^ (x >> 2);
    if hash.rem_euclid(3) == 2 { 3 } else { 2 }
}

fn get_cave_wall_color(atom: Point) -> Rgba<u8> {
    let brick_index = atom.x / BRICK_WIDTH + atom.y / BRICK_HEIGHT % 2 * BRICK_ROW_SHIFT;
    let is_brick = brick_index % BRICK_PERIOD == 0 && atom.y % BRICK_HEIGHT != 0;
    if is_brick { palette::CAVE_BRICK } else { palette::CAVE_WALL }
}
