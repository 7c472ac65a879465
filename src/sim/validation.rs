//! Checks setups, actions and orders that are built in code, against the limits of level files.

use bevy_ecs::prelude::World;

use super::components::{ActorEntityMap, Identity};
use super::definitions::kind::{Kind, Kinds};
use super::definitions::rules::Rules;
use super::definitions::setup::Setup;
use super::error::InputError;
use super::spawn_table::SpawnTable;
use super::systems::terrain::TerrainResource;
use crate::base::validation::{MAX_SECONDS, validate_value};
use crate::base::{ActorId, Point, ValueError};
use crate::body::Controls;
use crate::brain::{Intent, Patrol};
use crate::combat::{MAX_HEALTH, MAX_NOISE_RANGE, WeaponAction};
use crate::script::{Action, Order, Spawn, SpawnRegion};
use crate::terrain::{Area, Edit, MaterialId, Terrain};

/// The limit of each component of a reported velocity, in atoms per second.
const MAX_REPORTED_SPEED: i32 = 6000;

impl Setup {
    /// Checks every id and every value, as loading a level file does.
    ///
    /// # Errors
    ///
    /// Returns the first invalid id or value.
    pub fn validate(&self) -> Result<(), InputError> {
        let budget_range = Self::MIN_PLANNING_BUDGET..=Self::MAX_PLANNING_BUDGET;
        validate_value("planning_budget", f64::from(self.planning_budget), budget_range)?;
        validate_value("present", self.present as f64, 0..=self.cast.len() as i32)?;
        validate_kinds(&self.kinds)?;
        validate_rules(&self.rules)?;
        for (_, name, material) in self.terrain.materials().iter() {
            material
                .validate_limits()
                .map_err(|error| error.with_parent(name).with_parent("material"))?;
        }
        for spawn in &self.cast {
            validate_spawn(spawn, &self.kinds)?;
        }
        for (_, action) in self.script.pending_actions() {
            match action {
                Action::Spawn(id) if id.0 as usize >= self.cast.len() => {
                    return Err(InputError::UnknownActor(*id));
                }
                _ => validate_payload(action, &self.kinds, &self.terrain)?,
            }
        }
        Ok(())
    }
}

/// Checks `action` against the current state of the simulation in `world`.
pub(super) fn validate_action(world: &World, action: &Action) -> Result<(), InputError> {
    let kinds = world.resource::<Kinds>();
    match *action {
        Action::Spawn(id) => {
            let spawn = world.resource::<SpawnTable>().get(id);
            validate_spawn(spawn.ok_or(InputError::UnknownActor(id))?, kinds)?;
        }
        Action::Order(id, order) => {
            let kind = get_actor_kind(world, id)?;
            if let Order::Hold(Controls { fire: Some(weapon_id), .. }) = order
                && kind.weapons.get(weapon_id).is_none()
            {
                let weapon_count = kind.weapons.names().count();
                return Err(InputError::UnknownWeapon { id: weapon_id, weapon_count });
            }
        }
        _ => {}
    }
    validate_payload(action, kinds, &world.resource::<TerrainResource>().0)
}

/// Checks that `id` is a named material of `terrain`, or [`MaterialId::WALL`].
pub(super) fn validate_material(id: MaterialId, terrain: &Terrain) -> Result<(), InputError> {
    let material_count = terrain.materials().iter().count();
    if usize::from(id.0) < material_count || id == MaterialId::WALL {
        Ok(())
    } else {
        Err(InputError::UnknownMaterial { id, material_count })
    }
}

pub(super) fn validate_spawn(spawn: &Spawn, kinds: &Kinds) -> Result<(), InputError> {
    kinds.try_get(spawn.kind)?;
    validate_point("at", spawn.at)?;
    if let Some(goal) = spawn.goal {
        validate_point("goal", goal)?;
    }
    if let Some(health) = spawn.health {
        validate_value("health", health, 1..=MAX_HEALTH)?;
    }
    if let Some(SpawnRegion::Among(points)) = &spawn.region {
        points.iter().try_for_each(|&point| validate_point("among", point))?;
    }
    if let Some(Patrol::Points(points)) = &spawn.patrol {
        points.iter().try_for_each(|&point| validate_point("patrol", point))?;
    }
    Ok(())
}

fn get_actor_kind(world: &World, id: ActorId) -> Result<&Kind, InputError> {
    let entity = world.resource::<ActorEntityMap>().get(id);
    let identity = entity.and_then(|entity| world.get::<Identity>(entity));
    world.resource::<Kinds>().try_get(identity.ok_or(InputError::UnknownActor(id))?.kind)
}

/// Checks the parts of `action` that do not depend on which actors exist.
fn validate_payload(action: &Action, kinds: &Kinds, terrain: &Terrain) -> Result<(), InputError> {
    match action {
        Action::Edit(edit) => validate_edit(edit, terrain),
        Action::Add(spawn) => validate_spawn(spawn, kinds),
        Action::Tune(kind_id, setting) => {
            kinds.try_get(*kind_id)?;
            Ok(setting.validate()?)
        }
        Action::Order(_, order) => Ok(validate_order(*order)?),
        Action::Spawn(_) | Action::End(_) => Ok(()),
    }
}

fn validate_edit(edit: &Edit, terrain: &Terrain) -> Result<(), InputError> {
    if let Area::Circle { at: center, radius } = edit.area {
        validate_point("at", center)?;
        validate_value("radius", radius, 0..=Point::LIMIT)?;
    }
    validate_material(edit.material, terrain)
}

fn validate_order(order: Order) -> Result<(), ValueError> {
    match order {
        Order::Hold(controls) => {
            validate_value("run", i32::from(controls.run), -1..=1)?;
            validate_value("climb", i32::from(controls.climb), -1..=1)?;
            validate_point("aim", controls.aim)
        }
        Order::Report(motion) => {
            for (coordinate, speed) in motion.feet.into_iter().zip(motion.velocity) {
                validate_value("feet", f64::from(coordinate), -Point::LIMIT..=Point::LIMIT)?;
                let speed_range = -MAX_REPORTED_SPEED..=MAX_REPORTED_SPEED;
                validate_value("velocity", f64::from(speed), speed_range)?;
            }
            Ok(())
        }
        Order::Hit { damage, .. } => validate_value("damage", damage, 0..=i32::MAX),
        Order::Teleport(position) => validate_point("teleport", position),
        Order::Go(goal) | Order::Intend(Intent::Go(goal)) => validate_point("goal", goal),
        Order::Alert(position) => validate_point("alert", position),
        Order::Noise(range) => validate_value("noise", range, 0..=MAX_NOISE_RANGE),
        Order::Release | Order::Intend(_) | Order::Hunt | Order::Remove => Ok(()),
    }
}

fn validate_kinds(kinds: &Kinds) -> Result<(), InputError> {
    validate_value("kind count", kinds.iter().count() as f64, 0..=Kinds::MAX_COUNT as i32)?;
    for (_, kind) in kinds.iter() {
        kind.validate()?;
        for (_, weapon) in kind.weapons.iter() {
            if let WeaponAction::Summon(summons) = &weapon.action
                && kinds.id(&summons.kind).is_none()
            {
                let summoner = kind.name.clone();
                return Err(InputError::UnknownSummonedKind {
                    summoner,
                    name: summons.kind.clone(),
                });
            }
        }
    }
    Ok(())
}

fn validate_rules(rules: &Rules) -> Result<(), ValueError> {
    for (name, token_type) in rules.tokens.iter() {
        token_type
            .validate_limits()
            .map_err(|error| error.with_parent(name).with_parent("token"))?;
    }
    for (faction_name, faction) in rules.factions.iter() {
        for (name, rule) in &faction.rules {
            rule.validate_limits().map_err(|error| {
                error.with_parent(&format!("faction.{faction_name}.rules.{name}"))
            })?;
        }
    }
    if let Some(delay) = rules.rise_after {
        validate_value("rise_after", delay, 0..=MAX_SECONDS)?;
    }
    rules.alarms.iter().try_for_each(|&position| validate_point("alarm.at", position))
}

fn validate_point(key: &str, point: Point) -> Result<(), ValueError> {
    validate_value(key, point.x, -Point::LIMIT..=Point::LIMIT)?;
    validate_value(key, point.y, -Point::LIMIT..=Point::LIMIT)
}
