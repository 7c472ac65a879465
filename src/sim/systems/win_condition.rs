//! Ends the level when the players have won or lost.

use bevy_ecs::prelude::*;

use super::script::PendingActions;
use super::triggers::EncounterState;
use crate::body::Body;
use crate::combat::TeamId;
use crate::script::{Outcome, WinCondition};
use crate::sim::components::Identity;
use crate::sim::definitions::kind::Kinds;
use crate::sim::events::EventLog;
use crate::sim::match_state::MatchState;
use crate::sim::spawn_table::SpawnTable;

/// Sets the level's outcome once it is decided. A loss takes precedence over a win on the same
/// tick.
pub(crate) fn check_win_condition(
    kinds: Res<Kinds>,
    spawn_table: Res<SpawnTable>,
    pending_actions: PendingActions,
    encounters: Res<EncounterState>,
    mut match_state: ResMut<MatchState>,
    mut events: ResMut<EventLog>,
    actors: Query<(&Identity, &Body)>,
) {
    if match_state.outcome.is_some() {
        return;
    }
    let iter_members = |team| actors.iter().filter(move |(identity, _)| identity.team == team);
    let has_scripted_spawn = |team| {
        let mut spawns = pending_actions.iter_spawns().filter_map(|id| spawn_table.get(id));
        spawns.any(|spawn| kinds.get(spawn.kind).team() == team)
    };
    let is_eliminated = |team| iter_members(team).next().is_none() && !has_scripted_spawn(team);

    if match_state.has_player_died && is_eliminated(TeamId::Players) {
        match_state.end_level(Outcome::Lost, &mut events);
        return;
    }
    let has_won = match match_state.win_condition {
        WinCondition::KillAll => {
            match_state.has_enemy_despawned
                && is_eliminated(TeamId::Enemies)
                && !encounters.0.has_pending_spawns()
        }
        WinCondition::Reach(exit) => iter_members(TeamId::Players)
            .any(|(identity, body)| kinds.get(identity.kind).size.at(body.at).overlaps(exit)),
        WinCondition::Event => false,
    };
    if has_won {
        match_state.end_level(Outcome::Won, &mut events);
    }
}
