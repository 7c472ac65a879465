//! Generates animation frames from the text sprite sheets.
//!
//! A sheet has four space-separated keyframes that face right, with one palette character per
//! pixel and `.` for transparency. Each frame is one keyframe, sheared and scaled vertically.

use std::collections::BTreeMap;

use image::{Rgba, RgbaImage};
use quarry2d::base::{AtomRect, Point, Size};

use super::palette::{self, get_palette_color, scale_brightness};
use super::pose::Pose;

/// The transparent pixels on each side of a keyframe, which leave space for the shear.
pub const FRAME_PADDING: u32 = 6;
/// The pixels by which a keyframe extends beyond the collider on the left and on the right.
const KEYFRAME_OVERHANG: u32 = 1;
const CORPSE_BRIGHTNESS: f32 = 0.6;
/// The sheet that is used for an appearance that has none.
const FALLBACK_APPEARANCE: &str = "archer";
const NEIGHBOR_OFFSETS: [Point; 4] =
    [Point::new(-1, 0), Point::new(1, 0), Point::new(0, -1), Point::new(0, 1)];

macro_rules! include_sheets {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("sprite_sheets/", $name, ".txt")))),*]
    };
}

/// The text of each sheet, by appearance name.
const SHEETS: &[(&str, &str)] = include_sheets![
    "player", "archer", "hound", "drone", "watcher", "brute", "sapper", "bomber", "scout",
    "shaman", "wisp"
];

/// One frame of type `T` for each appearance and pose.
pub struct SpriteSet<T> {
    /// Each list is in the order of [`Pose::ALL`].
    frames: BTreeMap<&'static str, Vec<T>>,
}

impl<T> SpriteSet<T> {
    /// Generates every frame, and stores the result of `convert_frame` for it.
    pub fn generate(mut convert_frame: impl FnMut(SpriteFrame) -> T) -> Self {
        let mut frames = BTreeMap::<_, Vec<_>>::new();
        for &(appearance, sheet) in SHEETS {
            for pose in Pose::ALL {
                let pose_frames = frames.entry(appearance).or_default();
                debug_assert_eq!(pose_frames.len(), pose as usize, "`Pose::ALL` is out of order");
                pose_frames.push(convert_frame(SpriteFrame::generate(sheet, pose)));
            }
        }
        Self { frames }
    }

    pub fn get_frame(&self, appearance: &str, pose: Pose) -> &T {
        &self.frames.get(appearance).unwrap_or(&self.frames[FALLBACK_APPEARANCE])[pose as usize]
    }
}

pub struct SpriteFrame {
    pub image: RgbaImage,
    /// The pixel at which the game draws the glow of an actor that has a target.
    pub eye_pixel: Option<Point>,
}

impl SpriteFrame {
    fn generate(sheet: &str, pose: Pose) -> Self {
        let sampler = FrameSampler::new(sheet, pose);
        let image = RgbaImage::from_fn(sampler.width(), sampler.height(), |x, y| {
            sampler.compute_color(Point::new(x as i32, y as i32))
        });
        Self { image, eye_pixel: sampler.find_eye_pixel() }
    }
}

/// Returns the horizontal and vertical atoms per pixel that fit a frame to `collider_size`.
pub fn compute_sprite_scale(frame_width: u32, frame_height: u32, collider_size: Size) -> [f32; 2] {
    let body_width = frame_width - 2 * (FRAME_PADDING + KEYFRAME_OVERHANG);
    let body_height = frame_height - 2 * FRAME_PADDING;
    [
        collider_size.width() as f32 / body_width as f32,
        collider_size.height() as f32 / body_height as f32,
    ]
}

/// The keyframes of a sheet, from left to right.
#[derive(Clone, Copy)]
enum Keyframe {
    Standing,
    Extended,
    Tucked,
    Attacking,
}

struct PoseTransform {
    keyframe: Keyframe,
    /// The pixels by which the top row is shifted forward.
    shear: f32,
    height_scale: f32,
}

impl PoseTransform {
    fn from_pose(pose: Pose) -> Self {
        use Keyframe::{Attacking, Extended, Standing, Tucked};
        match pose {
            Pose::Idle => Self { keyframe: Standing, shear: 0.0, height_scale: 1.0 },
            Pose::IdleExhale => Self { keyframe: Standing, shear: 0.0, height_scale: 0.91 },
            Pose::RunExtended => Self { keyframe: Extended, shear: 1.0, height_scale: 1.0 },
            Pose::RunPassing => Self { keyframe: Standing, shear: 1.0, height_scale: 1.08 },
            Pose::RunTucked => Self { keyframe: Tucked, shear: 1.0, height_scale: 0.92 },
            Pose::Rising => Self { keyframe: Extended, shear: 1.0, height_scale: 1.15 },
            Pose::Falling => Self { keyframe: Tucked, shear: -1.0, height_scale: 1.05 },
            Pose::WindUp => Self { keyframe: Attacking, shear: 0.0, height_scale: 1.0 },
            Pose::WindUpLeaning => Self { keyframe: Attacking, shear: -1.6, height_scale: 0.9 },
            Pose::Attack => Self { keyframe: Attacking, shear: 3.0, height_scale: 1.0 },
            Pose::HitFlash => Self { keyframe: Extended, shear: -2.5, height_scale: 1.0 },
            Pose::Stunned => Self { keyframe: Tucked, shear: -2.5, height_scale: 0.8 },
            Pose::Collapsing => Self { keyframe: Tucked, shear: -4.0, height_scale: 0.6 },
            Pose::Corpse => Self { keyframe: Extended, shear: -5.0, height_scale: 0.36 },
        }
    }
}

/// Maps the pixels of a padded frame back to the characters of its keyframe.
struct FrameSampler<'a> {
    pose: Pose,
    transform: PoseTransform,
    /// The rows of the keyframe, from bottom to top.
    rows: Vec<&'a str>,
}

impl<'a> FrameSampler<'a> {
    fn new(sheet: &'a str, pose: Pose) -> Self {
        let transform = PoseTransform::from_pose(pose);
        let keyframe_index = transform.keyframe as usize;
        let rows = sheet.lines().rev().filter_map(|line| line.split(' ').nth(keyframe_index));
        Self { pose, transform, rows: rows.collect() }
    }

    fn width(&self) -> u32 {
        self.rows[0].len() as u32 + 2 * FRAME_PADDING
    }

    fn height(&self) -> u32 {
        self.rows.len() as u32 + 2 * FRAME_PADDING
    }

    /// Returns the first pixel row below the feet.
    fn ground_row(&self) -> i32 {
        (self.height() - FRAME_PADDING) as i32
    }

    /// Returns the palette character at `pixel`, or `None` if the pixel is transparent.
    fn sample_symbol(&self, pixel: Point) -> Option<char> {
        let PoseTransform { shear, height_scale, .. } = self.transform;
        let source_height = (self.ground_row() as f32 - 0.5 - pixel.y as f32) / height_scale;
        let shift = (shear * source_height / self.rows.len() as f32).round() as i32;
        let column_index = usize::try_from(pixel.x - FRAME_PADDING as i32 - shift).ok()?;
        let row_index = usize::try_from(source_height.floor() as i32).ok()?;
        self.rows.get(row_index)?.chars().nth(column_index).filter(|&symbol| symbol != '.')
    }

    fn sample_neighbors(&self, pixel: Point) -> [Option<char>; 4] {
        NEIGHBOR_OFFSETS.map(|offset| self.sample_symbol(pixel + offset))
    }

    fn compute_color(&self, pixel: Point) -> Rgba<u8> {
        let Some(symbol) = self.sample_symbol(pixel) else {
            let is_outline = pixel.y < self.ground_row()
                && self.sample_neighbors(pixel).iter().any(Option::is_some);
            return if is_outline { palette::BLACK } else { palette::TRANSPARENT };
        };
        match self.pose {
            Pose::HitFlash => palette::WHITE,
            Pose::Corpse => scale_brightness(get_palette_color(symbol), CORPSE_BRIGHTNESS),
            _ => get_palette_color(symbol),
        }
    }

    /// Returns the first red pixel next to a black or purple one, or else the first black pixel.
    fn find_eye_pixel(&self) -> Option<Point> {
        let bounds = AtomRect::new(0, 0, self.width() as i32, self.height() as i32);
        let is_red_eye = |&pixel: &Point| {
            let is_face = |symbol: &Option<char>| matches!(symbol, Some('k' | 'p'));
            self.sample_symbol(pixel) == Some('r')
                && self.sample_neighbors(pixel).iter().any(is_face)
        };
        let is_black = |&pixel: &Point| self.sample_symbol(pixel) == Some('k');
        bounds.points().find(is_red_eye).or_else(|| bounds.points().find(is_black))
    }
}
