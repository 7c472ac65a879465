//! The format 1 types that several parts of a save contain.

use serde::{Deserialize, Serialize};

/// The crate version `0.1.0`, as a postcard string.
pub const HEADER: &[u8] = b"\x050.1.0";

/// `[x, y]`.
pub type Point = [i32; 2];
/// `[width, height]`.
pub type Size = [i32; 2];
/// `[left, top, width, height]`.
pub type AtomRect = [i32; 4];

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    Left,
    Right,
}

#[derive(Deserialize, Serialize)]
pub struct FixedVec2 {
    x: i32,
    y: i32,
}

#[derive(Deserialize, Serialize)]
pub struct Controls {
    run: i8,
    jump: bool,
    climb: i8,
    aim: Point,
    fire: Option<u8>,
}

#[derive(Deserialize, Serialize)]
pub struct Edit {
    area: Area,
    material: u8,
    only: EditFilter,
}

#[derive(Deserialize, Serialize)]
pub enum Area {
    Circle { at: Point, radius: i32 },
    Rect(AtomRect),
}

#[derive(Deserialize, Serialize)]
pub enum EditFilter {
    Destructible,
    Diggable(u8),
    Air,
    Doors,
}

#[derive(Deserialize, Serialize)]
pub enum TeamId {
    Players,
    Enemies,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Planner,
    Reflex,
    Reckless,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HitReaction {
    Twitch,
    Falter,
    PushBack,
    KnockDown,
    Stun,
    Stagger,
}
