//! Converts a Tiled map, with its tilesets and templates, to a [`MapDocument`].

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use image::{ImageFormat, ImageReader};
use parry2d::glamx::{Affine2, Vec2};

use super::element_tree::Element;
use super::error::{ImportResult, add_path_context};
use super::file_reader::ImportFileReader;
use super::labels::{LabelSource, Labels};
use super::limits::{ImportBudget, check_limit, check_object_count};
use super::map_document::{BoundingBox, LayerType, MapDocument, MapLayer, MapObject, MapShape};
use super::tile_data::{decode_tiles, parse_tile_id};
use super::tmx_geometry::{
    SHAPE_TAGS, TILE_ID_MASK, TilePlacement, compute_object_transform, convert_shape,
};

/// The maximum total number of cells in all tile layers.
const MAX_CELL_COUNT: usize = 1 << 23;
/// The largest deviation from 1 of a parallax factor that counts as none.
const PARALLAX_TOLERANCE: f32 = 1e-4;

/// The tilesets of a map or a template, by the global id of their first tile.
type TilesetTable = BTreeMap<u32, Rc<Tileset>>;

struct Tileset {
    name: String,
    tile_size: Vec2,
    placement: TilePlacement,
    /// The tiles that have an element of their own, untransformed and without ids, by local id.
    tiles: BTreeMap<u32, MapObject>,
}

struct Template {
    object: Element,
    tilesets: TilesetTable,
    byte_count: usize,
}

/// The state that a layer inherits from its groups.
struct LayerScope {
    labels: Labels,
    offset: Vec2,
    parallax: Vec2,
}

struct TiledReader<'a, 'resolver> {
    file_reader: &'a mut ImportFileReader<'resolver>,
    map_path: &'a Path,
    /// The size of a grid cell, in pixels.
    cell_size: Vec2,
    external_tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, Rc<Template>>,
    layers: Vec<MapLayer>,
    budget: ImportBudget,
    cell_count: usize,
    node_count: usize,
}

/// Reads a map in Tiled's XML or JSON format. `text` is the content of the file at `path`.
pub(super) fn read_tiled_map(
    path: &Path,
    text: &str,
    file_reader: &mut ImportFileReader,
) -> ImportResult<MapDocument> {
    let mut node_count = 0;
    let map = Element::parse(text, "map", &mut node_count)?;
    let orientation = map.get_attribute("orientation").unwrap_or("missing");
    if orientation != "orthogonal" {
        let cause =
            format!("`orientation` is {orientation:.20}, but only orthogonal maps are supported");
        return Err(cause.into());
    }
    let cell_size =
        Vec2::new(map.get_integer("tilewidth")? as f32, map.get_integer("tileheight")? as f32);
    let mut reader = TiledReader {
        file_reader,
        map_path: path,
        cell_size,
        external_tilesets: BTreeMap::new(),
        templates: BTreeMap::new(),
        layers: Vec::new(),
        budget: ImportBudget::default(),
        cell_count: 0,
        node_count,
    };
    let tilesets = reader.read_tilesets(&map, path)?;
    let scope = LayerScope { labels: Labels::default(), offset: Vec2::ZERO, parallax: Vec2::ONE };
    reader.add_layers(&map, &scope, &tilesets)?;

    let bounds = if matches!(map.get_attribute("infinite"), Some("1" | "true")) {
        compute_content_bounds(&reader.layers, cell_size)
    } else {
        let size = Vec2::new(map.get_integer("width")? as f32, map.get_integer("height")? as f32);
        BoundingBox { min: Vec2::ZERO, max: size * cell_size }
    };
    Ok(MapDocument {
        origin: bounds.min,
        size: bounds.size(),
        layers: reader.layers,
        defined_names: Vec::new(),
    })
}

impl TiledReader<'_, '_> {
    /// Reads the tilesets of a map or a template in the file at `path`.
    fn read_tilesets(&mut self, parent: &Element, path: &Path) -> ImportResult<TilesetTable> {
        let mut tilesets = TilesetTable::new();
        for element in parent.iter_children("tileset") {
            let tileset = match element.get_attribute("source") {
                None => self.convert_tileset(element, path)?,
                Some(source) => {
                    let tileset_path = self.file_reader.add_reference(path, source)?;
                    self.read_external_tileset(&tileset_path)
                        .map_err(|error| add_path_context(&tileset_path, error))?
                }
            };
            tilesets.insert(element.get_integer("firstgid")?, tileset);
        }
        Ok(tilesets)
    }

    fn read_external_tileset(&mut self, path: &Path) -> ImportResult<Rc<Tileset>> {
        if let Some(tileset) = self.external_tilesets.get(path) {
            return Ok(tileset.clone());
        }
        let text = self.file_reader.read_text(path)?;
        let element = Element::parse(&text, "tileset", &mut self.node_count)?;
        let tileset = self.convert_tileset(&element, path)?;
        self.external_tilesets.insert(path.into(), tileset.clone());
        Ok(tileset)
    }

    fn convert_tileset(&mut self, tileset: &Element, path: &Path) -> ImportResult<Rc<Tileset>> {
        self.budget.count_layer()?;
        self.add_image(tileset, path)?;
        let tile_size = tileset.get_vector("tilewidth", "tileheight", self.cell_size)?;
        let mut tiles = BTreeMap::new();
        for element in tileset.iter_children("tile") {
            let id = element.get_integer("id")?;
            let mut tile = self.convert_tile(element, tile_size, path)?;
            // A JSON tileset from before Tiled 1.2 lists a tile's properties separately.
            if let Some(MapObject { labels, .. }) = tiles.get(&id) {
                tile.labels.inherit(labels, 0);
            }
            self.budget.count_labels(&tile.labels)?;
            tiles.insert(id, tile);
            check_object_count(tiles.len())?;
        }
        Ok(Rc::new(Tileset {
            name: tileset.get_attribute("name").unwrap_or_default().into(),
            tile_size,
            placement: TilePlacement::from_tileset(tileset)?,
            tiles,
        }))
    }

    /// Records the image of `element`, which is in the file at `path`, and returns its path.
    fn add_image(&mut self, element: &Element, path: &Path) -> ImportResult<Option<PathBuf>> {
        let source = element.find_child("image").and_then(|image| image.get_attribute("source"));
        source.map(|source| self.file_reader.add_reference(path, source)).transpose()
    }

    /// Returns `None` if the file is not a readable PNG.
    fn read_image_size(&mut self, path: &Path) -> Option<Vec2> {
        // Once the size limit is exceeded, no more images are read.
        self.file_reader.count_bytes(0).ok()?;
        let bytes = Cursor::new(self.file_reader.read_bytes(path).ok()?);
        let (width, height) =
            ImageReader::with_format(bytes, ImageFormat::Png).into_dimensions().ok()?;
        Some(Vec2::new(width as f32, height as f32))
    }

    /// Returns an untransformed tile with its collision shapes, or with its box if it has none.
    fn convert_tile(
        &mut self,
        tile: &Element,
        mut size: Vec2,
        path: &Path,
    ) -> ImportResult<MapObject> {
        let image_path = self.add_image(tile, path)?;
        if let Some(image) = tile.find_child("image") {
            let has_size = [image, tile].iter().any(|owner| owner.get_attribute("width").is_some());
            if !has_size && let Some(image_path) = image_path {
                match self.read_image_size(&image_path) {
                    Some(image_size) => size = image_size,
                    None if self.file_reader.warnings.is_empty() => {
                        self.file_reader.warnings.push(format!(
                            "the image {} has no `width` and is not a readable PNG; each such tile \
                             has its tileset's tile size",
                            image_path.display()
                        ));
                    }
                    None => {}
                }
            }
            // The tile's own size selects a part of the image.
            size =
                tile.get_vector("width", "height", image.get_vector("width", "height", size)?)?;
        }
        let mut shapes = Vec::new();
        for element in
            tile.iter_children("objectgroup").flat_map(|list| list.iter_children("object"))
        {
            let object = self.convert_object(element, path, None)?;
            self.budget.count_object(&object)?;
            for shape in object.shapes.iter() {
                let points = shape.points.iter();
                shapes.push(MapShape {
                    points: points.map(|&point| object.transform.transform_point2(point)).collect(),
                    is_polygon: shape.is_polygon,
                    labels: object.labels.clone(),
                });
            }
        }
        let mut object = MapObject::from_box(read_labels(tile, None)?, size);
        if !shapes.is_empty() {
            object.shapes = shapes.into();
        }
        Ok(object)
    }

    /// Reads a template, and counts its size towards the limit for each use, because it is
    /// converted for each. `allows_tileset` is false for a tile's shape, which bounds the recursion.
    fn read_template(&mut self, path: &Path, allows_tileset: bool) -> ImportResult<Rc<Template>> {
        if let Some(template) = self.templates.get(path).cloned() {
            self.file_reader.count_bytes(template.byte_count)?;
            return Ok(template);
        }
        let text = self.file_reader.read_text(path)?;
        let root = Element::parse(&text, "template", &mut self.node_count)?;
        let has_tileset = root.find_child("tileset").is_some();
        if has_tileset && !allows_tileset {
            return Err("a tile's collision shape cannot use a template that has a tileset".into());
        }
        let tilesets = self.read_tilesets(&root, path)?;
        let mut objects = root.children.into_iter().filter(|child| &*child.tag == "object");
        let object = objects.next().ok_or("the template has no `object`")?;
        if let Some(nested_path) = object.get_attribute("template") {
            return Err(format!("a template cannot use the template {nested_path:?}").into());
        }
        let template = Rc::new(Template { object, tilesets, byte_count: text.len() });
        self.templates.insert(path.into(), template.clone());
        Ok(template)
    }

    /// Adds the descendant layers of a map or a group.
    fn add_layers(
        &mut self,
        parent: &Element,
        parent_scope: &LayerScope,
        tilesets: &TilesetTable,
    ) -> ImportResult<()> {
        for element in &parent.children {
            match &*element.tag {
                "imagelayer" => _ = self.add_image(element, self.map_path)?,
                "group" => {
                    let scope = self.create_scope(element, parent_scope)?;
                    self.add_layers(element, &scope, tilesets)?;
                }
                "layer" | "objectgroup" => {
                    self.add_layer(element, parent_scope, tilesets).map_err(|error| {
                        let name = element.get_attribute("name").unwrap_or_default();
                        format!("layer `{name:.100}`: {error}")
                    })?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn create_scope(&mut self, element: &Element, parent: &LayerScope) -> ImportResult<LayerScope> {
        self.budget.count_layer()?;
        let mut labels = read_labels(element, None)?;
        labels.inherit(&parent.labels, 1);
        self.budget.count_labels(&labels)?;
        Ok(LayerScope {
            labels,
            offset: parent.offset + element.get_vector("offsetx", "offsety", Vec2::ZERO)?,
            parallax: parent.parallax * element.get_vector("parallaxx", "parallaxy", Vec2::ONE)?,
        })
    }

    fn add_layer(
        &mut self,
        element: &Element,
        parent_scope: &LayerScope,
        tilesets: &TilesetTable,
    ) -> ImportResult<()> {
        let LayerScope { mut labels, offset, parallax } =
            self.create_scope(element, parent_scope)?;
        let layer_type =
            if &*element.tag == "layer" { LayerType::Tiles } else { LayerType::Objects };
        let mut objects = Vec::new();
        if layer_type == LayerType::Tiles {
            objects = self.convert_tile_layer(element, offset, tilesets)?;
        }
        for child in element.iter_children("object") {
            let mut object = self.convert_object(child, self.map_path, Some(tilesets))?;
            self.budget.count_object(&object)?;
            object.instance_offsets = vec![offset];
            if child.find_child("text").is_none() {
                objects.push(object);
            }
        }
        // An unnamed layer gets a name, so that messages and level files can refer to it.
        let default_name = format!("Layer {}", self.layers.len() + 1);
        if element.get_attribute("name").is_none() {
            labels.add(LabelSource::Name, &default_name)?;
        }
        self.layers.push(MapLayer {
            name: element.get_attribute("name").map_or(default_name, String::from),
            labels,
            tile_width: self.cell_size.x,
            has_parallax: !parallax.abs_diff_eq(Vec2::ONE, PARALLAX_TOLERANCE),
            layer_type,
            objects,
        });
        Ok(())
    }

    /// Returns one object for each distinct combination of a tile and its flips.
    fn convert_tile_layer(
        &mut self,
        layer: &Element,
        layer_offset: Vec2,
        tilesets: &TilesetTable,
    ) -> ImportResult<Vec<MapObject>> {
        let data = layer.find_child("data").ok_or("missing `data` element")?;
        let encoding = data.get_attribute("encoding").unwrap_or_default();
        let compression = data.get_attribute("compression").unwrap_or_default();
        // Each block is the element that has a position and a size, and the one that has its cells.
        let mut blocks: Vec<_> = data.iter_children("chunk").map(|chunk| (chunk, chunk)).collect();
        if blocks.is_empty() && !(data.text.is_empty() && data.children.is_empty()) {
            blocks.push((layer, data));
        }

        let mut offsets_by_id: BTreeMap<u32, Vec<Vec2>> = BTreeMap::new();
        for (block, cells) in blocks {
            let origin = block.get_vector("x", "y", Vec2::ZERO)?;
            let width = block.get_integer("width")? as usize;
            let count = width.saturating_mul(block.get_integer("height")? as usize);
            self.cell_count = self.cell_count.saturating_add(count);
            check_limit("the number of cells in all layers", self.cell_count, MAX_CELL_COUNT)?;
            for (index, id) in decode_tiles(cells, encoding, compression, count)?.iter().enumerate()
            {
                if id & TILE_ID_MASK == 0 {
                    continue;
                }
                // Tiled aligns a tile with the bottom-left corner of its cell.
                let corner = origin + Vec2::new((index % width) as f32, (index / width + 1) as f32);
                offsets_by_id.entry(*id).or_default().push(layer_offset + corner * self.cell_size);
                check_object_count(offsets_by_id.len())?;
            }
        }

        let mut objects = Vec::new();
        for (global_id, instance_offsets) in offsets_by_id {
            let (tile, placement) = find_tile(tilesets, global_id)?;
            self.budget.count_object(&tile)?;
            let target_size = if placement.fits_grid { self.cell_size } else { tile.size };
            let transform = placement.compute_transform(tile.size, global_id, target_size);
            objects.push(MapObject { transform, instance_offsets, ..tile });
        }
        Ok(objects)
    }

    /// Converts an object in the file at `path`. `tilesets` is `None` for a tile's collision shape.
    fn convert_object(
        &mut self,
        instance: &Element,
        path: &Path,
        tilesets: Option<&TilesetTable>,
    ) -> ImportResult<MapObject> {
        let mut template = None;
        if let Some(reference) = instance.get_attribute("template") {
            let template_path = self.file_reader.add_reference(path, reference)?;
            let result = self.read_template(&template_path, tilesets.is_some());
            template = Some(result.map_err(|error| add_path_context(&template_path, error))?);
        }
        let base = template.as_ref().map(|template| &template.object);
        let mut labels = read_labels(instance, base)?;
        let mut size = Vec2::ZERO;
        let mut rotation = 0.0;
        let mut shape = None;
        for element in base.into_iter().chain([instance]) {
            size = element.get_vector("width", "height", size)?;
            rotation = element.get_number("rotation", rotation)?;
            shape =
                element.children.iter().find(|child| SHAPE_TAGS.contains(&&*child.tag)).or(shape);
        }
        let transform =
            compute_object_transform(instance.get_vector("x", "y", Vec2::ZERO)?, rotation);

        // A global id refers to the tilesets of the file in which it is written.
        let template_tile = template.as_ref().and_then(|template| {
            template.object.get_attribute("gid").zip(Some(&template.tilesets))
        });
        let Some((id_text, tilesets)) =
            instance.get_attribute("gid").zip(tilesets).or(template_tile)
        else {
            let shapes = convert_shape(shape, size)?.into_iter().collect();
            return Ok(MapObject { labels, shapes, size, transform, instance_offsets: Vec::new() });
        };
        let global_id = parse_tile_id(id_text)?;
        let (tile, placement) = find_tile(tilesets, global_id)?;
        labels.inherit(&tile.labels, 1);
        let target_size = if size == Vec2::ZERO { tile.size } else { size };
        let transform = transform
            * Affine2::from_translation((Vec2::Y - placement.pivot) * target_size)
            * placement.compute_transform(tile.size, global_id, target_size);
        Ok(MapObject { labels, transform, ..tile })
    }
}

/// Returns the untransformed tile that has `global_id`, and the placement of its tileset.
fn find_tile(tilesets: &TilesetTable, global_id: u32) -> ImportResult<(MapObject, &TilePlacement)> {
    let unflipped_id = global_id & TILE_ID_MASK;
    let Some((first_id, tileset)) = tilesets.range(..=unflipped_id).next_back() else {
        return Err(format!("no tileset contains the global tile id {unflipped_id}").into());
    };
    let local_id = unflipped_id - first_id;
    let mut labels = Labels::default();
    labels.add_id(&tileset.name, local_id)?;
    let tile = match tileset.tiles.get(&local_id) {
        Some(tile) => {
            labels.inherit(&tile.labels, 0);
            MapObject { labels, ..tile.clone() }
        }
        None => MapObject::from_box(labels, tileset.tile_size),
    };
    Ok((tile, &tileset.placement))
}

/// Reads the name, the class and the properties of `element`, which override those of `template`.
fn read_labels(element: &Element, template: Option<&Element>) -> ImportResult<Labels> {
    let find_attribute = |names: &[&str]| {
        let mut sources = [element].into_iter().chain(template);
        sources.find_map(|source| names.iter().find_map(|name| source.get_attribute(name)))
    };
    let mut labels = Labels::default();
    labels.add(LabelSource::Name, find_attribute(&["name"]).unwrap_or_default())?;
    // Tiled 1.9 writes an object's class as `class`, and other versions as `type`.
    labels.add(LabelSource::Class, find_attribute(&["class", "type"]).unwrap_or_default())?;
    add_properties(&mut labels, element)?;
    if let Some(template) = template {
        let mut template_labels = Labels::default();
        add_properties(&mut template_labels, template)?;
        labels.inherit(&template_labels, 0);
    }
    Ok(labels)
}

/// Adds the properties of `element`, including the members of class-typed properties.
fn add_properties(labels: &mut Labels, element: &Element) -> ImportResult<()> {
    for property in element.iter_children("properties").flat_map(|list| &list.children) {
        if let Some(name) = property.get_attribute("name")
            && property.children.is_empty()
        {
            let value = property.get_attribute("value").unwrap_or(&property.text);
            labels.add_property(name, value, property.get_attribute("propertytype").is_some())?;
        }
        add_properties(labels, property)?;
    }
    Ok(())
}

/// Returns the bounds of all objects in an infinite map, expanded to whole cells.
fn compute_content_bounds(layers: &[MapLayer], cell_size: Vec2) -> BoundingBox {
    let corners = layers.iter().flat_map(|layer| &layer.objects).flat_map(|object| {
        let bounds = object.compute_bounds();
        let offsets = object.instance_offsets.iter();
        offsets.flat_map(move |&offset| [offset + bounds.min, offset + bounds.max])
    });
    let BoundingBox { min, max } = BoundingBox::from_points(corners);
    BoundingBox {
        min: (min / cell_size).floor() * cell_size,
        max: (max / cell_size).ceil() * cell_size,
    }
}
