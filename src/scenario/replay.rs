//! Rewinding and recording, built on an action log and periodic snapshots.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use super::recording::{TimedAction, serialize_recording};
use crate::base::{ActorId, TICKS_PER_SECOND, Ticks};
use crate::brain::{Reason, State};
use crate::level::Level;
use crate::script::Action;
use crate::sim::{ActorEvent, Sim, SimEvent, Snapshot};

const KEYFRAME_INTERVAL_TICKS: u32 = TICKS_PER_SECOND;
/// The keyframes span 40 intervals, which is the rewind limit of 40 seconds.
const MAX_KEYFRAMES: usize = 41;
const MAX_TRANSITIONS_PER_ACTOR: usize = 24;

/// A change of an actor's decision state, or of the reason for that state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateTransition {
    /// The tick on which the change occurred.
    pub tick: Ticks,
    /// The new state.
    pub state: State,
    /// The reason for the new state.
    pub reason: Reason,
}

/// A running level that can be rewound by up to 40 seconds and saved as a recording.
///
/// ```
/// use quarry2d::base::Ticks;
/// use quarry2d::level::Level;
/// use quarry2d::scenario::Timeline;
///
/// let mut timeline = Timeline::new(Level::built_in("starter")?);
/// timeline.tick([]);
/// let first_hash = timeline.sim().hash();
/// timeline.tick([]);
/// timeline.seek(Ticks(1));
/// assert_eq!(timeline.sim().hash(), first_hash);
/// # Ok::<(), quarry2d::level::LevelError>(())
/// ```
pub struct Timeline {
    level: Level,
    sim: Sim,
    /// Every external action since tick 0, with the tick that applied it, sorted by tick.
    action_log: Vec<TimedAction>,
    /// Snapshots, oldest first. There is always at least one.
    keyframes: VecDeque<Snapshot>,
    /// The last tick of the recorded history. It exceeds `sim.now()` after a rewind.
    end_tick: Ticks,
    /// The recent transitions of each actor, newest first.
    transitions: BTreeMap<ActorId, VecDeque<StateTransition>>,
}

impl Timeline {
    /// Starts `level` at tick 0.
    pub fn new(level: Level) -> Self {
        let sim = level.start();
        Self {
            keyframes: [sim.snapshot()].into(),
            level,
            sim,
            action_log: Vec::new(),
            end_tick: Ticks(0),
            transitions: BTreeMap::new(),
        }
    }

    /// Returns the level that the timeline started from.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Returns the simulation at the current tick.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// Returns the range of ticks that [`Self::seek`] can reach.
    pub fn seekable_range(&self) -> RangeInclusive<Ticks> {
        self.keyframes[0].now()..=self.end_tick
    }

    /// Simulates one tick that applies `actions`. After a rewind, this discards the history that
    /// follows the current tick.
    pub fn tick(&mut self, actions: impl IntoIterator<Item = Action>) {
        if self.sim.now() < self.end_tick {
            self.truncate_history(self.sim.now());
        }
        let next_tick = self.sim.now() + Ticks(1);
        self.end_tick = next_tick;
        self.action_log
            .extend(actions.into_iter().map(|action| TimedAction { tick: next_tick, action }));
        self.replay_tick();
        self.record_transitions();
        if next_tick.0.is_multiple_of(KEYFRAME_INTERVAL_TICKS) {
            self.push_keyframe();
        }
    }

    /// Moves the simulation backward or forward to `tick`, clamped to [`Self::seekable_range`].
    pub fn seek(&mut self, tick: Ticks) {
        let target_tick = tick.clamp(*self.seekable_range().start(), self.end_tick);
        let index = self.keyframes.partition_point(|keyframe| keyframe.now() <= target_tick) - 1;
        let keyframe = &self.keyframes[index];
        if !(keyframe.now()..=target_tick).contains(&self.sim.now()) {
            self.sim.restore(keyframe).expect("a keyframe is a snapshot of this simulation");
        }
        while self.sim.now() < target_tick {
            self.replay_tick();
        }
    }

    /// Returns the recent transitions of actor `id` up to the current tick, newest first.
    pub fn transitions(&self, id: ActorId) -> impl Iterator<Item = StateTransition> {
        let history = self.transitions.get(&id).into_iter().flatten().copied();
        history.filter(|transition| transition.tick <= self.sim.now())
    }

    /// Returns the text of a self-contained level file that replays up to the current tick, or
    /// `None` if the level format cannot express one of the actions.
    pub fn recording(&self) -> Option<String> {
        let action_count = self.count_actions_through(self.sim.now());
        serialize_recording(&self.level, &self.action_log[..action_count], &self.sim)
    }

    fn count_actions_through(&self, last_tick: Ticks) -> usize {
        self.action_log.partition_point(|entry| entry.tick <= last_tick)
    }

    fn truncate_history(&mut self, last_tick: Ticks) {
        self.action_log.truncate(self.count_actions_through(last_tick));
        self.keyframes.retain(|keyframe| keyframe.now() <= last_tick);
        debug_assert!(!self.keyframes.is_empty(), "`seek` stops at the oldest keyframe");
        for history in self.transitions.values_mut() {
            history.retain(|transition| transition.tick <= last_tick);
        }
    }

    /// Simulates the next tick with its logged actions.
    fn replay_tick(&mut self) {
        let start = self.count_actions_through(self.sim.now());
        let end = self.count_actions_through(self.sim.now() + Ticks(1));
        for TimedAction { action, .. } in &self.action_log[start..end] {
            self.sim.schedule(action.clone());
        }
        self.sim.tick();
    }

    fn record_transitions(&mut self) {
        for event in self.sim.events() {
            if let SimEvent::Actor(id, ActorEvent::State(state, reason)) = *event {
                let history = self.transitions.entry(id).or_default();
                history.truncate(MAX_TRANSITIONS_PER_ACTOR - 1);
                history.push_front(StateTransition { tick: self.end_tick, state, reason });
            }
        }
    }

    fn push_keyframe(&mut self) {
        if self.keyframes.len() == MAX_KEYFRAMES {
            self.keyframes.pop_front();
        }
        self.keyframes.push_back(self.sim.snapshot());
        // A removed actor's history is kept while a rewind can reach one of its transitions.
        let oldest_tick = self.keyframes[0].now();
        self.transitions.retain(|&id, history| {
            self.sim.get_spawn(id).is_some()
                || history.iter().any(|transition| transition.tick >= oldest_tick)
        });
    }
}
