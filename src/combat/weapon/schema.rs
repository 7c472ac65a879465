//! The level keys of a weapon, and their conversion to a [`Weapon`] and its [`WeaponAction`].

use indexmap::IndexMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::accuracy::AccuracyConfig;
use super::action::{
    ChargeConfig, PelletSpread, WeaponAction, deserialize_charge, deserialize_pellet_spread,
};
use super::ballistics::Ballistics;
use super::definition::{Weapon, deserialize_weapon};
use super::range::WeaponRange;
use super::spell::{SummonConfig, WallConfig};
use super::sweep_beam::SweepConfig;
use crate::base::{Atoms, Fixed, Ticks};
use crate::combat::hit_reaction::HitReaction;

/// A kind's `weapons.NAME` table. `docs/kinds.md` describes each key.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WeaponTable {
    #[serde(deserialize_with = "deserialize_weapon::damage")]
    damage: i32,
    range: WeaponRange,
    #[serde(deserialize_with = "deserialize_weapon::wind_up")]
    wind_up: Ticks,
    #[serde(deserialize_with = "deserialize_weapon::cooldown")]
    cooldown: Ticks,
    #[serde(deserialize_with = "deserialize_weapon::knockback")]
    knockback: Fixed,
    #[serde(deserialize_with = "deserialize_weapon::noise")]
    noise: Atoms,
    projectile: Option<Ballistics>,
    #[serde(deserialize_with = "deserialize_pellet_spread::pellets")]
    pellets: i32,
    #[serde(deserialize_with = "deserialize_pellet_spread::fan")]
    fan: f64,
    mana: u16,
    siphon: u16,
    builds: Option<WallConfig>,
    beam: bool,
    on_the_move: bool,
    sweep: Option<SweepConfig>,
    passive: bool,
    fatal: bool,
    summons: Option<SummonConfig>,
    raises: bool,
    digs: u8,
    #[serde(deserialize_with = "deserialize_charge::duration")]
    charge: Ticks,
    #[serde(deserialize_with = "deserialize_charge::speed")]
    charge_speed: Fixed,
    crash: Option<HitReaction>,
    #[serde(deserialize_with = "deserialize_weapon::min_range")]
    min_range: Atoms,
    #[serde(deserialize_with = "deserialize_weapon::plant")]
    plant: Ticks,
    #[serde(deserialize_with = "deserialize_weapon::recover")]
    recover: Ticks,
    aim: AccuracyConfig,
    token: Option<String>,
    forces: IndexMap<String, HitReaction>,
    #[serde(deserialize_with = "deserialize_weapon::finisher")]
    finisher: Ticks,
}

impl Default for WeaponTable {
    fn default() -> Self {
        Self {
            damage: 10,
            range: WeaponRange { x: 8, y: 6 },
            wind_up: Ticks::from_seconds(0.25),
            cooldown: Ticks::from_seconds(1.0),
            knockback: Fixed::ZERO,
            noise: 0,
            projectile: None,
            pellets: 1,
            fan: 0.0,
            mana: 0,
            siphon: 0,
            builds: None,
            beam: false,
            on_the_move: false,
            sweep: None,
            passive: false,
            fatal: false,
            summons: None,
            raises: false,
            digs: 0,
            charge: Ticks(0),
            charge_speed: Fixed::from_atoms_per_second(200.0),
            crash: None,
            min_range: 0,
            plant: Ticks(0),
            recover: Ticks(0),
            aim: AccuracyConfig::default(),
            token: None,
            forces: IndexMap::new(),
            finisher: Ticks(0),
        }
    }
}

/// Two keys of one weapon that select different actions.
#[derive(Debug, thiserror::Error)]
#[error("a weapon cannot have both `{0}` and `{1}`")]
struct ConflictingKeysError(&'static str, &'static str);

impl TryFrom<&WeaponTable> for WeaponAction {
    type Error = ConflictingKeysError;

    fn try_from(table: &WeaponTable) -> Result<Self, Self::Error> {
        let spread = PelletSpread { pellets: table.pellets, fan: table.fan };
        let mut actions = Vec::new();
        if table.beam {
            let impact = table.projectile.unwrap_or_default();
            actions.push(("beam", Self::Beam { impact, spread }));
        } else if let Some(ballistics) = table.projectile {
            actions.push(("projectile", Self::Projectile { ballistics, spread }));
        }
        if let Some(sweep) = table.sweep {
            actions.push(("sweep", Self::Sweep(sweep)));
        }
        if let Some(summons) = &table.summons {
            actions.push(("summons", Self::Summon(summons.clone())));
        }
        if table.raises {
            actions.push(("raises", Self::Revive));
        }
        if let Some(wall) = &table.builds {
            actions.push(("builds", Self::Build(wall.clone())));
        }
        if table.charge > Ticks(0) {
            let charge = ChargeConfig {
                duration: table.charge,
                speed: table.charge_speed,
                crash: table.crash,
                dig_strength: table.digs,
                is_fatal: table.fatal,
            };
            actions.push(("charge", Self::Charge(charge)));
        } else if table.digs > 0 {
            actions.push(("digs", Self::Dig { strength: table.digs }));
        }
        // A sweep is always passive, so the key is redundant there.
        if table.passive && table.sweep.is_none() {
            actions.push(("passive", Self::Contact { is_fatal: table.fatal }));
        }

        let mut actions = actions.into_iter();
        match (actions.next(), actions.next()) {
            (None, _) => Ok(Self::Strike { is_fatal: table.fatal }),
            (Some((key, _)), Some((other_key, _))) => Err(ConflictingKeysError(key, other_key)),
            (Some((key, action)), None) if table.fatal && !action.is_fatal() => {
                Err(ConflictingKeysError(key, "fatal"))
            }
            (Some((_, action)), None) => Ok(action),
        }
    }
}

impl Default for Weapon {
    fn default() -> Self {
        WeaponTable::default().try_into().expect("the default table has no conflicting keys")
    }
}

impl TryFrom<WeaponTable> for Weapon {
    type Error = ConflictingKeysError;

    fn try_from(table: WeaponTable) -> Result<Self, Self::Error> {
        Ok(Self {
            action: WeaponAction::try_from(&table)?,
            damage: table.damage,
            range: table.range,
            wind_up: table.wind_up,
            cooldown: table.cooldown,
            knockback: table.knockback,
            noise: table.noise,
            mana: table.mana,
            siphon: table.siphon,
            on_the_move: table.on_the_move,
            min_range: table.min_range,
            plant: table.plant,
            recover: table.recover,
            aim: table.aim,
            token: table.token,
            forces: table.forces,
            finisher: table.finisher,
        })
    }
}

impl<'de> Deserialize<'de> for Weapon {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        WeaponTable::deserialize(deserializer)?.try_into().map_err(Error::custom)
    }
}
