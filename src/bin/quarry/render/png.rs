//! Renders a still image of a whole level, with overlays such as the actors' paths.

use std::io::Write;

use anyhow::Result;
use image::{Pixel, Rgb, RgbImage, Rgba};
use quarry2d::base::{AtomRect, Atoms, Point};
use quarry2d::combat::TeamId;
use quarry2d::sim::{ActorEvent, Identity, Sim, SimEvent};
use quarry2d::terrain::{MaterialId, Terrain};

use super::draw_list::DrawList;
use super::palette::from_rgb;
use super::raster::{Viewport, rasterize_list};
use super::terrain_shading::TerrainShader;

/// The type of the empty chunk that marks a PNG as Quarry's output. Its letter case declares it
/// ancillary, private and unsafe to copy, so an editor removes it when it changes the image.
pub const PNG_MARKER: [u8; 4] = *b"quRY";

/// A small level is enlarged until its longer side approaches this many pixels.
const TARGET_SIZE_PIXELS: i32 = 1200;
const MAX_ZOOM: i32 = 8;
/// The height shown above the terrain, because jumps can leave its bounds.
const SKY_MARGIN: Atoms = 40;
/// A foot position is the top atom of the ground, so paths are drawn one atom higher.
const PATH_OFFSET: Point = Point::new(0, -1);

/// The value of a pixel that no overlay has drawn to.
const EMPTY_PIXEL: Rgb<u8> = Rgb([0; 3]);
const PLAYER_COLOR: Rgba<u8> = from_rgb([110, 220, 255]);
const ENEMY_COLORS: [Rgba<u8>; 4] = [
    from_rgb([255, 110, 110]),
    from_rgb([200, 140, 255]),
    from_rgb([255, 220, 100]),
    from_rgb([130, 230, 140]),
];
const PROJECTILE_COLOR: Rgba<u8> = from_rgb([150, 110, 60]);
const DEATH_COLOR: Rgba<u8> = from_rgb([255, 255, 255]);

/// Accumulates overlays. The terrain is filled in last, so that the image shows its final state.
pub struct LevelPlot {
    viewport: Viewport,
    image: RgbImage,
}

impl LevelPlot {
    pub fn new(terrain: &Terrain) -> Self {
        let bounds = terrain.bounds();
        let area = AtomRect { top: bounds.top - SKY_MARGIN, ..bounds };
        let zoom = (TARGET_SIZE_PIXELS / area.width().max(area.height())).clamp(1, MAX_ZOOM);
        let image = RgbImage::new((area.width() * zoom) as u32, (area.height() * zoom) as u32);
        Self { viewport: Viewport { area, zoom }, image }
    }

    /// Draws an overlay. Pure black is reserved for [`EMPTY_PIXEL`].
    pub fn draw_list(&mut self, list: &DrawList) {
        debug_assert!(list.commands().iter().all(|command| command.color.to_rgb() != EMPTY_PIXEL));
        rasterize_list(list, self.viewport, &mut self.image);
    }

    /// Draws the projectile positions, actor movements and deaths of the last simulated tick.
    pub fn record_tick(&mut self, sim: &Sim) {
        let mut list = DrawList::default();
        for projectile in sim.projectiles() {
            let position = projectile.trajectory.position;
            list.add_line(position, position, PROJECTILE_COLOR);
        }
        for actor in sim.actors() {
            let position = actor.body.at + PATH_OFFSET;
            list.add_line(position - actor.moved.0, position, get_actor_color(actor.identity));
        }
        for event in sim.events() {
            if let SimEvent::Actor(_, ActorEvent::Death { position, .. }) = *event {
                list.add_cross(position + PATH_OFFSET, DEATH_COLOR);
            }
        }
        self.draw_list(&list);
    }

    /// Outlines each actor at its final position, and returns the image over the final terrain.
    pub fn finish_run(mut self, sim: &Sim) -> RgbImage {
        let mut list = DrawList::default();
        for actor in sim.actors() {
            list.add_outline(sim.me(actor).rect(), get_actor_color(actor.identity));
        }
        self.draw_list(&list);
        self.into_image(sim.terrain())
    }

    /// Returns the image with `terrain` behind the overlays.
    pub fn into_image(mut self, terrain: &Terrain) -> RgbImage {
        let shader = TerrainShader::new();
        let air_color = from_rgb(terrain.materials().get(MaterialId::AIR).colour.0);
        for (x, y, pixel) in self.image.enumerate_pixels_mut() {
            if *pixel == EMPTY_PIXEL {
                let color = shader.shade_atom(terrain, self.viewport.to_atom(x, y));
                *pixel = color.unwrap_or(air_color).to_rgb();
            }
        }
        self.image
    }
}

/// Encodes `image` with [`PNG_MARKER`] directly after the header.
pub fn encode_png(image: &RgbImage, output: impl Write) -> Result<()> {
    let mut encoder = png::Encoder::new(output, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::ChunkType(PNG_MARKER), &[])?;
    writer.write_image_data(image)?;
    Ok(writer.finish()?)
}

fn get_actor_color(identity: &Identity) -> Rgba<u8> {
    match identity.team {
        TeamId::Players => PLAYER_COLOR,
        TeamId::Enemies => ENEMY_COLORS[identity.id.0 as usize % ENEMY_COLORS.len()],
    }
}
