//! Converts `[[event]]` tables to timed actions and triggers.

use toml::Spanned;

use super::actors::SpawnTableBuilder;
use super::triggers::TriggerResolver;
use crate::base::{ActorId, Ticks, WeaponId};
use crate::body::Controls;
use crate::level::error::{LoadResult, SpannedError, format_unknown_name};
use crate::level::limits::check_action_count;
use crate::level::schema::{
    AreaTable, EventTable, FireValue, InputTable, OneOrMoreActors, SpannedString,
};
use crate::script::{Action, Order, Parameter, Setting, Spawn, Trigger, TriggerCondition};
use crate::sim::Kind;
use crate::terrain::{Area, Edit, EditFilter, Materials};

/// A level's events, divided by how they start.
#[derive(Default)]
pub(super) struct EventSchedule {
    /// The actions of the events that have a `tick`.
    pub timed_actions: Vec<(Ticks, Action)>,
    /// The events that have a `when`.
    pub triggers: Vec<Trigger>,
    /// The warning for the first `tune` value that was clamped.
    pub tune_warning: Option<SpannedError>,
    /// The number of actions in `timed_actions` and in all `triggers`.
    action_count: usize,
}

/// Adds the actors of every `spawn` key to `spawn_table`, and returns their ids for each event.
/// It also checks each `goal` key.
pub(super) fn add_event_actors(
    events: &[Spanned<EventTable>],
    spawn_table: &mut SpawnTableBuilder,
) -> LoadResult<Vec<Vec<ActorId>>> {
    let mut actors_by_event = Vec::new();
    for event in events {
        spawn_table.check_goal(event.get_ref().goal, event);
        let mut ids = Vec::new();
        if let Some(spawn) = &event.get_ref().spawn {
            match spawn.get_ref() {
                OneOrMoreActors::One(table) => {
                    let table = Spanned::new(spawn.span(), (**table).clone());
                    ids.extend(spawn_table.add_deferred_actors(&table)?);
                }
                OneOrMoreActors::Many(tables) => {
                    for table in tables {
                        ids.extend(spawn_table.add_deferred_actors(table)?);
                    }
                }
            }
        }
        actors_by_event.push(ids);
    }
    Ok(actors_by_event)
}

/// Appends `events` to `schedule`. `actors_by_event` is the result of [`add_event_actors`].
pub(super) fn extend_event_schedule(
    schedule: &mut EventSchedule,
    events: &[Spanned<EventTable>],
    actors_by_event: &[Vec<ActorId>],
    spawn_table: &SpawnTableBuilder,
    trigger_resolver: &TriggerResolver,
    materials: &Materials,
) -> LoadResult<()> {
    debug_assert_eq!(events.len(), actors_by_event.len());
    let EventSchedule { timed_actions, triggers, tune_warning, action_count } = schedule;
    for (event, spawned_actors) in events.iter().zip(actors_by_event) {
        let mut actions =
            build_actions(event, spawned_actors, spawn_table, materials, tune_warning)?;
        if actions.is_empty() {
            return Err(SpannedError::new(event, "the event has no action"));
        }
        *action_count += actions.len();
        check_action_count(*action_count).map_err(|cause| SpannedError::new(event, cause))?;
        let EventTable { tick, when, delay, .. } = event.get_ref();
        match (tick, when) {
            (Some(tick), None) => {
                let due_tick = Ticks((tick + delay) as u32);
                timed_actions.extend(actions.into_iter().map(|action| (due_tick, action)));
            }
            (None, Some(when)) => {
                let condition = trigger_resolver.resolve_condition(when)?;
                if let TriggerCondition::AllDead(actors) = &condition
                    && spawned_actors.iter().any(|id| actors.binary_search(id).is_ok())
                {
                    let cause = "`when.dead` can never hold, because it includes an actor that \
                                 the same event spawns";
                    return Err(SpannedError::new(when, cause));
                }
                actions.shrink_to_fit();
                triggers.push(Trigger { condition, delay: Ticks(*delay as u32), actions });
            }
            _ => {
                let cause = "an event requires exactly one of `tick` and `when`";
                return Err(SpannedError::new(event, cause));
            }
        }
    }
    Ok(())
}

/// Returns a warning for the first event that is due after `last_tick`. It is not an error, because
/// interactive play continues past the end of a headless run.
pub(super) fn find_late_event_warning(
    events: &[Spanned<EventTable>],
    last_tick: Ticks,
) -> Option<SpannedError> {
    for event in events {
        let EventTable { tick, when, delay, .. } = event.get_ref();
        let trigger_tick = when.as_ref().and_then(|when| when.get_ref().tick);
        let Some(start_tick) = tick.or(trigger_tick) else { continue };
        let due_tick = (start_tick + delay) as u32;
        if due_tick > last_tick.0 {
            let cause = format!(
                "the event is due on tick {due_tick}, but a headless run ends on tick {}; increase \
                 `ticks` to include it",
                last_tick.0
            );
            return Some(SpannedError::new(event, cause));
        }
    }
    None
}

/// Returns the actions of one event, in the order that `docs/levels.md` specifies.
fn build_actions(
    event: &Spanned<EventTable>,
    spawned_actors: &[ActorId],
    spawn_table: &SpawnTableBuilder,
    materials: &Materials,
    tune_warning: &mut Option<SpannedError>,
) -> LoadResult<Vec<Action>> {
    let table = event.get_ref();
    let mut actions = Vec::new();
    if let Some(carve) = &table.carve {
        actions.push(Action::Edit(build_carve_edit(carve)?));
    }
    if let Some(fill) = &table.fill {
        actions.push(Action::Edit(build_fill_edit(fill, materials)?));
    }
    if let Some(area) = table.open {
        actions.push(Action::Edit(Edit::remove(EditFilter::Doors, area)));
    }
    actions.extend(spawned_actors.iter().copied().map(Action::Spawn));
    if let Some(add) = &table.add {
        let kind = spawn_table.resolve_kind(&add.kind)?;
        let spawn = Spawn::new(add.kind.get_ref(), kind, add.position);
        actions.push(Action::Add(Box::new(Spawn { facing: add.facing, ..spawn })));
    }
    if let Some(tune) = &table.tune {
        let mut setting = Setting::from(*tune.setting.get_ref());
        if let Err(error) = setting.validate() {
            let error = SpannedError::new(&tune.setting, error.with_parent("event.tune.set"));
            let Some(clamped_setting) = clamp_format_1_setting(setting) else { return Err(error) };
            setting = clamped_setting;
            tune_warning.get_or_insert(error);
        }
        actions.push(Action::Tune(spawn_table.resolve_kind(&tune.kind)?, setting));
    }
    if let Some(name) = &table.actor {
        for actor in resolve_order_recipients(name, spawn_table)? {
            let controls = match &table.input {
                Some(input) => Some(build_controls(input, spawn_table.get_kind(actor))?),
                None => None,
            };
            actions.extend(iter_orders(table, controls).map(|order| Action::Order(actor, order)));
        }
    } else if table.input.is_some() || iter_orders(table, None).next().is_some() {
        let cause = "missing key `actor`, which `teleport`, `goal`, `noise`, `input`, `hunt`, \
                     `release` and `remove` require";
        return Err(SpannedError::new(event, cause));
    }
    actions.extend(table.end.map(Action::End));
    Ok(actions)
}

/// Clamps an out-of-range `setting` to its limit, if format 1 allows that value in `tune`. Returns
/// `None` otherwise. Format 1 allows every whole number that fits the key's integer type.
fn clamp_format_1_setting(setting: Setting) -> Option<Setting> {
    let (parameter, value) = setting.to_number()?;
    let format_1_max = match parameter {
        Parameter::JumpHeight | Parameter::AirJumps => f64::from(u8::MAX),
        Parameter::RunSpeed | Parameter::Sight | Parameter::Cone => f64::from(u16::MAX),
    };
    let is_allowed = value.fract() == 0.0 && (0.0..=format_1_max).contains(&value);
    is_allowed.then(|| Setting::Number(parameter, parameter.get_max().into()))
}

/// Resolves an event's `actor` key. `"#N"` selects the actor with id N, unless an actor or a group
/// has that name. The id is not validated, because `add` events assign ids at run time.
fn resolve_order_recipients(
    name: &SpannedString,
    spawn_table: &SpawnTableBuilder,
) -> LoadResult<Vec<ActorId>> {
    if let Some(digits) = name.get_ref().strip_prefix('#')
        && let Ok(id) = digits.parse()
        && !spawn_table.contains_name(name.get_ref())
    {
        return Ok(vec![ActorId(id)]);
    }
    Ok(spawn_table.resolve_actors(name)?.to_vec())
}

/// Iterates over the orders that `event` gives one actor. `controls` is the event's `input`,
/// resolved for that actor's kind.
fn iter_orders(event: &EventTable, controls: Option<Controls>) -> impl Iterator<Item = Order> {
    let orders = [
        event.teleport.map(Order::Teleport),
        event.noise.map(Order::Noise),
        controls.map(Order::Hold),
        // A release drops the goal, so it precedes a new one.
        event.release.then_some(Order::Release),
        event.goal.map(Order::Go),
        event.hunt.then_some(Order::Hunt),
        event.remove.then_some(Order::Remove),
    ];
    orders.into_iter().flatten()
}

fn build_controls(input: &InputTable, kind: &Kind) -> LoadResult<Controls> {
    let fire = match &input.fire {
        Some(fire) => resolve_weapon(fire, kind)?,
        None => None,
    };
    Ok(Controls {
        climb: input.climb as i8,
        aim: input.aim.0,
        fire,
        ..Controls::moving(input.run, input.jump)
    })
}

/// Returns the weapon of `kind` that `fire` selects, or `None` for `fire = false`.
fn resolve_weapon(fire: &Spanned<FireValue>, kind: &Kind) -> LoadResult<Option<WeaponId>> {
    match fire.get_ref() {
        FireValue::FirstWeapon(false) => Ok(None),
        FireValue::FirstWeapon(true) => {
            if kind.weapons.names().next().is_none() {
                let cause = format!("`fire` is true, but kind `{}` has no weapon", kind.name);
                return Err(SpannedError::new(fire, cause));
            }
            Ok(Some(WeaponId(0)))
        }
        FireValue::WeaponName(name) => {
            let Some(index) = kind.weapons.names().position(|candidate| candidate == name) else {
                let cause = format_unknown_name("weapon", name, kind.weapons.names());
                return Err(SpannedError::new(fire, cause));
            };
            Ok(Some(WeaponId(index as u8)))
        }
    }
}

fn build_carve_edit(table: &Spanned<AreaTable>) -> LoadResult<Edit> {
    if let Some(material) = &table.get_ref().material {
        return Err(SpannedError::new(material, "`carve` does not accept `material`; use `fill`"));
    }
    Ok(Edit::carve(build_area(table)?))
}

fn build_fill_edit(table: &Spanned<AreaTable>, materials: &Materials) -> LoadResult<Edit> {
    let Some(name) = &table.get_ref().material else {
        return Err(SpannedError::new(table, "missing key `material`, which `fill` requires"));
    };
    let Some(material) = materials.id(name.get_ref()) else {
        let valid_names = materials.iter().map(|(_, candidate, _)| candidate);
        return Err(SpannedError::unknown_name("material", name, valid_names));
    };
    Ok(Edit::fill(build_area(table)?, material))
}

fn build_area(table: &Spanned<AreaTable>) -> LoadResult<Area> {
    match *table.get_ref() {
        AreaTable { center: Some(center), radius: Some(radius), rect: None, .. } => {
            Ok(Area::Circle { at: center, radius })
        }
        AreaTable { center: None, radius: None, rect: Some(rect), .. } => Ok(Area::Rect(rect)),
        _ => Err(SpannedError::new(table, "an area requires either `at` and `radius`, or `rect`")),
    }
}
