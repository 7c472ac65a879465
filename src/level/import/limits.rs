//! Limits that the Tiled and LDtk parsers share.

use super::error::ImportResult;
use super::labels::Labels;
use super::map_document::MapObject;

/// The maximum number of layers. Tiled's groups and tilesets count as layers.
const MAX_LAYER_COUNT: usize = 1000;
/// The maximum number of objects, where each distinct tile or value of a layer counts as one.
const MAX_OBJECT_COUNT: usize = 200_000;
/// The maximum size of the labels and vertices of a map. Those of a tile, a template or a group
/// count once for each element that uses them, so a small file could otherwise expand quadratically.
const MAX_EXPANDED_BYTES: usize = 256 << 20;
/// The memory that a label takes in addition to its text.
const LABEL_OVERHEAD_BYTES: usize = 128;

/// The running totals of one map.
#[derive(Default)]
pub(super) struct ImportBudget {
    layer_count: usize,
    object_count: usize,
    expanded_bytes: usize,
}

impl ImportBudget {
    pub fn count_layer(&mut self) -> ImportResult<()> {
        self.layer_count += 1;
        check_limit("the number of layers and tilesets", self.layer_count, MAX_LAYER_COUNT)
    }

    pub fn count_object(&mut self, object: &MapObject) -> ImportResult<()> {
        self.object_count += 1;
        check_object_count(self.object_count)?;
        for shape in object.shapes.iter() {
            self.expanded_bytes += size_of_val(shape) + size_of_val(shape.points.as_slice());
            self.count_labels(&shape.labels)?;
        }
        self.count_labels(&object.labels)
    }

    pub fn count_labels(&mut self, labels: &Labels) -> ImportResult<()> {
        for label in labels.iter() {
            self.expanded_bytes += LABEL_OVERHEAD_BYTES + label.text.len();
        }
        let subject = "the size in bytes of all names and vertices, counted once for each use";
        check_limit(subject, self.expanded_bytes, MAX_EXPANDED_BYTES)
    }
}

pub(super) fn check_object_count(count: usize) -> ImportResult<()> {
    check_limit("the number of objects and distinct tiles", count, MAX_OBJECT_COUNT)
}

pub(super) fn check_limit(subject: &str, value: usize, limit: usize) -> ImportResult<()> {
    if value > limit {
        return Err(format!("{subject} is {value}, which exceeds the limit of {limit}").into());
    }
    Ok(())
}
