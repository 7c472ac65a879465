//! Expands the `extends` key of kinds and factions.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::memory_budget::{MemoryBudget, estimate_table_bytes};
use super::toml_tree::{TomlNode, merge_tables};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::SpannedString;
use crate::sim::Kinds;

/// The maximum total number of values that all kinds, or all factions, inherit. Each inherited
/// value is a copy, so a small file could otherwise allocate a large amount of memory.
const MAX_INHERITED_VALUES: usize = 1_000_000;

/// Replaces each table in `tree[category]` with that table merged over its ancestors. `category`
/// is `"kind"` or `"faction"`.
pub(super) fn resolve_inheritance(
    tree: &mut DeTable,
    category: &str,
    memory_budget: &mut MemoryBudget,
) -> LoadResult<()> {
    let Some(DeValue::Table(definitions)) = tree.get_mut(category).map(Spanned::get_mut) else {
        return Ok(());
    };
    if let Some(first_excess_name) = definitions.keys().nth(Kinds::MAX_COUNT) {
        let cause = format!(
            "{category} count {} exceeds the limit of {} {category}s",
            definitions.len(),
            Kinds::MAX_COUNT
        );
        return Err(SpannedError::new(first_excess_name, cause));
    }
    let mut inherited_count = 0;
    let mut inherited_tables = Vec::new();
    for (name, node) in definitions.iter() {
        let DeValue::Table(definition) = node.get_ref() else { continue };
        let ancestors = collect_ancestors(definition, definitions, category)?;
        let mut inherited = DeTable::new();
        for ancestor in ancestors.into_iter().rev() {
            inherited_count += ancestor.values().map(count_values).sum::<usize>();
            if inherited_count > MAX_INHERITED_VALUES {
                let cause = format!(
                    "`{category}.{name}.extends` raises the total to {inherited_count}, which \
                     exceeds the limit of {MAX_INHERITED_VALUES} inherited values"
                );
                return Err(SpannedError::new(name, cause));
            }
            memory_budget.reserve_bytes(estimate_table_bytes(ancestor)).map_err(|cause| {
                SpannedError::new(name, format!("`{category}.{name}.extends`: {cause}"))
            })?;
            merge_tables(&mut inherited, ancestor.clone());
        }
        // A map symbol identifies one kind, so it is not inherited.
        inherited.remove("symbol");
        inherited_tables.push(inherited);
    }
    let own_tables = definitions.iter_mut().filter_map(|(_, node)| match node.get_mut() {
        DeValue::Table(definition) => Some(definition),
        _ => None,
    });
    for (definition, inherited) in own_tables.zip(inherited_tables) {
        let own_keys = std::mem::replace(definition, inherited);
        merge_tables(definition, own_keys);
    }
    Ok(())
}

/// Counts `node` and all of its descendants.
fn count_values(node: &TomlNode) -> usize {
    let descendant_count = match node.get_ref() {
        DeValue::Table(table) => table.values().map(count_values).sum(),
        DeValue::Array(items) => items.iter().map(count_values).sum(),
        _ => 0,
    };
    1 + descendant_count
}

/// Returns the tables that `definition` inherits from, starting with its parent.
fn collect_ancestors<'tree, 'text>(
    definition: &DeTable<'text>,
    definitions: &'tree DeTable<'text>,
    category: &str,
) -> LoadResult<Vec<&'tree DeTable<'text>>> {
    let mut ancestors = Vec::new();
    let mut ancestor_names = Vec::new();
    let mut extends = definition.get("extends");
    while let Some(node) = extends {
        let Some(name) = node.get_ref().as_str() else {
            let cause =
                format!("`extends`: expected a string, found {}", node.get_ref().type_str());
            return Err(SpannedError::new(node, cause));
        };
        let name = SpannedString::new(node.span(), name.into());
        if ancestor_names.contains(name.get_ref()) {
            let chain = ancestor_names.join(" → ");
            let cause = format!("`extends` forms a cycle: {chain} → {name}");
            return Err(SpannedError::new(&name, cause));
        }
        let parent_node = definitions.get(name.get_ref().as_str());
        let Some(parent) = parent_node.and_then(|node| node.get_ref().as_table()) else {
            let valid_names = definitions.keys().map(|key| &**key.get_ref());
            return Err(SpannedError::unknown_name(category, &name, valid_names));
        };
        ancestors.push(parent);
        ancestor_names.push(name.into_inner());
        extends = parent.get("extends");
    }
    Ok(ancestors)
}
