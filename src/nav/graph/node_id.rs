//! The identifier of a graph node.

use serde::{Deserialize, Serialize};

/// The index of a node in its graph. Ids are never reused, so search results stay readable after a
/// terrain edit.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct NodeId(pub u32);
