//! Owns the view state of one level, and draws its layers in order.

use quarry2d::level::Level;
use quarry2d::sim::Sim;

use super::actors::draw_actor_layer;
use super::backdrop::Backdrop;
use super::camera::Camera;
use super::effects::Effects;
use super::sprite_atlas::SpriteAtlas;
use super::terrain::{PooledTexture, draw_exit, draw_terrain};
use crate::render::terrain_texture::ChunkTextureCache;

/// The textures that do not depend on the level.
pub struct SharedTextures {
    sprite_atlas: SpriteAtlas,
    backdrop: Backdrop,
}

impl SharedTextures {
    pub fn new() -> Self {
        Self { sprite_atlas: SpriteAtlas::new(), backdrop: Backdrop::new() }
    }
}

pub struct WorldView {
    pub camera: Camera,
    pub effects: Effects,
    chunk_textures: ChunkTextureCache<PooledTexture>,
}

impl WorldView {
    pub fn new(level: &Level) -> Self {
        Self {
            camera: Camera::new(),
            effects: Effects::new(level.setup.seed),
            chunk_textures: ChunkTextureCache::new(level.setup.terrain.clone()),
        }
    }

    /// Advances the effects by the tick that `sim` has just simulated.
    pub fn update_effects(&mut self, sim: &Sim) {
        self.effects.update(sim, &mut self.camera);
    }

    pub fn reset_after_seek(&mut self, sim: &Sim) {
        self.chunk_textures.evict_stale_textures(sim.terrain());
        self.effects = Effects::new(sim.now().0.into());
    }

    /// Moving objects are drawn `lag` ticks behind their simulated position, from 0 to 1.
    pub fn draw(&mut self, sim: &Sim, textures: &SharedTextures, lag: f32) {
        textures.backdrop.draw(&self.camera);
        draw_terrain(&mut self.chunk_textures, sim.terrain(), &self.camera);
        draw_exit(sim, &self.camera);
        draw_actor_layer(sim, &self.camera, &textures.sprite_atlas, &self.effects, lag);
        self.effects.draw(&self.camera, &textures.sprite_atlas, lag);
    }
}
