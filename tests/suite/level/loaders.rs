//! Tests that every loader returns a level or an error for arbitrary input. The fuzz target in
//! `fuzz/` tests the same property for longer.

use std::fs;
use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageFormat, Rgba, RgbaImage};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use quarry2d::level::Level;
use quarry2d::terrain::MaterialId;

use crate::support::{create_proptest_config, get_project_path};

const BOUNDARY_VALUES: [&str; 14] = [
    "",
    "0",
    "-1",
    "0.5",
    "nan",
    "inf",
    "1e30",
    "2147483647",
    "-2147483648",
    "4294967295",
    "99999999999999999999",
    "false",
    "[]",
    "é",
];
/// An upper bound on the trailing bytes of a PNG, such as checksums and the `IEND` chunk, without
/// which its pixels can still be decoded.
const PNG_TRAILER_BYTES: usize = 30;

/// Replaces one alphanumeric token of a text.
#[derive(Clone, Debug)]
struct TokenMutation {
    target: Index,
    source: Index,
    /// If set, this value replaces a number. Otherwise, the token at `source` replaces any token.
    boundary_value: Option<&'static str>,
}

impl TokenMutation {
    fn apply(&self, text: &str) -> String {
        let tokens: Vec<_> = text
            .split(|character: char| !character.is_alphanumeric())
            .filter(|token| !token.is_empty())
            .collect();
        // The first token is always a candidate, so that the list is never empty.
        let candidates: Vec<&str> = tokens
            .iter()
            .filter(|token| self.boundary_value.is_none() || token.parse::<u32>().is_ok())
            .chain(tokens.first())
            .copied()
            .collect();
        let target = *self.target.get(&candidates);
        let replacement = self.boundary_value.unwrap_or(self.source.get(&tokens));
        let start = target.as_ptr().addr() - text.as_ptr().addr();
        [&text[..start], replacement, &text[start + target.len()..]].concat()
    }
}

/// Generates one of `samples` with one or two mutations.
fn arb_mutated_text(samples: Vec<String>) -> impl Strategy<Value = String> {
    let boundary_value = prop::option::weighted(0.7, select(&BOUNDARY_VALUES));
    let mutation = (any::<Index>(), any::<Index>(), boundary_value).prop_map(
        |(target, source, boundary_value)| TokenMutation { target, source, boundary_value },
    );
    (select(samples), prop::collection::vec(mutation, 1..3)).prop_map(|(mut text, mutations)| {
        for mutation in mutations {
            text = mutation.apply(&text);
        }
        text
    })
}

/// Writes `bytes` to `file_name`, and loads a level whose `[terrain]` table sets `source_key` to
/// that file and also contains `extra_keys`. An error is returned as its cause.
fn load_terrain_bytes(
    source_key: &str,
    file_name: &str,
    bytes: &[u8],
    extra_keys: &str,
) -> Result<Level, String> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join(file_name), bytes).unwrap();
    let text = format!("[terrain]\n{source_key} = '{file_name}'\n{extra_keys}");
    Level::parse(directory.path().join("level.toml"), &text).map_err(|error| error.cause)
}

fn encode_png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn read_level_samples() -> Vec<String> {
    let names = ["trigger/arena", "weapon/beam", "patrol/points", "kind/shaman-summons"];
    let paths = names.map(|name| get_project_path(&format!("levels/scenarios/{name}.toml")));
    paths.map(|path| fs::read_to_string(path).unwrap()).into()
}

#[cfg(feature = "import")]
fn create_import_samples() -> Vec<String> {
    use serde_json::json;

    use super::imports::{
        create_json_map, create_ldtk_level, create_ldtk_project, create_obstacle_map,
        create_tile_layer, create_tmx_map,
    };

    let chunk = json!({ "x": -2, "y": 0, "width": 2, "height": 1, "data": [2, 3] });
    let mut infinite_map = create_json_map(json!([{ "width": 2, "height": 1, "chunks": [chunk] }]));
    infinite_map["infinite"] = true.into();
    let samples = vec![
        create_obstacle_map(),
        create_tmx_map(2, 1, &create_tile_layer("a", 2, &[2, 3])),
        infinite_map.to_string(),
        create_ldtk_project(&[create_ldtk_level("A", [0, 0, 2, 1, 1, 1], &["Player", "Door"])]),
    ];
    for sample in &samples {
        let result = load_terrain_bytes("import", "a.json", sample.as_bytes(), "");
        assert_eq!(result.err(), None, "the sample must load before it is mutated");
    }
    samples
}

proptest! {
    #![proptest_config(create_proptest_config(300))]

    #[test]
    fn loads_mutated_level_file_or_reports_line(text in arb_mutated_text(read_level_samples())) {
        if let Err(error) = Level::parse("a.toml", &text) {
            prop_assert_eq!(&error.file, "a.toml");
            prop_assert!(error.line.is_some_and(|line| line <= text.lines().count() + 1));
        }
    }

    #[test]
    fn loads_terrain_from_png_of_any_colour_type(
        // The twelfth pixel is always air.
        solid_mask in prop::collection::vec(any::<bool>(), 11),
        colour_type in select(&[
            ColorType::L8, ColorType::La8, ColorType::Rgb8, ColorType::Rgba8,
            ColorType::L16, ColorType::La16, ColorType::Rgb16, ColorType::Rgba16,
        ]),
        truncation_point in any::<Index>(),
    ) {
        let is_solid = |x: u32, y: u32| solid_mask.get((4 * y + x) as usize) == Some(&true);
        let rgba_image = RgbaImage::from_fn(4, 3, |x, y| {
            Rgba(if is_solid(x, y) { [0, 0, 0, 255] } else { [255, 255, 255, 0] })
        });
        let mut image = DynamicImage::new(4, 3, colour_type);
        image::imageops::replace(&mut image, &rgba_image, 0, 0);
        let bytes = encode_png(image);
        let air_legend = "legend.'#ffffff' = 'air'";

        let without_legend = load_terrain_bytes("image", "a.png", &bytes, "");
        prop_assert_eq!(without_legend.is_ok(), colour_type.has_alpha());
        let level = without_legend
            .or_else(|_| load_terrain_bytes("image", "a.png", &bytes, air_legend))
            .unwrap();
        let terrain = level.setup.terrain;
        for atom in terrain.bounds().points() {
            let is_air = terrain.material_at(atom) == MaterialId::AIR;
            prop_assert_ne!(is_air, is_solid(atom.x as u32, atom.y as u32));
        }

        let truncated = &bytes[..truncation_point.index(bytes.len() - PNG_TRAILER_BYTES)];
        let result = load_terrain_bytes("image", "a.png", truncated, air_legend);
        prop_assert!(result.is_err_and(|cause| cause.contains("a.png")));
    }

    #[test]
    #[cfg(feature = "import")]
    fn loads_mutated_import_or_reports_file(text in arb_mutated_text(create_import_samples())) {
        if let Err(cause) = load_terrain_bytes("import", "a.json", text.as_bytes(), "") {
            prop_assert!(cause.contains("a.json") || cause.contains("does not fit"), "{}", cause);
        }
    }
}

fn encode_flat_ground_png(background: [u8; 4]) -> Vec<u8> {
    let ground = [9, 9, 9, 255];
    encode_png(RgbaImage::from_fn(90, 40, |_, y| Rgba(if y < 30 { background } else { ground })))
}

#[test]
fn adds_player_to_png_loaded_from_bytes() {
    let level = Level::from_bytes("dropped.png", &encode_flat_ground_png([0; 4])).unwrap();
    let player = &level.setup.cast[0];
    assert_eq!(&*player.name, "player1");
    assert_eq!(player.at.y, 30);
}

#[test]
fn suggests_air_legend_for_opaque_png() {
    let bytes = encode_flat_ground_png([0, 128, 255, 255]);
    let error = Level::from_bytes("dropped.png", &bytes).err().unwrap();
    assert!(error.to_string().starts_with("dropped.png: the image has no transparency"), "{error}");
    assert!(error.cause.ends_with(r##"legend = { "#0080ff" = "air" }"##), "{error}");
}

/// This test runs in both configurations. To run it with the feature disabled:
/// `cargo test --no-default-features --features cli,cross-platform --test suite import_feature`.
#[test]
fn reports_import_feature_only_when_disabled() {
    let error = Level::open("missing.tmx").err().unwrap();
    let reports_feature = error.cause.contains("the `import` feature");
    assert_eq!(reports_feature, !cfg!(feature = "import"), "{error}");
}
