//! Terrain materials, their properties, and the table that maps ids and names to them.

use std::hash::{Hash, Hasher};

use bitflags::bitflags;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::StateHasher;
use crate::base::validation::define_limits;

/// The limit of [`TerrainMaterial::hardness`]. Dig strength is a `u8`.
const MAX_HARDNESS: i32 = u8::MAX as i32;
/// The limit of [`TerrainMaterial::harm`], in health per second.
const MAX_HAZARD_DAMAGE: i32 = 1_000_000_000;

/// The index of a material in a terrain's [`Materials`]. Each atom stores one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MaterialId(pub u8);

impl MaterialId {
    /// Empty space, which carving leaves behind.
    pub const AIR: Self = Self(0);
    /// The indestructible material to the left and right of a terrain's bounds, and in unloaded areas.
    pub const WALL: Self = Self(u8::MAX);
}

/// A collision layer, which selects the atoms that block a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The atoms that block bodies and projectiles.
    Bodies,
    /// The atoms that block sight.
    Sight,
}

/// An RGB colour, serialised as `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        if let Some(hex_digits) = text.strip_prefix('#')
            && hex_digits.len() == "rrggbb".len()
            && hex_digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            && let Ok(packed_rgb) = u32::from_str_radix(hex_digits, 16)
        {
            let [_, red, green, blue] = packed_rgb.to_be_bytes();
            Ok(Self([red, green, blue]))
        } else {
            Err(format!("`{text}` is not a colour like \"#8a5a3c\""))
        }
    }
}

impl From<Colour> for String {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The properties of a material. The default is solid, opaque and destructible, like rock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TerrainMaterial {
    /// Whether the material blocks bodies and projectiles.
    pub blocks_bodies: bool,
    /// Whether the material blocks sight.
    pub blocks_sight: bool,
    /// Whether carving, filling and digging leave the material unchanged.
    pub indestructible: bool,
    /// The minimum `digs` value of a weapon that can dig through the material, from 1 to 255.
    /// Craters ignore it.
    #[serde(deserialize_with = "deserialize_terrain_material::hardness")]
    pub hardness: i32,
    /// Whether the material is a one-way platform, whose top surface supports bodies from above.
    pub platform: bool,
    /// Whether a body that overlaps the material can climb. The top of a ladder is also a platform.
    pub ladder: bool,
    /// The actors that the material opens for, or `None` if it is not a door.
    pub door: Option<Door>,
    /// The damage dealt on contact, from 0 to 1,000,000,000 health per second. Paths avoid any
    /// material for which it is positive.
    #[serde(deserialize_with = "deserialize_terrain_material::harm")]
    pub harm: i32,
    /// Whether unsupported atoms of the material fall, like sand.
    pub falls: bool,
    /// The colour in which the material is drawn.
    pub colour: Colour,
    /// The character that represents the material in a text map, if any.
    pub symbol: Option<char>,
}

define_limits!(TerrainMaterial, mod deserialize_terrain_material {
    hardness: 1..=MAX_HARDNESS,
    harm: 0..=MAX_HAZARD_DAMAGE,
});

impl Default for TerrainMaterial {
    fn default() -> Self {
        Self {
            blocks_bodies: true,
            blocks_sight: true,
            indestructible: false,
            hardness: 2,
            platform: false,
            ladder: false,
            door: None,
            harm: 0,
            falls: false,
            colour: Colour([128; 3]),
            symbol: None,
        }
    }
}

impl TerrainMaterial {
    /// Creates a material that blocks neither bodies nor sight, such as water, smoke or falling grains.
    pub fn passable() -> Self {
        Self { blocks_bodies: false, blocks_sight: false, ..Self::default() }
    }

    /// Returns whether replacing this material with `other` has no effect on paths or on falling sand.
    pub(super) fn is_physically_equivalent(&self, other: &Self) -> bool {
        if self.blocks_bodies != other.blocks_bodies || self.flags() != other.flags() {
            return false;
        }
        !self.blocks_bodies
            || (self.hardness == other.hardness && self.indestructible == other.indestructible)
    }

    /// Returns whether the material blocks bodies and can be removed with `dig_strength`.
    pub(super) fn is_diggable_with(&self, dig_strength: u8) -> bool {
        self.blocks_bodies && !self.indestructible && self.hardness <= dig_strength.into()
    }

    #[inline]
    pub(super) fn flags(&self) -> MaterialFlags {
        let mut flags = MaterialFlags::empty();
        flags.set(MaterialFlags::PLATFORM, self.platform);
        flags.set(MaterialFlags::LADDER, self.ladder);
        flags.set(MaterialFlags::HAZARD, self.harm > 0);
        flags.set(MaterialFlags::SHARED_DOOR, self.door == Some(Door::Anyone));
        flags.set(MaterialFlags::PLAYER_DOOR, self.door == Some(Door::Players));
        flags.set(MaterialFlags::FALLS, self.falls);
        flags
    }
}

/// The actors that a door opens for.
///
/// A door never blocks those actors and always blocks all others, whether it is open or closed. A
/// closing door therefore cannot trap a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Door {
    /// The door opens for players and enemies.
    Anyone,
    /// The door opens only for players.
    Players,
    /// The door blocks every actor until a trigger removes it.
    Locked,
}

bitflags! {
    /// The uncommon properties of a material. A chunk allocates bitmasks for them only if one of its
    /// atoms has a flag. The bit values are part of the serialised form of a terrain.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct MaterialFlags: u8 {
        const PLATFORM = 1 << 0;
        const LADDER = 1 << 1;
        const HAZARD = 1 << 2;
        /// The material is a [`Door::Anyone`].
        const SHARED_DOOR = 1 << 3;
        /// The material is a [`Door::Players`].
        const PLAYER_DOOR = 1 << 4;
        const FALLS = 1 << 5;
    }
}

impl MaterialFlags {
    pub const COUNT: usize = Self::all().bits().count_ones() as usize;

    /// Returns the flag whose bit index is `index`.
    #[inline]
    pub fn from_index(index: usize) -> Self {
        debug_assert!(index < Self::COUNT, "flag index {index} is out of range");
        Self::from_bits_retain(1 << index)
    }

    /// Returns the bit index of a single flag.
    #[inline]
    pub fn to_index(self) -> usize {
        debug_assert!(self.bits().is_power_of_two(), "{self:?} is not a single flag");
        self.bits().trailing_zeros() as usize
    }
}

/// The table of a terrain's named materials. Id 0 is air, and every id past the last entry refers
/// to the indestructible wall material. The default table contains only air.
///
/// ```
/// use quarry2d::terrain::{Materials, TerrainMaterial};
///
/// let mut materials = Materials::default();
/// let lava = materials.add("lava", TerrainMaterial { harm: 50, ..TerrainMaterial::passable() });
/// assert_eq!(materials.id("lava"), lava);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Materials {
    #[serde(rename = "named")]
    by_name: IndexMap<String, TerrainMaterial>,
    wall: TerrainMaterial,
}

impl Materials {
    /// The number of distinct [`MaterialId`] values.
    pub(super) const ID_COUNT: usize = 1 << u8::BITS;
    /// The maximum number of named materials. The last id is reserved for [`MaterialId::WALL`].
    pub(super) const MAX_NAMED_COUNT: usize = Self::ID_COUNT - 1;

    /// Creates a table from `by_name`, or returns `None` if that has more than 255 entries.
    pub(crate) fn new(by_name: IndexMap<String, TerrainMaterial>) -> Option<Self> {
        (by_name.len() <= Self::MAX_NAMED_COUNT).then_some(Self { by_name, ..Self::default() })
    }

    /// Adds `material`, or replaces the material called `name`, and returns its id. Returns `None`
    /// if `name` is new and the table already has 255 entries.
    pub fn add(&mut self, name: &str, material: TerrainMaterial) -> Option<MaterialId> {
        if self.by_name.len() >= Self::MAX_NAMED_COUNT && !self.by_name.contains_key(name) {
            return None;
        }
        let (index, _) = self.by_name.insert_full(name.into(), material);
        Some(MaterialId(index as u8))
    }

    /// Returns the material with `id`, or the wall material if `id` is past the last entry.
    pub fn get(&self, id: MaterialId) -> &TerrainMaterial {
        self.by_name.get_index(id.0.into()).map_or(&self.wall, |(_, material)| material)
    }

    /// Returns the id of the material called `name`, if there is one.
    pub fn id(&self, name: &str) -> Option<MaterialId> {
        self.by_name.get_index_of(name).map(|index| MaterialId(index as u8))
    }

    pub(super) fn get_name(&self, id: MaterialId) -> Option<&str> {
        self.by_name.get_index(id.0.into()).map(|(name, _)| name.as_str())
    }

    pub(super) fn count_named(&self) -> usize {
        self.by_name.len()
    }

    /// Returns a hash of the properties that affect collisions and paths, in id order.
    pub(super) fn hash_physics(&self) -> u64 {
        let mut hasher = StateHasher::default();
        for material in self.by_name.values() {
            (material.blocks_bodies, material.flags().bits()).hash(&mut hasher);
            (material.hardness, material.indestructible).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Iterates over the id, name and properties of each named material, in id order.
    pub fn iter(&self) -> impl Iterator<Item = (MaterialId, &str, &TerrainMaterial)> {
        let ids = (0..=u8::MAX).map(MaterialId);
        ids.zip(&self.by_name).map(|(id, (name, material))| (id, name.as_str(), material))
    }
}

impl Default for Materials {
    fn default() -> Self {
        let wall = TerrainMaterial { indestructible: true, ..TerrainMaterial::default() };
        Self { by_name: [("air".into(), TerrainMaterial::passable())].into(), wall }
    }
}
