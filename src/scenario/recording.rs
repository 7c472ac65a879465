//! Serializes a level and the actions applied to it as one self-contained level file.

use serde_json::{Value as JsonValue, json};
use toml::{Table, Value as TomlValue};

use crate::base::{ActorId, Atoms, Point, Ticks};
use crate::brain::Patrol;
use crate::level::{FORMAT_VERSION, Level, merge_source_texts};
use crate::script::{Action, Order, Spawn, SpawnRegion};
use crate::sim::{REVISION, Setup, Sim};
use crate::terrain::{Area, Edit, EditFilter, MaterialId, Terrain};

/// The top-level keys of the source level that a recording does not copy.
const OMITTED_KEYS: [&str; 4] = ["include", "expect", "autopilot", "actor"];
/// The largest `terrain.scale` that is tried when terrain is written as a map.
const MAX_MAP_SCALE: Atoms = 64;
/// Materials with no usable symbol get consecutive non-ASCII characters from this one.
const FIRST_FALLBACK_SYMBOL: char = 'Ā';

/// An action, and the tick that executed it.
pub(super) struct TimedAction {
    pub tick: Ticks,
    pub action: Action,
}

/// Returns the text of a level file that references no other file, and whose run ends in the
/// current state of `sim`. `actions` must be every action [scheduled](Sim::schedule) on `sim`.
///
/// Returns `None` if the level format cannot express one of the actions.
pub(super) fn serialize_recording(
    level: &Level,
    actions: &[TimedAction],
    sim: &Sim,
) -> Option<String> {
    let mut events_text = String::new();
    // The recording contains the merged bestiary. Merging over the bestiary again would restore the
    // tables that the level removed.
    let mut file =
        merge_source_texts(&level.source_texts, |event| append_event(&mut events_text, event))?;
    file.retain(|key, _| !OMITTED_KEYS.contains(&key));
    for TimedAction { tick, action } in actions {
        let mut event = Table::new();
        event.insert("tick".into(), tick.0.into());
        event.extend(convert_json_to_toml(serialize_action(action, sim)?)?.as_table()?.clone());
        append_event(&mut events_text, &event);
    }

    let mut recorded_keys = json!({
        "format": FORMAT_VERSION,
        "ticks": sim.now(),
        "recorded": {
            "revision": REVISION,
            "hash": format!("{:016x}", sim.hash()),
            "standalone": true,
        },
        "actor": serialize_initial_actors(&level.setup),
    });
    // Generated terrain is reproduced from the seed, so it needs no map.
    if file.get("terrain")?.get("generate").is_none() {
        recorded_keys["terrain"] = serialize_terrain(&level.setup.terrain);
    }
    file.extend(convert_json_to_toml(recorded_keys)?.try_into::<Table>().ok()?);
    Some(format!("{file}\n{events_text}"))
}

/// Appends an `[[event]]` table. Its values are inline, because events are most of a recording.
fn append_event(text: &mut String, event: &Table) {
    text.push_str("[[event]]\n");
    for (key, value) in event {
        text.push_str(&format!("{key} = {value}\n"));
    }
}

/// Returns an `[[actor]]` table for each actor that is present before the first tick.
fn serialize_initial_actors(setup: &Setup) -> Vec<JsonValue> {
    let mut default_name_counts = vec![0_u32; setup.kinds.iter().count()];
    let mut tables = Vec::new();
    for spawn in setup.cast.iter().take(setup.present) {
        let kind_name = &setup.kinds.get(spawn.kind).name;
        // A default name is omitted, so that the loader's counter for the kind advances and actors
        // that spawn later get the same default names as in the source level.
        let default_name_count = &mut default_name_counts[usize::from(spawn.kind.0)];
        let id = if *spawn.name == format!("{kind_name}{}", *default_name_count + 1) {
            *default_name_count += 1;
            None
        } else {
            Some(&spawn.name)
        };
        let (position_key, position) = match &spawn.region {
            None => ("at", json!(spawn.at)),
            Some(SpawnRegion::Within(area)) => ("within", json!(area)),
            Some(SpawnRegion::Among(points)) => ("among", json!(points)),
        };
        let patrol = spawn.patrol.as_ref().map(|patrol| match patrol {
            Patrol::Points(points) => json!(points),
            patrol => json!(*patrol == Patrol::Pace),
        });
        tables.push(json!({
            "id": id,
            "kind": kind_name,
            position_key: position,
            "facing": spawn.facing,
            "group": spawn.group,
            "goal": spawn.goal,
            "health": spawn.health,
            "patrol": patrol,
            "hunt": spawn.hunt.then_some(true),
            "ambush": spawn.ambush.then_some(true),
        }));
    }
    tables
}

/// Returns the `[[event]]` keys for `action`, or `None` if the level format has none.
fn serialize_action(action: &Action, sim: &Sim) -> Option<JsonValue> {
    match *action {
        Action::Edit(Edit { area, material, only: EditFilter::Destructible }) => {
            let mut table = match area {
                Area::Circle { at: center, radius } => json!({ "at": center, "radius": radius }),
                Area::Rect(rect) => json!({ "rect": rect }),
            };
            if material == MaterialId::AIR {
                return Some(json!({ "carve": table }));
            }
            let (_, material_name, _) = sim.terrain().materials().iter().nth(material.0.into())?;
            table["material"] = json!(material_name);
            Some(json!({ "fill": table }))
        }
        Action::Add(ref spawn) => {
            // An `add` table holds only the kind, the position and the facing.
            let kind_name = &sim.kinds().get(spawn.kind).name;
            let default_spawn = Spawn::new(kind_name, spawn.kind, spawn.at);
            if **spawn != (Spawn { facing: spawn.facing, ..default_spawn }) {
                return None;
            }
            Some(json!({ "add": { "kind": kind_name, "at": spawn.at, "facing": spawn.facing } }))
        }
        Action::Tune(kind, setting) => {
            let set = match setting.to_number() {
                Some((parameter, value)) => json!({ parameter.get_key(): value }),
                None => json!(setting),
            };
            Some(json!({ "tune": { "kind": sim.kinds().get(kind).name, "set": set } }))
        }
        Action::Order(actor, order) => serialize_order(actor, order, sim),
        _ => None,
    }
}

/// Returns the `[[event]]` keys for `order`, or `None` if the level format has none.
fn serialize_order(actor: ActorId, order: Order, sim: &Sim) -> Option<JsonValue> {
    let (key, value) = match order {
        Order::Hold(controls) => {
            let weapon_name = controls
                .fire
                .and_then(|weapon| sim.get_spawn_kind(actor).weapons.names().nth(weapon.0.into()));
            let input = json!({
                "move": (controls.run != 0).then_some(controls.run),
                "jump": controls.jump.then_some(true),
                "climb": (controls.climb != 0).then_some(controls.climb),
                "aim": (controls.aim != Point::ZERO).then_some(controls.aim),
                "fire": weapon_name,
            });
            ("input", input)
        }
        Order::Go(goal) => ("goal", json!(goal)),
        Order::Teleport(position) => ("teleport", json!(position)),
        Order::Noise(range) => ("noise", json!(range)),
        Order::Hunt => ("hunt", json!(true)),
        Order::Release => ("release", json!(true)),
        Order::Remove => ("remove", json!(true)),
        Order::Intend(_) | Order::Report(_) | Order::Hit { .. } | Order::Alert(_) => return None,
    };
    Some(json!({ "actor": format!("#{}", actor.0), key: value }))
}

/// Returns a `[terrain]` table with a map at the largest lossless scale.
fn serialize_terrain(terrain: &Terrain) -> JsonValue {
    let scale =
        (2..=MAX_MAP_SCALE).rev().find(|&scale| is_lossless_scale(terrain, scale)).unwrap_or(1);

    let mut legend = serde_json::Map::new();
    // Indexed by `MaterialId`.
    let mut symbols = Vec::new();
    for ((_, name, material), fallback) in terrain.materials().iter().zip(FIRST_FALLBACK_SYMBOL..) {
        let symbol = match material.symbol {
            Some(symbol) if symbol.is_ascii_graphic() && !symbols.contains(&symbol) => symbol,
            _ => fallback,
        };
        legend.insert(symbol.into(), name.into());
        symbols.push(symbol);
    }

    let bounds = terrain.bounds();
    let mut map = String::new();
    for row in 0..bounds.bottom / scale {
        for column in 0..bounds.right / scale {
            let material = terrain.material_at(Point::new(column * scale, row * scale));
            map.push(symbols.get(usize::from(material.0)).copied().unwrap_or('?'));
        }
        map.push('\n');
    }
    json!({ "scale": scale, "legend": legend, "map": map })
}

/// Returns whether `terrain` divides into square cells of side `scale` with one material each.
fn is_lossless_scale(terrain: &Terrain, scale: Atoms) -> bool {
    let bounds = terrain.bounds();
    if bounds.right % scale != 0 || bounds.bottom % scale != 0 {
        return false;
    }
    bounds.points().all(|atom| {
        let cell_origin = Point::new(atom.x - atom.x % scale, atom.y - atom.y % scale);
        terrain.material_at(atom) == terrain.material_at(cell_origin)
    })
}

/// Converts `value`, and drops its nulls, which TOML cannot represent.
fn convert_json_to_toml(value: JsonValue) -> Option<TomlValue> {
    match value {
        JsonValue::Object(object) => {
            let entries = object
                .into_iter()
                .filter_map(|(key, value)| Some((key, convert_json_to_toml(value)?)));
            Some(TomlValue::Table(entries.collect()))
        }
        JsonValue::Array(items) => {
            Some(TomlValue::Array(items.into_iter().filter_map(convert_json_to_toml).collect()))
        }
        scalar => TomlValue::try_from(scalar).ok(),
    }
}
