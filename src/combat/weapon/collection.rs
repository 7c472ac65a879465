//! The named weapons of one kind.

use indexmap::IndexMap;
use serde::Deserialize;

use super::definition::Weapon;
use crate::base::WeaponId;

/// The number of distinct [`WeaponId`] values.
const MAX_WEAPON_COUNT: usize = u8::MAX as usize + 1;

/// A kind's weapons by name. A [`WeaponId`] is a weapon's index in definition order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "IndexMap<String, Weapon>")]
pub struct Weapons {
    by_name: IndexMap<String, Weapon>,
}

impl Weapons {
    /// Returns the weapon with the given `id`, or `None` if `id` is out of range.
    pub fn get(&self, id: WeaponId) -> Option<&Weapon> {
        self.by_name.get_index(id.0.into()).map(|(_, weapon)| weapon)
    }

    /// Returns each weapon with its id, in id order.
    pub fn iter(&self) -> impl Iterator<Item = (WeaponId, &Weapon)> {
        (0..=u8::MAX).map(WeaponId).zip(self.by_name.values())
    }

    /// Returns a mutable reference to each weapon, in id order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Weapon> {
        self.by_name.values_mut()
    }

    /// Returns the weapons' names, in id order.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.by_name.keys().map(String::as_str)
    }

    /// Returns whether any weapon is [passive](Weapon::is_passive).
    #[inline]
    pub fn has_passive(&self) -> bool {
        self.by_name.values().any(Weapon::is_passive)
    }
}

impl TryFrom<IndexMap<String, Weapon>> for Weapons {
    type Error = String;

    fn try_from(by_name: IndexMap<String, Weapon>) -> Result<Self, Self::Error> {
        if by_name.len() > MAX_WEAPON_COUNT {
            return Err(format!(
                "`weapons` has {} entries, but the limit is {MAX_WEAPON_COUNT} weapons per kind",
                by_name.len()
            ));
        }
        Ok(Self { by_name })
    }
}
