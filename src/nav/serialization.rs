//! The saved forms of navigators, followers and planners.
//!
//! The state section holds only what the game configured. Paths, graphs and searches are in the
//! derived section, so their types can change in any [`REVISION`](crate::base::revision::REVISION).

use serde::de::DeserializeOwned;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::follower::path_follower::Follower;
use super::navigator::Navigator;
use super::planner::Planner;
use crate::base::save_format::{SaveError, Saved, Sections};
use crate::body::Mover;

/// The first field of a saved [`Follower`]. In format 1 the first field is always 0, so a
/// positional encoding can tell the two apart.
const FOLLOWER_TAG: i32 = 1;

/// The names here are part of the saved format.
#[derive(Serialize, Deserialize)]
struct PlannerState {
    budget: u32,
}

/// A follower has no configuration.
#[derive(Serialize, Deserialize)]
struct FollowerState {}

impl Saved for Navigator {
    fn to_sections(&self) -> Result<Sections, SaveError> {
        Sections::encode_with_derived(&self.get_config(), &self.0)
    }

    fn from_sections(sections: &Sections) -> Result<Self, SaveError> {
        match sections.decode_derived() {
            Some(backend) => Ok(Self(backend)),
            None => Ok(Self::from_config(sections.decode_state()?)),
        }
    }
}

impl Serialize for Navigator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_save(serializer)
    }
}

/// Implements [`Saved`] for a type whose listed fields are derived data. `create` builds a value
/// with no such data from the state section.
macro_rules! impl_saved {
    (
        $name:ident where ($($bounds:tt)*),
        state: $get_state:expr,
        create: $create:expr,
        derived: [$($field:ident),*],
    ) => {
        impl<M: Mover> Saved for $name<M>
        where
            $($bounds)*
        {
            fn to_sections(&self) -> Result<Sections, SaveError> {
                let Self { $($field),* } = self;
                Sections::encode_with_derived(&$get_state(self), &($($field),*))
            }

            fn from_sections(sections: &Sections) -> Result<Self, SaveError> {
                match sections.decode_derived() {
                    Some(($($field),*)) => Ok(Self { $($field),* }),
                    None => sections.decode_state().map($create),
                }
            }
        }
    };
}

impl_saved! {
    Planner where (M: Serialize + DeserializeOwned, M::State: Serialize + DeserializeOwned),
    state: |planner: &Self| PlannerState { budget: planner.budget },
    create: |state: PlannerState| Self::new(state.budget),
    derived: [
        caches, budget, budget_overrun, reachability_load_ticks, steps_spent, tick_count,
        auxiliary_budget
    ],
}

impl_saved! {
    Follower where (M::State: Serialize + DeserializeOwned),
    state: |_| FollowerState {},
    create: |FollowerState {}| Self::default(),
    derived: [
        formation_offset, avoid_span, status, path, segment, traversal, fallback_goal,
        is_at_fallback_goal, ledge_guard, failure_tracker
    ],
}

// Planners and followers are structs in every format version, since a positional encoding does not
// record which type it holds.
impl<M: Mover> Serialize for Planner<M>
where
    M: Serialize + DeserializeOwned,
    M::State: Serialize + DeserializeOwned,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Planner", 1)?;
        fields.serialize_field("save", &self.to_save_bytes()?)?;
        fields.end()
    }
}

impl<M: Mover> Serialize for Follower<M>
where
    M::State: Serialize + DeserializeOwned,
{
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Follower", 2)?;
        fields.serialize_field("tag", &FOLLOWER_TAG)?;
        fields.serialize_field("save", &self.to_save_bytes()?)?;
        fields.end()
    }
}
