//! Resolves the labels in an imported file to materials and actors.

use std::collections::BTreeMap;

use parry2d::glamx::Vec2;

use super::labels::{COLLISION_NAMES, Label, LabelSource, Labels, normalize_name};
use super::map_document::{LayerType, MapDocument, MapLayer, MapObject};
use crate::level::error::{LoadResult, SpannedError};
use crate::level::schema::{ActorTable, SpannedString};
use crate::level::terrain_context::{LegendEntry, TerrainContext};
use crate::sim::{Kind, Kinds};
use crate::terrain::{MaterialId, Materials};

/// The normalized names of solid terrain that has no particular material.
const GROUND_NAMES: &[&str] = &["ground", "terrain", "wall", "floor", "slope"];
/// Each built-in material, with the normalized names that also select it.
const MATERIAL_SYNONYMS: [(&str, &[&str]); 4] = [
    ("rock", &["stone", "brick"]),
    ("platform", &["oneway", "onewayplatform", "onewaycollision", "jumpthrough", "semisolid"]),
    ("ladder", &["climbable"]),
    ("air", &["empty"]),
];

/// The interpretation of a label that the legend does not map.
#[derive(Clone, Copy)]
pub(super) enum Meaning<'a> {
    Entry(&'a LegendEntry),
    /// Geometry that exists only for collision.
    Collision,
    /// Visible solid terrain of no particular material.
    Ground,
    Decoration,
}

/// The lookup tables for imported names, in decreasing precedence.
pub(super) struct NameMapping<'a> {
    pub materials: &'a Materials,
    kinds: &'a Kinds,
    /// The entries of `terrain.legend`, by lower-case key.
    legend: BTreeMap<String, LegendEntry>,
    /// Materials and kinds, by both exact and [normalized](normalize_name) name.
    definitions: BTreeMap<String, LegendEntry>,
    synonyms: BTreeMap<&'static str, LegendEntry>,
    /// The material of the solid elements that no label resolves, unless the level removed it.
    pub default_solid: Option<MaterialId>,
}

impl<'a> NameMapping<'a> {
    /// Errors about actors that are matched without the legend are reported at `location`.
    pub fn new(context: &'a TerrainContext, location: &SpannedString) -> LoadResult<Self> {
        let mut legend = BTreeMap::new();
        for (key, value) in &context.table.get_ref().legend {
            let entry = context.resolve_legend_value(value)?;
            let previous_entry = legend.insert(key.get_ref().to_lowercase(), entry);
            if previous_entry.is_some() {
                return Err(SpannedError::duplicate_key(key));
            }
        }

        // An exact name takes precedence over the normalized name of another definition.
        let mut definitions = BTreeMap::new();
        for name in context.iter_definition_names() {
            definitions
                .entry(normalize_name(name))
                .or_insert(context.resolve_name(name, location)?);
            definitions.insert(name.into(), context.resolve_name(name, location)?);
        }
        // The empty key would match every name that has only digits and stop words.
        definitions.remove("");

        let mut synonyms = BTreeMap::new();
        for (material_name, alternative_names) in MATERIAL_SYNONYMS {
            let Some(material) = context.materials.id(material_name) else { continue };
            for &name in alternative_names {
                synonyms.insert(name, LegendEntry::Material(material));
            }
        }
        let default_solid = context.get_default_solid_entry().and_then(|entry| entry.as_material());
        Ok(Self {
            materials: &context.materials,
            kinds: context.kinds,
            legend,
            definitions,
            synonyms,
            default_solid,
        })
    }

    /// Returns the legend's entry for the most specific label that has one.
    pub fn find_in_legend(&self, labels: &Labels) -> Option<&LegendEntry> {
        if self.legend.is_empty() {
            return None;
        }
        labels
            .iter()
            .filter(|label| !matches!(label.source, LabelSource::Flag(false) | LabelSource::Facing))
            .find_map(|label| self.legend.get(&label.text.to_lowercase()))
    }

    /// Interprets `labels` without the legend. The most specific class or name decides, with a
    /// class before a name, but a true flag such as `oneWay` overrides anything except an actor.
    /// `accepts_name` filters the meanings of free-form names.
    pub fn infer_meaning(
        &self,
        labels: &Labels,
        accepts_name: impl Fn(&Label, Meaning) -> bool,
    ) -> Option<Meaning<'_>> {
        let denied_materials = self.list_denied_materials(labels);
        let mut flag_meaning = None;
        let mut candidates = Vec::new();
        for label in labels.iter() {
            let Some(meaning) = self.interpret_label(label) else { continue };
            if meaning.as_material().is_some_and(|id| denied_materials.contains(&id)) {
                continue;
            }
            match (label.source, meaning) {
                (LabelSource::Flag(true), Meaning::Entry(_)) => {
                    flag_meaning = flag_meaning.or(Some(meaning));
                }
                (LabelSource::Flag(true), Meaning::Ground) => {
                    candidates.push(((u8::MAX, true), meaning));
                }
                (LabelSource::Class, _) => candidates.push(((label.depth, false), meaning)),
                (LabelSource::Name, _) if accepts_name(label, meaning) => {
                    candidates.push(((label.depth, true), meaning));
                }
                _ => {}
            }
        }
        let is_locked = labels.contains(LabelSource::Flag(true), "locked");
        match candidates.into_iter().min_by_key(|&(rank, _)| rank).map(|(_, meaning)| meaning) {
            actor @ Some(Meaning::Entry(LegendEntry::Actor(_))) => actor,
            Some(door @ Meaning::Entry(entry))
                if is_locked && entry.as_material() == self.materials.id("door") =>
            {
                self.definitions.get("locked_door").map(Meaning::Entry).or(Some(door))
            }
            other => flag_meaning.or(other),
        }
    }

    /// Resolves the labels of an object outside the terrain layers. There, a free-form name must
    /// be that of a material or a kind, so an object called `wall` is not taken for terrain.
    pub fn resolve_free_object(&self, labels: &Labels) -> Option<Meaning<'_>> {
        let legend_meaning = self.find_in_legend(labels).map(Meaning::Entry);
        legend_meaning.or_else(|| {
            self.infer_meaning(labels, |label, _| self.find_definition(label).is_some())
        })
    }

    /// Resolves an element of a layer that is not terrain. A tile or an IntGrid value can only be
    /// an actor, and only through the legend. An object with no meaning or class of its own is the
    /// actor that its layer names, unless it is a path.
    pub fn resolve_object(&self, object: &MapObject, layer: &MapLayer) -> Option<Meaning<'_>> {
        let labels = &object.labels;
        let legend_entry =
            self.find_in_legend(labels).or_else(|| self.find_in_legend(&layer.labels));
        if layer.layer_type != LayerType::Objects {
            return legend_entry.map(Meaning::Entry).filter(Meaning::is_actor);
        }
        if let Some(meaning) = legend_entry.map(Meaning::Entry).or(self.resolve_free_object(labels))
        {
            return Some(meaning);
        }
        let is_path = object.size == Vec2::ZERO && !object.shapes.is_empty();
        let has_class =
            labels.iter().any(|label| label.source == LabelSource::Class && label.depth == 0);
        if is_path || has_class {
            return None;
        }
        let meaning = self.infer_meaning(&layer.labels, |_, _| true).filter(Meaning::is_actor)?;
        // A layer named `Player` often holds everything that is drawn at the player's depth.
        let is_anonymous_point = object.shapes.is_empty() && labels.get_display_name().is_none();
        if self.is_player(meaning) && layer.objects.len() > 1 && !is_anonymous_point {
            return None;
        }
        Some(meaning)
    }

    pub fn is_player(&self, meaning: Meaning) -> bool {
        let Meaning::Entry(LegendEntry::Actor(actor)) = meaning else { return false };
        get_player_kind(actor.get_ref(), self.kinds).is_some()
    }

    /// Returns whether a class or a true flag, as opposed to a name, selects `material`.
    pub fn declares_material(&self, labels: &Labels, material: MaterialId) -> bool {
        labels.iter().any(|label| {
            matches!(label.source, LabelSource::Class | LabelSource::Flag(true))
                && self.interpret_label(label).and_then(Meaning::as_material) == Some(material)
        })
    }

    /// Returns the materials that a false flag, such as `lava = false`, excludes.
    pub fn list_denied_materials(&self, labels: &Labels) -> Vec<MaterialId> {
        let false_flags = labels.iter().filter(|label| label.source == LabelSource::Flag(false));
        false_flags.filter_map(|label| self.interpret_label(label)?.as_material()).collect()
    }

    pub fn interpret_label(&self, label: &Label) -> Option<Meaning<'_>> {
        let name = &*label.normalized_text;
        if label.source == LabelSource::Id {
            None
        } else if let Some(entry) = self.find_definition(label).or(self.synonyms.get(name)) {
            Some(Meaning::Entry(entry))
        } else if COLLISION_NAMES.contains(&name) {
            Some(Meaning::Collision)
        } else if GROUND_NAMES.contains(&name) {
            Some(Meaning::Ground)
        } else {
            label.marks_decoration().then_some(Meaning::Decoration)
        }
    }

    pub fn is_solid(&self, material: MaterialId) -> bool {
        self.materials.get(material).blocks_bodies
    }

    /// Returns whether a body can stand on `material`.
    pub fn is_support(&self, material: MaterialId) -> bool {
        self.is_solid(material) || self.materials.get(material).platform
    }

    fn find_definition(&self, label: &Label) -> Option<&LegendEntry> {
        self.definitions
            .get(&label.text.to_lowercase())
            .or_else(|| self.definitions.get(&*label.normalized_text))
    }
}

impl Meaning<'_> {
    pub fn is_actor(&self) -> bool {
        matches!(self, Self::Entry(LegendEntry::Actor(_)))
    }

    pub fn as_material(self) -> Option<MaterialId> {
        match self {
            Self::Entry(entry) => entry.as_material(),
            _ => None,
        }
    }
}

/// Returns the kind of `actor` if it is a player.
pub(super) fn get_player_kind<'a>(actor: &ActorTable, kinds: &'a Kinds) -> Option<&'a Kind> {
    let kind = kinds.get(kinds.id(actor.kind.get_ref())?);
    kind.player.then_some(kind)
}

/// Checks that every legend key is a name in `document`, so that a misspelled key is reported
/// instead of having no effect.
pub(super) fn check_legend_keys<'a>(
    document: &MapDocument,
    keys: impl Iterator<Item = &'a SpannedString>,
) -> LoadResult<()> {
    let mut keys = keys.peekable();
    if keys.peek().is_none() {
        return Ok(());
    }
    let objects = document.layers.iter().flat_map(|layer| &layer.objects);
    let shape_labels = objects.clone().flat_map(|object| object.shapes.iter());
    let names = objects
        .map(|object| &object.labels)
        .chain(shape_labels.map(|shape| &shape.labels))
        .chain(document.layers.iter().map(|layer| &layer.labels))
        .flat_map(|labels| labels.iter().map(|label| &*label.text))
        .chain(document.defined_names.iter().map(String::as_str));
    let mut names_by_lower_case = BTreeMap::new();
    for name in names.filter(|name| !name.is_empty()) {
        names_by_lower_case.insert(name.to_lowercase(), name);
    }
    for key in keys {
        if !names_by_lower_case.contains_key(&key.get_ref().to_lowercase()) {
            let valid_names = names_by_lower_case.into_values();
            return Err(SpannedError::unknown_name("layer, value or object", key, valid_names));
        }
    }
    Ok(())
}
