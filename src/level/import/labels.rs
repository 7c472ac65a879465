//! The names, classes, properties and tags of a layer, an object, a tile or a shape.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::error::ImportResult;
use crate::level::limits::check_name_length;

/// The maximum number of labels that one element has, excluding those that it inherits.
const MAX_LABEL_COUNT: usize = 256;
/// The words that [`normalize_name`] removes, as in `mainPlayer` and `Ground Layer`.
const STOP_WORDS: [&str; 10] =
    ["entity", "has", "is", "layer", "main", "object", "point", "spawn", "start", "tile"];
/// The normalized names that mark collision geometry.
pub(super) const COLLISION_NAMES: &[&str] =
    &["collision", "collider", "solid", "collide", "collidable", "cancollide"];
/// The normalized names of the properties and tags that disable collision if they are true.
const PASSABLE_NAMES: &[&str] = &["passable", "nocollision", "nocollide", "nonsolid", "sensor"];
/// A name that contains one of these words marks decoration.
const DECORATION_WORDS: &[&str] =
    &["background", "backdrop", "bg", "deco", "decor", "decoration", "decorative", "parallax"];
/// The normalized names that mark decoration or pickups only if they are the whole name.
const DECORATION_NAMES: &[&str] = &["back", "sky", "scenery", "coin", "pickup", "collectible"];
/// A string property whose name ends in one of these words gives the element's type. `clas` is
/// `class` after [`split_words`].
const TYPE_WORDS: &[&str] = &["type", "kind", "clas", "material", "collision", "enemy"];
/// A property whose name contains one of these words describes something other than the element.
const REFERENCE_WORDS: &[&str] =
    &["loot", "drop", "content", "item", "reward", "target", "weapon", "key"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelSource {
    /// A tile id or an IntGrid value, which only a legend can map.
    Id,
    /// The free-form name of a layer or an object.
    Name,
    /// A class, an LDtk identifier or value group, or the value of a type property.
    Class,
    /// The name of a boolean property, with its value. A tag is a true flag.
    Flag(bool),
    /// The value of a `facing` or `direction` property.
    Facing,
}

#[derive(Clone)]
pub(super) struct Label {
    pub text: Rc<str>,
    /// `text` after [`normalize_name`].
    pub normalized_text: Rc<str>,
    pub source: LabelSource,
    /// The number of inheritance steps to the element that has the label: 0 for its own labels.
    pub depth: u8,
    /// The normalized name of the property that the label comes from, by which it is overridden.
    property_key: Option<Rc<str>>,
    is_decoration: bool,
}

/// The labels of one element, in order of increasing depth.
#[derive(Clone, Default)]
pub(super) struct Labels(Vec<Label>);

impl Label {
    /// Returns whether the label is a name, a class or a true flag that marks decoration.
    pub fn marks_decoration(&self) -> bool {
        self.is_decoration && self.source != LabelSource::Flag(false)
    }

    /// Returns whether the label declares that its element collides, or `None` if it declares
    /// neither. A free-form name declares nothing.
    fn get_declared_collision(&self) -> Option<bool> {
        let is_collision = COLLISION_NAMES.contains(&&*self.normalized_text);
        let is_passable = PASSABLE_NAMES.contains(&&*self.normalized_text);
        match self.source {
            LabelSource::Flag(value) if is_collision => Some(value),
            LabelSource::Flag(value) if is_passable => Some(!value),
            LabelSource::Class if is_collision => Some(true),
            LabelSource::Class | LabelSource::Flag(true) if is_passable || self.is_decoration => {
                Some(false)
            }
            _ => None,
        }
    }
}

impl Labels {
    /// Appends a label, unless `text` is empty.
    pub fn add(&mut self, source: LabelSource, text: &str) -> ImportResult<()> {
        if text.is_empty() { Ok(()) } else { self.push_label(source, text, None) }
    }

    /// Appends the labels `SCOPE:ID` and `ID`.
    pub fn add_id(&mut self, scope: &str, id: u32) -> ImportResult<()> {
        self.add(LabelSource::Id, &format!("{scope}:{id}"))?;
        self.add(LabelSource::Id, &id.to_string())
    }

    /// Appends the label that a property gives, if any. Booleans are flags. The value of an enum,
    /// or of a string property such as `type`, is a class.
    pub fn add_property(&mut self, name: &str, value: &str, is_enum: bool) -> ImportResult<()> {
        check_name_length(name)?;
        let words = split_words(name);
        let key = normalize_name(name);
        let is_collision = COLLISION_NAMES.contains(&key.as_str());
        let is_type = words.last().is_some_and(|word| TYPE_WORDS.contains(&word.as_str()));
        let is_reference = words.iter().any(|word| REFERENCE_WORDS.contains(&word.as_str()));
        let (source, text) = match value.to_ascii_lowercase().as_str() {
            "true" => (LabelSource::Flag(true), name),
            "false" => (LabelSource::Flag(false), name),
            "1" | "yes" if is_collision => (LabelSource::Flag(true), name),
            "0" | "no" | "none" if is_collision => (LabelSource::Flag(false), name),
            _ if key == "facing" || key == "direction" => (LabelSource::Facing, value),
            _ if (is_enum || is_type) && !is_reference => (LabelSource::Class, value),
            _ => return Ok(()),
        };
        self.push_label(source, text, Some(key.into()))
    }

    fn push_label(
        &mut self,
        source: LabelSource,
        text: &str,
        property_key: Option<Rc<str>>,
    ) -> ImportResult<()> {
        check_name_length(text)?;
        if self.0.len() == MAX_LABEL_COUNT {
            let cause = format!(
                "`{text}` exceeds the limit of {MAX_LABEL_COUNT} names, tags and properties of one \
                 element"
            );
            return Err(cause.into());
        }
        let words = split_words(text);
        let has_word = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let normalized_text: Rc<str> = normalize_name(text).into();
        let is_decoration = DECORATION_NAMES.contains(&&*normalized_text)
            || (has_word(DECORATION_WORDS) && !has_word(COLLISION_NAMES));
        let text = text.into();
        self.0.push(Label { text, normalized_text, source, depth: 0, property_key, is_decoration });
        Ok(())
    }

    /// Appends the labels of `parent`, except for the properties that `self` overrides.
    /// `depth_step` is 0 for a template, whose labels count as the instance's own, and otherwise 1.
    pub fn inherit(&mut self, parent: &Self, depth_step: u8) {
        let own_keys: BTreeSet<_> =
            self.0.iter().filter_map(|label| label.property_key.clone()).collect();
        for label in &parent.0 {
            if label.property_key.as_ref().is_none_or(|key| !own_keys.contains(key)) {
                self.0.push(Label { depth: label.depth + depth_step, ..label.clone() });
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Label> {
        self.0.iter()
    }

    /// Returns the most specific declaration of whether the element collides. At equal depth, a
    /// property takes precedence over a class.
    pub fn get_declared_collision(&self) -> Option<bool> {
        self.iter()
            .filter(|label| label.get_declared_collision().is_some())
            .min_by_key(|label| (label.depth, label.source == LabelSource::Class))?
            .get_declared_collision()
    }

    /// Returns whether a label that is not inherited declares that the element collides.
    pub fn declares_own_collision(&self) -> bool {
        self.iter().any(|label| label.depth == 0 && label.get_declared_collision() == Some(true))
    }

    /// Returns whether a label from `source` has the text `normalized_text`.
    pub fn contains(&self, source: LabelSource, normalized_text: &str) -> bool {
        self.iter()
            .any(|label| label.source == source && *label.normalized_text == *normalized_text)
    }

    /// Returns the first name or class.
    pub fn get_display_name(&self) -> Option<&str> {
        let label = self.iter().find(|label| {
            matches!(label.source, LabelSource::Name | LabelSource::Class) && !label.text.is_empty()
        })?;
        Some(&label.text)
    }

    /// Returns the tile id or the IntGrid value, without its tileset or layer.
    pub fn get_id(&self) -> Option<&str> {
        let label = self.iter().filter(|label| label.source == LabelSource::Id).last()?;
        Some(&label.text)
    }
}

/// Concatenates the words of `name`, except for [`STOP_WORDS`]. For example, `PlayerStart_2`
/// becomes `player`.
pub(super) fn normalize_name(name: &str) -> String {
    split_words(name).into_iter().filter(|word| !STOP_WORDS.contains(&word.as_str())).collect()
}

/// Splits `name` into lower-case words without plural endings.
fn split_words(name: &str) -> Vec<String> {
    let mut lower_case = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_uppercase() {
            lower_case.push(' ');
        }
        lower_case.extend(character.to_lowercase());
        follows_lower_case = character.is_lowercase();
    }
    lower_case
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(|word| match word.strip_suffix('s') {
            Some(singular) if !STOP_WORDS.contains(&word) => singular.to_owned(),
            _ => word.to_owned(),
        })
        .collect()
}
