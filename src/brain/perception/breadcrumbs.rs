//! A player's recent positions. An enemy can follow those that are in its line of sight.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::{Atoms, Point, Ticks};
use crate::body::Body;

/// The minimum time between two breadcrumbs.
const MIN_INTERVAL: Ticks = Ticks(8);
/// Consecutive breadcrumbs are more than this distance apart.
const MIN_SPACING: Atoms = 6;

/// A foot position at which a player was supported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Breadcrumb {
    pub position: Point,
    pub created_at: Ticks,
}

/// One player's breadcrumbs, oldest first.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct BreadcrumbTrail(VecDeque<Breadcrumb>);

impl BreadcrumbTrail {
    /// Adds a breadcrumb if `body` is supported and has moved far enough, and removes those whose
    /// age has reached `lifetime`.
    pub fn update(&mut self, body: &Body, now: Ticks, lifetime: Ticks) {
        let is_breadcrumb_due = self.0.back().is_none_or(|newest| {
            now >= newest.created_at + MIN_INTERVAL
                && !newest.position.is_within(MIN_SPACING, body.at)
        });
        if is_breadcrumb_due && body.is_supported() {
            self.0.push_back(Breadcrumb { position: body.at, created_at: now });
        }
        while self.0.front().is_some_and(|oldest| now >= oldest.created_at + lifetime) {
            self.0.pop_front();
        }
    }

    pub fn iter_newest_first(&self) -> impl Iterator<Item = Breadcrumb> {
        self.0.iter().rev().copied()
    }
}
