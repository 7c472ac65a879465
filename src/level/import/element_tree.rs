//! A tree of TMX elements, built from a Tiled file in either XML or JSON format.

use std::collections::BTreeMap;

use parry2d::glamx::Vec2;
use roxmltree::{Document, ParsingOptions};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::ImportResult;
use super::limits::check_limit;

const MAX_NESTING_DEPTH: usize = 32;
/// Limits the attributes of one XML element, because the parser's duplicate check is quadratic.
/// Tiled writes about 20 at most.
const MAX_ATTRIBUTE_COUNT: u32 = 256;
/// Limits the XML namespace bindings, whose lookup is also quadratic. Tiled needs none.
const MAX_NAMESPACE_COUNT: u32 = 256;
/// Limits the memory of the tree, to which each tag, attribute, JSON object or key adds at most
/// about 320 bytes.
const MAX_NODE_COUNT: usize = 3_000_000;

/// The members of a JSON object. They are parsed on demand, so tile data is never a list of values.
pub(super) type JsonFields<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Default)]
pub(super) struct Element {
    pub tag: Box<str>,
    attributes: Vec<(Box<str>, Box<str>)>,
    /// The text content, without surrounding whitespace.
    pub text: String,
    pub children: Vec<Element>,
}

#[derive(Deserialize)]
struct JsonPoint {
    x: f32,
    y: f32,
}

impl Element {
    /// Parses a map, a tileset or a template, whose root element must be `expected_tag`.
    /// `node_count` is the running total for all files of the map.
    pub fn parse(text: &str, expected_tag: &str, node_count: &mut usize) -> ImportResult<Self> {
        let text = text.trim_start();
        let is_json = text.starts_with('{');
        *node_count += text.matches(if is_json { ['{', ':'] } else { ['<', '='] }).count();
        check_limit("the number of tags, attributes and keys", *node_count, MAX_NODE_COUNT)?;
        let root = if is_json { Self::parse_json(text)? } else { Self::parse_xml(text)? };
        if *root.tag != *expected_tag {
            let cause =
                format!("expected a Tiled {expected_tag}, but the root element is `{}`", root.tag);
            return Err(cause.into());
        }
        Ok(root)
    }

    /// Returns `None` for a missing or empty attribute.
    pub fn get_attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| **key == *name)?;
        (!value.is_empty()).then_some(value)
    }

    pub fn get_number(&self, name: &str, default: f32) -> ImportResult<f32> {
        self.get_attribute(name).map_or(Ok(default), |text| parse_number(name, text))
    }

    pub fn get_vector(&self, x_name: &str, y_name: &str, default: Vec2) -> ImportResult<Vec2> {
        Ok(Vec2::new(self.get_number(x_name, default.x)?, self.get_number(y_name, default.y)?))
    }

    /// Returns a required attribute that is a non-negative integer.
    pub fn get_integer(&self, name: &str) -> ImportResult<u32> {
        let text = self.get_attribute(name).unwrap_or_default();
        text.trim().parse().map_err(|_| {
            format!("`{name}` of `{}` must be an unsigned integer, found `{text:.20}`", self.tag)
                .into()
        })
    }

    pub fn iter_children(&self, tag: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| *child.tag == *tag)
    }

    pub fn find_child(&self, tag: &str) -> Option<&Self> {
        self.iter_children(tag).next()
    }

    fn new(tag: &str) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }

    fn add_attribute(&mut self, name: &str, value: &str) {
        self.attributes.push((name.into(), value.into()));
    }

    fn parse_xml(text: &str) -> ImportResult<Self> {
        let options = ParsingOptions {
            // Old versions of Tiled write a DOCTYPE. One that declares entities is rejected,
            // because their expansion could exceed the limit on file size.
            allow_dtd: !text.contains("<!ENTITY"),
            attributes_limit: MAX_ATTRIBUTE_COUNT,
            namespaces_limit: MAX_NAMESPACE_COUNT,
            ..ParsingOptions::default()
        };
        let document = Document::parse_with_options(text, options)
            .map_err(|error| format!("invalid XML: {error}"))?;
        Self::from_xml(document.root_element(), 0)
    }

    fn from_xml(node: roxmltree::Node, depth: usize) -> ImportResult<Self> {
        check_limit("the nesting depth", depth, MAX_NESTING_DEPTH)?;
        let mut element = Self::new(node.tag_name().name());
        element.attributes =
            node.attributes().map(|pair| (pair.name().into(), pair.value().into())).collect();
        element.children.reserve_exact(node.children().filter(|child| child.is_element()).count());
        for child in node.children() {
            if child.is_element() {
                element.children.push(Self::from_xml(child, depth + 1)?);
            } else if child.is_text() {
                element.text += child.text().unwrap_or_default().trim();
            }
        }
        element.attributes.shrink_to_fit();
        Ok(element)
    }

    fn parse_json(text: &str) -> ImportResult<Self> {
        let root: JsonFields = serde_json::from_str(text)?;
        let tag = if root.contains_key("layers") {
            "map"
        } else if root.contains_key("object") {
            "template"
        } else if root.contains_key("tilewidth") {
            "tileset"
        } else {
            return Err("the JSON is neither a Tiled map nor an LDtk project".into());
        };
        Self::from_json(tag, root, 0)
    }

    /// Converts a JSON object to the `tag` element that Tiled writes for the same data in XML.
    fn from_json(tag: &str, mut fields: JsonFields, depth: usize) -> ImportResult<Self> {
        check_limit("the nesting depth", depth, MAX_NESTING_DEPTH)?;
        let mut element = Self::new(tag);
        // The `type` of a layer is its XML tag, whereas that of an object or a tile is its class.
        if tag == "layer"
            && let Some(layer_type) = fields.remove("type").map(format_scalar)
            && layer_type != "tilelayer"
        {
            element.tag = layer_type.into();
        }
        // JSON stores tile data and images in the element's own fields, and XML in a child element.
        let mut data = Self::new("data");
        let mut image = Self::new("image");
        let convert = |child_tag: &str, child| Self::from_json(child_tag, child, depth + 1);
        for (key, &value) in fields.iter().filter(|(_, value)| value.get() != "null") {
            let is_array = value.get().starts_with('[');
            match key.as_str() {
                "layers" | "tilesets" | "objects" | "tiles" | "chunks" if is_array => {
                    let parent = if key == "chunks" { &mut data } else { &mut element };
                    for child in parse_member::<Vec<_>>(key, value)? {
                        parent.children.push(convert(key.trim_end_matches('s'), child)?);
                    }
                }
                // Before Tiled 1.2, tiles and their properties were in two objects keyed by id.
                "tiles" | "tileproperties" => {
                    for (id, child) in parse_member::<JsonFields>(key, value)? {
                        let tile_fields = match key.as_str() {
                            "tiles" => parse_member(key, child)?,
                            _ => JsonFields::from([("properties".into(), child)]),
                        };
                        let mut tile = convert("tile", tile_fields)?;
                        tile.add_attribute("id", &id);
                        element.children.push(tile);
                    }
                }
                "properties" => element.children.push(Self::from_json_properties(value, depth)?),
                "object" | "objectgroup" | "tileoffset" | "tileset" => {
                    element.children.push(convert(key, parse_member(key, value)?)?);
                }
                "ellipse" | "capsule" | "point" | "text" if value.get() != "false" => {
                    element.children.push(Self::new(key));
                }
                "polygon" | "polyline" => {
                    let points: Vec<JsonPoint> = parse_member(key, value)?;
                    let text: String =
                        points.iter().map(|point| format!("{},{} ", point.x, point.y)).collect();
                    let mut shape = Self::new(key);
                    shape.add_attribute("points", &text);
                    element.children.push(shape);
                }
                "data" if is_array => {
                    data.text = value.get().trim_matches(['[', ']']).trim().into()
                }
                "data" => data.text = format_scalar(value),
                "encoding" | "compression" => data.add_attribute(key, &format_scalar(value)),
                "image" => image.add_attribute("source", &format_scalar(value)),
                "imagewidth" => image.add_attribute("width", &format_scalar(value)),
                "imageheight" => image.add_attribute("height", &format_scalar(value)),
                _ => element.add_attribute(key, &format_scalar(value)),
            }
        }
        if tag == "chunk" {
            element.text = data.text;
        } else if !data.text.is_empty() || fields.contains_key("chunks") {
            // This is the default, because the first attribute of a name takes precedence.
            data.add_attribute("encoding", "csv");
            element.children.push(data);
        }
        if !image.attributes.is_empty() {
            element.children.push(image);
        }
        element.children.shrink_to_fit();
        element.attributes.shrink_to_fit();
        Ok(element)
    }

    /// Converts a list of properties, or an object keyed by their names. The second form holds the
    /// members of a class-typed property, and all properties before Tiled 1.2.
    fn from_json_properties(json: &RawValue, depth: usize) -> ImportResult<Self> {
        check_limit("the nesting depth", depth, MAX_NESTING_DEPTH)?;
        let mut properties = Self::new("properties");
        let mut add_property = |name: &str, value: &RawValue, custom_type: &str| {
            let mut property = Self::new("property");
            if value.get().starts_with('{') {
                property.children = vec![Self::from_json_properties(value, depth + 1)?];
            } else {
                property.attributes = vec![
                    ("name".into(), name.into()),
                    ("value".into(), format_scalar(value).into()),
                ];
                if !custom_type.is_empty() {
                    property.add_attribute("propertytype", custom_type);
                }
            }
            properties.children.push(property);
            ImportResult::Ok(())
        };
        if json.get().starts_with('{') {
            for (name, value) in parse_member::<JsonFields>("properties", json)? {
                add_property(&name, value, "")?;
            }
        } else {
            for fields in parse_member::<Vec<JsonFields>>("properties", json)? {
                let get_field = |key: &str| fields.get(key).copied().unwrap_or(RawValue::NULL);
                let name = format_scalar(get_field("name"));
                add_property(&name, get_field("value"), &format_scalar(get_field("propertytype")))?;
            }
        }
        Ok(properties)
    }
}

/// Parses `text`, the value of the attribute `name`.
pub(super) fn parse_number(name: &str, text: &str) -> ImportResult<f32> {
    match text.trim().parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(format!("`{name}` must be a finite number, found `{text:.20}`").into()),
    }
}

fn parse_member<'a, T: Deserialize<'a>>(key: &str, value: &'a RawValue) -> ImportResult<T> {
    serde_json::from_str(value.get()).map_err(|error| format!("{error} of `{key}`").into())
}

/// Formats a JSON value as a TMX attribute. Nulls, arrays and objects become the empty string.
pub(super) fn format_scalar(value: &RawValue) -> String {
    match value.get() {
        text @ ("true" | "false") => text.into(),
        text if text.starts_with('"') => serde_json::from_str(text).unwrap_or_default(),
        text if text.starts_with(['[', '{', 'n']) => String::new(),
        // `2.0` becomes `2`, which also parses as an integer.
        number => number.trim_end_matches(".0").into(),
    }
}
