//! Infighting: the rules by which an enemy responds to hits from other enemies.

use std::collections::VecDeque;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{ActorId, Ticks};

/// The number of hits that a [`FriendlyFireHistory`] stores, and so that a rule can count.
const HISTORY_CAPACITY: usize = 16;

/// A set of rules for responding to hits from other enemies: a level's `[faction.NAME]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faction {
    /// The name of the faction whose rules this faction inherits.
    pub extends: Option<String>,
    /// The rules by name, in definition order.
    pub rules: IndexMap<String, FactionRule>,
}

/// A rule that triggers `response` when one enemy lands `hits` hits in the time window `within`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FactionRule {
    /// The number of hits that triggers the rule, including the latest: 1 to 16.
    #[serde(deserialize_with = "deserialize_faction_rule::hits")]
    pub hits: i32,
    /// The time window in which hits are counted: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_faction_rule::within")]
    pub within: Ticks,
    /// Counts only intentional hits if `true`, only accidental hits if `false`, and both if `None`.
    pub on_purpose: Option<bool>,
    /// If set, counts only hits by members of the faction with this name.
    pub from: Option<String>,
    /// The victim's response when the rule triggers.
    pub response: FactionResponse,
    /// The duration of a [`FactionResponse::Grudge`]: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_faction_rule::lasts")]
    pub lasts: Ticks,
}

define_limits!(FactionRule, mod deserialize_faction_rule {
    hits: 1..=HISTORY_CAPACITY as i32,
    within: 0..=MAX_SECONDS,
    lasts: 0..=MAX_SECONDS,
});

impl Default for FactionRule {
    fn default() -> Self {
        Self {
            hits: 1,
            within: Ticks::from_seconds(8.0),
            on_purpose: None,
            from: None,
            response: FactionResponse::Grudge,
            lasts: Ticks::from_seconds(8.0),
        }
    }
}

/// A victim's response to a [`FactionRule`], ordered from weakest to strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FactionResponse {
    /// The victim keeps its target. Only an event is emitted, for which a game can play a sound.
    Snarl,
    /// The victim targets the attacker for the duration [`FactionRule::lasts`].
    Grudge,
}

/// One hit on an enemy by another enemy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FriendlyFireRecord {
    pub attacker: ActorId,
    pub tick: Ticks,
    /// Whether the victim was the attack's intended target.
    pub is_intentional: bool,
}

/// The most recent hits on one enemy by other enemies, oldest first.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub(crate) struct FriendlyFireHistory(VecDeque<FriendlyFireRecord>);

impl FriendlyFireHistory {
    /// Records `hit`, and returns the index and value of the strongest rule of `victim_faction`
    /// that it triggers. Among equal responses, the rule with the longest `lasts` is strongest.
    pub fn record_hit<'a>(
        &mut self,
        hit: FriendlyFireRecord,
        victim_faction: &'a Faction,
        attacker_faction_name: &str,
    ) -> Option<(usize, &'a FactionRule)> {
        if self.0.len() == HISTORY_CAPACITY {
            self.0.pop_front();
        }
        self.0.push_back(hit);
        victim_faction
            .rules
            .values()
            .enumerate()
            .filter(|(_, rule)| self.is_rule_triggered(rule, &hit, attacker_faction_name))
            .max_by_key(|(_, rule)| (rule.response, rule.lasts))
    }

    fn is_rule_triggered(
        &self,
        rule: &FactionRule,
        latest_hit: &FriendlyFireRecord,
        attacker_faction_name: &str,
    ) -> bool {
        let matches_rule = |hit: &FriendlyFireRecord| {
            hit.attacker == latest_hit.attacker
                && latest_hit.tick.since(hit.tick) <= rule.within
                && rule.on_purpose.is_none_or(|on_purpose| on_purpose == hit.is_intentional)
        };
        rule.from.as_ref().is_none_or(|faction_name| faction_name == attacker_faction_name)
            && matches_rule(latest_hit)
            && self.0.iter().filter(|hit| matches_rule(hit)).count() >= rule.hits as usize
    }
}
