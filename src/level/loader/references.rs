//! Validates the names by which kinds, factions, tokens and difficulties refer to each other.

use indexmap::{IndexMap, IndexSet};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::combat::WeaponAction;
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::SpannedString;
use crate::sim::Kind;

/// A set of keys whose values must name an entry of a top-level table.
struct ReferenceRule {
    /// A dotted key path, in which `*` matches every key of a table. If the path ends in `*`, the
    /// references are the matched keys instead of their values.
    key_path: &'static str,
    /// The top-level table that defines the valid names.
    target_table: &'static str,
    /// Whether the value `"none"` is also valid.
    allows_none: bool,
}

impl ReferenceRule {
    const fn new(key_path: &'static str, target_table: &'static str) -> Self {
        Self { key_path, target_table, allows_none: false }
    }

    const fn with_none_allowed(self) -> Self {
        Self { allows_none: true, ..self }
    }
}

const REFERENCE_RULES: [ReferenceRule; 9] = [
    ReferenceRule::new("difficulty", "difficulties"),
    ReferenceRule::new("kind.*.faction", "faction").with_none_allowed(),
    ReferenceRule::new("kind.*.weapons.*.token", "token").with_none_allowed(),
    ReferenceRule::new("kind.*.weapons.*.forces.*", "kind"),
    ReferenceRule::new("kind.*.weapons.*.summons.kind", "kind"),
    ReferenceRule::new("kind.*.weapons.*.builds.material", "material"),
    ReferenceRule::new("terrain.generate.furnish.*", "material"),
    ReferenceRule::new("faction.*.rules.*.from", "faction"),
    ReferenceRule::new("difficulties.*.tokens.*", "token"),
];

/// Checks [`REFERENCE_RULES`]. It runs before deserialization, which discards these names' spans.
pub(super) fn check_references(tree: &DeTable) -> LoadResult<()> {
    for rule in REFERENCE_RULES {
        let mut valid_names = IndexSet::new();
        if let Some(DeValue::Table(table)) = tree.get(rule.target_table).map(Spanned::get_ref) {
            valid_names.extend(table.keys().map(|key| &**key.get_ref()));
        }
        if rule.allows_none {
            valid_names.insert("none");
        }
        for name in collect_references(tree, rule.key_path) {
            if !valid_names.contains(name.get_ref().as_str()) {
                let category = match rule.target_table {
                    "difficulties" => "difficulty",
                    singular => singular,
                };
                return Err(SpannedError::unknown_name(category, &name, valid_names.into_iter()));
            }
        }
    }
    Ok(())
}

/// Returns the names in `table` that match a [`ReferenceRule::key_path`].
fn collect_references(table: &DeTable, key_path: &str) -> Vec<SpannedString> {
    let (first_segment, remaining_path) = key_path.split_once('.').unwrap_or((key_path, ""));
    let mut names = Vec::new();
    for (key, node) in table {
        if first_segment != "*" && key.get_ref() != first_segment {
            continue;
        }
        if key_path == "*" {
            names.push(Spanned::new(key.span(), key.to_string()));
            continue;
        }
        match node.get_ref() {
            DeValue::String(name) if remaining_path.is_empty() => {
                names.push(Spanned::new(node.span(), name.to_string()));
            }
            DeValue::Table(child) if !remaining_path.is_empty() => {
                names.extend(collect_references(child, remaining_path));
            }
            _ => {}
        }
    }
    names
}

/// Checks that every summoned kind is on its summoner's team and does not summon. Recursive
/// summoning would let the actor count grow without bound.
pub(super) fn check_summons(kinds: &IndexMap<SpannedString, Kind>) -> LoadResult<()> {
    let summoners: Vec<_> =
        kinds.iter().filter(|(_, kind)| iter_summoned_names(kind).next().is_some()).collect();
    for &(name, summoner) in &summoners {
        let is_summoned = |candidate: &SpannedString| {
            iter_summoned_names(summoner).any(|summoned| summoned == candidate.get_ref())
        };
        for (minion_name, minion) in kinds {
            if minion.player != summoner.player && is_summoned(minion_name) {
                let cause =
                    format!("kind `{name}` summons `{minion_name}`, which is on the other team");
                return Err(SpannedError::new(name, cause));
            }
        }
        for &(minion_name, _) in &summoners {
            if is_summoned(minion_name) {
                let cause = format!(
                    "kind `{name}` summons `{minion_name}`, but a summoned kind cannot summon"
                );
                return Err(SpannedError::new(name, cause));
            }
        }
    }
    Ok(())
}

fn iter_summoned_names(kind: &Kind) -> impl Iterator<Item = &String> {
    kind.weapons.iter().filter_map(|(_, weapon)| match &weapon.action {
        WeaponAction::Summon(summons) => Some(&summons.kind),
        _ => None,
    })
}
