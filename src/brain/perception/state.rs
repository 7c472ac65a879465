//! The output of the perception stage.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::breadcrumbs::Breadcrumb;
use super::proximity_grid::{AllyInfo, MAX_NEIGHBORS};
use super::sight::SightStimulus;
use crate::base::save_format::{SaveError, validate_position};
use crate::base::{ActorId, Point, Ticks};

/// The results of an agent's most recent sight check and ally scan, and this tick's noise.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Perception {
    /// The visible players, and the agent's infighting target if it is visible.
    pub threats: SmallVec<[SightStimulus; 1]>,
    /// Up to four nearby allies in line of sight. The view cone does not apply to allies. While the
    /// agent's memory is empty, only allies that share a target estimate are included.
    pub allies: SmallVec<[AllyInfo; MAX_NEIGHBORS]>,
    /// Whether the most recent ally scan also included allies with no shared estimate.
    pub(super) scanned_all_allies: bool,
    /// The tick on which `allies` was updated.
    pub ally_scan_tick: Ticks,
    /// The target's newest visible breadcrumb, if the target is not visible and the breadcrumb is
    /// newer than every estimate that the agent has had.
    pub(in crate::brain) breadcrumb: Option<Breadcrumb>,
    /// The nearest visible enemy corpse that one of the agent's weapons can revive.
    pub revivable_corpse: Option<ActorId>,
    /// The actors that were visible in the previous sight check, and have since died or been
    /// removed.
    pub removed_actors: SmallVec<[ActorId; 2]>,
    /// The tick of the most recent sight check.
    pub sight_tick: Ticks,
    /// The origin of the latest noise that the agent heard on this tick, in atoms.
    pub heard: Option<Point>,
}

impl Perception {
    /// Returns `allies` if the scan included all allies, and otherwise an empty slice.
    pub(in crate::brain) fn get_pack_members(&self) -> &[AllyInfo] {
        if self.scanned_all_allies { &self.allies } else { &[] }
    }

    /// Returns whether there is no stimulus for the memory stage to process.
    pub(crate) fn is_empty(&self) -> bool {
        self.threats.is_empty()
            && self.allies.is_empty()
            && self.removed_actors.is_empty()
            && self.heard.is_none()
            && self.revivable_corpse.is_none()
    }

    pub(crate) fn validate_saved(&self) -> Result<(), SaveError> {
        self.threats.iter().try_for_each(SightStimulus::validate_saved)?;
        self.allies.iter().try_for_each(AllyInfo::validate_saved)?;
        let breadcrumb_position = self.breadcrumb.map(|breadcrumb| breadcrumb.position);
        self.heard.into_iter().chain(breadcrumb_position).try_for_each(validate_position)
    }
}
