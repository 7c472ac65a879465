//! Attack tokens, which limit how many enemies attack at the same time.

use serde::{Deserialize, Serialize};

use crate::base::validation::{MAX_SECONDS, define_limits};
use crate::base::{ActorId, Atoms, Ticks};

/// The queue advantage of a priority request. It is finite, so that other requests do not starve.
const PRIORITY_ADVANTAGE: Ticks = Ticks(90);

/// The settings of one type of attack token: a level's `[token.NAME]` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TokenType {
    /// The time for which a token is unavailable after its holder attacks: 0 to 3,600 seconds.
    #[serde(deserialize_with = "deserialize_token_type::cooldown")]
    pub cooldown: Ticks,
    /// An enemy in front of its target and within this distance has priority, and can steal a token
    /// from a holder without priority: 0 to 10,000 atoms.
    #[serde(deserialize_with = "deserialize_token_type::steal_range")]
    pub steal_range: Atoms,
    /// The number of tokens, or `None` for no limit. The difficulty sets it.
    #[serde(skip)]
    pub count: Option<u16>,
}

define_limits!(TokenType, mod deserialize_token_type {
    cooldown: 0..=MAX_SECONDS,
    steal_range: 0..=10_000,
});

impl Default for TokenType {
    fn default() -> Self {
        Self { cooldown: Ticks::from_seconds(0.5), steal_range: 40, count: None }
    }
}

/// An enemy's request for an attack token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TokenRequest {
    pub actor: ActorId,
    /// Whether the request gets [`PRIORITY_ADVANTAGE`] and can steal a token.
    pub has_priority: bool,
    /// The tick on which the enemy began to wait for a token.
    pub waiting_since: Ticks,
}

impl TokenRequest {
    /// Returns the sort key of the request. The lowest key is served first.
    fn get_queue_key(&self) -> (Ticks, ActorId) {
        let delay = if self.has_priority { Ticks(0) } else { PRIORITY_ADVANTAGE };
        (self.waiting_since + delay, self.actor)
    }

    fn can_steal_from(&self, holder: &Self) -> bool {
        self.has_priority && !holder.has_priority && self.get_queue_key() < holder.get_queue_key()
    }
}

/// The progress of the attack for which a token was granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenHolderStatus {
    /// The holder is still winding up, and keeps the token.
    WindingUp,
    /// The holder has attacked, so the token starts its cooldown.
    Attacked,
    /// The attack was cancelled or the holder was removed, so the token is free at once.
    Stopped,
}

/// The attack tokens of one [`TokenType`].
///
/// Holders never release a token. The pool reclaims every unused token on each tick, so none can
/// leak.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct TokenPool {
    granted_requests: Vec<TokenRequest>,
    /// For each token on cooldown, the tick on which it becomes free.
    cooldown_end_ticks: Vec<Ticks>,
}

impl TokenPool {
    /// Returns the actors that hold a token.
    pub fn holders(&self) -> impl Iterator<Item = ActorId> {
        self.granted_requests.iter().map(|request| request.actor)
    }

    /// Returns whether `actor` holds a token.
    pub fn is_held_by(&self, actor: ActorId) -> bool {
        self.holders().any(|holder| holder == actor)
    }

    /// Returns whether `request` would be granted if it were the only request on this tick.
    pub(crate) fn can_grant(&self, token_type: &TokenType, request: &TokenRequest) -> bool {
        self.has_free_token(token_type)
            || self.granted_requests.iter().any(|holder| request.can_steal_from(holder))
    }

    /// Frees the tokens whose cooldown is over, and reclaims those whose holder is not winding up.
    pub(crate) fn reclaim_tokens(
        &mut self,
        token_type: &TokenType,
        now: Ticks,
        get_holder_status: impl Fn(ActorId) -> TokenHolderStatus,
    ) {
        self.cooldown_end_ticks.retain(|&end_tick| end_tick > now);
        for request in &self.granted_requests {
            if get_holder_status(request.actor) == TokenHolderStatus::Attacked {
                self.cooldown_end_ticks.push(now + token_type.cooldown);
            }
        }
        self.granted_requests
            .retain(|request| get_holder_status(request.actor) == TokenHolderStatus::WindingUp);
    }

    /// Grants tokens to `requests` in queue order. When no token is free, a priority request steals
    /// one if it can.
    pub(crate) fn grant_tokens(&mut self, token_type: &TokenType, requests: &mut [TokenRequest]) {
        requests.sort_unstable_by_key(TokenRequest::get_queue_key);
        for &request in requests.iter() {
            if self.has_free_token(token_type) {
                self.granted_requests.push(request);
            } else if let Some(holder) =
                self.granted_requests.iter_mut().rfind(|holder| request.can_steal_from(holder))
            {
                *holder = request;
            }
        }
    }

    fn has_free_token(&self, token_type: &TokenType) -> bool {
        let unavailable_count = self.granted_requests.len() + self.cooldown_end_ticks.len();
        token_type.count.is_none_or(|count| unavailable_count < count.into())
    }
}
