//! Statistics and formatting that the reports share.

use quarry2d::base::ActorId;
use quarry2d::sim::Sim;

pub fn format_percentage(count: usize, total: usize) -> String {
    format!("{:.2}% ({count} of {total})", 100.0 * count as f64 / total as f64)
}

/// Sorts `values`, and returns the given percentile, or 0 if `values` is empty.
pub fn compute_percentile(values: &mut [u32], percent: usize) -> u32 {
    values.sort_unstable();
    let index = values.len() * percent / 100;
    values.get(index).or(values.last()).copied().unwrap_or(0)
}

pub fn describe_final_state(sim: &Sim, id: ActorId) -> String {
    match sim.actor(id) {
        Some(actor) => format!("ended at {} ({})", actor.body.at, actor.navigator.status()),
        None => "died".to_owned(),
    }
}
