//! A copy-on-write smart pointer.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A copy-on-write [`Arc`], which keeps snapshots cheap. Clones share one value, and a mutable
/// dereference copies the value first if it is shared.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct CowArc<T>(Arc<T>);

impl<T> From<T> for CowArc<T> {
    fn from(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for CowArc<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for CowArc<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}
