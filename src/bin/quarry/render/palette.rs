//! The colors of the sprites, the backdrop and the interface.

use image::Rgba;

pub const TRANSPARENT: Rgba<u8> = Rgba([0; 4]);
pub const BLACK: Rgba<u8> = from_hex(0x15141f);
pub const GRAY: Rgba<u8> = from_hex(0x5c6482);
pub const LIGHT_GRAY: Rgba<u8> = from_hex(0xa9b2c8);
pub const WHITE: Rgba<u8> = from_hex(0xeae6da);
pub const RED: Rgba<u8> = from_hex(0xff5a4a);
pub const DARK_RED: Rgba<u8> = from_hex(0x8c3040);
pub const SALMON: Rgba<u8> = from_hex(0xd9705a);
pub const ORANGE: Rgba<u8> = from_hex(0xff9a2e);
pub const YELLOW: Rgba<u8> = from_hex(0xffe27a);
pub const GREEN: Rgba<u8> = from_hex(0x62a04c);
pub const DARK_GREEN: Rgba<u8> = from_hex(0x386638);
pub const TEAL: Rgba<u8> = from_hex(0x5fd0c0);
pub const DARK_TEAL: Rgba<u8> = from_hex(0x2c7f86);
pub const BLUE: Rgba<u8> = from_hex(0x4f8fe0);
pub const DARK_BLUE: Rgba<u8> = from_hex(0x2f559c);
pub const PURPLE: Rgba<u8> = from_hex(0xb574f2);
pub const DARK_PURPLE: Rgba<u8> = from_hex(0x7a45b8);
pub const PINK: Rgba<u8> = from_hex(0xff8ee0);
pub const PEACH: Rgba<u8> = from_hex(0xf2c9a0);
pub const BROWN: Rgba<u8> = from_hex(0xc08a4a);
pub const DARK_BROWN: Rgba<u8> = from_hex(0x7a5236);

pub const SKY_TOP: Rgba<u8> = from_hex(0x1b1d36);
pub const SKY_MIDDLE: Rgba<u8> = from_hex(0x3a3a62);
pub const SKY_HORIZON: Rgba<u8> = from_hex(0x7b5470);
pub const FAR_HILLS: Rgba<u8> = from_hex(0x413c5e);
pub const NEAR_HILLS: Rgba<u8> = from_hex(0x2c2c48);
pub const CAVE_WALL: Rgba<u8> = from_hex(0x272741);
pub const CAVE_BRICK: Rgba<u8> = NEAR_HILLS;

/// Returns the color of a sprite sheet character. An unknown character is transparent.
pub fn get_palette_color(symbol: char) -> Rgba<u8> {
    match symbol {
        'k' => BLACK,
        'M' => GRAY,
        'm' => LIGHT_GRAY,
        'w' => WHITE,
        'r' => RED,
        'R' => DARK_RED,
        'o' => SALMON,
        'a' => ORANGE,
        'y' => YELLOW,
        'g' => GREEN,
        'G' => DARK_GREEN,
        't' => TEAL,
        'T' => DARK_TEAL,
        'b' => BLUE,
        'B' => DARK_BLUE,
        'p' => PURPLE,
        'P' => DARK_PURPLE,
        'i' => PINK,
        's' => PEACH,
        'n' => BROWN,
        'N' => DARK_BROWN,
        _ => TRANSPARENT,
    }
}

/// Returns the opaque color with these red, green and blue channels.
pub const fn from_rgb([red, green, blue]: [u8; 3]) -> Rgba<u8> {
    Rgba([red, green, blue, u8::MAX])
}

/// Multiplies the red, green and blue channels by `factor`, saturating at 255.
pub fn scale_brightness(Rgba([red, green, blue, alpha]): Rgba<u8>, factor: f32) -> Rgba<u8> {
    let scale = |channel: u8| (f32::from(channel) * factor) as u8;
    Rgba([scale(red), scale(green), scale(blue), alpha])
}

const fn from_hex(rgb: u32) -> Rgba<u8> {
    let [_, red, green, blue] = rgb.to_be_bytes();
    from_rgb([red, green, blue])
}
