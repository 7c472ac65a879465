//! The stages of a tick, and the order of the systems in each.

use bevy_ecs::prelude::*;

use super::definitions::setup::Setup;
use super::save::state::reset_world;
use super::systems::game_damage::game_deals_damage;
use super::systems::{
    attack_tokens, bodies, broad_phase, charges, clock, damage, death, decision, firing,
    firing_positions, game_damage, hazards, hit_reactions, memory, movement, perception,
    projectiles, pruning, script, sleep, summon, terrain, triggers, weapons, win_condition,
};

/// The stages of a tick, in order. A game can add its own systems between any two.
///
/// A sleeping enemy ignores changes made after the start of [`Stage::Perception`] until the next
/// tick. To control an enemy, write its [`Overrides`](super::Overrides) and not its `Controls`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// The clock advances, and the script's due actions and the queued commands run.
    Script,
    /// Idle enemies are put to sleep or woken, and enemies update sight and hearing.
    Perception,
    /// Enemies update their memory and select targets.
    Memory,
    /// Enemies select a state, a move goal and an attack goal.
    Decision,
    /// Navigators compute movement controls, and the planners advance their searches.
    Movement,
    /// Enemies request attack tokens, aim and set their fire input.
    Firing,
    /// Each body runs one physics step.
    Bodies,
    /// Weapons release their attacks, and projectiles move.
    Weapons,
    /// Damage is applied, dead actors are removed, triggers fire and the win condition is checked.
    Damage,
    /// Queued terrain edits are applied, sand falls, doors open and close, and the events of the
    /// tick are published.
    Edits,
}

impl Stage {
    /// All stages, in execution order.
    pub const ALL: [Self; 10] = {
        use Stage::*;
        [Script, Perception, Memory, Decision, Movement, Firing, Bodies, Weapons, Damage, Edits]
    };
}

/// Initializes `world` from `setup`, and adds the simulation's systems to `schedule`. Each run of
/// `schedule` is then one tick.
pub fn install(world: &mut World, schedule: &mut Schedule, setup: &Setup) {
    init_scratch_resources(world);
    reset_world(world, setup);
    for pair in Stage::ALL.windows(2) {
        schedule.configure_sets(pair[0].before(pair[1]));
    }
    add_tick_systems(schedule);
}

/// Inserts the resources that carry no state from one tick to the next, and so are not in
/// snapshots.
fn init_scratch_resources(world: &mut World) {
    world.init_resource::<broad_phase::TeamBroadPhases>();
    world.init_resource::<charges::ChargeQueue>();
    world.init_resource::<death::KillQueue>();
    world.init_resource::<perception::AllyGrid>();
    world.init_resource::<perception::InfightingTargets>();
    world.init_resource::<perception::PlayerStimuli>();
    world.init_resource::<sleep::SleepEnabled>();
    world.init_resource::<triggers::ActivatedAlarms>();
    world.init_resource::<summon::SpellQueue>();
    world.init_resource::<terrain::EditQueue>();
}

/// Adds every system in execution order. The `ApplyDeferred` sync points are explicit because a
/// game's schedule can disable their automatic insertion.
#[rustfmt::skip]
fn add_tick_systems(schedule: &mut Schedule) {
    schedule.add_systems((
        (
            pruning::prune_spawn_table,
            clock::begin_tick,
            script::run_due_actions,
        ).chain().in_set(Stage::Script),
        (
            sleep::update_sleep_state,
            ApplyDeferred,
            perception::collect_targets,
            perception::rebuild_ally_grid,
            perception::update_perception,
            ApplyDeferred,
        ).chain().in_set(Stage::Perception),
        memory::update_memory.in_set(Stage::Memory),
        (
            firing_positions::query_firing_positions,
            firing_positions::score_firing_positions,
            decision::update_decisions,
        ).chain().in_set(Stage::Decision),
        (movement::steer_actors, movement::update_planners).chain().in_set(Stage::Movement),
        (attack_tokens::reclaim_tokens, firing::update_firing).chain().in_set(Stage::Firing),
        bodies::step_bodies.in_set(Stage::Bodies),
        (
            weapons::update_weapons,
            charges::apply_charge_transitions,
            game_damage::discard_simulated_attacks.run_if(game_deals_damage),
            projectiles::update_projectiles,
        ).chain().in_set(Stage::Weapons),
        (
            hazards::queue_hazard_damage.run_if(not(game_deals_damage)),
            damage::apply_damage,
            ApplyDeferred,
            hit_reactions::apply_second_wind.run_if(not(game_deals_damage)),
            hit_reactions::expire_hit_reactions,
            death::remove_dead_actors,
            ApplyDeferred,
            attack_tokens::reclaim_tokens,
            death::update_corpses_and_pickups,
            script::run_encounters,
            win_condition::check_win_condition,
            summon::process_summons,
        ).chain().in_set(Stage::Damage),
        (
            terrain::apply_queued_edits,
            terrain::update_sand_and_doors,
            clock::end_tick,
        ).chain().in_set(Stage::Edits),
    ));
}
