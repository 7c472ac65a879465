//! Runs Quarry in a Bevy app. A hound sees the player walk away, jumps two pits and attacks.
//!
//! The app is headless, so that it runs anywhere. To see it, add `DefaultPlugins` and sprites.

#[cfg(test)]
mod prelude_check;
#[cfg(test)]
mod tests;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use quarry2d::prelude::*;

const LEVEL: &str = r#"
    [terrain]
    scale = 8
    map = """
    ........................................
    ........................................
    dddddddd...dddddddd....ddddddddddddddddd
    dddddddd...dddddddd....ddddddddddddddddd
    """
"#;

const WORLD_UNITS_PER_ATOM: f32 = 3.0;
/// The player's speed, in world units per second.
const PLAYER_SPEED: f32 = 90.0;
/// The x coordinate at which the player stops, in world units.
const PLAYER_STOP_X: f32 = 400.0;
const RUN_SECONDS: u32 = 8;
/// The maximum difference, in seconds, between the time of the first hit at 60 frames per second
/// and at another frame rate.
const HIT_TIME_TOLERANCE: f32 = 0.15;

/// The elapsed time, in seconds, of each hit on a player.
#[derive(Resource, Default)]
struct HitTimes(Vec<f32>);

/// Creates an app in which each update advances time by one frame at `frames_per_second`.
fn create_app(frames_per_second: u32) -> App {
    let setup = Level::parse("level", LEVEL).unwrap().setup;
    let frame = CoordinateMapping::centred(setup.terrain.bounds(), WORLD_UNITS_PER_ATOM);
    let frame_time = Duration::from_secs(1) / frames_per_second;
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, QuarryPlugin { setup, frame }))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame_time))
        .init_resource::<HitTimes>()
        .add_systems(Startup, spawn_actors)
        .add_systems(
            Update,
            (move_players.before(QuarrySet::Read), record_hits.after(QuarrySet::Write)),
        );
    app
}

/// Spawns the player and the hound in Bevy's coordinates: y points up, the origin is the center of
/// the map, and a translation is the center of a body.
fn spawn_actors(mut commands: Commands) {
    commands.spawn((Target::default(), Transform::from_xyz(120.0, 18.0, 0.0)));
    commands.spawn((Enemy::new("hound"), Transform::from_xyz(-420.0, 18.0, 0.0)));
}

fn move_players(time: Res<Time>, mut players: Query<&mut Transform, With<Target>>) {
    for mut transform in &mut players {
        let next_x = transform.translation.x + PLAYER_SPEED * time.delta_secs();
        transform.translation.x = next_x.min(PLAYER_STOP_X);
    }
}

fn record_hits(
    time: Res<Time>,
    mut messages: MessageReader<SimEventMessage>,
    players: Query<(), With<Target>>,
    mut hit_times: ResMut<HitTimes>,
) {
    for SimEventMessage { event, actor, .. } in messages.read() {
        if matches!(event, SimEvent::Actor(_, ActorEvent::Hit { .. }))
            && actor.is_some_and(|entity| players.contains(entity))
        {
            hit_times.0.push(time.elapsed_secs());
        }
    }
}

fn run_frames(app: &mut App, frame_count: u32) {
    for _ in 0..frame_count {
        app.update();
    }
}

/// Runs the app at `frames_per_second`, prints the result, and returns the time of the first hit.
fn measure_first_hit_time(frames_per_second: u32) -> f32 {
    let mut app = create_app(frames_per_second);
    run_frames(&mut app, RUN_SECONDS * frames_per_second);
    let hit_times = &app.world().resource::<HitTimes>().0;
    let hit_count = hit_times.len();
    let first_hit_time = hit_times[0];
    println!("{frames_per_second} fps: {hit_count} hits, the first at {first_hit_time:.2} s");
    first_hit_time
}

fn main() {
    let expected_time = measure_first_hit_time(60);
    for frames_per_second in [30, 144] {
        let actual_time = measure_first_hit_time(frames_per_second);
        assert!((actual_time - expected_time).abs() < HIT_TIME_TOLERANCE);
    }
}
