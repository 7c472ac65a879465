//! The candidate maneuvers that each sampling tier simulates from a node.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::link_builder::{LinkBuilder, find_walk_neighbor};
use super::maneuver::{ClimbAction, Landing, LinkAction, Maneuver, UNBOUNDED_DISTANCE};
use crate::base::{Atoms, Point};
use crate::body::{Controls, Gait, Mover};
use crate::terrain::StepResult;

/// The columns between the nodes that the sparse tier samples, in addition to ledge ends and peaks.
const SPARSE_SAMPLE_SPACING: Atoms = 4;
/// The rows between the nodes at which a climb along a ladder can end.
pub const LADDER_NODE_SPACING: Atoms = 4;

/// The density with which a node's links are sampled. A tier is used only where the cheaper tiers
/// leave a goal unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum SamplingTier {
    /// About a dozen maneuvers, from ledge ends, peaks and every fourth column.
    #[serde(rename = "Basic")]
    Sparse,
    /// About a hundred maneuvers, from every node.
    #[serde(rename = "Rich")]
    Dense,
    /// A search over inputs.
    #[serde(rename = "Deep")]
    InputSearch,
}

impl<M: Mover> LinkBuilder<'_, M> {
    /// Samples the maneuvers of [`SamplingTier::Sparse`].
    pub fn sample_sparse_tier(&mut self) {
        let start = self.start;
        let Gait { apex_ticks, coyote_ticks, min_move_distance, .. } = self.gait;
        let neighbors = [-1, 1].map(|direction| self.probe_walk_neighbor(direction));
        let is_peak = match neighbors {
            [Some(left), Some(right)] => left.y > start.y && right.y >= start.y,
            _ => false,
        };
        let is_ledge_end = neighbors.contains(&None);
        let node_spacing = min_move_distance.max(1);
        let is_sample_column =
            start.x.div_euclid(node_spacing) % (SPARSE_SAMPLE_SPACING / node_spacing).max(1) == 0;
        if !(is_sample_column || is_peak || is_ledge_end) {
            return;
        }
        let space = self.simulator.space;
        self.sample_climbs();
        // A ladder has a node on every row, so jumps are sampled only at its sides, and only on
        // every third row where a climb can end.
        if !space.has_only_solid_surfaces()
            && !space.is_on_ground(start)
            && (start.y % (3 * LADDER_NODE_SPACING) != 0 || !is_ledge_end)
        {
            for (direction, neighbor) in [-1, 1].into_iter().zip(neighbors) {
                if neighbor.is_none() && start.y % LADDER_NODE_SPACING == 0 {
                    self.sample_ledge_drops(direction, &[]);
                }
            }
            return;
        }
        let clearance = space.measure_clearance_above(start, self.gait.jump_height);
        let apex = start - Point::new(0, clearance);
        self.simulator.extend_dependency_bounds(apex);
        // A vertical jump is useful only under a platform or a ladder.
        if !space.has_only_solid_surfaces()
            && (space.measure_clearance_below(apex, clearance) < clearance
                || space.can_climb_or_fly_at(apex))
        {
            self.sample_landing_targets(Maneuver::new(apex_ticks, start.x), 0);
        }
        for (direction, neighbor) in [-1, 1].into_iter().zip(neighbors) {
            if self.is_only_start_ledge_in_range(direction) {
                continue;
            }
            let ahead = start.x + direction * UNBOUNDED_DISTANCE;
            let behind = start.x - direction * UNBOUNDED_DISTANCE;
            let full_jump = Maneuver::new(apex_ticks, ahead);
            let is_unobstructed = self.sample_landing_targets(full_jump, 3);
            if !is_unobstructed {
                self.sample_maneuver(Maneuver { waypoint: (start.x, apex_ticks / 2), ..full_jump });
                self.sample_maneuver(Maneuver::new(apex_ticks / 3, ahead));
                self.sample_maneuver(Maneuver::new(1, ahead));
            }
            self.sample_air_jumps(full_jump, &[apex_ticks + 1, 2 * apex_ticks]);
            self.sample_air_jumps(
                Maneuver { waypoint: (start.x, apex_ticks * 3 / 2), ..full_jump },
                &[apex_ticks + 1],
            );
            if let Some(open_column) = self.find_overhang_end(direction) {
                let jump_around_overhang = |turn_tick| Maneuver {
                    waypoint: (open_column, turn_tick),
                    ..Maneuver::new(apex_ticks, behind)
                };
                for turn_tick in [apex_ticks * 2 / 5, apex_ticks * 3 / 4] {
                    self.sample_maneuver(jump_around_overhang(turn_tick));
                }
                self.sample_air_jumps(jump_around_overhang(apex_ticks * 3 / 2), &[apex_ticks + 1]);
            }
            if let Some(edge_ticks) = self.measure_ticks_to_edge(direction) {
                let late_jump =
                    Maneuver { run_up: (direction, edge_ticks + coyote_ticks), ..full_jump };
                self.sample_landing_targets(late_jump, 1);
                self.sample_air_jumps(late_jump, &[apex_ticks + 1, 2 * apex_ticks]);
                self.sample_landing_targets(Maneuver::new(0, ahead), 2);
            }
            if neighbor.is_none() {
                self.sample_ledge_drops(direction, &[apex_ticks / 2, apex_ticks]);
            }
        }
    }

    /// Samples the maneuvers of [`SamplingTier::Dense`]. Durations are given in eighths of the time
    /// to the apex of a jump.
    pub fn sample_dense_tier(&mut self) {
        let start = self.start;
        let Gait { apex_ticks, coyote_ticks, acceleration_ticks, .. } = self.gait;
        let can_climb = self.simulator.space.can_climb_or_fly_at(start);
        let eighths_to_ticks = |eighths: u16| (apex_ticks * eighths / 8).max(1);
        self.sample_climbs();
        for direction in [-1, 1] {
            let ahead = start.x + direction * UNBOUNDED_DISTANCE;
            let behind = start.x - direction * UNBOUNDED_DISTANCE;
            let edge_ticks = self.measure_ticks_to_edge(direction);
            let late_run_ups = edge_ticks
                .into_iter()
                .flat_map(|ticks| [ticks, ticks + coyote_ticks / 2, ticks + coyote_ticks]);
            for run_up_ticks in [0, acceleration_ticks].into_iter().chain(late_run_ups) {
                let create_jump = |hold_ticks, target_column| Maneuver {
                    run_up: (direction, run_up_ticks),
                    ..Maneuver::new(hold_ticks, target_column)
                };
                let create_reversing_jump = |turn_tick| Maneuver {
                    waypoint: (ahead, turn_tick),
                    ..create_jump(apex_ticks, behind)
                };
                self.sample_landing_targets(create_jump(apex_ticks, ahead), 8);
                self.sample_air_jumps(
                    create_jump(apex_ticks, ahead),
                    &[4, 12, 20, 24, 32].map(|eighths| eighths_to_ticks(eighths) + 1),
                );
                for turn_tick in [4, 8, 12].map(eighths_to_ticks) {
                    self.sample_air_jumps(create_reversing_jump(turn_tick), &[apex_ticks + 1]);
                }
                for hold_ticks in [1].into_iter().chain([1, 2, 3, 5].map(eighths_to_ticks)) {
                    self.sample_maneuver(create_jump(hold_ticks, ahead));
                }
                if run_up_ticks != acceleration_ticks || edge_ticks.is_some() {
                    for turn_eighths in 0..=6 {
                        self.sample_maneuver(create_reversing_jump(apex_ticks * turn_eighths / 8));
                    }
                }
            }
            for (hold_eighths, delay_eighths) in [(8, 2), (8, 4), (8, 6), (8, 8), (3, 3), (1, 2)] {
                self.sample_maneuver(Maneuver {
                    waypoint: (start.x, eighths_to_ticks(delay_eighths)),
                    ..Maneuver::new(eighths_to_ticks(hold_eighths), ahead)
                });
            }
            if self.probe_walk_neighbor(direction).is_none() {
                self.sample_landing_targets(Maneuver::new(0, ahead), 8);
                self.sample_air_jumps(
                    Maneuver::new(0, ahead),
                    &[8, 12, 16, 24].map(|eighths| eighths_to_ticks(eighths) + 1),
                );
                if can_climb {
                    // Steering sideways during a climb enters an opening as low as the collider.
                    for y_sign in [-1, 1] {
                        let target_row = start.y + Atoms::from(y_sign) * 2 * LADDER_NODE_SPACING;
                        self.sample_maneuver(Maneuver {
                            climb: ClimbAction::ToRow(y_sign, target_row),
                            ..Maneuver::new(0, start.x + direction * LADDER_NODE_SPACING)
                        });
                    }
                }
                self.sample_ledge_drops(direction, &[2, 6, 12, 16, 24, 32].map(eighths_to_ticks));
                for hold_ticks in [0, apex_ticks] {
                    for turn_tick in [4, 8, 12, 18, 24].map(eighths_to_ticks) {
                        self.sample_maneuver(Maneuver {
                            waypoint: (ahead, turn_tick),
                            ..Maneuver::new(hold_ticks, behind)
                        });
                    }
                }
            }
        }
    }

    fn sample_maneuver(&mut self, maneuver: Maneuver) -> Option<Landing> {
        self.sample_action(LinkAction::Maneuver(maneuver))
    }

    /// Samples climbs to the next ladder node above and below, and drops through a platform.
    fn sample_climbs(&mut self) {
        let start = self.start;
        let space = self.simulator.space;
        let create_climb = |y_sign, target_row, target_column| Maneuver {
            climb: ClimbAction::ToRow(y_sign, target_row),
            ..Maneuver::new(0, target_column)
        };
        let can_climb = space.can_climb_or_fly_at(start);
        if can_climb {
            let row_above = (start.y - 1).div_euclid(LADDER_NODE_SPACING) * LADDER_NODE_SPACING;
            self.sample_maneuver(create_climb(-1, row_above, start.x));
        }
        if can_climb || space.is_on_platform(start) {
            let row_below = (start.y.div_euclid(LADDER_NODE_SPACING) + 1) * LADDER_NODE_SPACING;
            self.sample_maneuver(create_climb(1, row_below, start.x));
        }
        if space.is_on_platform(start) && start.x % (4 * SPARSE_SAMPLE_SPACING) == 0 {
            for target_column in [start.x - UNBOUNDED_DISTANCE, start.x + UNBOUNDED_DISTANCE] {
                self.sample_landing_targets(create_climb(1, start.y + 1, target_column), 2);
            }
        }
    }

    /// Samples `maneuver` with each possible number of air jumps, at each of `intervals` in ticks.
    fn sample_air_jumps(&mut self, maneuver: Maneuver, intervals: &[u16]) {
        for count in 1..=self.gait.air_jumps {
            for &interval in intervals {
                self.sample_landing_targets(
                    Maneuver { air_jumps: (interval, count), ..maneuver },
                    3,
                );
            }
        }
    }

    /// Samples one variant of `maneuver` for each ladder on its `trajectory`, to catch that ladder.
    fn sample_ladder_grabs(&mut self, maneuver: Maneuver, trajectory: &[Point]) {
        let space = self.simulator.space;
        let (_, run_up_ticks) = maneuver.run_up;
        let mut tick = 0;
        let sections = trajectory.chunk_by(|&position, &next_position| {
            space.can_climb_or_fly_at(position) == space.can_climb_or_fly_at(next_position)
        });
        for section in sections {
            if space.can_climb_or_fly_at(section[0])
                && maneuver.climb == ClimbAction::None
                && tick > 0
            {
                let grab_tick = (tick + 1_u16).saturating_sub(run_up_ticks).max(1);
                self.sample_maneuver(Maneuver {
                    climb: ClimbAction::GrabLadder(grab_tick),
                    target_column: section[section.len() / 2].x,
                    ..maneuver
                });
            }
            tick += section.len() as u16;
        }
    }

    /// Samples `maneuver`, and then variants that target up to `max_targets` of the ledges under
    /// its trajectory, widest first. Returns whether the trajectory was unobstructed and passed
    /// over only the start ledge.
    fn sample_landing_targets(&mut self, maneuver: Maneuver, max_targets: usize) -> bool {
        let landing = self.sample_maneuver(maneuver);
        let space = self.simulator.space;
        let max_depth = (4 * self.gait.jump_height).max(128);
        // Each ledge is its first and last column, in order of travel. The start ledge comes first.
        let mut ledges: SmallVec<[_; 8]> = smallvec![(self.start.x, self.start.x)];
        let mut previous_ground_row = Some(self.start.y);
        let mut column = self.start.x;
        let mut highest_row = self.start.y;
        let mut is_single_ledge = true;
        let trajectory = std::mem::take(&mut self.trajectory);
        if !space.has_only_solid_surfaces() {
            self.sample_ladder_grabs(maneuver, &trajectory);
        }
        for &position in &trajectory {
            highest_row = highest_row.min(position.y);
            while column != position.x {
                column += (position.x - column).signum();
                let probe_start = Point::new(column, position.y);
                let clearance = space.measure_clearance_below(probe_start, max_depth);
                let probe_end = probe_start + Point::new(0, clearance);
                self.simulator.extend_dependency_bounds(probe_end);
                self.simulator.step_count += 1;
                let has_ground = clearance < max_depth && !space.touches_hazard(probe_end);
                let ground_row = has_ground.then_some(probe_end.y);
                let continues_ledge = previous_ground_row
                    .zip(ground_row)
                    .is_some_and(|(previous, row)| (previous - row).abs() <= self.gait.step_height);
                match ledges.last_mut() {
                    Some((_, last_column)) if continues_ledge => *last_column = column,
                    _ => ledges.extend(has_ground.then_some((column, column))),
                }
                previous_ground_row = ground_row;
                is_single_ledge &= continues_ledge;
            }
        }
        self.trajectory = trajectory;
        let contains_landing = |&(first, last): &(Atoms, Atoms)| {
            landing.is_some_and(|landing| {
                (landing.rest_position.x - first) * (landing.rest_position.x - last) <= 0
            })
        };
        let other_ledges = &mut ledges[1..];
        other_ledges.sort_by_key(|(first, last)| -(last - first).abs());
        let missed_ledges = other_ledges.iter().filter(|ledge| !contains_landing(ledge));
        for &(first, last) in missed_ledges.take(max_targets) {
            self.sample_maneuver(Maneuver {
                target_column: first + (last - first) / 2,
                ..maneuver
            });
        }
        let is_near_top_speed = |landing: Landing| {
            let top_speed_ticks = landing.ticks.saturating_sub(self.gait.acceleration_ticks);
            (landing.touchdown.x - self.start.x).abs()
                >= self.gait.compute_run_distance(top_speed_ticks)
        };
        is_single_ledge
            && highest_row <= self.start.y - self.gait.jump_height
            && landing.is_some_and(is_near_top_speed)
    }

    /// Samples a drop just past the end of the ledge. Unless that is a short step down, also
    /// samples drops that steer under the ledge, or away from it, after each of `delays` in ticks.
    fn sample_ledge_drops(&mut self, direction: i32, delays: &[u16]) {
        let start = self.start;
        let drop_column = start.x + direction * self.gait.min_move_distance;
        let landing = self.sample_maneuver(Maneuver::new(0, drop_column));
        if let Some(0..=2) = landing.map(|landing| landing.rest_position.y - start.y) {
            return;
        }
        let ahead = start.x + direction * UNBOUNDED_DISTANCE;
        let behind = start.x - direction * UNBOUNDED_DISTANCE;
        for &delay in delays {
            let waypoint = (drop_column, delay + self.gait.acceleration_ticks);
            self.sample_landing_targets(Maneuver { waypoint, ..Maneuver::new(0, behind) }, 1);
            self.sample_maneuver(Maneuver { waypoint, ..Maneuver::new(0, ahead) });
        }
    }

    /// Calls [`find_walk_neighbor`] for the start, and records the terrain dependency.
    fn probe_walk_neighbor(&mut self, direction: i32) -> Option<Point> {
        let offset = Point::new(direction * self.gait.min_move_distance, 0);
        self.simulator.extend_dependency_bounds(self.start + offset);
        find_walk_neighbor(&self.gait, &self.simulator.space, self.start, direction)
    }

    /// If a ceiling is within jump height, returns the nearest column in `direction` that has
    /// clearance for a full jump.
    fn find_overhang_end(&mut self, direction: i32) -> Option<Atoms> {
        let space = self.simulator.space;
        let jump_height = self.gait.jump_height;
        let clearance = space.measure_clearance_above(self.start, jump_height);
        let under_ceiling = self.start - Point::new(0, clearance);
        let max_distance = if clearance < jump_height {
            self.gait.compute_run_distance(self.gait.apex_ticks * 2 / 3)
        } else {
            0
        };
        let far_corner = self.start + Point::new(direction * max_distance, -jump_height);
        self.simulator.extend_dependency_bounds(far_corner);
        let remaining_rise = jump_height - clearance;
        (1..=max_distance)
            .map(|distance| under_ceiling + Point::new(direction * distance, 0))
            .find(|&position| {
                space.measure_clearance_above(position, remaining_rise) == remaining_rise
            })
            .map(|position| position.x)
    }

    /// If the ledge ends in a drop within a run-up in `direction`, returns the ticks for which a
    /// body that runs from rest stays on the ground.
    fn measure_ticks_to_edge(&mut self, direction: i32) -> Option<u16> {
        let space = self.simulator.space;
        let step_height = self.gait.step_height;
        let max_distance = self.gait.compute_braking_distance() + SPARSE_SAMPLE_SPACING;
        let end = space
            .walk_to_column(self.start, self.start.x + direction * max_distance, step_height)
            .last()
            .unwrap_or(self.start);
        self.simulator.extend_dependency_bounds(end);
        if space.step_along_ground(end, direction, step_height) != StepResult::Ledge {
            return None;
        }
        let mut state = self.simulator.mover.rest(self.start, &space);
        let timeout_ticks = 4 * self.gait.acceleration_ticks + 60;
        for tick in 0..timeout_ticks {
            self.simulator.simulate_tick(&mut state, Controls::moving(direction, false));
            if !self.simulator.mover.is_supported(&state) {
                return Some(tick);
            }
        }
        None
    }
}
