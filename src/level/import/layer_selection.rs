//! Classifies the layers of a document, and selects those that become terrain.
//! `docs/editors.md` describes the rules.

use std::collections::BTreeSet;
use std::path::Path;

use super::error::{ImportError, ImportResult, create_selection_error, format_name_list};
use super::labels::{Label, LabelSource};
use super::map_document::{LayerType, MapDocument, MapLayer, MapObject};
use super::name_mapping::{Meaning, NameMapping};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::SpannedString;
use crate::level::terrain_context::LegendEntry;
use crate::terrain::MaterialId;

/// What a layer's legend entry, parallax, properties, class and name say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerRole {
    /// The legend maps the layer to this material.
    Mapped(MaterialId),
    /// It is declared not to collide, by parallax, a property or a class.
    Excluded,
    /// Its name, or that of a group, suggests decoration.
    Decoration,
    /// Its class or name marks collision geometry, beside which visible ground is only art.
    Collision,
    /// A property declares that it collides.
    DeclaredSolid,
    Ground,
    /// It is named `Platforms`, which is one-way only beside other ground.
    Platforms(MaterialId),
    Material(MaterialId),
    /// Nothing describes the layer itself, but some of its tiles are declared to collide.
    MarkedTiles,
    /// It is named `Foreground`, which is the ground in some maps and an overlay in others.
    Foreground,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct ClassifiedLayer<'a> {
    pub layer: &'a MapLayer,
    pub role: LayerRole,
}

impl ClassifiedLayer<'_> {
    /// Layers are compared by address, because their names need not be unique.
    pub fn is_in(&self, layers: &[ClassifiedLayer]) -> bool {
        layers.iter().any(|entry| std::ptr::eq(entry.layer, self.layer))
    }
}

pub(super) fn classify_layers<'a>(
    document: &'a MapDocument,
    mapping: &NameMapping,
) -> Vec<ClassifiedLayer<'a>> {
    let classify = |layer| ClassifiedLayer { layer, role: find_role(layer, mapping) };
    document.layers.iter().map(classify).collect()
}

fn find_role(layer: &MapLayer, mapping: &NameMapping) -> LayerRole {
    let labels = &layer.labels;
    if let Some(material) = mapping.find_in_legend(labels).and_then(LegendEntry::as_material) {
        return LayerRole::Mapped(material);
    }
    let collides = labels.get_declared_collision();
    let meaning = mapping.infer_meaning(labels, |_, _| true);
    let material = meaning.and_then(Meaning::as_material).filter(|&id| id != MaterialId::AIR);
    let is_decoration = labels.iter().any(Label::marks_decoration);
    // A ladder or lava does not collide, so `collides = false` alone does not exclude it.
    let is_passable_terrain = material.is_some_and(|id| !mapping.is_support(id)) && !is_decoration;
    if (layer.has_parallax && collides != Some(true))
        || (collides == Some(false) && !is_passable_terrain)
    {
        return LayerRole::Excluded;
    }
    if matches!(meaning, Some(Meaning::Collision)) {
        return LayerRole::Collision;
    }
    let is_platforms = labels.contains(LabelSource::Name, "platform");
    match material {
        Some(id) if mapping.declares_material(labels, id) => LayerRole::Material(id),
        _ if is_decoration && collides.is_none() => LayerRole::Decoration,
        Some(id) if is_platforms && mapping.materials.get(id).platform => LayerRole::Platforms(id),
        Some(id) => LayerRole::Material(id),
        None if collides == Some(true) => LayerRole::DeclaredSolid,
        // With `oneWay = false`, a layer named `Platforms` has no material.
        None if is_platforms || matches!(meaning, Some(Meaning::Ground)) => LayerRole::Ground,
        None if labels.contains(LabelSource::Name, "foreground") => LayerRole::Foreground,
        None if has_marked_tiles(layer) => LayerRole::MarkedTiles,
        None => LayerRole::Unknown,
    }
}

/// Returns whether `layer` is a tile layer in which a tile is declared to collide.
pub(super) fn has_marked_tiles(layer: &MapLayer) -> bool {
    layer.layer_type == LayerType::Tiles
        && layer.objects.iter().any(|tile| tile.labels.get_declared_collision() == Some(true))
}

/// Returns the layers whose name, or one of whose groups' names, is in `names`, in that order.
/// `names` must be in lower case. A group's decoration is omitted, unless it has nothing else.
pub(super) fn select_layers_by_name<'a>(
    layers: &[ClassifiedLayer<'a>],
    names: &[SpannedString],
) -> LoadResult<Vec<ClassifiedLayer<'a>>> {
    let mut selected_layers: Vec<ClassifiedLayer> = Vec::new();
    let mut visited_names = BTreeSet::new();
    for name in names.iter().filter(|name| visited_names.insert(name.get_ref())) {
        let has_name = |label: &Label| {
            label.source == LabelSource::Name && label.text.to_lowercase() == *name.get_ref()
        };
        let matches = filter_layers(layers, |entry| entry.layer.labels.iter().any(has_name));
        if matches.is_empty() {
            let valid_names = layers.iter().map(|entry| entry.layer.name.as_str());
            return Err(SpannedError::unknown_name("layer", name, valid_names));
        }
        let terrain = filter_layers(&matches, |entry| {
            !matches!(entry.role, LayerRole::Excluded | LayerRole::Decoration)
                || entry.layer.name.to_lowercase() == *name.get_ref()
        });
        let added_layers = if terrain.is_empty() { matches } else { terrain };
        // A layer that two names select is drawn once, in the position of the later name.
        selected_layers.retain(|entry| !entry.is_in(&added_layers));
        selected_layers.extend(added_layers);
    }
    Ok(selected_layers)
}

/// Returns the terrain layers of a level that has no `layers` key, in drawing order.
pub(super) fn infer_terrain_layers<'a>(
    all_layers: &[ClassifiedLayer<'a>],
    mapping: &NameMapping,
    path: &Path,
) -> ImportResult<Vec<ClassifiedLayer<'a>>> {
    let layers = filter_layers(all_layers, |entry| {
        entry.role != LayerRole::Mapped(MaterialId::AIR)
            && entry.layer.objects.iter().any(|object| is_geometry(object, entry.layer, mapping))
    });
    match layers[..] {
        [] => return Err("the map has no tiles, values or shapes".into()),
        [only] if only.role != LayerRole::Excluded => return Ok(layers),
        _ => {}
    }

    let has_collision_layer = layers.iter().any(|entry| entry.role == LayerRole::Collision);
    let mut primary_layers = filter_layers(&layers, |entry| match entry.role {
        LayerRole::Collision | LayerRole::DeclaredSolid | LayerRole::MarkedTiles => true,
        LayerRole::Ground => !has_collision_layer,
        _ => false,
    });
    if primary_layers.is_empty() {
        primary_layers = filter_layers(&layers, |entry| match entry.role {
            LayerRole::Mapped(id) => mapping.is_solid(id),
            _ => false,
        });
    }
    if primary_layers.is_empty() {
        primary_layers = select_fallback_layers(&layers, mapping, path)?;
    }

    // The other layers that have a material are drawn first, beneath the primary layers.
    let mut terrain_layers = filter_layers(&layers, |entry| {
        let has_material = match entry.role {
            LayerRole::Mapped(_) | LayerRole::Platforms(_) => true,
            // Beside a collision layer, one that is only named after a solid material is art.
            LayerRole::Material(id) => {
                !(has_collision_layer && mapping.is_solid(id))
                    || entry.layer.labels.get_declared_collision() == Some(true)
            }
            _ => false,
        };
        has_material && !entry.is_in(&primary_layers)
    });
    terrain_layers.extend(primary_layers);
    Ok(terrain_layers)
}

/// Selects the primary layers of a map in which nothing marks the ground. Fails if the choice is
/// ambiguous.
fn select_fallback_layers<'a>(
    layers: &[ClassifiedLayer<'a>],
    mapping: &NameMapping,
    path: &Path,
) -> ImportResult<Vec<ClassifiedLayer<'a>>> {
    let is_candidate = |entry: &ClassifiedLayer| match entry.role {
        LayerRole::Material(id) => mapping.is_solid(id),
        LayerRole::Unknown => true,
        _ => false,
    };
    let select_type = |layer_type| {
        filter_layers(layers, |entry| entry.layer.layer_type == layer_type && is_candidate(entry))
    };
    let platforms = filter_layers(layers, |entry| matches!(entry.role, LayerRole::Platforms(_)));
    let foregrounds = filter_layers(layers, |entry| entry.role == LayerRole::Foreground);
    // An object layer is a candidate only for its anonymous shapes; the others resolve by name.
    let shape_layers = filter_layers(&select_type(LayerType::Objects), |entry| {
        entry.layer.objects.iter().any(|object| {
            is_geometry(object, entry.layer, mapping) && object.labels.iter().next().is_none()
        })
    });
    let int_grids = select_type(LayerType::IntGrid);
    for candidates in
        [int_grids, platforms, select_type(LayerType::Tiles), foregrounds, shape_layers]
    {
        let is_ambiguous = candidates.len() > 1
            && candidates
                .iter()
                .any(|entry| matches!(entry.role, LayerRole::Unknown | LayerRole::Foreground));
        if is_ambiguous {
            return Err(create_layer_error(layers, path));
        }
        if !candidates.is_empty() {
            return Ok(candidates);
        }
    }
    // No layer is ground, which is correct only if every layer or object has its own material.
    let is_resolved = |entry: &ClassifiedLayer| match entry.role {
        LayerRole::Mapped(_) | LayerRole::Material(_) => true,
        LayerRole::Unknown => entry.layer.objects.iter().any(|object| {
            object.labels.get_declared_collision() == Some(true)
                || mapping.resolve_free_object(&object.labels).is_some()
        }),
        _ => false,
    };
    if layers.iter().all(is_resolved) {
        Ok(Vec::new())
    } else {
        Err(create_layer_error(layers, path))
    }
}

fn create_layer_error(layers: &[ClassifiedLayer], path: &Path) -> ImportError {
    let names = format_name_list(layers.iter().map(|entry| entry.layer.name.as_str()));
    create_selection_error(path, &format!("the solid layers from {names}"), r#"layers = ["NAME"]"#)
}

/// Returns whether `object` has a shape and is not an actor.
fn is_geometry(object: &MapObject, layer: &MapLayer, mapping: &NameMapping) -> bool {
    !object.shapes.is_empty()
        && !mapping.resolve_object(object, layer).is_some_and(|meaning| meaning.is_actor())
}

fn filter_layers<'a>(
    layers: &[ClassifiedLayer<'a>],
    predicate: impl Fn(&ClassifiedLayer) -> bool,
) -> Vec<ClassifiedLayer<'a>> {
    layers.iter().copied().filter(predicate).collect()
}
