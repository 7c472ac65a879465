//! The firing stage: grants attack tokens, and sets each enemy's aim and fire input.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;

use super::agent::{AgentQuery, WorldContext};
use super::attack_tokens::AttackTokens;
use super::broad_phase::Hitboxes;
use super::sleep::Awake;
use crate::base::WeaponId;
use crate::body::Controls;
use crate::brain::{
    AgentContext, AttackGoal, Decision, FireBlockReason, Firing, FiringContext, Memory,
};
use crate::combat::{HitReaction, StatusEffects, TeamId, TokenRequest, TokenType, Weapon};
use crate::sim::components::Overrides;
use crate::sim::definitions::rules::Rules;

/// The approximate number of broad-phase queries in one check for allies in the line of fire.
const QUERIES_PER_SHOT_CHECK: usize = 30;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct FiringQuery {
    agent: AgentQuery,
    decision: &'static Decision,
    memory: &'static Memory,
    status_effects: &'static StatusEffects,
    overrides: &'static Overrides,
    firing: &'static mut Firing,
    controls: &'static mut Controls,
}

/// An actor whose weapon is selected, and whose [`Firing`] state is still to be updated.
struct Shooter<'a> {
    agent: AgentContext<'a>,
    goal: Option<AttackGoal>,
    selected_weapon: Result<(WeaponId, &'a Weapon), FireBlockReason>,
    /// The index of the pool from which the attack needs a token, if it needs one.
    pool_index: Option<usize>,
    status_effects: &'a StatusEffects,
    firing: &'a mut Firing,
    controls: &'a mut Controls,
}

impl Shooter<'_> {
    #[inline]
    fn create_token_request(&self, token_type: &TokenType) -> TokenRequest {
        let is_in_front_of_target = self.goal.is_some_and(|goal| {
            goal.target.has_in_front(self.agent.body.at, token_type.steal_range)
        });
        TokenRequest {
            actor: self.agent.id,
            has_priority: is_in_front_of_target || self.status_effects.is_provoked,
            waiting_since: self.firing.token_wait_start.unwrap_or(self.agent.now),
        }
    }

    /// Returns whether an attack on this tick would check for allies in the line of fire.
    #[inline]
    fn needs_shot_check(&self) -> bool {
        self.selected_weapon.is_ok_and(|(weapon_id, weapon)| {
            !weapon.is_strike() && Firing::is_shot_check_due(&self.agent, weapon_id)
        })
    }

    #[inline]
    fn update_controls(self, has_attack_permission: bool, hitboxes: &Hitboxes) {
        let firing_context = FiringContext {
            selected_weapon: self.selected_weapon,
            has_attack_permission,
            is_twitching: self.status_effects.reaction() == Some(HitReaction::Twitch),
            allies: hitboxes.get_broad_phase(TeamId::Enemies),
        };
        self.firing.update(&self.agent, self.goal, firing_context, self.controls);
    }
}

/// Collects all token requests, grants tokens by priority, and then lets each enemy aim and fire.
pub(crate) fn update_firing(
    context: WorldContext,
    rules: Res<Rules>,
    mut tokens: ResMut<AttackTokens>,
    mut hitboxes: Hitboxes,
    mut actors: Query<FiringQuery, Awake>,
) {
    let are_attacks_blocked = context.now() < tokens.attacks_blocked_until;
    let mut requests_by_pool = vec![Vec::new(); tokens.pools.len()];
    let mut eligible_shooters = Vec::new();
    hitboxes.invalidate();

    for actor in &mut actors {
        let is_idle = actor.decision.attack_goal.is_none() && actor.firing.is_idle();
        if is_idle || actor.overrides.controls().is_some() || actor.status_effects.is_reeling() {
            continue;
        }
        let agent = context.create_agent_context(&actor.agent);
        let goal = actor.decision.attack_goal;
        let selected_weapon = actor.firing.select_weapon(&agent, goal, &actor.controls);
        // Tokens limit the pressure on the players, so infighting needs none.
        let required_token = match selected_weapon {
            Ok((_, weapon)) if actor.memory.infighting_target().is_none() => {
                rules.find_token_type(weapon)
            }
            _ => None,
        };
        let shooter = Shooter {
            agent,
            goal,
            selected_weapon,
            pool_index: required_token.map(|(pool_index, _)| pool_index),
            status_effects: actor.status_effects,
            firing: actor.firing.into_inner(),
            controls: actor.controls.into_inner(),
        };

        let is_eligible;
        if let Some((pool_index, token_type)) = required_token
            && !tokens.pools[pool_index].is_held_by(agent.id)
        {
            let request = shooter.create_token_request(token_type);
            is_eligible =
                !are_attacks_blocked && tokens.pools[pool_index].can_grant(token_type, &request);
            if is_eligible {
                requests_by_pool[pool_index].push(request);
            }
        } else {
            // A wind-up in progress continues while new attacks are blocked.
            is_eligible = selected_weapon.is_ok()
                && (agent.weapon_state.winding().is_some() || !are_attacks_blocked);
        }
        if is_eligible {
            eligible_shooters.push(shooter);
        } else {
            shooter.update_controls(false, &hitboxes);
        }
    }

    let pools = tokens.pools.iter_mut().zip(rules.tokens.values());
    for ((pool, token_type), requests) in pools.zip(&mut requests_by_pool) {
        pool.grant_tokens(token_type, requests);
    }

    for shooter in eligible_shooters {
        let has_attack_permission = shooter
            .pool_index
            .is_none_or(|pool_index| tokens.pools[pool_index].is_held_by(shooter.agent.id));
        if has_attack_permission && shooter.needs_shot_check() {
            hitboxes.prepare_for_queries(TeamId::Enemies, QUERIES_PER_SHOT_CHECK);
        }
        shooter.update_controls(has_attack_permission, &hitboxes);
    }
}
