//! Read-only views of paths, nodes and links. They neither extend the graph nor spend budget.

use super::follower::path_follower::Follower;
use super::graph::maneuver::{ActionCursor, TrajectorySimulator};
use super::planner::Planner;
use crate::base::{AtomRect, DebugCategory, DebugShape, Point};
use crate::body::Mover;
use crate::terrain::{Space, Terrain};

impl<M: Mover> Follower<M> {
    /// Returns the predicted foot positions along the current path, starting at the body.
    ///
    /// If the goal is unreachable, this is the partial path to the position where the body will
    /// wait. The list ends early where a terrain edit has blocked the path.
    pub fn route(
        &self,
        planner: &Planner<M>,
        mover: &M,
        state: &M::State,
        space: &Space,
    ) -> Vec<Point> {
        let mut positions = vec![mover.feet(state)];
        if let Some(traversal) = &self.traversal {
            let mut simulator = TrajectorySimulator::new(mover, *space, positions[0]);
            let cursor = traversal.cursor.clone();
            simulator.simulate_to_rest(*state, cursor, |position| positions.push(position));
        }
        let cache = planner.find_cache(mover).filter(|cache| self.is_path_valid_for(cache));
        let Some((cache, path)) = cache.zip(self.path) else { return positions };
        let graph = &cache.graph;
        let field = cache.get_field(path.goal.query_key);
        let current_segment =
            self.segment.as_ref().map(|segment| (segment.walk_to, segment.link.as_ref()));
        let next_start = current_segment.and_then(|(_, link)| link).map(|link| link.to);
        let later_segments = field
            .zip(next_start)
            .into_iter()
            .flat_map(|(field, start)| field.iter_segments(graph, start));
        for (walk_to, link) in current_segment.into_iter().chain(later_segments) {
            let walk_start = positions[positions.len() - 1];
            let walk_end =
                if link.is_some() { graph.get_node(walk_to).position } else { path.goal.position };
            positions.extend(space.walk_to_column(walk_start, walk_end.x, graph.gait.step_height));
            let Some(link) = link else { break };
            if positions.last() != Some(&walk_end) {
                break;
            }
            let start_state = mover.rest(walk_end, space);
            let cursor = ActionCursor::new(link.action.clone());
            let mut simulator = TrajectorySimulator::new(mover, *space, walk_end);
            let landing = simulator
                .simulate_to_rest(start_state, cursor, |position| positions.push(position));
            if landing.is_none() {
                break;
            }
        }
        positions
    }
}

impl<M: Mover> Planner<M> {
    /// Appends to `shapes` the nodes and links of the graph for `mover`, in the chunks that overlap
    /// `view`.
    pub fn collect_debug_shapes(
        &self,
        mover: &M,
        terrain: &Terrain,
        view: AtomRect,
        shapes: &mut Vec<DebugShape>,
    ) {
        let Some(graph) = self.find_cache(mover).map(|cache| &cache.graph) else { return };
        let space = terrain.space(graph.gait.hull);
        for id in graph.iter_nodes_near(view) {
            let position = graph.get_node(id).position;
            let find_neighbor = |direction: i32| {
                space
                    .walk_to_column(position, position.x + direction, graph.gait.step_height)
                    .next()
            };
            let right_neighbor = find_neighbor(1);
            shapes.push(
                DebugCategory::Node.create_line(position, right_neighbor.unwrap_or(position)),
            );
            // Drawing every trajectory would hide the terrain, so links are straight lines and are
            // drawn only from ledge ends.
            if right_neighbor.is_none() || find_neighbor(-1).is_none() {
                shapes.extend(graph.get_links(id).iter().map(|link| {
                    DebugCategory::Link.create_line(position, graph.get_node(link.to).position)
                }));
            }
        }
    }
}
