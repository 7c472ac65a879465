//! Encodes a run as an animated GIF, with the game's sprites and terrain textures.

use std::convert::identity;
use std::io::Write;

use anyhow::Result;
use gif::{DisposalMethod, Encoder, Extension, Frame, Repeat};
use image::RgbaImage;
use image::imageops::{self, FilterType};
use quarry2d::base::{AtomRect, Atoms, Facing, Point};
use quarry2d::combat::TeamId;
use quarry2d::sim::{Kind, Sim};
use quarry2d::terrain::Terrain;

use super::backdrop::{BACKDROP_HEIGHT, BACKDROP_WIDTH, generate_backdrop};
use super::draw_list::DrawList;
use super::palette;
use super::pose::Pose;
use super::raster::{Viewport, rasterize_list};
use super::sprites::{FRAME_PADDING, SpriteSet, compute_sprite_scale};
use super::terrain_texture::ChunkTextureCache;

/// The identifier of the application extension that marks a GIF as Quarry's output.
pub const GIF_MARKER: &[u8; 11] = b"QUARRY2D1.0";

/// GIF delays are in centiseconds, and 3 ticks are exactly 5 centiseconds.
const TICKS_PER_FRAME: u32 = 3;
const FRAME_DELAY_CENTISECONDS: u16 = 5;
/// The color quantizer's speed, from 1 (best quality) to 30 (fastest).
const QUANTIZER_SPEED: i32 = 10;

/// The largest view, in atoms. In a larger level the view follows the player or the first actor.
const MAX_VIEW_SIZE: Point = Point::new(640, 360);
/// The view is recentered when the followed actor is this close to its edge.
const RECENTER_MARGIN: Point = Point::new(MAX_VIEW_SIZE.x / 8, MAX_VIEW_SIZE.y / 8);
/// A small view is enlarged until its longer side approaches this many pixels.
const TARGET_SIZE_PIXELS: u32 = 1000;
const MAX_ZOOM: u32 = 4;
/// The height shown above the terrain, because jumps can leave its bounds.
const SKY_MARGIN: Atoms = 32;
/// An actor this far outside the view is still drawn, because its sprite can overlap the view.
const CULL_MARGIN: Atoms = 32;
const MAX_DRAWN_PATHS: usize = 8;
/// The offset from the center of a projectile's line to its end.
const PROJECTILE_HALF_LENGTH: Point = Point::new(1, 0);

/// Frames are rendered at one pixel per atom, and enlarged when they are encoded.
pub struct GifRecorder<W: Write> {
    encoder: Encoder<W>,
    view: AtomRect,
    /// Output pixels per atom.
    zoom: u32,
    backdrop: RgbaImage,
    chunk_textures: ChunkTextureCache<RgbaImage>,
    sprites: SpriteSet<RgbaImage>,
    previous_image: RgbaImage,
}

impl<W: Write> GifRecorder<W> {
    /// Writes the GIF header and the frame of the current tick to `file`.
    pub fn new(sim: &Sim, file: W) -> Result<Self> {
        let bounds = get_scene_bounds(sim.terrain());
        let view = AtomRect::new(
            bounds.left,
            bounds.top,
            bounds.width().min(MAX_VIEW_SIZE.x),
            bounds.height().min(MAX_VIEW_SIZE.y),
        );
        let width = view.width() as u32;
        let height = view.height() as u32;
        let zoom = (TARGET_SIZE_PIXELS / width.max(height)).clamp(1, MAX_ZOOM);
        let mut encoder = Encoder::new(file, (width * zoom) as u16, (height * zoom) as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        encoder.write_raw_extension(Extension::Application.into(), &[GIF_MARKER])?;
        let mut recorder = Self {
            encoder,
            view,
            zoom,
            backdrop: flatten_backdrop(width, height),
            chunk_textures: ChunkTextureCache::new(sim.terrain().clone()),
            sprites: SpriteSet::generate(|frame| frame.image),
            previous_image: RgbaImage::new(width, height),
        };
        recorder.record_tick(sim)?;
        Ok(recorder)
    }

    /// Writes a frame if the current tick is a multiple of [`TICKS_PER_FRAME`].
    pub fn record_tick(&mut self, sim: &Sim) -> Result<()> {
        if sim.now().0.is_multiple_of(TICKS_PER_FRAME) {
            self.update_view(sim);
            let image = self.render_image(sim);
            self.encoder.write_frame(&self.encode_delta_frame(&image))?;
            self.previous_image = image;
        }
        Ok(())
    }

    /// Writes the GIF trailer, and returns the file.
    pub fn finish(self) -> Result<W> {
        Ok(self.encoder.into_inner()?)
    }

    /// The view jumps instead of scrolling, because each scrolled frame would be stored in full.
    fn update_view(&mut self, sim: &Sim) {
        let Some(actor) = sim.player().or_else(|| sim.actors().next()) else { return };
        let position = actor.body.at;
        if self.view.grown(-RECENTER_MARGIN.x, -RECENTER_MARGIN.y).contains(position) {
            return;
        }
        let bounds = get_scene_bounds(sim.terrain());
        let width = self.view.width();
        let height = self.view.height();
        let valid_corners = AtomRect {
            right: bounds.right - width + 1,
            bottom: bounds.bottom - height + 1,
            ..bounds
        };
        let corner = valid_corners.clamp_point(position - Point::new(width / 2, height / 2));
        self.view = AtomRect::new(corner.x, corner.y, width, height);
    }

    fn render_image(&mut self, sim: &Sim) -> RgbaImage {
        let view = self.view;
        let mut canvas = FrameCanvas {
            image: self.backdrop.clone(),
            viewport: Viewport { area: view, zoom: 1 },
        };
        for (area, texture) in
            self.chunk_textures.update_visible_textures(sim.terrain(), view, identity)
        {
            canvas.blit_image(texture, Point::new(area.left, area.top));
        }

        let cull_bounds = view.grown(CULL_MARGIN, CULL_MARGIN);
        let visible_actors: Vec<_> =
            sim.actors().filter(|actor| cull_bounds.contains(actor.body.at)).collect();
        let enemies = visible_actors.iter().filter(|actor| actor.identity.team == TeamId::Enemies);
        let mut paths = DrawList::default();
        for &enemy in enemies.take(MAX_DRAWN_PATHS) {
            paths.add_path(&sim.route(enemy));
        }
        canvas.draw_list(&paths);

        for corpse in &sim.corpses_and_pickups().corpses {
            if view.contains(corpse.position) {
                let kind = sim.get_spawn_kind(corpse.actor);
                let pose = Pose::from_corpse(corpse, sim.now());
                self.draw_sprite(&mut canvas, kind, pose, corpse.facing, corpse.position);
            }
        }
        for actor in visible_actors {
            let pose = Pose::from_actor(actor, sim.now());
            self.draw_sprite(&mut canvas, sim.kind_of(actor), pose, *actor.facing, actor.body.at);
        }

        let mut projectiles = DrawList::default();
        for projectile in sim.projectiles() {
            let left_end = projectile.trajectory.position - PROJECTILE_HALF_LENGTH;
            let right_end = projectile.trajectory.position + PROJECTILE_HALF_LENGTH;
            projectiles.add_line(left_end, right_end, palette::YELLOW);
        }
        canvas.draw_list(&projectiles);
        canvas.image
    }

    fn draw_sprite(
        &self,
        canvas: &mut FrameCanvas,
        kind: &Kind,
        pose: Pose,
        facing: Facing,
        foot_position: Point,
    ) {
        let frame = self.sprites.get_frame(&kind.appearance, pose);
        let [scale_x, scale_y] = compute_sprite_scale(frame.width(), frame.height(), kind.size);
        let width = (frame.width() as f32 * scale_x).round() as u32;
        let height = (frame.height() as f32 * scale_y).round() as u32;
        let mut image = imageops::resize(frame, width, height, FilterType::Nearest);
        if facing == Facing::Left {
            imageops::flip_horizontal_in_place(&mut image);
        }
        let bottom_padding = (FRAME_PADDING as f32 * scale_y) as i32;
        let foot_offset = Point::new(width as i32 / 2, height as i32 - bottom_padding);
        canvas.blit_image(&image, foot_position - foot_offset);
    }

    /// Returns a frame that covers the pixels that differ from `previous_image`. Unchanged pixels
    /// in it are transparent.
    fn encode_delta_frame(&self, image: &RgbaImage) -> Frame<'static> {
        let changed_bounds = image
            .enumerate_pixels()
            .filter(|&(x, y, pixel)| self.previous_image[(x, y)] != *pixel)
            .map(|(x, y, _)| AtomRect::from_atom(Point::new(x as i32, y as i32)))
            .reduce(AtomRect::union)
            .unwrap_or(AtomRect::from_atom(Point::ZERO));
        let [left, top, width, height] =
            <[Atoms; 4]>::from(changed_bounds).map(|atoms| atoms as u32 * self.zoom);
        let mut patch = RgbaImage::from_fn(width, height, |x, y| {
            let source = ((left + x) / self.zoom, (top + y) / self.zoom);
            let color = image[source];
            if color == self.previous_image[source] { palette::TRANSPARENT } else { color }
        });
        Frame {
            left: left as u16,
            top: top as u16,
            delay: FRAME_DELAY_CENTISECONDS,
            dispose: DisposalMethod::Keep,
            ..Frame::from_rgba_speed(width as u16, height as u16, &mut patch, QUANTIZER_SPEED)
        }
    }
}

/// The image of one frame, drawn to in atom coordinates.
struct FrameCanvas {
    image: RgbaImage,
    viewport: Viewport,
}

impl FrameCanvas {
    fn blit_image(&mut self, source: &RgbaImage, top_left: Point) {
        let pixel = self.viewport.to_corner_pixel(top_left);
        imageops::overlay(&mut self.image, source, pixel.x.into(), pixel.y.into());
    }

    fn draw_list(&mut self, list: &DrawList) {
        rasterize_list(list, self.viewport, &mut self.image);
    }
}

/// Composites the backdrop's layers, repeated to `width` and stretched to `height`.
fn flatten_backdrop(width: u32, height: u32) -> RgbaImage {
    let mut composite = RgbaImage::new(BACKDROP_WIDTH, BACKDROP_HEIGHT);
    for layer in generate_backdrop() {
        imageops::overlay(&mut composite, &layer.image, 0, 0);
    }
    RgbaImage::from_fn(width, height, |x, y| {
        composite[(x % BACKDROP_WIDTH, y * BACKDROP_HEIGHT / height)]
    })
}

fn get_scene_bounds(terrain: &Terrain) -> AtomRect {
    let bounds = terrain.bounds();
    AtomRect { top: bounds.top - SKY_MARGIN, ..bounds }
}
