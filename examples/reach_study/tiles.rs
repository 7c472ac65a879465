//! Measures how many tile levels an agent crosses, from the first floor tile to the last.

use std::path::Path;

use anyhow::Context;
use quarry2d::base::{Point, Ticks};
use quarry2d::level::Level;
use quarry2d::scenario::reach::Pair;

use crate::maps::list_files;

/// The characters that are solid tiles in the Video Game Level Corpus.
const SOLID_TILES: &str = "XS?Q<>[]Bb";
/// The side of a tile, in atoms.
const TILE_SIZE: usize = 8;

pub fn print_report(directory: &Path) -> anyhow::Result<()> {
    let paths = list_files(directory)?;
    for navigator in ["planner", "reflex"] {
        let mut crossed_count = 0;
        for path in &paths {
            let is_crossed = run_trial(path, navigator)?;
            crossed_count += usize::from(is_crossed);
        }
        println!("tile levels, {navigator}: {crossed_count} of {} crossed", paths.len());
    }
    Ok(())
}

/// Returns whether an agent with `navigator` crosses the tile level at `path`.
fn run_trial(path: &Path, navigator: &str) -> anyhow::Result<bool> {
    let map: String = std::fs::read_to_string(path)?.chars().map(convert_tile).collect();
    let text = format!(
        "terrain = {{ scale = {TILE_SIZE}, map = '''\n{map}''' }}
        [kind.runner]
        size = [6, 7]
        navigator = '{navigator}'
        movement = {{ jump_height = 36, time_to_apex = 0.4 }}"
    );
    let setup = Level::parse(path, &text)?.setup;
    let kind = setup.kinds.id("runner").expect("the level text defines the kind `runner`");

    let space = setup.terrain.space(setup.kinds.get(kind).size);
    let floor_row = map.lines().last().unwrap_or_default();
    let find_floor_position = |column: usize| {
        let x = column * TILE_SIZE + TILE_SIZE / 2;
        let y = (map.lines().count() - 1) * TILE_SIZE;
        space.nearest_standing(Point::new(x as i32, y as i32))
    };
    let start = floor_row.find('#').and_then(find_floor_position);
    let goal = floor_row.rfind('#').and_then(find_floor_position);
    let (start, goal) = start
        .zip(goal)
        .with_context(|| format!("{}: the last row has no tile to stand on", path.display()))?;

    let pair = Pair { start, goal, best: Ticks(0) };
    let trial = pair.drive(&mut pair.stage(&setup, kind), |_| ());
    Ok(trial.took.is_some())
}

/// Converts a character of a corpus level to a character of a Quarry map.
fn convert_tile(tile: char) -> char {
    match tile {
        '#' | '\n' => tile,
        _ if SOLID_TILES.contains(tile) => '#',
        _ => '.',
    }
}
