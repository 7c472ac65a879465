//! The saved form of a snapshot.

use serde::{Deserialize, Serialize, Serializer};

use super::definitions::{NavigationProfile, SavedDefinitions, SavedNames};
use super::snapshot::Snapshot;
use super::state::SimState;
use super::validation::validate_state;
use crate::base::save_format::{SaveError, Saved, Sections};
use crate::combat::TeamId;
use crate::nav::Navigator;
use crate::sim::systems::firing_positions::FiringPositions;
use crate::sim::systems::movement::TeamPlanners;

/// The state section. `State` is a [`SimState`] or a reference to one.
#[derive(Serialize, Deserialize)]
struct StateSection<State> {
    names: SavedNames,
    planning_budget: u32,
    simulation: State,
}

/// The derived section: the fields of [`SimState`] and of its actors that serde skips.
#[derive(Serialize, Deserialize)]
struct NavigationSection {
    profiles: Vec<NavigationProfile>,
    planners: TeamPlanners,
    firing_positions: FiringPositions,
    /// One navigator for each actor.
    navigators: Vec<Navigator>,
}

impl Saved for Snapshot {
    fn to_sections(&self) -> Result<Sections, SaveError> {
        let SavedDefinitions { names, navigation_profiles } = self.get_definitions().into_owned();
        let simulation = &self.state;
        let planning_budget = simulation.planners.get(TeamId::Enemies).budget;
        let state = StateSection { names, planning_budget, simulation };
        let Some(profiles) = navigation_profiles else { return Sections::encode(&state) };
        let navigation = NavigationSection {
            profiles,
            planners: simulation.planners.clone(),
            firing_positions: simulation.firing_positions.clone(),
            navigators: simulation.actors.iter().map(|actor| actor.navigator.clone()).collect(),
        };
        Sections::encode_with_derived(&state, &navigation)
    }

    fn from_sections(sections: &Sections) -> Result<Self, SaveError> {
        let StateSection::<SimState> { names, planning_budget, mut simulation } =
            sections.decode_state()?;
        validate_state(&simulation)?;

        let mut navigation_profiles = None;
        simulation.planners = TeamPlanners::new(planning_budget);
        if let Some(navigation) = sections.decode_derived::<NavigationSection>() {
            navigation_profiles = Some(navigation.profiles);
            simulation.planners = navigation.planners;
            simulation.firing_positions = navigation.firing_positions;
            for (actor, navigator) in simulation.actors.iter_mut().zip(navigation.navigators) {
                actor.navigator = navigator;
            }
        }
        Ok(Self::from_saved(simulation, SavedDefinitions { names, navigation_profiles }))
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_save(serializer)
    }
}
