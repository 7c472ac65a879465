//! The Bevy command that sends an order to an actor.

use bevy_ecs::prelude::*;

use crate::script::{Action, Order};
use crate::sim::actions::execute_action;
use crate::sim::components::Identity;

/// A command that sends an [`Order`] to an entity. If the entity is not an actor when the command
/// is applied, it logs a warning.
#[derive(Clone, Copy, Debug)]
pub struct SendOrder(pub Entity, pub Order);

impl Command for SendOrder {
    type Out = ();

    fn apply(self, world: &mut World) {
        let Self(entity, order) = self;
        if let Some(&Identity { id, .. }) = world.get(entity) {
            execute_action(world, Action::Order(id, order));
        } else {
            log::warn!("cannot send {order:?} to entity {entity}, which is not an actor");
        }
    }
}
