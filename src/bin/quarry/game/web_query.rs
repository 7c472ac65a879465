//! Handles the requests of the page's `quarry` object, which web/globals.d.ts describes.

use macroquad::math::Vec2;
use quarry2d::level::{Level, LevelError};
use quarry2d::scenario::{Run, TraceRecord};
use serde_json::{Map, Value, json};

use super::app::App;
use super::game_mode::GameMode;
use super::window::with_app;
use crate::platform::web::{take_message, write_message};

/// Replaces the request in the message buffer with a JSON response, and returns its length.
///
/// A request is a command, a level name and the level's bytes, separated by zero bytes.
#[unsafe(no_mangle)]
extern "C" fn quarry_handle_request() -> usize {
    let request = take_message();
    let mut fields = request.splitn(3, |&byte| byte == 0);
    let command = fields.next().unwrap_or_default();
    let level_name = String::from_utf8_lossy(fields.next().unwrap_or_default());
    let level_bytes = fields.next().unwrap_or_default();
    let response = match execute_command(command, &level_name, level_bytes) {
        Ok(value) => json!({ "value": value }),
        Err(error) => json!({ "error": error.to_string() }),
    };
    write_message(&response)
}

/// The commands `now` and `screen` return null until the app has started.
fn execute_command(
    command: &[u8],
    level_name: &str,
    level_bytes: &[u8],
) -> Result<Value, LevelError> {
    let parse_level = || Level::from_bytes(level_name, level_bytes);
    let value = match command {
        b"now" => {
            with_app(|app| json!(TraceRecord::from_sim(app.session.sim()))).unwrap_or_default()
        }
        b"screen" => with_app(|app| describe_screen(app)).unwrap_or_default(),
        b"play" => start_custom_level(Level::built_in(level_name)),
        b"open" => start_custom_level(parse_level()),
        b"run" => json!(Run::new(&parse_level()?).finish()),
        // The remaining command is `hashes`.
        _ => Value::from(compute_tick_hashes(&parse_level()?)),
    };
    Ok(value)
}

/// The game displays a load error itself, so the response is always null.
fn start_custom_level(level: Result<Level, LevelError>) -> Value {
    with_app(|app| app.start_level(GameMode::Custom, level));
    Value::Null
}

/// Runs `level` headless, and returns the state hash after each tick.
fn compute_tick_hashes(level: &Level) -> Vec<String> {
    let mut run = Run::new(level);
    let mut hashes = Vec::new();
    while let Some(sim) = run.tick() {
        hashes.push(format!("{:016x}", sim.hash()));
    }
    hashes
}

/// Returns the visible menu, widgets and camera transform, in pixels.
fn describe_screen(app: &App) -> Value {
    let session = &app.session;
    let camera = &session.view.camera;
    let mut widgets = Map::new();
    for widget in &app.ui.widgets {
        let area = widget.area;
        widgets.insert(widget.label.clone(), json!([area.x, area.y, area.w, area.h]));
    }
    let inspector_rows = app.sandbox.as_ref().map(|sandbox| {
        let rows = sandbox.describe_selection(session);
        rows.iter().map(|row| json!([row.heading, row.text])).collect::<Vec<_>>()
    });
    json!({
        "level": session.timeline.level().name,
        "menu": app.menu.map(|menu| format!("{menu:?}")),
        "notice": app.notice.as_ref().map(|notice| &notice.text),
        "controls": widgets,
        "origin": camera.to_screen(Vec2::ZERO).to_array(),
        "zoom": camera.zoom,
        "inspector": inspector_rows,
    })
}
