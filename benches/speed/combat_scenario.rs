//! The scenario on which whole ticks are timed. It is level text, so every interface can run it.

use fixtures::terrain::{TerrainFixture, parse_level};
use quarry2d::base::SeededRng;
use quarry2d::prelude::*;

use crate::timing::{RUN_COUNT, measure_min, time_call};

/// Enemies and craters are placed up to this many atoms from the player's start, on each axis.
const PLACEMENT_RANGE: Point = Point::new(500, 250);
/// In atoms.
const CRATER_RADIUS: i32 = 12;
const PLAYER_HEALTH: i32 = 1_000_000_000;

/// The level sets the player's input at this interval.
const INPUT_INTERVAL_TICKS: usize = 5;
/// The player reverses direction at this interval.
const TURN_INTERVAL_TICKS: usize = 100;
const JUMP_INTERVAL_TICKS: usize = 45;
const JUMP_HOLD_TICKS: usize = 25;

/// Enemies hunt a player that runs and jumps, while craters are carved among them.
#[derive(Clone, Copy)]
pub struct CombatScenario<'a> {
    pub terrain: TerrainFixture,
    /// Enemies are assigned these kinds in rotation.
    pub kind_names: &'a [&'a str],
    pub enemy_count: usize,
    pub tick_count: usize,
    pub crater_interval_ticks: usize,
}

/// The measurement of one tick.
pub struct TickSample {
    pub nanos: f64,
    /// The number of living enemies after the tick.
    pub enemy_count: usize,
}

struct Placement {
    player_start: Point,
    /// The standing positions within `PLACEMENT_RANGE` of `player_start`.
    nearby_positions: Vec<Point>,
}

impl CombatScenario<'_> {
    pub fn new(terrain: TerrainFixture) -> Self {
        Self {
            terrain,
            kind_names: &["hound", "archer"],
            enemy_count: 1000,
            tick_count: 900,
            crater_interval_ticks: 30,
        }
    }

    /// Returns the scenario as a level. The first line is `ticks = N`, which callers may replace.
    pub fn to_level_text(self) -> String {
        let Placement { player_start, nearby_positions } = self.compute_placement();
        let mut rng = SeededRng::new(1, "fight");
        let mut sample_position =
            || *rng.pick(&nearby_positions).expect("there is ground near the player");

        let mut text = format!("ticks = {}\n{}", self.tick_count, self.terrain.to_level_text());
        text += "[[actor]]\nid = 'p'\nkind = 'player'\n";
        text += &format!("near = {player_start}\nhealth = {PLAYER_HEALTH}\n");
        for kind_name in self.kind_names.iter().cycle().take(self.enemy_count) {
            let position = sample_position();
            text += &format!("[[actor]]\nkind = '{kind_name}'\nnear = {position}\nhunt = true\n");
        }

        for elapsed in 0..self.tick_count {
            let event_header = format!("[[event]]\ntick = {}\n", elapsed + 1);
            if elapsed.is_multiple_of(INPUT_INTERVAL_TICKS) {
                let run = if (elapsed / TURN_INTERVAL_TICKS).is_multiple_of(2) { -1 } else { 1 };
                let jump = elapsed % JUMP_INTERVAL_TICKS < JUMP_HOLD_TICKS;
                text += &event_header;
                text += &format!("actor = 'p'\ninput = {{ move = {run}, jump = {jump} }}\n");
            }
            if elapsed.is_multiple_of(self.crater_interval_ticks) {
                let centre = sample_position();
                text += &event_header;
                text += &format!("carve = {{ at = {centre}, radius = {CRATER_RADIUS} }}\n");
            }
        }
        text
    }

    /// Runs the scenario once with an empty navigation graph, and times each tick.
    pub fn sample_ticks(self) -> Vec<TickSample> {
        let mut level = parse_level(&self.to_level_text());
        // Contact with a drone kills at any health, so the player must be immortal.
        level.setup.cast[0].immortal = true;
        let mut sim = level.start();
        let mut samples = Vec::with_capacity(self.tick_count);
        for _ in 0..self.tick_count {
            let nanos = time_call(|| sim.tick());
            samples.push(TickSample { nanos, enemy_count: sim.actor_count() - 1 });
        }
        assert!(sim.player().is_some(), "the player died, so the enemies had no target");
        samples
    }

    /// Runs the scenario `RUN_COUNT` times, and keeps the fastest sample of each tick.
    pub fn sample_fastest_ticks(self) -> Vec<TickSample> {
        let mut fastest_samples = self.sample_ticks();
        for _ in 1..RUN_COUNT {
            for (fastest, sample) in fastest_samples.iter_mut().zip(self.sample_ticks()) {
                fastest.nanos = fastest.nanos.min(sample.nanos);
            }
        }
        fastest_samples
    }

    /// Returns the total nanoseconds of all ticks, in the fastest of `RUN_COUNT` runs.
    pub fn time_all_ticks(self) -> f64 {
        measure_min(|| self.sample_ticks().iter().map(|sample| sample.nanos).sum())
    }

    /// Uses the standard terrain width, so that a wider terrain gets the same placement.
    fn compute_placement(self) -> Placement {
        let fixture = TerrainFixture { width: TerrainFixture::CAVES.width, ..self.terrain };
        let mut level = fixture.generate_level();
        level.populate();
        let Setup { terrain, kinds, cast: spawns, .. } = &level.setup;
        let player = &spawns[0];
        let area = AtomRect::from_atom(player.at)
            .grown(PLACEMENT_RANGE.x, PLACEMENT_RANGE.y)
            .intersection(terrain.bounds().grown(0, -1));
        let space = terrain.space(kinds.get(player.kind).size);
        Placement {
            player_start: player.at,
            nearby_positions: space.standing_spots(area).collect(),
        }
    }
}

/// Returns the mean nanoseconds per enemy per tick.
pub fn compute_nanos_per_enemy(samples: &[TickSample]) -> f64 {
    let total_nanos: f64 = samples.iter().map(|sample| sample.nanos).sum();
    let enemy_ticks: usize = samples.iter().map(|sample| sample.enemy_count).sum();
    total_nanos / enemy_ticks as f64
}
