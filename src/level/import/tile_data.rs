//! Decodes the cells of a Tiled tile layer.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::bufread::{GzDecoder, ZlibDecoder};

use super::element_tree::Element;
use super::error::ImportResult;

/// Decodes the global tile ids of a `data` or `chunk` element, which must have `expected_count`.
pub(super) fn decode_tiles(
    element: &Element,
    encoding: &str,
    compression: &str,
    expected_count: usize,
) -> ImportResult<Vec<u32>> {
    let tile_ids: Vec<u32> = match encoding {
        "" => {
            let ids =
                element.iter_children("tile").map(|tile| tile.get_attribute("gid").unwrap_or("0"));
            ids.map(parse_tile_id).collect::<ImportResult<_>>()?
        }
        "csv" => element
            .text
            .split_terminator(',')
            .take(expected_count + 1)
            .map(parse_tile_id)
            .collect::<ImportResult<_>>()?,
        "base64" => {
            let compressed =
                BASE64_STANDARD.decode(String::from_iter(element.text.split_whitespace()))?;
            // One extra tile is enough to detect excess data without decompressing all of it.
            let max_bytes = (size_of::<u32>() * (expected_count + 1)) as u64;
            let mut bytes = Vec::new();
            create_decompressor(&compressed, compression)?
                .take(max_bytes)
                .read_to_end(&mut bytes)?;
            let (encoded_ids, _) = bytes.as_chunks();
            encoded_ids.iter().copied().map(u32::from_le_bytes).collect()
        }
        _ => return Err(format!("unknown `encoding` {encoding:?}; expected csv or base64").into()),
    };
    if tile_ids.len() != expected_count {
        let qualifier = if tile_ids.len() > expected_count { "at least " } else { "" };
        let cause = format!(
            "tile count mismatch: expected {expected_count} (width x height), decoded \
             {qualifier}{}",
            tile_ids.len()
        );
        return Err(cause.into());
    }
    Ok(tile_ids)
}

pub(super) fn parse_tile_id(text: &str) -> ImportResult<u32> {
    // Data that is not CSV is one long field, so the quoted value is truncated.
    let text = text.trim();
    text.trim_end_matches(".0")
        .parse()
        .map_err(|_| format!("tile id `{text:.20}` is not an unsigned 32-bit integer").into())
}

fn create_decompressor<'a>(
    compressed: &'a [u8],
    compression: &str,
) -> ImportResult<Box<dyn Read + 'a>> {
    match compression {
        "" => Ok(Box::new(compressed)),
        "zlib" => Ok(Box::new(ZlibDecoder::new(compressed))),
        "gzip" => Ok(Box::new(GzDecoder::new(compressed))),
        "zstd" => Ok(Box::new(zstd::Decoder::with_buffer(compressed)?)),
        _ => {
            Err(format!("unknown `compression` {compression:?}; expected zlib, gzip or zstd")
                .into())
        }
    }
}
