//! Decodes the PNG images that `terrain.image` names.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;
use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use crate::base::Atoms;
use crate::level::file_io::BYTES_PER_MIB;
use crate::terrain::{Colour, TerrainBoundsError};

const MAX_DECODED_BYTES: u64 = 512 * BYTES_PER_MIB;
const RGBA8_BYTES_PER_PIXEL: u64 = 4;

/// Decodes a PNG of any colour type and bit depth to 8-bit RGBA. The size of the image, and that of
/// the terrain at `scale` atoms per pixel, are checked before the pixels are allocated.
pub(super) fn decode_png(bytes: &[u8], scale: Atoms) -> Result<RgbaImage, Box<dyn Error>> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), ImageFormat::Png).into_decoder()?;
    let (width, height) = decoder.dimensions();
    TerrainBoundsError::check_size(
        i64::from(width) * i64::from(scale),
        i64::from(height) * i64::from(scale),
    )?;
    let decoded_bytes =
        decoder.total_bytes().max(RGBA8_BYTES_PER_PIXEL * u64::from(width * height));
    if decoded_bytes > MAX_DECODED_BYTES {
        let cause = format!(
            "decoded image size of {decoded_bytes} bytes exceeds the limit of {} MiB",
            MAX_DECODED_BYTES / BYTES_PER_MIB
        );
        return Err(cause.into());
    }
    Ok(DynamicImage::from_decoder(decoder)?.into_rgba8())
}

/// Formats the error for an image in which no pixel is air. The message lists the most frequent
/// colours, and shows a legend that maps the first to air.
pub(super) fn format_missing_air_error(image: &RgbaImage, file_name: &str) -> String {
    const MAX_LISTED_COLOURS: usize = 5;
    /// Bounds the time and the memory that the histogram takes.
    const MAX_SAMPLED_PIXELS: usize = 1 << 20;

    let sample_stride = image.pixels().len().div_ceil(MAX_SAMPLED_PIXELS);
    let mut histogram: BTreeMap<String, usize> = BTreeMap::new();
    for pixel in image.pixels().step_by(sample_stride) {
        let [red, green, blue, _] = pixel.0;
        *histogram.entry(Colour([red, green, blue]).into()).or_default() += 1;
    }
    let mut colours: Vec<_> = histogram.keys().map(String::as_str).collect();
    colours.sort_by_key(|&colour| Reverse(histogram[colour]));
    colours.truncate(MAX_LISTED_COLOURS);
    format!(
        "the image has no transparency, and its most frequent colours are {}; map one to air in a \
         level file in the same directory, for example:\n  \
         [terrain]\n  image = {file_name:?}\n  legend = {{ {:?} = \"air\" }}",
        colours.join(", "),
        colours[0]
    )
}
