//! Resolves each object of a document to an actor, or each of its shapes to a material.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use toml::Spanned;

use super::error::{ImportError, ImportResult, create_selection_error, format_name_list};
use super::labels::{LabelSource, Labels};
use super::layer_selection::{ClassifiedLayer, LayerRole, has_marked_tiles};
use super::map_document::{LayerType, MapLayer, MapObject, MapShape};
use super::name_mapping::{Meaning, NameMapping};
use crate::level::schema::ActorTable;
use crate::level::terrain_context::LegendEntry;
use crate::terrain::MaterialId;

pub(super) struct ResolvedActor<'a> {
    pub object: &'a MapObject,
    pub actor: &'a Rc<Spanned<ActorTable>>,
}

pub(super) struct ResolvedTerrain<'a> {
    pub layer: &'a MapLayer,
    pub object: &'a MapObject,
    /// The shapes that are not air.
    pub shapes: Vec<(&'a MapShape, MaterialId)>,
}

pub(super) struct ObjectResolver<'a> {
    mapping: &'a NameMapping<'a>,
    path: &'a Path,
    pub actors: Vec<ResolvedActor<'a>>,
    /// In drawing order.
    pub terrain: Vec<ResolvedTerrain<'a>>,
    /// The names of the omitted layers that might be terrain.
    pub ignored_layers: BTreeSet<&'a str>,
    /// The names of the omitted objects and tiles that might be terrain or actors.
    pub ignored_objects: BTreeSet<&'a str>,
    /// The unknown classes and tags whose elements got the default solid material.
    pub defaulted_names: BTreeSet<&'a str>,
}

impl<'a> ObjectResolver<'a> {
    /// Resolves the objects of `layers`, of which `terrain_layers` are drawn last and in order.
    pub fn resolve_layers(
        layers: &[ClassifiedLayer<'a>],
        terrain_layers: &[ClassifiedLayer<'a>],
        mapping: &'a NameMapping,
        path: &'a Path,
    ) -> ImportResult<Self> {
        let mut resolver = Self {
            mapping,
            path,
            actors: Vec::new(),
            terrain: Vec::new(),
            ignored_layers: BTreeSet::new(),
            ignored_objects: BTreeSet::new(),
            defaulted_names: BTreeSet::new(),
        };
        for entry in layers {
            if !entry.is_in(terrain_layers) {
                resolver.add_other_layer(entry)?;
            }
        }
        let has_other_ground = has_ground_besides_platforms(terrain_layers, mapping);
        for entry in terrain_layers {
            let material = match entry.role {
                LayerRole::Mapped(id) => Some(id),
                LayerRole::Platforms(id) if has_other_ground => Some(id),
                // The only terrain layer is ground, even if it has a name such as `Ladders`.
                LayerRole::Material(id) if terrain_layers.len() > 1 || mapping.is_solid(id) => {
                    Some(id)
                }
                LayerRole::Material(id) if mapping.declares_material(&entry.layer.labels, id) => {
                    Some(id)
                }
                _ => None,
            };
            resolver.add_terrain_layer(entry, material)?;
        }
        Ok(resolver)
    }

    /// Adds the actors of a layer that is not terrain, and those objects that are terrain by their
    /// own labels.
    fn add_other_layer(&mut self, entry: &ClassifiedLayer<'a>) -> ImportResult<()> {
        let ClassifiedLayer { layer, role } = *entry;
        let is_decoration = matches!(role, LayerRole::Excluded | LayerRole::Decoration);
        let is_omitted = role == LayerRole::Mapped(MaterialId::AIR) || is_decoration;
        for object in &layer.objects {
            let labels = &object.labels;
            let is_mapped = self.mapping.find_in_legend(labels).is_some();
            let collides = labels.get_declared_collision();
            let meaning = self.mapping.resolve_object(object, layer);
            if let Some(Meaning::Entry(LegendEntry::Actor(actor))) = meaning {
                if is_mapped || !layer.has_parallax {
                    self.actors.push(ResolvedActor { object, actor });
                }
            } else if layer.layer_type != LayerType::Objects {
                // In a layer that is decoration only by name, a declaration is a conflict.
                let has_conflict = role == LayerRole::Decoration && collides == Some(true);
                let is_air = self.mapping.find_in_legend(labels).and_then(LegendEntry::as_material)
                    == Some(MaterialId::AIR);
                if !is_air && (has_conflict || !is_omitted) {
                    self.ignored_layers.insert(&layer.name);
                }
            } else if is_omitted {
                // An object overrides its layer by its own labels, but not by those of its tile.
                let overrides_layer = is_mapped || labels.declares_own_collision();
                if overrides_layer && !layer.has_parallax {
                    self.add_shapes(layer, object, meaning, None)?;
                } else if role == LayerRole::Decoration && meaning.is_none() {
                    self.ignored_objects.extend(labels.get_display_name());
                }
            } else if meaning.is_some() || collides == Some(true) {
                if meaning.is_none() && !object.shapes.is_empty() {
                    self.defaulted_names.extend(labels.get_display_name());
                }
                self.add_shapes(layer, object, meaning, None)?;
            } else if let Some(name) = labels.get_display_name() {
                self.ignored_objects.insert(name);
            } else {
                self.ignored_layers.insert(&layer.name);
            }
        }
        Ok(())
    }

    /// `layer_material` is the material of the elements that have none of their own.
    fn add_terrain_layer(
        &mut self,
        entry: &ClassifiedLayer<'a>,
        layer_material: Option<MaterialId>,
    ) -> ImportResult<()> {
        let ClassifiedLayer { layer, role } = *entry;
        // Where tiles are marked as colliding, an engine collides with no others.
        let requires_mark = layer_material.is_none()
            && !matches!(role, LayerRole::Collision | LayerRole::DeclaredSolid)
            && has_marked_tiles(layer);
        let mut unresolved_names = Vec::new();
        for object in &layer.objects {
            let labels = &object.labels;
            let meaning = self
                .find_meaning(labels)
                .or_else(|| self.mapping.resolve_object(object, layer).filter(Meaning::is_actor));
            if let Some(Meaning::Entry(LegendEntry::Actor(actor))) = meaning {
                self.actors.push(ResolvedActor { object, actor });
                continue;
            }
            let name = labels.get_display_name().or(labels.get_id()).unwrap_or(&layer.name);
            let is_unknown = meaning.is_none() && labels.get_declared_collision().is_none();
            if is_unknown && layer.layer_type == LayerType::IntGrid {
                let is_only_unnamed_value = layer.objects.len() == 1 && name.parse::<u32>().is_ok();
                if !is_only_unnamed_value && !matches!(role, LayerRole::Mapped(_)) {
                    unresolved_names.push(name);
                    continue;
                }
            }
            let has_labelled_shape =
                object.shapes.iter().any(|shape| self.find_meaning(&shape.labels).is_some());
            if is_unknown && (object.shapes.is_empty() || (requires_mark && !has_labelled_shape)) {
                self.ignored_objects.insert(name);
            } else {
                self.add_shapes(layer, object, meaning, layer_material)?;
            }
        }
        if unresolved_names.is_empty() {
            return Ok(());
        }
        Err(self.create_material_error(layer, &unresolved_names))
    }

    /// Resolves the labels of an element that is terrain unless they say otherwise.
    fn find_meaning(&self, labels: &Labels) -> Option<Meaning<'a>> {
        let legend_meaning = self.mapping.find_in_legend(labels).map(Meaning::Entry);
        legend_meaning.or_else(|| {
            self.mapping.infer_meaning(labels, |_, meaning| !matches!(meaning, Meaning::Decoration))
        })
    }

    /// Adds the shapes of `object`, whose own labels have `object_meaning`.
    fn add_shapes(
        &mut self,
        layer: &'a MapLayer,
        object: &'a MapObject,
        object_meaning: Option<Meaning<'a>>,
        layer_material: Option<MaterialId>,
    ) -> ImportResult<()> {
        let mapping = self.mapping;
        let mapped_material =
            mapping.find_in_legend(&object.labels).and_then(LegendEntry::as_material);
        let object_collides = object.labels.get_declared_collision();
        let denied_materials = mapping.list_denied_materials(&object.labels);
        let is_generic = matches!(object_meaning, Some(Meaning::Collision | Meaning::Ground));
        let layer_material = layer_material
            .filter(|&id| !denied_materials.contains(&id) && (!is_generic || mapping.is_solid(id)));

        let mut shapes = Vec::new();
        for shape in object.shapes.iter() {
            let shape_entry = mapping.find_in_legend(&shape.labels);
            if let Some(id) = shape_entry.and_then(LegendEntry::as_material).or(mapped_material) {
                shapes.push((shape, id));
                continue;
            }
            let shape_meaning = self.find_meaning(&shape.labels);
            let denied_by_shape = mapping.list_denied_materials(&shape.labels);
            let is_solid_shape =
                matches!(shape_meaning, Some(Meaning::Collision | Meaning::Ground));
            let is_allowed = |id: &MaterialId| {
                !denied_by_shape.contains(id) && (!is_solid_shape || mapping.is_solid(*id))
            };
            let own_material = shape_meaning
                .and_then(Meaning::as_material)
                .or(object_meaning.and_then(Meaning::as_material).filter(is_allowed));
            let material = own_material.or(layer_material.filter(is_allowed));
            let collides = shape.labels.get_declared_collision().or(object_collides);
            if collides == Some(false) {
                // Ladders, lava and a one-way tile are terrain although they are not solid.
                let passable_material = material.filter(|&id| {
                    !mapping.is_solid(id) && (own_material.is_some() || !mapping.is_support(id))
                });
                shapes.extend(passable_material.map(|id| (shape, id)));
                continue;
            }
            if material.is_none() && shape_meaning.is_none() && collides.is_none() {
                self.add_defaulted_names(&shape.labels);
                if object_meaning.is_none() {
                    self.add_defaulted_names(&object.labels);
                }
            }
            let Some(id) = material.or(mapping.default_solid) else {
                let name = object.labels.get_display_name().unwrap_or(&layer.name);
                return Err(self.create_material_error(layer, &[name]));
            };
            shapes.push((shape, id));
        }
        shapes.retain(|&(_, id)| id != MaterialId::AIR);
        if !shapes.is_empty() {
            self.terrain.push(ResolvedTerrain { layer, object, shapes });
        }
        Ok(())
    }

    fn add_defaulted_names(&mut self, labels: &'a Labels) {
        for label in labels.iter() {
            let is_declaration =
                matches!(label.source, LabelSource::Class | LabelSource::Flag(true));
            if is_declaration
                && !label.text.is_empty()
                && self.mapping.interpret_label(label).is_none()
            {
                self.defaulted_names.insert(&label.text);
            }
        }
    }

    /// Lists the choices for `names`, which must not be empty, without suggesting one.
    fn create_material_error(&self, layer: &MapLayer, names: &[&str]) -> ImportError {
        let materials = format_name_list(self.mapping.materials.iter().map(|(_, name, _)| name));
        let subject = format!(
            "a kind or a material ({materials}) for {} in `{}`",
            format_name_list(names.iter().copied()),
            layer.name
        );
        let example = format!("legend = {{ {:?} = \"MATERIAL\" }}", names[0]);
        create_selection_error(self.path, &subject, &example)
    }
}

/// Returns whether the layers named `Platforms` are additions to other ground: a layer that is
/// marked as ground, or solid layers that have a larger area.
fn has_ground_besides_platforms(layers: &[ClassifiedLayer], mapping: &NameMapping) -> bool {
    let mut platform_area = 0.0;
    let mut solid_area = 0.0;
    for ClassifiedLayer { layer, role } in layers {
        match *role {
            LayerRole::Collision | LayerRole::Ground => return true,
            LayerRole::Platforms(_) => platform_area += layer.compute_area(),
            LayerRole::Mapped(id) | LayerRole::Material(id) if !mapping.is_solid(id) => {}
            _ => solid_area += layer.compute_area(),
        }
    }
    solid_area > 0.0 && solid_area >= platform_area
}
