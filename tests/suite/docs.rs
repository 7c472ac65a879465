//! Checks the pages in docs/ against the level loader.

use std::collections::BTreeSet;
use std::fs;

use quarry2d::level::Level;
use quarry2d::scenario::Run;

use crate::support::get_project_path;

/// The pages whose tables document the level keys.
const REFERENCE_PAGES: [&str; 4] =
    ["docs/levels.md", "docs/kinds.md", "docs/encounters.md", "docs/editors.md"];

/// Returns the keys that are valid at the `@` placeholder in `template`. They are parsed from the
/// loader's error message for an unknown key.
fn list_valid_keys(template: &str) -> Vec<String> {
    let error = Level::parse("probe", &template.replace('@', "zzz = 1")).err().unwrap();
    let Some(details) = error.cause.strip_prefix("unknown key `zzz`") else { return Vec::new() };
    let Some((_, key_list)) = details.split_once("(valid: ") else { return Vec::new() };
    key_list.trim_end_matches(')').split(", ").map(String::from).collect()
}

/// Adds the keys at and below the `@` placeholder to `keys`. Each key is probed as a table, an
/// array of tables and a table of named tables.
fn collect_keys(template: &str, keys: &mut BTreeSet<String>) {
    for key in list_valid_keys(template) {
        for nested in ["{ @ }", "[{ @ }]", "{ x = { @ } }"] {
            collect_keys(&template.replace('@', &format!("{key} = {nested}")), keys);
        }
        keys.insert(key);
    }
}

fn read_page(path: &str) -> String {
    fs::read_to_string(get_project_path(path)).unwrap()
}

#[test]
fn every_level_key_has_a_table_row() {
    let mut keys = BTreeSet::new();
    collect_keys("@", &mut keys);
    let nested_keys =
        ["jump_buffer", "crater", "blocks_sight", "climb", "style", "facing", "still"];
    for key in nested_keys {
        assert!(keys.contains(key), "`collect_keys` missed `{key}`, and found {keys:?}");
    }

    let pages = REFERENCE_PAGES.map(read_page).concat();
    let first_column: String = pages.lines().filter_map(|row| row.split('|').nth(1)).collect();
    let undocumented_keys: Vec<_> =
        keys.iter().filter(|key| !first_column.contains(&format!("`{key}`"))).collect();
    assert!(undocumented_keys.is_empty(), "docs/ has no table row for {undocumented_keys:?}");
}

#[test]
fn bestiary_examples_are_short_and_pass() {
    let mut edits_terrain = Vec::new();
    for block in read_page("docs/bestiary.md").split("```toml\n").skip(1) {
        let (text, _) = block.split_once("```").unwrap();
        assert!(text.lines().count() < 25, "the example has 25 lines or more:\n{text}");
        let level = Level::parse("bestiary.md", text).unwrap();
        assert!(!level.expectations.is_empty(), "the example has no `expect` entries:\n{text}");

        let mut run = Run::new(&level);
        assert_eq!(run.finish(), []);
        edits_terrain.push(run.sim().terrain().revision() > 0);
    }
    assert_eq!(edits_terrain, [true, false], "only the borer example should edit terrain");
}
