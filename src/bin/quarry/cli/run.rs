//! `quarry run`: runs levels headless, checks their expectations, and writes traces and pictures.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use quarry2d::base::Ticks;
use quarry2d::level::Level;
use quarry2d::scenario::{Failure, Run, TraceRecord};
use quarry2d::sim::{Outcome, REVISION, Sim};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::console::{print_diagnostic, print_line};
use super::exit_status::ExitStatus;
use super::level_options::LevelOptions;
use super::level_search::{SearchError, find_level_files};
use super::output_file::{OutputFile, OutputOptions, OutputTarget};
use super::output_format::OutputFormat;
use crate::render::gif::GifRecorder;
use crate::render::png::{LevelPlot, encode_png};

#[derive(clap::Args)]
pub struct RunArguments {
    /// Level files, PNGs, Tiled or LDtk files, directories of level files, or names of built-in levels
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Writes one line of JSON for each tick
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Writes the actors' paths as a PNG, or the run as an animated GIF
    #[arg(long, value_name = "FILE", value_parser = parse_picture_path)]
    picture: Option<PicturePath>,
    #[command(flatten)]
    output_options: OutputOptions,
    /// Prints the results as JSON
    #[arg(long)]
    json: bool,
    /// Controls the player with the autopilot
    #[arg(long)]
    autopilot: bool,
    #[command(flatten)]
    options: LevelOptions,
}

#[derive(Clone)]
struct PicturePath {
    path: PathBuf,
    format: OutputFormat,
}

/// The result of one level. Field names are the keys of the `--json` output.
#[derive(Serialize)]
struct LevelReport {
    level: String,
    passed: bool,
    /// Whether the level is a recording whose hash was not checked, and that had no failure.
    unverified: bool,
    /// Why the hash of a recording was not checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    unverified_reason: Option<String>,
    ticks: Ticks,
    outcome: Option<Outcome>,
    hash: String,
    #[serde(rename = "expectations")]
    expectation_count: usize,
    failures: Vec<Failure>,
}

pub fn run_levels(arguments: &RunArguments) -> Result<ExitStatus> {
    let entries: Vec<_> = arguments.paths.iter().flat_map(|path| find_level_files(path)).collect();
    let has_output_file = arguments.trace.is_some() || arguments.picture.is_some();
    ensure!(
        entries.len() == 1 || !has_output_file,
        "--trace and --picture require exactly 1 level, but {} were given",
        entries.len()
    );
    let results: Vec<_> = entries
        .par_iter()
        .map(|entry| match entry {
            Ok(path) => (path, run_level(path, arguments)),
            Err(SearchError { path, cause }) => (path, Err(anyhow!("{}: {cause}", path.display()))),
        })
        .collect();

    let mut json_reports = Vec::new();
    for (path, result) in &results {
        match result {
            Ok(report) if arguments.json => json_reports.push(json!(report)),
            Ok(report) => print_report(report)?,
            Err(error) => {
                let message = format!("{error:#}");
                // The exit status is already that of a write error, and the JSON must still follow.
                print_diagnostic(format_args!("error: {message}")).ok();
                let level = path.display().to_string();
                json_reports.push(
                    json!({ "level": level, "passed": false, "unverified": false, "error": message }),
                );
            }
        }
    }

    let reports = results.iter().filter_map(|(_, result)| result.as_ref().ok());
    let pass_count = reports.clone().filter(|report| report.passed).count();
    let unverified_count = reports.filter(|report| report.unverified).count();
    let fail_count = results.len() - pass_count - unverified_count;
    if arguments.json {
        let summary = json!({
            "passed": pass_count,
            "failed": fail_count,
            "unverified": unverified_count,
            "levels": json_reports,
        });
        print_line(format_args!("{summary:#}"))?;
    } else if results.len() > 1 {
        let mut summary = format!("{pass_count} passed, {fail_count} failed");
        if unverified_count > 0 {
            summary += &format!(", {unverified_count} unverified");
        }
        print_line(summary)?;
    }
    let statuses = results.iter().map(|(_, result)| get_exit_status(result));
    Ok(statuses.max().unwrap_or(ExitStatus::Success))
}

fn run_level(path: &Path, arguments: &RunArguments) -> Result<LevelReport> {
    let mut level = arguments.options.load_level(path)?;
    level.autopilot |= arguments.autopilot;
    if level.autopilot {
        level.populate();
    }
    let OutputTargets { trace, picture } = validate_output_targets(arguments, &level)?;
    let mut run = Run::new(&level);
    let mut trace_file = trace.map(OutputTarget::open).transpose()?;
    let mut picture_writer = match picture {
        Some(target) => Some(PictureWriter::create(target, &level, run.sim())?),
        None => None,
    };

    while let Some(sim) = run.tick() {
        if let Some(file) = &mut trace_file {
            write_trace_record(file, sim)?;
        }
        if let Some(writer) = &mut picture_writer {
            writer.record_tick(sim)?;
        }
    }

    let failures = run.finish();
    let sim = run.sim();
    // Both outputs are complete before either is committed.
    let picture_file = picture_writer.map(|writer| writer.finish(sim)).transpose()?;
    for file in [trace_file, picture_file].into_iter().flatten() {
        file.commit()?;
    }
    let unverified_reason = find_unverified_reason(&level);
    let is_hash_checked = level.final_hash.is_some() && unverified_reason.is_none();
    Ok(LevelReport {
        level: level.name.clone(),
        passed: failures.is_empty() && unverified_reason.is_none(),
        unverified: failures.is_empty() && unverified_reason.is_some(),
        unverified_reason,
        ticks: sim.now(),
        outcome: sim.outcome(),
        hash: format!("{:016x}", sim.hash()),
        expectation_count: level.expectations.len() + usize::from(is_hash_checked),
        failures,
    })
}

/// Returns why a run does not check the hash of `level`, if it is a recording.
fn find_unverified_reason(level: &Level) -> Option<String> {
    let recorded_revision = level.recorded_revision?;
    if recorded_revision != REVISION {
        Some(format!("it is from revision {recorded_revision}, and this is revision {REVISION}"))
    } else if level.autopilot {
        Some("the autopilot replaces the recorded inputs".into())
    } else if level.final_hash.is_none() {
        Some("--difficulty differs from the recorded difficulty".into())
    } else {
        None
    }
}

struct OutputTargets {
    trace: Option<OutputTarget>,
    picture: Option<OutputTarget>,
}

fn validate_output_targets(arguments: &RunArguments, level: &Level) -> Result<OutputTargets> {
    let options = &arguments.output_options;
    let mut targets = OutputTargets { trace: None, picture: None };
    if let Some(path) = &arguments.trace {
        targets.trace = Some(options.validate_target(path, OutputFormat::Trace, level)?);
    }
    if let Some(PicturePath { path, format }) = &arguments.picture {
        let picture = options.validate_target(path, *format, level)?;
        ensure!(
            !targets.trace.as_ref().is_some_and(|trace| trace.is_same_file(&picture)),
            "--trace and --picture name the same file, {}",
            path.display()
        );
        targets.picture = Some(picture);
    }
    Ok(targets)
}

fn write_trace_record(file: &mut OutputFile, sim: &Sim) -> Result<()> {
    let mut line = serde_json::to_vec(&TraceRecord::from_sim(sim))?;
    line.push(b'\n');
    Ok(file.write_all(&line)?)
}

/// The output of `--picture`, in the format that the file's extension selects.
enum PictureWriter {
    Png { plot: LevelPlot, file: Box<OutputFile> },
    Gif(Box<GifRecorder<OutputFile>>),
}

impl PictureWriter {
    fn create(target: OutputTarget, level: &Level, sim: &Sim) -> Result<Self> {
        if target.format == OutputFormat::Gif {
            Ok(Self::Gif(Box::new(GifRecorder::new(sim, target.open()?)?)))
        } else {
            let file = Box::new(target.open()?);
            Ok(Self::Png { plot: LevelPlot::new(&level.setup.terrain), file })
        }
    }

    fn record_tick(&mut self, sim: &Sim) -> Result<()> {
        match self {
            Self::Png { plot, .. } => plot.record_tick(sim),
            Self::Gif(recorder) => recorder.record_tick(sim)?,
        }
        Ok(())
    }

    /// Completes the picture, and returns its file flushed but not committed.
    fn finish(self, sim: &Sim) -> Result<OutputFile> {
        let mut file = match self {
            Self::Png { plot, mut file } => {
                encode_png(&plot.finish_run(sim), &mut file)?;
                *file
            }
            Self::Gif(recorder) => recorder.finish()?,
        };
        file.flush()?;
        Ok(file)
    }
}

fn get_exit_status(result: &Result<LevelReport>) -> ExitStatus {
    match result {
        Ok(report) if report.failures.is_empty() => ExitStatus::Success,
        Ok(_) => ExitStatus::ExpectationFailed,
        Err(_) => ExitStatus::InvalidInput,
    }
}

fn print_report(report: &LevelReport) -> Result<()> {
    let LevelReport { level, ticks, expectation_count, failures, .. } = report;
    let status = if report.passed {
        "ok  "
    } else if report.unverified {
        "unverified"
    } else {
        "FAIL"
    };
    let outcome = match report.outcome {
        Some(Outcome::Won) => ", won",
        Some(Outcome::Lost) => ", lost",
        None => "",
    };
    let met_count = expectation_count - failures.len();
    print_line(format_args!(
        "{status} {level} ({} ticks{outcome}, {met_count} of {expectation_count} expectations met)",
        ticks.0
    ))?;
    if let Some(reason) = &report.unverified_reason {
        print_line(format_args!("     the recorded hash was not checked: {reason}"))?;
    }
    for failure in failures {
        print_line(format_args!("     {level}:{}: {failure}", failure.line))?;
    }
    Ok(())
}

fn parse_picture_path(argument: &str) -> Result<PicturePath, &'static str> {
    let path = PathBuf::from(argument);
    let format =
        OutputFormat::from_picture_path(&path).ok_or("the file extension must be .png or .gif")?;
    Ok(PicturePath { path, format })
}
