//! Generates a random level and action sequence from a seed.
//!
//! Changing the order or range of any random draw changes the plan of every seed.

use std::ops::Range;

use quarry2d::base::{KindId, SeededRng, WeaponId};
use quarry2d::prelude::*;
use quarry2d::script::Setting;

use crate::plan::{SoakAction, SoakPlan, TimedAction};

const WORLD_WIDTH: i32 = 288;
const WORLD_HEIGHT: i32 = 176;
const SURFACE_FEATURES: &str = "platform = 3, ladder = 2, door = 1, lava = 1, sand = 1";

/// Most runs use a small planning budget, which is faster and lets more edits interrupt a search.
const DEFAULT_BUDGET_PROBABILITY: f64 = 0.02;
/// In physics steps per tick.
const SMALL_BUDGETS: [u32; 2] = [1000, Planner::ROLLBACK_BUDGET];
/// The probability that the terrain has only solid materials, and no surface features.
const SOLID_ONLY_PROBABILITY: f64 = 0.4;
const STREAMED_PROBABILITY: f64 = 0.3;
const SERIALIZED_ROLLBACK_PROBABILITY: f64 = 0.2;

/// Exclusive limits on the ticks between two actions. One is picked for each delay.
const SHORT_DELAY_LIMITS: [u32; 3] = [2, 20, 60];
/// An occasional long delay lets the timeouts in `invariants` expire if an actor is stuck.
const LONG_DELAY_LIMIT: u32 = 3000;
const LONG_DELAY_PROBABILITY: f64 = 0.01;
/// An unloaded area is loaded again in fewer than this many ticks.
const RELOAD_DELAY_LIMIT: u32 = 300;
const ROLLBACK_TICK_LIMIT: u32 = 30;
const ENEMY_INDEX_LIMIT: u32 = 100;
const WEAPON_ID_LIMIT: u32 = 6;

/// Ranges of lengths, in atoms.
const EDIT_RADIUS: Range<i32> = 0..22;
const EDIT_SIDE: Range<i32> = 1..40;
const UNLOAD_SIDE: Range<i32> = 30..100;
const LOAD_SIDE: Range<i32> = 50..200;
const NOISE_RANGE: Range<i32> = 20..300;

const JUMP_PROBABILITY: f64 = 0.4;
const FIRE_PROBABILITY: f64 = 0.3;
/// The values of a directional input: -1, 0 and 1.
const INPUT_AXIS: Range<i32> = -1..2;
const AIM_COMPONENT: Range<i32> = -9..10;

pub fn generate_plan(seed: u64, tick_count: u32) -> SoakPlan {
    let mut generator = ActionGenerator { rng: SeededRng::new(seed, "soak") };
    let style = generator.pick_one(&["caves", "hills", "islands"]);
    let difficulty = generator.pick_one(&["easy", "normal", "hard", "nightmare"]);
    let budget = generator.generate_planning_budget();
    let is_solid_only = generator.rng.chance(SOLID_ONLY_PROBABILITY);
    let is_streamed = generator.rng.chance(STREAMED_PROBABILITY);

    let size = [WORLD_WIDTH, WORLD_HEIGHT];
    let features = if is_solid_only { "" } else { SURFACE_FEATURES };
    let text = format!(
        "seed = {seed}\ndifficulty = '{difficulty}'\nplanning_budget = {budget}
        terrain.generate = {{ style = '{style}', size = {size:?}, furnish = {{ {features} }} }}
        kind.player.health = 1500"
    );
    let level = Level::parse("soak", &text).expect("the generated text is a valid level");

    let mut actions = Vec::new();
    let mut tick = 1;
    while tick < tick_count {
        let action = generator.generate_action(&level.setup, is_solid_only);
        let delay = generator.generate_delay();
        actions.push(TimedAction { tick, action });
        if let SoakAction::Unload(area) = action {
            let reload_tick = tick + generator.generate_below(RELOAD_DELAY_LIMIT);
            actions.push(TimedAction { tick: reload_tick, action: SoakAction::Load(area) });
        }
        tick += delay;
    }
    actions.sort_by_key(|timed| timed.tick);
    SoakPlan { level, is_streamed, tick_count, actions }
}

struct ActionGenerator {
    rng: SeededRng,
}

impl ActionGenerator {
    fn generate_planning_budget(&mut self) -> u32 {
        let uses_default = self.rng.chance(DEFAULT_BUDGET_PROBABILITY);
        if uses_default { Planner::DEFAULT_BUDGET } else { self.pick_one(&SMALL_BUDGETS) }
    }

    fn generate_action(&mut self, setup: &Setup, is_solid_only: bool) -> SoakAction {
        let kind = KindId(self.generate_below(setup.kinds.iter().count() as u32) as u16);
        let enemy_index = self.generate_below(ENEMY_INDEX_LIMIT) as usize;
        let material = self.generate_material(setup.terrain.materials(), is_solid_only);
        let player_kind = setup.kinds.id("player").expect("`player` is a built-in kind");

        // The length of each range is the probability of that action, in percent.
        match self.generate_below(100) {
            0..14 => SoakAction::Edit(Edit::carve(self.generate_area())),
            14..22 => SoakAction::Edit(Edit::fill(self.generate_area(), material)),
            22..40 => SoakAction::Spawn(kind, self.generate_point()),
            40..46 => SoakAction::Spawn(player_kind, self.generate_point()),
            46..53 => SoakAction::OrderEnemy(enemy_index, Order::Remove),
            53..59 => SoakAction::OrderEnemy(enemy_index, Order::Hunt),
            59..62 => SoakAction::OrderEnemy(enemy_index, Order::Go(self.generate_point())),
            62..64 => SoakAction::OrderEnemy(enemy_index, Order::Teleport(self.generate_point())),
            64..80 => SoakAction::OrderPlayer(Order::Hold(self.generate_controls())),
            80..84 => SoakAction::OrderPlayer(Order::Hold(Controls::default())),
            84..87 => SoakAction::OrderPlayer(Order::Teleport(self.generate_point())),
            87..89 => SoakAction::OrderPlayer(Order::Noise(self.rng.within(NOISE_RANGE))),
            89..90 => SoakAction::Tune(kind, self.generate_setting()),
            90..93 => SoakAction::Unload(self.generate_rect(UNLOAD_SIDE)),
            93..97 => SoakAction::Load(self.generate_rect(LOAD_SIDE)),
            _ => SoakAction::Rollback {
                extra_ticks: self.generate_below(ROLLBACK_TICK_LIMIT),
                is_serialized: self.rng.chance(SERIALIZED_ROLLBACK_PROBABILITY),
            },
        }
    }

    /// Returns the number of ticks until the next action.
    fn generate_delay(&mut self) -> u32 {
        let is_long = self.rng.chance(LONG_DELAY_PROBABILITY);
        let limit = if is_long { LONG_DELAY_LIMIT } else { self.pick_one(&SHORT_DELAY_LIMITS) };
        self.generate_below(limit)
    }

    fn generate_material(&mut self, materials: &Materials, is_solid_only: bool) -> MaterialId {
        if is_solid_only {
            let name = self.pick_one(&["dirt", "rock"]);
            materials.id(name).expect("`dirt` and `rock` are built-in materials")
        } else {
            MaterialId(self.generate_below(materials.iter().count() as u32) as u8)
        }
    }

    fn generate_controls(&mut self) -> Controls {
        let run = self.rng.within(INPUT_AXIS);
        let jump = self.rng.chance(JUMP_PROBABILITY);
        let mut controls = Controls::moving(run, jump);
        let fires = self.rng.chance(FIRE_PROBABILITY);
        if fires {
            controls.fire = Some(WeaponId(self.generate_below(WEAPON_ID_LIMIT) as u8));
        }
        controls.aim = Point::new(self.rng.within(AIM_COMPONENT), self.rng.within(AIM_COMPONENT));
        controls.climb = self.rng.within(INPUT_AXIS) as i8;
        controls
    }

    fn generate_setting(&mut self) -> Setting {
        match self.generate_below(3) {
            0 => Setting::RunSpeed(self.pick_one(&[40, 90, 150])),
            1 => Setting::JumpHeight(self.pick_one(&[12, 28, 60])),
            _ => Setting::AirJumps(self.pick_one(&[0, 0, 1])),
        }
    }

    fn generate_area(&mut self) -> Area {
        let centre = self.generate_point();
        let radius = self.rng.within(EDIT_RADIUS);
        let is_circle = self.rng.chance(0.5);
        if is_circle {
            Area::Circle { at: centre, radius }
        } else {
            Area::Rect(self.generate_rect(EDIT_SIDE))
        }
    }

    /// Returns a rectangle with sides in `side_range`, clipped to the world.
    fn generate_rect(&mut self, side_range: Range<i32>) -> AtomRect {
        let centre = self.generate_point();
        let width = self.rng.within(side_range.clone());
        let height = self.rng.within(side_range);
        let rect = AtomRect::new(centre.x - width / 2, centre.y - height / 2, width, height);
        rect.intersection(AtomRect::new(0, 0, WORLD_WIDTH, WORLD_HEIGHT))
    }

    fn generate_point(&mut self) -> Point {
        Point::new(self.rng.within(0..WORLD_WIDTH), self.rng.within(0..WORLD_HEIGHT))
    }

    /// Returns an integer in `0..limit`.
    fn generate_below(&mut self, limit: u32) -> u32 {
        self.rng.within(0..limit as i32) as u32
    }

    fn pick_one<T: Copy>(&mut self, options: &[T]) -> T {
        *self.rng.pick(options).expect("`options` is not empty")
    }
}
