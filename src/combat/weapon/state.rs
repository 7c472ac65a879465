//! One actor's wind-up, charge, cooldown and recovery timers.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::action::WeaponAction;
use super::collection::Weapons;
use super::definition::Weapon;
use crate::base::{Ticks, WeaponId};

/// A wind-up or charge in progress.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
struct AttackPhase {
    weapon: WeaponId,
    /// The release tick of a wind-up, or the last tick of a charge.
    end_tick: Ticks,
}

/// The result of one tick of trigger input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WeaponTransition {
    /// A wind-up started on this tick.
    WindUpStarted(WeaponId),
    /// The wind-up is complete, and the attack takes effect on this tick.
    Released(WeaponId),
    /// A charge that was released on an earlier tick continues.
    Charging(WeaponId),
}

impl WeaponTransition {
    pub fn weapon(self) -> WeaponId {
        let (Self::WindUpStarted(id) | Self::Released(id) | Self::Charging(id)) = self;
        id
    }
}

/// One actor's weapon timers, mana and minion count.
///
/// The timers are independent of the decision state machine, so a state change never shortens a
/// cooldown.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct WeaponState {
    /// The number of living minions that the actor has summoned.
    pub minion_count: u8,
    /// The remaining mana, from 0 to the kind's `mana`.
    pub mana: u16,
    /// The first tick on which each weapon can be released again, indexed by [`WeaponId`].
    cooldown_end_ticks: SmallVec<[Ticks; 4]>,
    wind_up: Option<AttackPhase>,
    charge: Option<AttackPhase>,
    last_attack_tick: Option<Ticks>,
    /// The first tick after the recovery from a missed strike.
    recovery_end_tick: Ticks,
}

impl WeaponState {
    /// Creates a state in which all of `weapons` are ready.
    pub(crate) fn new(weapons: &Weapons, mana: u16) -> Self {
        Self {
            minion_count: 0,
            mana,
            cooldown_end_ticks: smallvec![Ticks(0); weapons.iter().count()],
            wind_up: None,
            charge: None,
            last_attack_tick: None,
            recovery_end_tick: Ticks(0),
        }
    }

    /// Returns the weapon that is winding up and its release tick.
    pub fn winding(&self) -> Option<(WeaponId, Ticks)> {
        self.wind_up.map(|wind_up| (wind_up.weapon, wind_up.end_tick))
    }

    /// Returns whether a charge is in progress.
    pub fn is_charging(&self) -> bool {
        self.charge.is_some()
    }

    /// Returns whether a wind-up or a charge is in progress.
    pub fn is_attacking(&self) -> bool {
        self.wind_up.is_some() || self.charge.is_some()
    }

    /// Returns the tick of the most recent release.
    pub fn last_attack_tick(&self) -> Option<Ticks> {
        self.last_attack_tick
    }

    /// Returns whether tick `now` is within the [`Weapon::recover`] time after a miss.
    pub fn is_recovering(&self, now: Ticks) -> bool {
        now < self.recovery_end_tick
    }

    /// Returns whether weapon `id` can start a wind-up on tick `now`. A wind-up may overlap the
    /// cooldown, provided that the release does not.
    pub fn is_ready(&self, weapons: &Weapons, id: WeaponId, now: Ticks) -> bool {
        if self.is_recovering(now) || self.is_charging() {
            return false;
        }
        weapons.get(id).is_some_and(|weapon| {
            self.is_cooldown_over(id, now + weapon.wind_up) && self.can_afford(weapon)
        })
    }

    /// Returns whether an enemy must stand still, because of [`Weapon::plant`] or
    /// [`Weapon::recover`].
    pub(crate) fn is_movement_locked(&self, weapons: &Weapons, now: Ticks) -> bool {
        let is_release_imminent = |wind_up: AttackPhase| {
            weapons.get(wind_up.weapon).is_some_and(|weapon| now + weapon.plant > wind_up.end_tick)
        };
        self.is_recovering(now) || self.wind_up.is_some_and(is_release_imminent)
    }

    /// Returns whether a charge continues after tick `now`.
    pub(crate) fn has_charge_left(&self, now: Ticks) -> bool {
        self.charge.is_some_and(|charge| now < charge.end_tick)
    }

    pub(crate) fn is_cooldown_over(&self, id: WeaponId, tick: Ticks) -> bool {
        self.cooldown_end_ticks.get(usize::from(id.0)).is_some_and(|&end_tick| tick >= end_tick)
    }

    /// Returns whether the remaining mana covers one release of `weapon`.
    pub fn can_afford(&self, weapon: &Weapon) -> bool {
        self.mana >= weapon.mana
    }

    /// Spends the mana of one use of `weapon`, and starts its cooldown.
    pub(crate) fn record_use(&mut self, id: WeaponId, weapon: &Weapon, now: Ticks) {
        debug_assert!(self.can_afford(weapon), "a weapon was used without its mana cost");
        self.mana = self.mana.saturating_sub(weapon.mana);
        self.cooldown_end_ticks[usize::from(id.0)] = now + weapon.cooldown;
    }

    /// Records the result of a strike, or of one tick of a charge. A hit ends a charge, and an
    /// attack that ends without a hit starts the recovery.
    pub(crate) fn record_strike_result(&mut self, weapon: &Weapon, has_hit: bool, now: Ticks) {
        if has_hit || !self.has_charge_left(now) {
            self.charge = None;
        }
        if !has_hit && self.charge.is_none() {
            self.recovery_end_tick = now + weapon.recover;
        }
    }

    /// Cancels any wind-up or charge.
    pub(crate) fn interrupt(&mut self) {
        self.wind_up = None;
        self.charge = None;
    }

    /// Ends all cooldowns and the recovery, for a counter-attack.
    pub(crate) fn reset_cooldowns(&mut self) {
        self.cooldown_end_ticks.fill(Ticks(0));
        self.recovery_end_tick = Ticks(0);
    }

    /// Advances by one tick with the trigger of `held_weapon` held. Releasing the trigger, or
    /// switching to another weapon, cancels a wind-up.
    pub(crate) fn update_trigger(
        &mut self,
        weapons: &Weapons,
        held_weapon: Option<WeaponId>,
        now: Ticks,
    ) -> Option<WeaponTransition> {
        if let Some(charge) = self.charge {
            return Some(WeaponTransition::Charging(charge.weapon));
        }
        if self.wind_up.is_some_and(|wind_up| Some(wind_up.weapon) != held_weapon) {
            self.wind_up = None;
        }
        let id = held_weapon?;
        let weapon = weapons.get(id).filter(|weapon| !weapon.is_passive())?;
        // A passive weapon can spend the mana during a wind-up.
        if !self.can_afford(weapon) {
            self.wind_up = None;
            return None;
        }

        let starts_wind_up = self.wind_up.is_none() && self.is_ready(weapons, id, now);
        if starts_wind_up {
            self.wind_up = Some(AttackPhase { weapon: id, end_tick: now + weapon.wind_up });
        }
        // A weapon whose `wind_up` is 0 is released on the tick on which its wind-up starts.
        if self.wind_up.is_some_and(|wind_up| now >= wind_up.end_tick) {
            self.release_attack(id, weapon, now);
            return Some(WeaponTransition::Released(id));
        }
        starts_wind_up.then_some(WeaponTransition::WindUpStarted(id))
    }

    fn release_attack(&mut self, id: WeaponId, weapon: &Weapon, now: Ticks) {
        debug_assert!(self.charge.is_none(), "an attack was released during a charge");
        self.wind_up = None;
        self.record_use(id, weapon, now);
        self.last_attack_tick = Some(now);
        if let WeaponAction::Charge(charge) = weapon.action {
            self.charge = Some(AttackPhase { weapon: id, end_tick: now + charge.duration });
        }
    }

    /// Moves each timer to the id that `map_weapon` returns, among `weapon_count` weapons. An attack
    /// whose weapon has no new id is cancelled, and a new weapon is ready.
    pub(crate) fn remap_weapons(
        &mut self,
        weapon_count: usize,
        map_weapon: impl Fn(WeaponId) -> Option<WeaponId>,
    ) {
        let map_valid_weapon = |id| map_weapon(id).filter(|id| usize::from(id.0) < weapon_count);
        let old_end_ticks =
            std::mem::replace(&mut self.cooldown_end_ticks, smallvec![Ticks(0); weapon_count]);
        for (old_id, end_tick) in (0..=u8::MAX).map(WeaponId).zip(old_end_ticks) {
            if let Some(id) = map_valid_weapon(old_id) {
                self.cooldown_end_ticks[usize::from(id.0)] = end_tick;
            }
        }
        let map_phase = |phase: AttackPhase| {
            Some(AttackPhase { weapon: map_valid_weapon(phase.weapon)?, ..phase })
        };
        self.wind_up = self.wind_up.and_then(map_phase);
        self.charge = self.charge.and_then(map_phase);
    }
}
