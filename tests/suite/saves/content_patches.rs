//! Checks that a snapshot restores after a game has changed its definitions.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use proptest::prelude::*;
use quarry2d::base::{SeededRng, Ticks, WeaponId};
use quarry2d::combat::{TeamId, TokenType, Weapons};
use quarry2d::nav::Method;
use quarry2d::prelude::*;
use quarry2d::script::{Encounters, Script};
use quarry2d::sim::{Kind, SnapshotMismatchError};

use super::container::round_trip;
use crate::support::{create_proptest_config, parse_level, run_ticks};

pub const BATTLE: &str = include_str!("../../fixtures/format_2/battle.toml");

/// Snapshots of [`BATTLE`], 13 ticks apart.
pub static SNAPSHOTS: LazyLock<Vec<Snapshot>> = LazyLock::new(|| {
    let mut sim = parse_level(BATTLE).start();
    let mut snapshots = Vec::new();
    for _ in 0..20 {
        run_ticks(&mut sim, 13);
        snapshots.push(sim.snapshot());
    }
    snapshots
});

/// The definitions of [`BATTLE`], in a form that a test can change.
struct Definitions {
    setup: Setup,
    kinds: Vec<Kind>,
    tokens: Vec<(String, TokenType)>,
    /// The materials other than air.
    materials: Vec<(String, TerrainMaterial)>,
}

impl Definitions {
    fn load() -> Self {
        let setup = parse_level(BATTLE).setup;
        let materials = setup.terrain.materials().iter().skip(1);
        Self {
            kinds: setup.kinds.iter().map(|(_, kind)| kind.clone()).collect(),
            tokens: setup.rules.tokens.iter().map(|(name, token)| (name.clone(), *token)).collect(),
            materials: materials.map(|(_, name, value)| (name.into(), value.clone())).collect(),
            setup,
        }
    }

    fn get_kind(&mut self, name: &str) -> &mut Kind {
        self.kinds.iter_mut().find(|kind| kind.name == name).unwrap()
    }

    /// Starts a simulation with these definitions, and with no actors, actions or ground.
    fn start(self) -> Sim {
        let mut materials = Materials::default();
        for (name, material) in self.materials {
            materials.add(&name, material);
        }
        let bounds = AtomRect::new(0, 0, 8, 8);
        let mut setup = Setup {
            terrain: Terrain::from_fn(materials, bounds, |_| MaterialId::AIR).unwrap(),
            kinds: self.kinds.into_iter().collect(),
            cast: Vec::new(),
            present: 0,
            script: Script::default(),
            encounters: Encounters::default(),
            ..self.setup
        };
        setup.rules.tokens = Arc::new(self.tokens.into_iter().collect());
        Sim::new(&setup)
    }

    /// Adds, removes and reorders definitions. It removes no kind or material that is needed.
    fn apply_random_patch(&mut self, rng: &mut SeededRng) {
        let spare_weapon = self.get_kind("hound").weapons.get(WeaponId(0)).unwrap().clone();
        for kind in &mut self.kinds {
            let weapons = kind.weapons.names().zip(kind.weapons.iter());
            let mut weapons: Vec<_> =
                weapons.map(|(name, (_, weapon))| (name.to_owned(), weapon.clone())).collect();
            weapons.retain(|_| rng.chance(0.85));
            patch_list(&mut weapons, ("added".into(), spare_weapon.clone()), rng);
            kind.weapons = Weapons::try_from(IndexMap::from_iter(weapons)).unwrap();
        }
        let spare_kinds = ["unused", "watcher", "scout"];
        self.kinds.retain(|kind| !spare_kinds.contains(&&*kind.name) || rng.chance(0.5));
        patch_list(&mut self.kinds, Kind { name: "added".into(), ..Kind::default() }, rng);
        self.tokens.retain(|_| rng.chance(0.8));
        patch_list(&mut self.tokens, ("added".into(), TokenType::default()), rng);
        let spare_materials = ["unused", "locked_door"];
        self.materials.retain(|(name, _)| !spare_materials.contains(&&**name) || rng.chance(0.5));
        patch_list(&mut self.materials, ("added".into(), TerrainMaterial::default()), rng);
    }
}

/// Appends `new_element` and shuffles `list`, each with some probability.
fn patch_list<T>(list: &mut Vec<T>, new_element: T, rng: &mut SeededRng) {
    if rng.chance(0.5) {
        list.push(new_element);
    }
    if rng.chance(0.7) {
        for index in 1..list.len() {
            list.swap(index, rng.within(0..index as i32 + 1) as usize);
        }
    }
}

fn get_weapon_name(kind: &Kind, id: WeaponId) -> String {
    kind.weapons.names().nth(id.0.into()).unwrap().to_owned()
}

/// Returns the tick on which the cooldown of each of the actor's weapons ends.
fn get_cooldowns(sim: &Sim, actor: Actor) -> BTreeMap<String, u64> {
    let state = serde_json::to_value(actor.arsenal).unwrap();
    let end_ticks = state["cooldown_end_ticks"].as_array().unwrap();
    let names = sim.kind_of(actor).weapons.names();
    assert_eq!(end_ticks.len(), names.clone().count());
    names.zip(end_ticks).map(|(name, tick)| (name.into(), tick.as_u64().unwrap())).collect()
}

fn get_wind_up(sim: &Sim, actor: Actor) -> Option<(String, Ticks)> {
    let (id, release_tick) = actor.arsenal.winding()?;
    Some((get_weapon_name(sim.kind_of(actor), id), release_tick))
}

/// Returns the kind name, the weapon name and the position of each projectile.
fn list_projectiles(sim: &Sim) -> Vec<(String, String, Point)> {
    let mut projectiles = Vec::new();
    for projectile in sim.projectiles() {
        let kind = sim.kinds().get(projectile.attack.kind);
        let weapon_name = get_weapon_name(kind, projectile.attack.weapon);
        projectiles.push((kind.name.clone(), weapon_name, projectile.trajectory.position));
    }
    projectiles
}

fn get_material_name(terrain: &Terrain, atom: Point) -> &str {
    terrain.materials().iter().nth(terrain.material_at(atom).0.into()).unwrap().1
}

fn restore_unpatched(snapshot: &Snapshot) -> Sim {
    let mut sim = parse_level(BATTLE).start();
    sim.restore(snapshot).unwrap();
    sim
}

fn assert_same_actor(original: &Sim, expected: Actor, patched: &Sim) {
    let actor = patched.actor(expected.identity.id).unwrap();
    assert_eq!(patched.kind_of(actor).name, original.kind_of(expected).name);
    assert_eq!(actor.body, expected.body);
    assert_eq!(actor.health.0, expected.health.0);
    assert_eq!(actor.memory.target_id(), expected.memory.target_id());
    assert_eq!(actor.arsenal.last_attack_tick(), expected.arsenal.last_attack_tick());

    let cooldowns = get_cooldowns(patched, actor);
    let expected_cooldowns = get_cooldowns(original, expected);
    for (name, end_tick) in &cooldowns {
        assert_eq!(end_tick, expected_cooldowns.get(name).unwrap_or(&0), "{name}");
    }
    let expected_wind_up =
        get_wind_up(original, expected).filter(|(name, _)| cooldowns.contains_key(name));
    assert_eq!(get_wind_up(patched, actor), expected_wind_up);
}

proptest! {
    #![proptest_config(create_proptest_config(48))]

    #[test]
    fn state_survives_random_patches(snapshot_index in 0..20_usize, seed: u64) {
        let original = restore_unpatched(&SNAPSHOTS[snapshot_index]);
        let mut definitions = Definitions::load();
        definitions.apply_random_patch(&mut SeededRng::new(seed, "patch"));
        let mut patched = definitions.start();
        let patched_materials = Arc::clone(patched.terrain().materials());
        patched.restore(&round_trip(&original.snapshot())).unwrap();

        assert_eq!(patched.actor_count(), original.actor_count());
        for expected in original.actors() {
            assert_same_actor(&original, expected, &patched);
        }

        let mut expected_projectiles = list_projectiles(&original);
        expected_projectiles.retain(|(kind_name, weapon_name, _)| {
            let kind = patched.kinds().get(patched.kinds().id(kind_name).unwrap());
            kind.weapons.names().any(|name| name == weapon_name)
        });
        assert_eq!(list_projectiles(&patched), expected_projectiles);

        for (name, pool) in patched.rules().tokens.keys().zip(&patched.turns().pools) {
            let old_pool = original.rules().tokens.get_index_of(name).map(|index| &original.turns().pools[index]);
            assert!(pool.holders().eq(old_pool.into_iter().flat_map(|pool| pool.holders())));
        }

        assert!(Arc::ptr_eq(patched.terrain().materials(), &patched_materials));
        for atom in original.terrain().bounds().points().step_by(3) {
            let expected_name = get_material_name(original.terrain(), atom);
            assert_eq!(get_material_name(patched.terrain(), atom), expected_name);
        }
        run_ticks(&mut patched, 10);
    }
}

#[test]
fn snapshots_cover_wind_ups_cooldowns_projectiles_and_tokens() {
    let sims: Vec<_> = SNAPSHOTS.iter().map(restore_unpatched).collect();
    let count = |predicate: fn(&Sim) -> bool| sims.iter().filter(|sim| predicate(sim)).count();
    assert!(count(|sim| sim.actors().any(|actor| actor.arsenal.winding().is_some())) >= 10);
    assert!(
        count(|sim| sim.actors().any(|actor| actor.arsenal.last_attack_tick().is_some())) >= 10
    );
    assert!(count(|sim| !sim.projectiles().is_empty()) >= 3);
    assert!(count(|sim| sim.turns().pools.iter().any(|pool| pool.holders().count() > 0)) >= 3);
}

#[test]
fn unused_additions_do_not_change_the_run() {
    let mut definitions = Definitions::load();
    definitions.kinds.push(Kind { name: "added".into(), ..Kind::default() });
    definitions.tokens.reverse();
    definitions.materials.push(("added".into(), TerrainMaterial::default()));
    let mut patched = definitions.start();
    patched.restore(&round_trip(&SNAPSHOTS[3])).unwrap();
    let mut original = restore_unpatched(&SNAPSHOTS[3]);
    for _ in 0..120 {
        original.tick();
        patched.tick();
        assert_eq!(patched.events(), original.events());
        assert!(patched.bodies().map(|(_, body)| body).eq(original.bodies().map(|(_, body)| body)));
    }
}

#[test]
fn pending_actions_follow_their_names() {
    let mut definitions = Definitions::load();
    definitions.kinds.reverse();
    definitions.materials.reverse();
    let player = definitions.get_kind("player");
    let mut weapons: IndexMap<_, _> = (player.weapons.names().zip(player.weapons.iter()))
        .map(|(name, (_, weapon))| (name.to_owned(), weapon.clone()))
        .collect();
    weapons.reverse();
    player.weapons = weapons.try_into().unwrap();

    let mut sim = definitions.start();
    // An in-memory snapshot is remapped like a saved one.
    sim.restore(&SNAPSHOTS[19]).unwrap();
    run_ticks(&mut sim, 400 - 260);
    assert_eq!(get_material_name(sim.terrain(), Point::new(2, 2)), "ice");
    let player = sim.player().unwrap();
    let held_weapon = player.overrides.script.unwrap().fire.unwrap();
    assert_eq!(get_weapon_name(sim.kind_of(player), held_weapon), "spread");
    assert_eq!(sim.get_spawn_kind(sim.id("looter").unwrap()).name, "imp");
}

fn expect_restore_error(definitions: Definitions) -> SnapshotMismatchError {
    let mut sim = definitions.start();
    let initial_hash = sim.hash();
    let error = sim.restore(&round_trip(&SNAPSHOTS[0])).unwrap_err();
    assert_eq!(sim.hash(), initial_hash);
    error
}

#[test]
fn missing_kind_is_named() {
    // The actors are living, in a trigger, and in an arena's next wave.
    for (kind_name, actor_name) in [("ogre", "ogre"), ("imp", "looter"), ("bomber", "second")] {
        let mut definitions = Definitions::load();
        definitions.kinds.retain(|kind| kind.name != kind_name);
        assert_eq!(
            expect_restore_error(definitions).to_string(),
            format!("the kind `{kind_name}` of the actor `{actor_name}` is no longer defined")
        );
    }
}

#[test]
fn missing_material_is_named() {
    // The materials are in the terrain, and in a pending edit.
    for material_name in ["moss", "ice"] {
        let mut definitions = Definitions::load();
        definitions.materials.retain(|(name, _)| name != material_name);
        assert_eq!(
            expect_restore_error(definitions).to_string(),
            format!("the material `{material_name}` is in use, but is no longer defined")
        );
    }
}

#[test]
fn kind_of_a_removed_actor_is_not_needed() {
    let mut original = restore_unpatched(&SNAPSHOTS[0]);
    let ogre_id = original.id("ogre").unwrap();
    original.order(ogre_id, Order::Hit { by: None, damage: 780 });
    original.tick();
    assert!(original.actor(ogre_id).is_none());

    let mut definitions = Definitions::load();
    definitions.kinds.retain(|kind| kind.name != "ogre");
    let mut patched = definitions.start();
    patched.restore(&round_trip(&original.snapshot())).unwrap();
    assert!(patched.corpses_and_pickups().corpses.iter().all(|corpse| corpse.actor != ogre_id));
    run_ticks(&mut patched, 30);
    assert_eq!(patched.name(ogre_id), "ogre");
}

#[test]
fn patched_material_properties_apply_to_the_saved_terrain() {
    let mut definitions = Definitions::load();
    for (name, material) in &mut definitions.materials {
        match name.as_str() {
            "moss" => *material = TerrainMaterial::passable(),
            "lava" => *material = TerrainMaterial::default(),
            _ => {}
        }
    }
    let mut sim = definitions.start();
    sim.restore(&round_trip(&SNAPSHOTS[0])).unwrap();
    assert!(!sim.terrain().blocks(Point::new(4, 76), Layer::Bodies));
    assert!(sim.terrain().blocks(Point::new(84, 76), Layer::Bodies));
}

#[test]
fn actors_adopt_a_patched_size_navigator_and_team() {
    let level = "terrain = { scale = 8, map = \"\"\"
        ....................
        ....................
        ....................
        ######..............
        ....................
        ..............#.....
        ####################
        \"\"\" }
        actor = [{ id = 'e', kind = 'hound', near = [12, 48], goal = [150, 48] }]";
    let level = level.replace("        ", "");
    let mut original = parse_level(&level).start();
    original.tick();
    let snapshot = round_trip(&original.snapshot());
    let restore_patched = |patch: &str| {
        let mut sim = parse_level(&format!("{level}\n{patch}")).start();
        sim.restore(&snapshot).unwrap();
        sim
    };

    // The larger body no longer fits in the tunnel, so it is moved to a position where it does.
    let mut sim = restore_patched("kind.hound.size = [10, 20]");
    let space = sim.terrain().space(Size::new(10, 20));
    assert!(space.fits(sim.actors().next().unwrap().body.at));
    run_ticks(&mut sim, 300);
    assert_eq!(sim.actors().next().unwrap().navigator.status(), Status::Arrived);

    let mut sim = restore_patched("kind.hound.movement.flies = true");
    run_ticks(&mut sim, 300);
    assert_eq!(sim.actors().next().unwrap().navigator.status(), Status::Arrived);

    let sim = restore_patched("kind.hound.navigator = 'reckless'");
    let actor = sim.actors().next().unwrap();
    let physics = sim.kinds().physics(actor.identity.kind);
    let expected_navigator = Navigator::with_method(Method::Reckless, physics, None);
    assert_eq!(StateHasher::of(actor.navigator), StateHasher::of(&expected_navigator));

    let sim = restore_patched("kind.hound.player = true");
    assert_eq!(sim.actors().next().unwrap().identity.team, TeamId::Players);
}
