//! Limits that the schema, the loader and the importers share.

/// The largest tick that a level file may specify: about 19 days of simulated time.
pub(super) const MAX_TICK: i32 = 100_000_000;
/// The maximum number of actors in a level, including those that events and arenas spawn.
pub(super) const MAX_ACTOR_COUNT: i32 = 200_000;
/// The maximum total number of actions of a level's events. An order to a group is one action for
/// each member.
const MAX_ACTION_COUNT: usize = 4_000_000;
/// The maximum length of every key and string except `terrain.map`. Names are copied for each
/// actor, so their length multiplies memory use.
const MAX_NAME_BYTES: usize = 1024;

pub(super) fn check_actor_count(actor_count: usize) -> Result<(), String> {
    if actor_count > MAX_ACTOR_COUNT as usize {
        return Err(format!("actor count {actor_count} exceeds the limit of {MAX_ACTOR_COUNT}"));
    }
    Ok(())
}

pub(super) fn check_action_count(action_count: usize) -> Result<(), String> {
    if action_count > MAX_ACTION_COUNT {
        return Err(format!(
            "{action_count} actions of events exceed the limit of {MAX_ACTION_COUNT}; an order to \
             a group counts once for each member"
        ));
    }
    Ok(())
}

pub(super) fn check_name_length(name: &str) -> Result<(), String> {
    let length = name.len();
    if length > MAX_NAME_BYTES {
        return Err(format!("name length {length} exceeds the limit of {MAX_NAME_BYTES} bytes"));
    }
    Ok(())
}
