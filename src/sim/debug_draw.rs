//! Debug shapes for perception, memory, navigation and aim. They are computed only on request.

use super::components::Actor;
use super::simulation::Sim;
use super::systems::firing_positions::FiringPositions;
use super::systems::movement::TeamPlanners;
use super::systems::noise::RecentNoises;
use super::systems::perception::PlayerStimuli;
use crate::base::{AtomRect, Atoms, DebugCategory, DebugShape, Point};
use crate::brain::{NoisePropagation, State, firing, perception};
use crate::combat::TeamId;
use crate::nav::Status;

/// The side length of the square that marks a breadcrumb.
const BREADCRUMB_MARKER_SIZE: Atoms = 2;
/// The gap between the ground and a breadcrumb's marker.
const BREADCRUMB_MARKER_GAP: Atoms = 1;
/// The gap between the top of a body and its state label.
const STATE_LABEL_GAP: Atoms = 4;

impl Sim {
    /// Returns the foot positions along the planned path of `actor`, in atoms.
    pub fn route(&self, actor: Actor) -> Vec<Point> {
        let agent = self.me(actor);
        let planner = self.world.resource::<TeamPlanners>().get(actor.identity.team);
        actor.navigator.route(planner, agent.physics, agent.body, &agent.space())
    }

    /// Returns the debug shapes for the enemies inside `view`, and for the navigation graph, firing
    /// positions, noises and breadcrumbs.
    pub fn explain(&self, view: AtomRect) -> Vec<DebugShape> {
        let mut shapes = Vec::new();
        let visible_enemies: Vec<_> = self
            .actors()
            .filter(|actor| actor.identity.team == TeamId::Enemies && view.contains(actor.body.at))
            .collect();
        // Kinds can have different graphs, which are unreadable when overlaid, so only one is
        // drawn.
        if let Some(enemy) = visible_enemies.iter().find(|enemy| enemy.decision.move_goal.is_some())
        {
            let physics = self.kinds().physics(enemy.identity.kind);
            self.planner().collect_debug_shapes(physics, self.terrain(), view, &mut shapes);
        }
        self.world.resource::<FiringPositions>().0.collect_debug_shapes(&mut shapes);
        for &noise in &self.world.resource::<RecentNoises>().0 {
            NoisePropagation::new(noise).collect_debug_shapes(self.terrain(), view, &mut shapes);
        }
        for player in &self.world.resource::<PlayerStimuli>().0 {
            let trail = &player.trail;
            let breadcrumbs = trail.iter_newest_first();
            shapes.extend(
                breadcrumbs.map(|breadcrumb| create_breadcrumb_marker(breadcrumb.position)),
            );
        }
        for enemy in visible_enemies {
            self.explain_actor(enemy, &mut shapes);
        }
        shapes
    }

    /// Appends the debug shapes for the sight, memory, path, aim and state of `actor` to `shapes`.
    pub fn explain_actor(&self, actor: Actor, shapes: &mut Vec<DebugShape>) {
        let agent = self.me(actor);
        let senses = &self.kind_of(actor).senses;
        let players = &self.world.resource::<PlayerStimuli>().0;
        perception::collect_sight_debug_shapes(&agent, senses, actor.memory, players, shapes);
        actor.memory.collect_debug_shapes(&agent, actor.perception, shapes);
        actor.navigator.collect_debug_shapes(
            self.planner(),
            agent.physics,
            agent.body,
            &agent.space(),
            shapes,
        );
        firing::collect_firing_debug_shapes(&agent, actor.decision.attack_goal, shapes);
        let label_position = Point::new(agent.body.at.x, agent.rect().top - STATE_LABEL_GAP);
        shapes.push(DebugCategory::State.create_label(label_position, format_state_label(actor)));
    }
}

fn create_breadcrumb_marker(position: Point) -> DebugShape {
    let size = BREADCRUMB_MARKER_SIZE;
    let left = position.x - size / 2;
    let top = position.y - BREADCRUMB_MARKER_GAP - size;
    DebugCategory::Breadcrumb.create_rect(AtomRect::new(left, top, size, size))
}

/// Formats the decision state, followed by the navigator's status if the actor has no path.
fn format_state_label(actor: Actor) -> String {
    let state = match actor.decision.state {
        State::Search => format!("Search: {:?}", actor.decision.reason),
        state => format!("{state:?}"),
    };
    match actor.navigator.status() {
        status @ (Status::Thinking | Status::NoRoute(_)) => format!("{state}, {status}"),
        _ => state,
    }
}
