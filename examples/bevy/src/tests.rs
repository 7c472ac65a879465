//! Tests of the Bevy plugin in a complete app.

use bevy::ecs::system::Command;
use quarry2d::sim::{Identity, Stage};

use super::*;

fn find_entities_with<C: Component>(app: &mut App) -> Vec<Entity> {
    app.world_mut().query_filtered::<Entity, With<C>>().iter(app.world()).collect()
}

fn take_snapshot(app: &App) -> Snapshot {
    Snapshot::take(app.world()).unwrap()
}

fn set_translation_x(app: &mut App, entity: Entity, x: f32) {
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x = x;
}

/// Runs the tick schedule directly, and returns the hash of the resulting state.
fn run_ticks_and_hash(app: &mut App, tick_count: u32) -> u64 {
    for _ in 0..tick_count {
        app.world_mut().run_schedule(QuarryTick);
    }
    take_snapshot(app).hash()
}

fn despawn_targets(mut commands: Commands, targets: Query<Entity, With<Target>>) {
    for entity in &targets {
        commands.entity(entity).despawn();
    }
}

/// Periodically despawns one of the first few actors, and then sends an order to its entity.
fn despawn_actor_periodically(
    mut commands: Commands,
    actors: Query<(Entity, &Identity)>,
    mut tick_count: Local<u32>,
) {
    // These are coprime, so that each candidate index is selected in turn.
    const INTERVAL_TICKS: u32 = 7;
    const CANDIDATE_COUNT: usize = 5;
    *tick_count += 1;
    if !tick_count.is_multiple_of(INTERVAL_TICKS) {
        return;
    }
    if let Some((entity, identity)) = actors.iter().nth(*tick_count as usize % CANDIDATE_COUNT) {
        commands.entity(entity).despawn();
        commands.queue(SendOrder(entity, Order::Hit { by: Some(identity.id), damage: 5 }));
    }
}

#[test]
fn ticks_at_60_hz_without_changing_the_fixed_timestep() {
    for frames_per_second in [30, 60, 144] {
        let mut app = create_app(frames_per_second);
        // No time elapses on the first frame.
        run_frames(&mut app, 1 + 2 * frames_per_second);
        assert!((119..=120).contains(&take_snapshot(&app).now().0));
        assert_eq!(
            app.world().resource::<Time<Fixed>>().timestep(),
            Time::<Fixed>::default().timestep()
        );
    }
}

#[test]
fn maps_the_transform_of_a_child_entity_to_and_from_atoms() {
    let mut app = create_app(60);
    let parent = app.world_mut().spawn(Transform::from_xyz(100.0, -50.0, 0.0)).id();
    let child = (Enemy::new("Archer"), Transform::from_xyz(-430.0, 140.0, 7.0), ChildOf(parent));
    let archer = app.world_mut().spawn(child).id();
    app.add_systems(First, despawn_targets);
    run_frames(&mut app, 60);
    assert_eq!(app.world().get::<Body>(archer).unwrap().at, Point::new(50, 16));
    assert_eq!(
        app.world().get::<Transform>(archer).unwrap().translation,
        Vec3::new(-430.0, 68.0, 7.0)
    );
}

#[test]
fn allows_despawning_actors_between_any_two_stages() {
    for (index, stage) in Stage::ALL.into_iter().enumerate() {
        let mut app = create_app(60);
        let mut despawn_system = despawn_actor_periodically.after(stage);
        if let Some(&next_stage) = Stage::ALL.get(index + 1) {
            despawn_system = despawn_system.before(next_stage);
        }
        app.add_systems(QuarryTick, despawn_system);
        for kind in ["hound", "archer", "shaman", "brute", "drone", "bomber"].repeat(6) {
            app.world_mut().spawn((Enemy::new(kind), Transform::from_xyz(250.0, 30.0, 0.0)));
            app.world_mut().spawn((Target::default(), Transform::from_xyz(300.0, 18.0, 0.0)));
            run_frames(&mut app, 10);
        }
        assert!(!app.world().resource::<HitTimes>().0.is_empty());

        for entity in find_entities_with::<Identity>(&mut app) {
            app.world_mut().despawn(entity);
        }
        run_frames(&mut app, 5);
        assert_eq!(find_entities_with::<Identity>(&mut app), []);
    }
}

#[test]
fn rejects_an_unknown_kind_and_reports_a_death_with_its_entity() {
    let mut app = create_app(60);
    let unknown_kind_entity = app.world_mut().spawn(Enemy::new("dragon")).id();
    run_frames(&mut app, 5);
    let [hound] = find_entities_with::<Enemy>(&mut app)[..] else {
        panic!("expected the hound to be the only enemy")
    };
    assert!(app.world().get_entity(unknown_kind_entity).is_ok());

    SendOrder(hound, Order::Hit { by: None, damage: 1000 }).apply(app.world_mut());
    app.world_mut().run_schedule(QuarryTick);
    let mut messages = app.world_mut().resource_mut::<Messages<SimEventMessage>>();
    let dead_entities: Vec<_> = messages
        .drain()
        .filter(|message| matches!(message.event, SimEvent::Actor(_, ActorEvent::Death { .. })))
        .map(|message| message.actor)
        .collect();
    assert_eq!(dead_entities, [Some(hound)]);
    assert_eq!(find_entities_with::<Enemy>(&mut app), []);
}

#[test]
fn restores_a_serialized_snapshot_in_another_app() {
    let mut source_app = create_app(60);
    source_app.world_mut().spawn((Enemy::new("archer"), Transform::from_xyz(-120.0, 18.0, 0.0)));
    run_frames(&mut source_app, 50);
    let json = serde_json::to_string(&take_snapshot(&source_app)).unwrap();

    let mut restored_app = create_app(144);
    run_frames(&mut restored_app, 3);
    let expected_targets = find_entities_with::<Target>(&mut restored_app);
    serde_json::from_str::<Snapshot>(&json).unwrap().restore(restored_app.world_mut()).unwrap();
    assert_eq!(
        run_ticks_and_hash(&mut restored_app, 200),
        run_ticks_and_hash(&mut source_app, 200)
    );

    run_frames(&mut restored_app, 1);
    assert_eq!(find_entities_with::<Target>(&mut restored_app), expected_targets);
    assert_eq!(find_entities_with::<Enemy>(&mut restored_app).len(), 2);
}

#[test]
fn derives_no_target_velocity_from_a_restore() {
    let mut app = create_app(60);
    let start_x = -330.0;
    let target =
        app.world_mut().spawn((Target::default(), Transform::from_xyz(start_x, 68.0, 0.0))).id();
    run_frames(&mut app, 5);
    let snapshot = take_snapshot(&app);
    set_translation_x(&mut app, target, -200.0);
    run_frames(&mut app, 5);

    snapshot.restore(app.world_mut()).unwrap();
    set_translation_x(&mut app, target, start_x);
    let assert_zero_velocity = move |bodies: Query<&Body>| {
        assert_eq!(bodies.get(target).unwrap().velocity.x.whole(), 0);
    };
    app.add_systems(Update, assert_zero_velocity.after(QuarrySet::Read).before(QuarrySet::Tick));
    run_frames(&mut app, 1);
}

#[test]
fn keeps_the_entity_of_a_removed_target_without_registering_it_again() {
    let mut app = create_app(60);
    run_frames(&mut app, 5);
    let [player] = find_entities_with::<Target>(&mut app)[..] else {
        panic!("expected exactly one target")
    };
    SendOrder(player, Order::Remove).apply(app.world_mut());
    run_frames(&mut app, 5);
    assert!(!app.world().entity(player).contains::<Identity>());
}
