//! Builds the overlay of `quarry reach --picture`.

use image::Rgba;
use quarry2d::base::Point;
use quarry2d::scenario::reach::{Survey, Trial};

use super::draw_list::DrawList;
use super::palette::from_rgb;

const REACHABLE_COLOR: Rgba<u8> = from_rgb([90, 235, 130]);
/// Marks a reachable position from which there is no path back to the start.
const ONE_WAY_COLOR: Rgba<u8> = from_rgb([255, 200, 60]);
const UNREACHABLE_COLOR: Rgba<u8> = from_rgb([120, 170, 255]);
const MISS_COLOR: Rgba<u8> = from_rgb([255, 60, 60]);
const START_COLOR: Rgba<u8> = from_rgb([255, 255, 255]);

/// The ends of the vertical mark above a standing position.
const MARK_BOTTOM_OFFSET: Point = Point::new(0, -1);
const MARK_TOP_OFFSET: Point = Point::new(0, -2);
const START_CROSS_OFFSET: Point = Point::new(0, -5);

/// Colors each of `positions` by its reachability from `start`, and joins the end position of each
/// failed trial to its goal. The first of `surveys` must be the search from `start`.
pub fn build_reachability_overlay(
    positions: &[Point],
    start: Point,
    surveys: &[Survey],
    trials: &[Trial],
) -> DrawList {
    let mut list = DrawList::default();
    let one_way_surveys: Vec<_> =
        surveys.iter().filter(|survey| survey.best_time(start).is_none()).collect();
    for &position in positions {
        let color = if !surveys[0].can_rest_at(position) {
            UNREACHABLE_COLOR
        } else if one_way_surveys.iter().any(|survey| survey.can_rest_at(position)) {
            ONE_WAY_COLOR
        } else {
            REACHABLE_COLOR
        };
        list.add_line(position + MARK_BOTTOM_OFFSET, position + MARK_TOP_OFFSET, color);
    }
    list.add_cross(start + START_CROSS_OFFSET, START_COLOR);
    for miss in trials.iter().filter(|trial| trial.took.is_none()) {
        list.add_line(miss.end, miss.pair.goal, MISS_COLOR);
        list.add_cross(miss.pair.goal, MISS_COLOR);
    }
    list
}
