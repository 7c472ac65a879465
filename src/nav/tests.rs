//! Tests of graph repair and distance fields, which need access to private types.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::graph::link_sampling::SamplingTier;
use super::graph::nav_graph::NavGraph;
use super::query::distance_field::DistanceField;
use super::query::goal::ProjectedGoal;
use crate::base::{AtomRect, Point, Size};
use crate::body::{Movement, Physics};
use crate::level::Level;
use crate::terrain::{Area, Edit, MaterialId, Space};

fn arb_edit() -> impl Strategy<Value = Edit> {
    let area = prop_oneof![
        (0..260, 30..150, 0..16)
            .prop_map(|(x, y, radius)| Area::Circle { at: Point::new(x, y), radius }),
        (0..260, 30..150, 1..20, 1..4)
            .prop_map(|(x, y, width, height)| Area::Rect(AtomRect::new(x, y, width, height))),
    ];
    // The ids are air and dirt, each with double weight, then lava, platform, ladder and door.
    (area, prop::sample::select(vec![0, 0, 1, 1, 5, 6, 7, 8]))
        .prop_map(|(area, material)| Edit::fill(area, MaterialId(material)))
}

/// Completes all repairs and samples the sparse and dense tiers of every ground node. Returns the
/// graph as sorted lines that identify nodes by position, since ids differ between graphs.
fn build_and_describe_graph(graph: &mut NavGraph<Physics>, space: &Space) -> Vec<String> {
    while graph.has_pending_repairs() {
        graph.repair_next_node(space);
    }
    let mut node_ids = Vec::new();
    for position in space.standing_spots(space.terrain().bounds()) {
        node_ids.push(graph.get_or_insert_node(position));
    }
    for &id in &node_ids {
        graph.sample_links(id, SamplingTier::Sparse, space);
        graph.sample_links(id, SamplingTier::Dense, space);
    }

    let mut lines = Vec::new();
    for &id in &node_ids {
        let neighbors = graph.get_walk_neighbors(id, space);
        let get_position = |id| graph.get_node(id).position;
        let position = get_position(id);
        lines.push(format!(
            "{position} is_supported {} neighbors {:?}",
            graph.get_node(id).is_supported,
            neighbors.map(|neighbor| neighbor.map(get_position))
        ));
        for link in graph.get_links(id) {
            let end = get_position(link.to);
            lines.push(format!(
                "{position} to {end} {:?} {} {:?}",
                link.tier, link.cost, link.action
            ));
        }
        for &(from, cost) in graph.get_incoming_links(id) {
            if node_ids.contains(&from) {
                lines.push(format!("{position} from {} {cost}", get_position(from)));
            }
        }
    }
    lines.sort();
    lines
}

#[test]
fn terminates_path_after_link_removal() {
    const MAX_SEGMENTS: usize = 100;
    const BREAK_ROW: i32 = 40;

    let level_text = r#"terrain = { scale = 16, map = "...\n.H#\n.H.\n.H.\n###" }"#;
    let terrain = Level::parse("ladder", level_text).unwrap().setup.terrain;
    let physics =
        Physics::new(Size::new(6, 12), &Movement { jump_height: 0, ..Movement::default() });
    let space = terrain.space(physics.hull());
    let mut graph = NavGraph::new(physics);
    let mut ladder_nodes = Vec::new();
    for position in space.iter_ladder_positions(terrain.bounds()) {
        ladder_nodes.push(graph.get_or_insert_node(position));
    }
    for &id in &ladder_nodes {
        graph.sample_links(id, SamplingTier::Sparse, &space);
    }
    let goal = ProjectedGoal::from_position(Point::new(40, 16), &graph.gait, &space).unwrap();
    let mut field = DistanceField::new(&mut graph, &space, goal.query_key);
    field.expand_to_cost(&mut graph, &space, 100_000, &mut 1_000_000);
    let ladder_bottom = graph.get_or_insert_node(Point::new(24, 64));
    let reaches_goal = |graph: &NavGraph<Physics>| {
        let segments = Vec::from_iter(field.iter_segments(graph, ladder_bottom).take(MAX_SEGMENTS));
        assert!(segments.len() < MAX_SEGMENTS, "the path has a cycle: {MAX_SEGMENTS} segments");
        segments.last().is_some_and(|(_, link)| link.is_none())
    };
    assert!(reaches_goal(&graph));

    // With the upward links of one row removed, the stale field must not lead down and up again.
    let original_graph = graph.clone();
    let get_row = |id| original_graph.get_node(id).position.y;
    for &id in ladder_nodes.iter().filter(|&&id| get_row(id) == BREAK_ROW) {
        graph.invalidate_links(id, |link| get_row(link.to) < BREAK_ROW);
    }
    assert!(!reaches_goal(&graph));
}

proptest! {
    #![proptest_config(Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    })]

    #[test]
    fn repaired_graph_equals_rebuilt_graph(
        seed in 0..1000,
        edit_batches in vec(vec(arb_edit(), 1..4), 1..4),
    ) {
        let level_text =
            format!("seed = {seed}\nterrain.generate = {{ style = 'islands', size = [260, 160] }}");
        let mut terrain = Level::parse("islands", &level_text).unwrap().setup.terrain;
        let physics = Physics::new(Size::new(6, 12), &Movement::default());
        let mut repaired_graph = NavGraph::new(physics);
        for edits in edit_batches {
            build_and_describe_graph(&mut repaired_graph, &terrain.space(physics.hull()));
            let old_revision = terrain.revision();
            for edit in edits {
                terrain.apply(edit);
            }
            let space = terrain.space(physics.hull());
            for changed_area in space.changes_since(old_revision) {
                repaired_graph.invalidate_region(changed_area, &space);
            }
        }
        let space = terrain.space(physics.hull());
        let actual_lines = build_and_describe_graph(&mut repaired_graph, &space);
        let expected_lines = build_and_describe_graph(&mut NavGraph::new(physics), &space);
        let first_difference =
            actual_lines.iter().zip(&expected_lines).find(|(actual, expected)| actual != expected);
        prop_assert_eq!(first_difference, None);
        prop_assert_eq!(actual_lines.len(), expected_lines.len());
    }
}
