//! Compares a warm path query with the `pathfinding` crate's A* on a coarse grid.

use fixtures::path::{PATH_COUNT, PathEndpoints, PathFixture, WARM_QUERY_COUNT, sample_endpoints};
use fixtures::terrain::{BODY_HEIGHT, TerrainFixture};
use pathfinding::prelude::astar;
use quarry2d::prelude::*;

use crate::comparison::Comparison;
use crate::timing::{compute_percentile, measure_min, time_call};

/// The side of one A* cell, in atoms.
const CELL_SIZE: i32 = 8;
/// The ratio of these step costs approximates the square root of 2.
const STRAIGHT_COST: i32 = 10;
const DIAGONAL_COST: i32 = 14;
const NEIGHBOR_OFFSETS: [Point; 8] = [
    Point::new(1, 0),
    Point::new(-1, 0),
    Point::new(0, 1),
    Point::new(0, -1),
    Point::new(1, 1),
    Point::new(-1, 1),
    Point::new(1, -1),
    Point::new(-1, -1),
];
/// A* must find a path for this percentage of the endpoints, or the medians are not comparable.
const MIN_SOLVED_PERCENT: usize = 80;

/// Compares the median query time, over the endpoints for which both sides find a path.
pub fn compare_with_a_star(fixture: TerrainFixture) -> Comparison {
    let terrain = fixture.generate_terrain();
    let grid = CellGrid::new(&terrain);
    let mut all_endpoints = sample_endpoints(&terrain);
    all_endpoints.retain(|&endpoints| grid.find_path(endpoints).is_some());
    assert!(
        100 * all_endpoints.len() >= MIN_SOLVED_PERCENT * PATH_COUNT,
        "A* found {} of {PATH_COUNT} paths; expected {MIN_SOLVED_PERCENT}%",
        all_endpoints.len()
    );

    let mut warm_nanos = Vec::new();
    let mut a_star_nanos = Vec::new();
    for endpoints in all_endpoints {
        warm_nanos.push(time_warm_query(&terrain, endpoints));
        a_star_nanos.push(measure_min(|| time_call(|| grid.find_path(endpoints))));
    }
    Comparison {
        measured: compute_percentile(&warm_nanos, 50),
        baseline: compute_percentile(&a_star_nanos, 50),
    }
}

/// Runs a cold query, and returns the nanoseconds of the fastest warm query after it.
fn time_warm_query(terrain: &Terrain, endpoints: PathEndpoints) -> f64 {
    let mut fixture = PathFixture::new(terrain, endpoints);
    fixture.run_query();
    let mut min_nanos = f64::INFINITY;
    for _ in 0..WARM_QUERY_COUNT {
        fixture.expire_query();
        min_nanos = min_nanos.min(time_call(|| fixture.run_query()));
    }
    min_nanos
}

/// An eight-connected grid that ignores gravity. A cell is open if its centre atom is.
struct CellGrid {
    /// In cells.
    bounds: AtomRect,
    /// In row-major order.
    open_cells: Vec<bool>,
}

impl CellGrid {
    fn new(terrain: &Terrain) -> Self {
        let column_count = terrain.bounds().width() / CELL_SIZE;
        let row_count = terrain.bounds().height() / CELL_SIZE;
        let bounds = AtomRect::new(0, 0, column_count, row_count);
        let is_open = |cell: Point| {
            let x = cell.x * CELL_SIZE + CELL_SIZE / 2;
            let y = cell.y * CELL_SIZE + CELL_SIZE / 2;
            !terrain.blocks(Point::new(x, y), Layer::Bodies)
        };
        Self { bounds, open_cells: bounds.points().map(is_open).collect() }
    }

    fn is_open(&self, cell: Point) -> bool {
        self.bounds.contains(cell)
            && self.open_cells[(cell.y * self.bounds.right + cell.x) as usize]
    }

    fn find_path(&self, endpoints: PathEndpoints) -> Option<Vec<Point>> {
        let start = get_body_cell(endpoints.start);
        let goal = get_body_cell(endpoints.goal);
        let get_successors = |&cell: &Point| {
            let steps = NEIGHBOR_OFFSETS.map(|offset| (cell + offset, compute_octile_cost(offset)));
            steps.into_iter().filter(|&(neighbor, _)| self.is_open(neighbor))
        };
        let estimate_cost = |&cell: &Point| compute_octile_cost(goal - cell);
        let (path, _cost) = astar(&start, get_successors, estimate_cost, |&cell| cell == goal)?;
        Some(path)
    }
}

/// Returns the cell that contains the centre of a body at `foot_position`.
fn get_body_cell(foot_position: Point) -> Point {
    Point::new(foot_position.x / CELL_SIZE, (foot_position.y - BODY_HEIGHT / 2) / CELL_SIZE)
}

/// Returns the cost of the cheapest unobstructed path across `offset` cells.
fn compute_octile_cost(offset: Point) -> i32 {
    let step_count = offset.x.abs().max(offset.y.abs());
    let diagonal_count = offset.x.abs().min(offset.y.abs());
    STRAIGHT_COST * step_count + (DIAGONAL_COST - STRAIGHT_COST) * diagonal_count
}
