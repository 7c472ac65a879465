//! Tests of levels whose `[[actor]]`, `[[event]]` and `[[expect]]` arrays span several batches.

use std::path::Path;

use quarry2d::level::Level;

use crate::support::parse_level;

const TABLE_COUNT: usize = 2500;
const TERRAIN: &str = "[terrain]\nscale = 8\nmap = '''\n....\n....\ndddd'''\n";

/// Returns a level with interleaved arrays, sub-tables after other sections, and several spellings
/// of a header. Each event refers to an actor that a later table defines.
fn create_interleaved_level() -> String {
    let mut text = String::from("\u{feff}");
    for index in 0..TABLE_COUNT {
        let header = ["[[event]]", "  [[ 'event' ]] # [[actor]]", r#"[["\u0065vent"]]"#][index % 3];
        let name = format!("a{}", TABLE_COUNT - 1 - index);
        text += &format!(
            "{header}\r\ntick = 1\nactor = '{name}'\n\
             [[actor]]\nid = 'a{index}'\nkind = 'hound'\namong = [\n[16, 16],\n]\n\
             [[expect]]\nevent = 'jump'\nat_most = {index}\n\
             [event.input]\naim = [{index}, 1]\n"
        );
    }
    text + TERRAIN
}

#[test]
fn loads_same_level_from_batches_as_from_inline_arrays() {
    let text = create_interleaved_level();
    let mut inline_text = String::new();
    for (key, value) in text.parse::<toml::Table>().unwrap() {
        inline_text += &format!("{key} = {value}\n");
    }
    let level = parse_level(&text);
    let expected_level = parse_level(&inline_text);
    assert_eq!(level.setup.script.pending_actions().len(), TABLE_COUNT);
    assert!(level.setup.script.pending_actions() == expected_level.setup.script.pending_actions());
    assert!(level.setup.cast == expected_level.setup.cast);

    let expected_lines: Vec<_> = (0..TABLE_COUNT).map(|index| 14 * index + 10).collect();
    let lines: Vec<_> = level.expectations.iter().map(|expectation| expectation.line).collect();
    assert_eq!(lines, expected_lines);
}

#[test]
fn reports_line_of_error_in_last_batch() {
    let events = "[[event]]\ntick = 1\nend = 'won'\n".repeat(2 * TABLE_COUNT);
    for (invalid_line, expected_cause) in [
        ("tik = 1", "unknown key `tik`"),
        ("tick = 0", "`event.tick`"),
        ("tick = 'unclosed", "string"),
        ("goal = [1, 2 x", "array"),
    ] {
        let text = format!("{events}[[event]]\n{invalid_line}\n{TERRAIN}");
        let error = Level::parse("long.toml", &text).err().unwrap();
        let short_text = format!("[[event]]\n{invalid_line}\n{TERRAIN}");
        let short_error = Level::parse("long.toml", &short_text).err().unwrap();
        assert!(error.cause.contains(expected_cause), "{error}");
        assert_eq!(error.cause, short_error.cause);
        assert_eq!(error.line, short_error.line.map(|line| line + 6 * TABLE_COUNT));
    }
}

#[test]
fn override_replaces_all_batches_of_array() {
    let text = "[[event]]\ntick = 1\nend = 'won'\n".repeat(2 * TABLE_COUNT) + TERRAIN;
    let overrides = "event = [{ tick = 2, end = 'lost' }]";
    let level = Level::parse_with_overrides(Path::new("long.toml"), &text, overrides).unwrap();
    assert_eq!(level.setup.script.pending_actions().len(), 1);
}
