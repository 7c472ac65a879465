//! The definition of one weapon, and the attack geometry derived from it.

use indexmap::IndexMap;

use super::accuracy::AccuracyConfig;
use super::action::WeaponAction;
use super::ballistics::Ballistics;
use super::range::{MAX_NOISE_RANGE, WeaponRange};
use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{AtomRect, Atoms, Facing, Fixed, FixedVec2, Point, Ticks, ValueError};
use crate::combat::hit_reaction::HitReaction;

/// A charge hits actors within this horizontal distance of the attacker's body.
const CHARGE_CONTACT_MARGIN: Atoms = 2;
/// Replaces an aim component of zero in a divisor.
const MIN_AIM_COMPONENT: f64 = 0.5;

/// The definition of one attack: a kind's `weapons.NAME` table. The default is a melee strike.
///
/// ```
/// use quarry2d::combat::{Ballistics, PelletSpread, Weapon, WeaponAction, WeaponRange};
///
/// assert!(Weapon::default().is_strike());
/// let bow = Weapon {
///     action: WeaponAction::Projectile {
///         ballistics: Ballistics::default(),
///         spread: PelletSpread::default(),
///     },
///     range: WeaponRange { x: 200, y: 100 },
///     ..Weapon::default()
/// };
/// assert!(!bow.is_strike() && bow.requires_standing_still());
/// ```
#[derive(Clone, Debug)]
pub struct Weapon {
    /// The effect of a release.
    pub action: WeaponAction,
    /// The damage of one hit: 0 to 1,000,000,000 hit points.
    pub damage: i32,
    /// The maximum distance from the attacker's centre to a target.
    pub range: WeaponRange,
    /// The time for which the trigger must be held before release, which telegraphs the attack:
    /// 0 to 3,600 seconds.
    pub wind_up: Ticks,
    /// The minimum time between two releases: 0 to 3,600 seconds.
    pub cooldown: Ticks,
    /// The speed at which a hit launches its victim away and upward: 0 to 6,000 atoms per second.
    pub knockback: Fixed,
    /// The range of the noise at release: 0 to 10,000 atoms. Enemies hear only players' weapons.
    pub noise: Atoms,
    /// The mana cost of one release, or of one hit by a passive weapon: 0 to 65,535.
    pub mana: u16,
    /// The mana that each hit on an opponent restores: 0 to 65,535.
    pub siphon: u16,
    /// Whether an enemy can fire or cast the weapon while moving.
    pub on_the_move: bool,
    /// Below this horizontal distance, an enemy selects the weapon only if no other can hit: 0 to
    /// 10,000 atoms.
    pub min_range: Atoms,
    /// The time before release for which an enemy stops moving, so that a running target can
    /// escape: 0 to 3,600 seconds.
    pub plant: Ticks,
    /// The time for which an enemy stops moving after a strike or charge misses: 0 to 3,600
    /// seconds.
    pub recover: Ticks,
    /// An enemy's accuracy with the weapon.
    pub aim: AccuracyConfig,
    /// The name of the attack token type that an enemy needs to use the weapon.
    pub token: Option<String>,
    /// The reaction that a hit always causes, by the name of the victim's kind.
    pub forces: IndexMap<String, HitReaction>,
    /// If not 0, a hit kills a staggered victim. For this duration the attacker is then
    /// invulnerable, and no enemy starts an attack: 0 to 3,600 seconds.
    pub finisher: Ticks,
}

define_limits!(Weapon, pub(super) mod deserialize_weapon {
    damage: 0..=1_000_000_000,
    wind_up: 0..=MAX_SECONDS,
    cooldown: 0..=MAX_SECONDS,
    knockback: 0..=6000,
    noise: 0..=MAX_NOISE_RANGE,
    min_range: 0..=10_000,
    plant: 0..=MAX_SECONDS,
    recover: 0..=MAX_SECONDS,
    finisher: 0..=MAX_SECONDS,
});

impl Weapon {
    /// Checks every value against the limit that it has in a level file.
    pub(crate) fn validate(&self) -> Result<(), ValueError> {
        self.validate_limits()?;
        self.range.validate()?;
        self.aim.validate_limits().map_err(|error| error.with_parent("aim"))?;
        match &self.action {
            WeaponAction::Charge(charge) => charge.validate_limits(),
            WeaponAction::Projectile { ballistics, spread }
            | WeaponAction::Beam { impact: ballistics, spread } => {
                spread.validate_limits()?;
                ballistics.validate_limits().map_err(|error| error.with_parent("projectile"))
            }
            WeaponAction::Sweep(sweep) => {
                sweep.validate_limits().map_err(|error| error.with_parent("sweep"))
            }
            _ => Ok(()),
        }
    }

    /// Returns the position from which an attacker that covers `attacker_rect` fires projectiles.
    pub fn get_muzzle_position(attacker_rect: AtomRect) -> Point {
        attacker_rect.centre()
    }

    /// Returns whether an enemy must stand still to use the weapon.
    pub fn requires_standing_still(&self) -> bool {
        !self.is_strike() && !self.on_the_move
    }

    /// Returns whether the weapon has no projectile, is not hitscan and is not a spell.
    pub fn is_strike(&self) -> bool {
        use WeaponAction::*;
        match self.action {
            Strike { .. } | Contact { .. } | Charge(_) | Dig { .. } | Sweep(_) => true,
            Projectile { .. } | Beam { .. } | Summon(_) | Revive | Build(_) => false,
        }
    }

    /// Returns whether the weapon deals damage with no trigger input.
    #[inline]
    pub fn is_passive(&self) -> bool {
        matches!(self.action, WeaponAction::Contact { .. } | WeaponAction::Sweep(_))
    }

    /// Returns whether the weapon digs tunnels, by one segment of at most `range` per release.
    pub fn is_dig_tool(&self) -> bool {
        matches!(self.action, WeaponAction::Dig { .. })
    }

    /// Returns the ballistics of the weapon's projectile. A hitscan weapon fires a projectile that
    /// covers the whole range in one tick.
    pub fn get_ballistics(&self) -> Option<Ballistics> {
        match self.action {
            WeaponAction::Projectile { ballistics, .. } => Some(ballistics),
            WeaponAction::Beam { impact, .. } => Some(Ballistics {
                speed: Fixed::ATOM * (self.range.x + 1),
                gravity: 0.0,
                lifetime: Ticks(1),
                ..impact
            }),
            _ => None,
        }
    }

    /// Returns the crater radius of the weapon's projectile in atoms, or `None` if it carves none.
    pub fn get_crater_radius(&self) -> Option<Atoms> {
        self.get_ballistics().map(|ballistics| ballistics.crater).filter(|&radius| radius > 0)
    }

    /// Returns the horizontal range on level ground, in atoms: `range.x`, limited by the distance
    /// that the projectile can travel.
    pub fn compute_effective_range(&self) -> Atoms {
        let Some(ballistics) = self.get_ballistics() else {
            return self.range.x;
        };
        let speed = i64::from(ballistics.speed.0);
        let gravity = i64::from(ballistics.gravity_per_tick().0).max(1);
        let lifetime_limit = speed * i64::from(ballistics.lifetime.0);
        let gravity_limit = speed * speed / gravity;
        let max_distance = lifetime_limit.min(gravity_limit) / i64::from(Fixed::ATOM.0);
        max_distance.min(self.range.x.into()) as Atoms
    }

    /// Returns the atoms that a strike hits: the weapon's range, or for a charge the attacker's
    /// body and a small margin. The area behind the attacker is included only for a fatal or a
    /// passive weapon.
    pub fn compute_strike_area(&self, attacker_rect: AtomRect, facing: Facing) -> AtomRect {
        let area = match self.action {
            WeaponAction::Charge(_) => attacker_rect.grown(CHARGE_CONTACT_MARGIN, 0),
            _ => self.range.compute_bounds(attacker_rect),
        };
        if self.action.is_fatal() || self.is_passive() {
            return area;
        }
        match facing {
            Facing::Left => AtomRect { right: attacker_rect.right.min(area.right), ..area },
            Facing::Right => AtomRect { left: attacker_rect.left.max(area.left), ..area },
        }
    }

    /// Returns the velocity that a hit in `hit_direction` gives its victim, or `None` if
    /// `knockback` is 0.
    pub fn compute_knockback(&self, hit_direction: Facing) -> Option<FixedVec2> {
        let away_and_up = Point::new(2 * hit_direction.sign(), -1);
        (self.knockback > Fixed::ZERO)
            .then(|| FixedVec2::from_direction(away_and_up, self.knockback))
    }

    /// Returns the offset from the attacker's feet to the end of one dig segment: `aim`, scaled
    /// down if necessary to fit within `range`.
    pub(crate) fn compute_dig_offset(&self, aim: Point) -> Point {
        let compute_max_scale = |range: Atoms, component: Atoms| {
            f64::from(range) / f64::from(component).abs().max(MIN_AIM_COMPONENT)
        };
        let scale = compute_max_scale(self.range.x, aim.x)
            .min(compute_max_scale(self.range.y, aim.y))
            .min(1.0);
        Point::new(
            (f64::from(aim.x) * scale).round() as Atoms,
            (f64::from(aim.y) * scale).round() as Atoms,
        )
    }
}
