//! Describes the five AI stages of one enemy. The text is for players, so it uses plain language.

use macroquad::prelude::*;
use quarry2d::base::{TICKS_PER_SECOND, Ticks};
use quarry2d::brain::{FireBlockReason, Reason, StimulusType};
use quarry2d::nav::{PathFailure, Status};
use quarry2d::scenario::{StateTransition, Timeline};
use quarry2d::sim::{Actor, Sim};

use crate::game::colors;
use crate::game::drawing::{SMALL_FONT, draw_label, wrap_lines};
use crate::game::layout::LINE_HEIGHT;

/// In pixels.
const HEADING_COLUMN_WIDTH: f32 = 70.0;
const MAX_SHOWN_TRANSITIONS: usize = 3;

pub struct InspectorRow {
    /// This is empty in a row that continues the previous heading.
    pub heading: &'static str,
    pub text: String,
}

pub fn describe_actor(timeline: &Timeline, actor: Actor) -> Vec<InspectorRow> {
    let sim = timeline.sim();
    let decision = actor.decision;
    let mut rows = Vec::new();
    let mut add_row = |heading, text| rows.push(InspectorRow { heading, text });
    add_row("Senses", describe_perception(sim, actor));
    add_row("Memory", describe_memory(sim, actor));
    add_row("Decision", format!("{:?}: {}", decision.state, describe_reason(decision.reason)));
    let transitions = timeline.transitions(actor.identity.id).take(MAX_SHOWN_TRANSITIONS);
    for StateTransition { tick, state, reason } in transitions {
        add_row("", format!("-{} {state:?}: {}", format_age(sim, tick), describe_reason(reason)));
    }
    add_row("Route", describe_navigation(sim, actor));
    add_row("Buttons", describe_controls(actor));
    add_row("Firing", describe_firing(sim, actor).into());
    rows
}

/// Splits `rows` into single lines that fit `width` pixels, including the heading column.
pub fn wrap_rows(rows: Vec<InspectorRow>, width: f32) -> Vec<InspectorRow> {
    let mut wrapped_rows = Vec::new();
    for row in rows {
        let lines = wrap_lines(&row.text, width - HEADING_COLUMN_WIDTH);
        for (index, text) in lines.into_iter().enumerate() {
            let heading = if index == 0 { row.heading } else { "" };
            wrapped_rows.push(InspectorRow { heading, text });
        }
    }
    wrapped_rows
}

pub fn draw_rows(rows: &[InspectorRow], top_left: Vec2) {
    for (index, row) in rows.iter().enumerate() {
        let heading_position = top_left + vec2(0.0, LINE_HEIGHT * index as f32);
        let text_position = heading_position + vec2(HEADING_COLUMN_WIDTH, 0.0);
        draw_label(row.heading, heading_position, SMALL_FONT, colors::YELLOW);
        draw_label(row.text.trim(), text_position, SMALL_FONT, colors::WHITE);
    }
}

fn describe_perception(sim: &Sim, actor: Actor) -> String {
    if actor.decision.ordered_goal.is_some() {
        return "heeds nothing but its goal".into();
    }
    let perception = actor.perception;
    let visible_names: Vec<_> =
        perception.threats.iter().map(|threat| sim.name(threat.actor)).collect();
    let mut text = if actor.identity.hunts {
        "hunts, so is told where you are".into()
    } else if visible_names.is_empty() {
        "sees no foe".into()
    } else {
        format!("sees {}", visible_names.join(", "))
    };
    text += &format!("; friends it heeds: {}", perception.allies.len());
    if let Some(position) = perception.heard {
        text += &format!("; hears {position}");
    }
    text
}

fn describe_memory(sim: &Sim, actor: Actor) -> String {
    let Some(estimate) = actor.memory.lead() else { return "nothing to go on".into() };
    let target_name = estimate.actor.map_or("something", |id| sim.name(id));
    let verb = match estimate.source {
        StimulusType::Sight | StimulusType::LastKnownPosition => "seen",
        StimulusType::Trail => "tracked",
        StimulusType::Hit => "felt",
        StimulusType::Sound => "heard",
    };
    let age = format_age(sim, estimate.sensed_at);
    let mut text = format!("{target_name} {verb} at {}, {age} ago", estimate.at);
    if let Some(informant) = actor.memory.informant {
        text += &format!(", says {}", sim.name(informant));
    }
    text
}

fn describe_reason(reason: Reason) -> &'static str {
    match reason {
        Reason::Calm => "all is quiet",
        Reason::Ordered => "it was given a goal",
        Reason::Directed => "the game decided",
        Reason::ClearShot => "it can hit from here",
        Reason::NoShot => "it cannot hit from here",
        Reason::BetterPost => "it knows a better spot",
        Reason::NoToken => "it is not its turn",
        Reason::Intruder => "others should know",
        Reason::Rushed => "its target is too near",
        Reason::Hurt => "it is badly hurt",
        Reason::Trail => "it sees a trail",
        Reason::LostSight => "it lost sight",
        Reason::WasHit => "it was hit",
        Reason::Heard => "it heard something",
        Reason::Alarm => "a friend knows more",
        Reason::NobodyThere => "nobody was there",
    }
}

fn describe_navigation(sim: &Sim, actor: Actor) -> String {
    let status = match actor.navigator.status() {
        Status::Idle => "it has no need to move",
        Status::Arrived => "it has arrived",
        Status::OnTheWay => "on the way",
        Status::Thinking => "thinking",
        Status::NoRoute(PathFailure::Wall) => "none: a wall is too high",
        Status::NoRoute(PathFailure::Gap) => "none: a gap is too wide",
        Status::NoRoute(PathFailure::OtherLevel) => "none: it is straight above or below",
        Status::NoRoute(PathFailure::StillLooking) => "none yet: it is trying harder jumps",
        Status::NoRoute(PathFailure::CutOff) => "none: no buttons lead there",
        Status::NoRoute(PathFailure::NoGround) => "none: there is nowhere to stand",
        Status::NoRoute(PathFailure::Buried) => "none: it is buried",
    };
    let method = sim.kind_of(actor).navigator;
    match actor.decision.move_goal {
        Some(goal) => format!("{method:?} to {goal}, {status}"),
        None => format!("{method:?}, {status}"),
    }
}

fn describe_controls(actor: Actor) -> String {
    let controls = actor.controls;
    let buttons = [
        (controls.run < 0, "left"),
        (controls.run > 0, "right"),
        (controls.climb < 0, "up"),
        (controls.climb > 0, "down"),
        (controls.jump, "jump"),
        (controls.fire.is_some(), "fire"),
    ];
    let held_names: Vec<_> =
        buttons.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect();
    if held_names.is_empty() { "none".into() } else { held_names.join(" + ") }
}

fn describe_firing(sim: &Sim, actor: Actor) -> &'static str {
    if actor.condition.is_reeling() {
        return "no: it is reeling from a hit";
    }
    if actor.overrides.controls().is_some() {
        return "its buttons are not its own";
    }
    match actor.firing.block_reason {
        None => "yes: the trigger is held",
        Some(FireBlockReason::NothingToAttack) => describe_missing_attack_target(sim, actor),
        Some(FireBlockReason::Moving) => "no: it must stand still",
        Some(FireBlockReason::CoolingDown) => "no: its weapon is not ready",
        Some(FireBlockReason::NoToken(_)) => "no: others have the turn",
        Some(FireBlockReason::Turning) => "no: it is turning round",
        Some(FireBlockReason::NoClearShot) => "no: terrain or a friend is in the way",
    }
}

fn describe_missing_attack_target(sim: &Sim, actor: Actor) -> &'static str {
    let Some(target) = actor.memory.contact() else { return "no: nobody is in view" };
    if !target.is_in_view {
        "no: its target is hidden"
    } else if !actor.decision.has_shot() {
        "no: out of range, or behind cover"
    } else if sim.now() < actor.memory.alerted_at() + sim.kind_of(actor).memory.reaction {
        "no: it has only just noticed"
    } else {
        "no: it is moving first"
    }
}

/// Formats the time since `tick` in seconds.
fn format_age(sim: &Sim, tick: Ticks) -> String {
    format!("{:.1} s", f64::from(sim.now().since(tick).0) / f64::from(TICKS_PER_SECOND))
}
