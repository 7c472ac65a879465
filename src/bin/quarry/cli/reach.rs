//! `quarry reach`: finds the positions that a kind can reach, and tests its navigator on a sample.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use quarry2d::base::{KindId, Point, SeededRng};
use quarry2d::body::Body;
use quarry2d::level::format_unknown_name;
use quarry2d::scenario::reach::{Summary, Survey, Trial};
use quarry2d::sim::Setup;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::console::print_line;
use super::exit_status::ExitStatus;
use super::level_options::LevelOptions;
use super::output_file::OutputOptions;
use super::output_format::{OutputFormat, has_extension};
use crate::render::png::{LevelPlot, encode_png};
use crate::render::reachability::build_reachability_overlay;

const GOALS_PER_START: usize = 25;
const MAX_PRINTED_MISSES: usize = 10;
/// The progress bar advances once after a start's search, and once after its trials.
const PROGRESS_STEPS_PER_START: u64 = 2;

#[derive(clap::Args)]
pub struct ReachArguments {
    /// A level file, a PNG, a Tiled or LDtk file, or the name of a built-in level
    level: PathBuf,
    /// The kind to test [default: the kind of the level's first enemy, or else the last kind defined]
    #[arg(long)]
    kind: Option<String>,
    /// Writes the reachable positions and the missed goals as a PNG
    #[arg(long, value_name = "FILE", value_parser = parse_png_path)]
    picture: Option<PathBuf>,
    #[command(flatten)]
    output_options: OutputOptions,
    /// Prints the results as JSON
    #[arg(long)]
    json: bool,
    /// The approximate number of start and goal pairs to test
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pairs: u32,
    /// The random seed for sampling the pairs [default: the level's seed]
    #[arg(long)]
    seed: Option<u64>,
}

/// The results, with the keys of the `--json` output.
#[derive(Serialize)]
struct ReachReport<'a> {
    #[serde(flatten)]
    summary: Summary,
    level: &'a str,
    kind: &'a str,
    #[serde(rename = "from")]
    first_start: Point,
    /// The number of positions at which the kind can stand.
    #[serde(rename = "spots")]
    position_count: usize,
    /// The number of those positions that are reachable from `first_start`.
    #[serde(rename = "reachable")]
    reachable_count: usize,
    /// The trials in which the actor did not arrive.
    misses: Vec<&'a Trial>,
}

pub fn test_reachability(arguments: &ReachArguments) -> Result<ExitStatus> {
    let level = LevelOptions::default().load_level(&arguments.level)?;
    let setup = &level.setup;
    let seed = arguments.seed.unwrap_or(setup.seed);
    let pair_count = arguments.pairs as usize;
    let kind = select_kind(setup, arguments.kind.as_deref())?;
    let kind_name = &setup.kinds.get(kind).name;
    let physics = setup.kinds.physics(kind);
    let picture_file = match &arguments.picture {
        Some(path) => Some(
            arguments.output_options.validate_target(path, OutputFormat::Png, &level)?.open()?,
        ),
        None => None,
    };

    let space = setup.terrain.space(physics.hull());
    let positions: Vec<_> = space.standing_spots(setup.terrain.bounds()).collect();
    let starts = select_starts(setup, kind, &positions, pair_count.div_ceil(GOALS_PER_START), seed);
    ensure!(!starts.is_empty(), "{}: kind `{kind_name}` has no standing position", level.name);

    let progress_bar = ProgressBar::new(PROGRESS_STEPS_PER_START * starts.len() as u64);
    progress_bar.set_style(ProgressStyle::with_template("Testing {wide_bar} {eta} left")?);
    let goal_count = pair_count.div_ceil(starts.len());
    let test_start = |index: usize| {
        let survey = Survey::from_body(Body::new(starts[index], &space), physics, &setup.terrain);
        progress_bar.inc(1);
        let mut trials = Vec::new();
        for pair in survey.sample(goal_count, &mut SeededRng::new(seed, index)) {
            trials.push(pair.drive(&mut pair.stage(setup, kind), |_| ()));
        }
        progress_bar.inc(1);
        (survey, trials)
    };
    let (surveys, trials_by_start): (Vec<_>, Vec<_>) =
        (0..starts.len()).into_par_iter().map(test_start).unzip();
    progress_bar.finish_and_clear();

    let trials = trials_by_start.concat();
    let is_reachable = |position: &&Point| surveys[0].best_time(**position).is_some();
    let report = ReachReport {
        summary: Summary::of(&trials),
        level: &level.name,
        kind: kind_name,
        first_start: starts[0],
        position_count: positions.len(),
        reachable_count: positions.iter().filter(is_reachable).count(),
        misses: trials.iter().filter(|trial| trial.took.is_none()).collect(),
    };
    if arguments.json {
        print_line(format_args!("{:#}", json!(report)))?;
    } else {
        print_report(&report, starts.len())?;
    }
    if let Some(mut file) = picture_file {
        let mut plot = LevelPlot::new(&setup.terrain);
        plot.draw_list(&build_reachability_overlay(&positions, starts[0], &surveys, &trials));
        encode_png(&plot.into_image(&setup.terrain), &mut file)?;
        file.commit()?;
    }
    Ok(ExitStatus::Success)
}

fn select_kind(setup: &Setup, requested_name: Option<&str>) -> Result<KindId> {
    let kinds = &setup.kinds;
    if let Some(name) = requested_name {
        let valid_names = kinds.iter().map(|(_, kind)| kind.name.as_str());
        return kinds
            .id(name)
            .ok_or_else(|| anyhow!(format_unknown_name("kind", name, valid_names)));
    }
    let first_enemy_kind =
        setup.cast.iter().map(|spawn| spawn.kind).find(|&id| !kinds.get(id).player);
    let last_kind = kinds.iter().last().map(|(id, _)| id);
    first_enemy_kind.or(last_kind).context("the level defines no kinds")
}

/// Returns up to `count` start positions. The first is the spawn position of the first actor of
/// `kind`, or else of the level's first actor. The others are drawn from `positions`.
fn select_starts(
    setup: &Setup,
    kind: KindId,
    positions: &[Point],
    count: usize,
    seed: u64,
) -> Vec<Point> {
    let space = setup.terrain.space(setup.kinds.physics(kind).hull());
    let spawn = setup.cast.iter().find(|spawn| spawn.kind == kind).or(setup.cast.first());
    let mut starts = Vec::from_iter(spawn.and_then(|spawn| space.project_goal(spawn.at)));
    let mut rng = SeededRng::new(seed, "starts");
    while starts.len() < count {
        let Some(&position) = rng.pick(positions) else { break };
        starts.push(position);
    }
    starts
}

fn print_report(report: &ReachReport, start_count: usize) -> Result<()> {
    let ReachReport { summary, kind, first_start, position_count, reachable_count, misses, .. } =
        report;
    print_line(format_args!(
        "From {first_start}, the {kind} can reach {reachable_count} of {position_count} standing positions."
    ))?;
    let Some(arrival_fraction) = summary.arrival_fraction else {
        return print_line("There is no reachable goal to test.");
    };
    // A result with a miss is never rounded up to 100%.
    let max_percentage = if misses.is_empty() { 100.0 } else { 99.9 };
    print_line(format_args!(
        "The navigator arrived at {} of {} reachable goals ({:.1}%), from {start_count} starts.",
        summary.arrived,
        summary.pairs,
        (arrival_fraction * 100.0).min(max_percentage)
    ))?;
    if let Some((median, p95)) = summary.median_time_ratio.zip(summary.p95_time_ratio) {
        print_line(format_args!(
            "Time relative to the best found: {median:.2} median, {p95:.2} at the 95th percentile."
        ))?;
    }
    for Trial { pair, end, .. } in misses.iter().take(MAX_PRINTED_MISSES) {
        print_line(format_args!("  missed {} from {}, and ended at {end}", pair.goal, pair.start))?;
    }
    if misses.len() > MAX_PRINTED_MISSES {
        let omitted_count = misses.len() - MAX_PRINTED_MISSES;
        print_line(format_args!("  and {omitted_count} more, which --json lists"))?;
    }
    Ok(())
}

fn parse_png_path(argument: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(argument);
    if has_extension(&path, "png") { Ok(path) } else { Err("the file extension must be .png") }
}
