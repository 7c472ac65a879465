//! A fuzz target for every level loader, and for saves.
//!
//! An input consists of these sections, separated by `\n@@\n`:
//!
//! 1. The extension of the file to load, one of [`EXTENSIONS`].
//! 2. The contents of that file.
//! 3. Additional keys for the `[terrain]` table that loads an image or an imported map.
//! 4. The contents of each of [`REFERENCED_FILE_NAMES`], which the file may reference.
//!
//! If the first section is `snapshot` or `terrain`, the rest of the input is one save of any format
//! version: the list of bytes that the value serializes as. See [`saves`].

#![no_main]
#![expect(clippy::disallowed_methods, reason = "mutations need not be portable between platforms")]

mod saves;

use std::fs;
use std::sync::LazyLock;

use quarry2d::level::Level;
use tempfile::TempDir;

const SEPARATOR: &[u8] = b"\n@@\n";
const EXTENSIONS: [&str; 6] = ["toml", "png", "tmx", "json", "ldtk", "ldtkl"];
const REFERENCED_FILE_NAMES: [&str; 2] = ["first", "second"];
const BOUNDARY_VALUES: [&str; 18] = [
    "0",
    "1",
    "-1",
    "0.5",
    "1e-9",
    "64",
    "255",
    "1000",
    "65536",
    "1000000",
    "-1000000",
    "100000000",
    "2147483647",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
    "1e38",
    "nan",
];

static WORK_DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Removes the first section and its separator from `input`, and returns the section.
fn take_section<'a>(input: &mut &'a [u8]) -> &'a [u8] {
    let separator_index = input.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
    let (section, remainder) = input.split_at(separator_index.unwrap_or(input.len()));
    *input = remainder.strip_prefix(SEPARATOR).unwrap_or_default();
    section
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut remainder = input;
    let extension = take_section(&mut remainder);
    match extension {
        b"snapshot" => return saves::run_snapshot(remainder),
        b"terrain" => return saves::run_terrain(remainder),
        _ => {}
    }
    let Some(extension) = EXTENSIONS.into_iter().find(|valid| valid.as_bytes() == extension) else {
        return;
    };
    let contents = take_section(&mut remainder);
    let terrain_keys = String::from_utf8_lossy(take_section(&mut remainder));

    let directory = WORK_DIRECTORY.path();
    let file_name = format!("level.{extension}");
    fs::write(directory.join(&file_name), contents).unwrap();
    for referenced_name in REFERENCED_FILE_NAMES {
        fs::write(directory.join(referenced_name), take_section(&mut remainder)).unwrap();
    }

    let result = if extension == "toml" {
        Level::open(directory.join(&file_name))
    } else {
        let source_key = if extension == "png" { "image" } else { "import" };
        let text = format!("[terrain]\n{source_key} = '{file_name}'\n{terrain_keys}");
        Level::parse(directory.join("wrapper.toml"), &text)
    };
    if let Err(error) = result {
        assert!(!error.file.is_empty() && !error.cause.is_empty());
    }
});

// Byte-level mutation rarely produces a valid number, so half of the mutations replace one run of
// digits with a boundary value.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let is_digit = |index: usize| index < size && data[index].is_ascii_digit();
    let number_starts: Vec<_> =
        (1..size).filter(|&index| is_digit(index) && !is_digit(index - 1)).collect();
    let is_save = data[..size].starts_with(b"snapshot") || data[..size].starts_with(b"terrain");
    let replaces_number = !is_save && rng.bool();
    if !replaces_number || number_starts.is_empty() {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let start = number_starts[rng.usize(..number_starts.len())];
    let end = (start..size).find(|&index| !is_digit(index)).unwrap_or(size);
    let replacement = BOUNDARY_VALUES[rng.usize(..BOUNDARY_VALUES.len())].as_bytes();
    let mutated = [&data[..start], replacement, &data[end..size]].concat();
    let mutated_size = mutated.len().min(max_size);
    data[..mutated_size].copy_from_slice(&mutated[..mutated_size]);
    mutated_size
});
