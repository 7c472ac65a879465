//! What a snapshot records about the definitions to which its ids refer.

use serde::{Deserialize, Serialize};

use crate::base::{KindId, Size};
use crate::body::Physics;
use crate::combat::TeamId;
use crate::nav::NavigatorConfig;
use crate::sim::definitions::kind::Kinds;
use crate::sim::definitions::rules::Rules;

/// The definitions of the simulation that a snapshot was taken from.
#[derive(Clone)]
pub(super) struct SavedDefinitions {
    pub names: SavedNames,
    /// One profile for each kind, or `None` if the snapshot has no navigation data.
    pub navigation_profiles: Option<Vec<NavigationProfile>>,
}

impl SavedDefinitions {
    pub fn new(kinds: &Kinds, rules: &Rules) -> Self {
        let profiles = kinds.iter().map(|(id, _)| NavigationProfile::new(kinds, id));
        Self {
            names: SavedNames::Table(NameTable::new(kinds, rules)),
            navigation_profiles: Some(profiles.collect()),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum SavedNames {
    Table(NameTable),
    /// The hash of the names, which is all that a snapshot converted from format 1 has.
    Hash(u64),
}

/// The name of each kind, weapon and token type, in id order.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NameTable {
    pub kinds: Vec<KindRecord>,
    pub tokens: Vec<String>,
}

/// The names in one kind, and the properties that its actors' state depends on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KindRecord {
    pub name: String,
    pub weapons: Vec<String>,
    /// `None` in a table that was recovered from a hash.
    pub size: Option<Size>,
    /// `None` in a table that was recovered from a hash.
    pub team: Option<TeamId>,
}

impl NameTable {
    pub fn new(kinds: &Kinds, rules: &Rules) -> Self {
        let records = kinds.iter().map(|(_, kind)| KindRecord {
            name: kind.name.clone(),
            weapons: kind.weapons.names().map(str::to_owned).collect(),
            size: Some(kind.size),
            team: Some(kind.team()),
        });
        Self { kinds: records.collect(), tokens: rules.tokens.keys().cloned().collect() }
    }
}

/// The properties of a kind for which its actors' paths were planned.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct NavigationProfile {
    pub physics: Physics,
    navigator: NavigatorConfig,
}

impl NavigationProfile {
    pub fn new(kinds: &Kinds, id: KindId) -> Self {
        Self { physics: *kinds.physics(id), navigator: kinds.create_navigator(id).get_config() }
    }
}
