//! Tests that the command line destroys no file, and reports write errors.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};
use std::time::Duration;

use image::{Rgba, RgbaImage};

use super::test_directory::{EXIT_INVALID_INPUT, EXIT_SUCCESS, TestDirectory, assert_contains};

const STARTER_TICK_COUNT: usize = 400;

fn read_all_files(directory: &TestDirectory) -> BTreeMap<OsString, Option<Vec<u8>>> {
    let entries = fs::read_dir(directory.get_path(".")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).ok())).collect()
}

/// Asserts that the command fails with `expected_message`, and changes no file.
#[track_caller]
fn assert_refused(directory: &TestDirectory, arguments: &str, expected_message: &str) {
    let expected_files = read_all_files(directory);
    assert_contains(&directory.run_quarry(arguments, EXIT_INVALID_INPUT), expected_message);
    assert!(read_all_files(directory) == expected_files, "quarry {arguments} changed a file");
}

/// Creates a test directory that also has `short.toml`, a level of 3 ticks.
fn create_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    let level = "ticks = 3\nterrain = { scale = 8, map = '''\n....\n.h..\ndddd''' }";
    directory.write_file("short.toml", level);
    directory
}

fn write_terrain_image(directory: &TestDirectory, name: &str) {
    let image = RgbaImage::from_fn(60, 40, |_, y| Rgba([9, 9, 9, if y > 30 { 255 } else { 0 }]));
    image.save(directory.get_path(name)).unwrap();
}

#[test]
fn replaces_foreign_file_only_with_force() {
    let directory = create_directory();
    write_terrain_image(&directory, "tileset.png");
    write_terrain_image(&directory, "other.png");
    directory.write_file("map.tmx", "<map/>");
    directory.write_file("log.jsonl", "{\"tick\":1,\"score\":7}\n");
    directory.write_file("art.gif", "GIF89a");
    directory.run_quarry("run short.toml --picture own.png", EXIT_SUCCESS);
    for arguments in [
        "run short.toml --picture tileset.png",
        "run short.toml --picture art.gif",
        "run short.toml --trace map.tmx",
        "run short.toml --trace log.jsonl",
        "run short.toml --trace own.png",
        "run short.toml --trace new.toml",
        "reach short.toml --pairs 1 --picture other.png",
    ] {
        assert_refused(&directory, arguments, "--force");
        directory.run_quarry(&format!("{arguments} --force"), EXIT_SUCCESS);
    }
    assert_eq!(directory.read_file("map.tmx").lines().count(), 3);
}

#[test]
fn replaces_own_output_and_keeps_permissions_and_links() {
    let directory = create_directory();
    let get_mode = |name| fs::metadata(directory.get_path(name)).unwrap().permissions().mode();
    directory.write_file("empty.jsonl", "");
    symlink("trace.jsonl", directory.get_path("link")).unwrap();
    for _ in 0..2 {
        directory.run_quarry("run short.toml --trace link --picture run.gif", EXIT_SUCCESS);
        directory.run_quarry("run short.toml --trace empty.jsonl --picture run.png", EXIT_SUCCESS);
        directory.run_quarry("reach short.toml --pairs 1 --picture run.png", EXIT_SUCCESS);
    }
    for name in ["level.toml", "trace.jsonl", "run.gif", "run.png"] {
        assert_eq!(get_mode(name), get_mode("short.toml"), "{name}");
    }

    fs::set_permissions(directory.get_path("trace.jsonl"), Permissions::from_mode(0o640)).unwrap();
    directory.run_quarry("run level.toml --trace link", EXIT_SUCCESS);
    assert_eq!(directory.read_file("trace.jsonl").lines().count(), STARTER_TICK_COUNT);
    assert_eq!(get_mode("trace.jsonl") & 0o777, 0o640);
    assert!(directory.get_path("link").is_symlink());

    fs::set_permissions(directory.get_path("trace.jsonl"), Permissions::from_mode(0o444)).unwrap();
    assert_refused(&directory, "run short.toml --trace link", "read-only");
}

#[test]
fn refuses_input_of_level_even_with_force() {
    let directory = create_directory();
    write_terrain_image(&directory, "hill.png");
    directory.write_file("kinds.toml", "kind.hound.health = 5");
    directory.write_file("hill.toml", "include = ['kinds.toml']\nterrain.image = 'hill.png'");
    fs::hard_link(directory.get_path("hill.png"), directory.get_path("hard.png")).unwrap();
    symlink("kinds.toml", directory.get_path("soft.jsonl")).unwrap();
    for arguments in [
        "run hill.toml --picture hard.png",
        "run hill.toml --trace soft.jsonl",
        "run hill.toml --trace hill.toml",
        "reach hill.toml --picture hard.png",
    ] {
        assert_refused(&directory, &format!("{arguments} --force"), "an input of the level");
    }
}

#[test]
fn keeps_earlier_trace_if_picture_path_is_refused() {
    let directory = create_directory();
    directory.run_quarry("run level.toml --trace trace.jsonl", EXIT_SUCCESS);
    write_terrain_image(&directory, "art.png");
    symlink("/dev/full", directory.get_path("full.png")).unwrap();
    for picture in ["art.png", "missing/run.png", "full.png"] {
        let arguments = format!("run short.toml --trace trace.jsonl --picture {picture}");
        let output = directory.run_quarry(&arguments, EXIT_INVALID_INPUT);
        assert_contains(&output, &format!("cannot write {picture}"));
        assert_eq!(directory.read_file("trace.jsonl").lines().count(), STARTER_TICK_COUNT);
    }
}

#[test]
fn refuses_trace_and_picture_in_one_file() {
    let directory = create_directory();
    symlink("run.png", directory.get_path("link")).unwrap();
    directory.write_file("empty.png", "");
    fs::hard_link(directory.get_path("empty.png"), directory.get_path("hard")).unwrap();
    for (trace, picture) in [("./run.png", "run.png"), ("link", "run.png"), ("hard", "empty.png")] {
        let arguments = format!("run short.toml --force --trace {trace} --picture {picture}");
        assert_refused(&directory, &arguments, "name the same file");
    }
}

#[test]
fn killed_run_leaves_earlier_outputs_and_no_temporary_file() {
    const MIN_WRITTEN_BYTES: u64 = 50_000;
    const POLL_INTERVAL: Duration = Duration::from_millis(10);
    const MAX_POLL_COUNT: u32 = 6000;

    let directory = create_directory();
    let long_level = directory.read_file("short.toml").replace("ticks = 3", "ticks = 100000000");
    directory.write_file("long.toml", &long_level);
    directory.run_quarry("run short.toml --trace trace.jsonl --picture run.png", EXIT_SUCCESS);
    let expected_files = read_all_files(&directory);

    let mut command =
        directory.create_command("run long.toml --trace trace.jsonl --picture run.png");
    let mut child = command.spawn().unwrap();
    let descriptor_directory = format!("/proc/{}/fd", child.id());
    let mut poll_count = 0;
    let mut is_writing = false;
    while !is_writing && poll_count < MAX_POLL_COUNT {
        poll_count += 1;
        std::thread::sleep(POLL_INTERVAL);
        is_writing = fs::read_dir(&descriptor_directory).unwrap().flatten().any(|entry| {
            let is_output = fs::read_link(entry.path()).is_ok_and(|file| {
                file.starts_with(directory.get_path(".").canonicalize().unwrap())
            });
            is_output && fs::metadata(entry.path()).is_ok_and(|file| file.len() > MIN_WRITTEN_BYTES)
        });
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(is_writing, "the run wrote no trace in {MAX_POLL_COUNT} polls");
    assert!(read_all_files(&directory) == expected_files);
}

#[test]
fn failed_write_leaves_no_file() {
    let directory = create_directory();
    directory.run_quarry("run short.toml --trace trace.jsonl", EXIT_SUCCESS);
    let expected_files = read_all_files(&directory);
    for arguments in
        ["new second.toml", "run level.toml --trace trace.jsonl", "run short.toml --picture a.gif"]
    {
        // With a file size limit of 0 and its signal ignored, each write fails.
        let script = format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_quarry")]);
        let output = command.current_dir(directory.get_path(".")).output().unwrap();
        assert_eq!(output.status.code(), Some(EXIT_INVALID_INPUT), "{arguments}");
        assert!(read_all_files(&directory) == expected_files, "{arguments}");
    }
}

#[test]
fn exits_with_status_2_if_standard_stream_is_full() {
    let directory = create_directory();
    let open_full_device = || File::options().write(true).open("/dev/full").unwrap();
    for arguments in [
        "run short.toml --json",
        "run short.toml",
        "reach short.toml --pairs 1 --json",
        "run short.toml --trace /dev/stdout",
        "--help",
    ] {
        let output =
            directory.create_command(arguments).stdout(open_full_device()).output().unwrap();
        assert_eq!(output.status.code(), Some(EXIT_INVALID_INPUT), "{arguments}");
        assert_contains(&String::from_utf8_lossy(&output.stderr), "No space left");
    }
    for arguments in ["run missing.toml", "reach missing.toml", "--unknown"] {
        let status = directory.create_command(arguments).stderr(open_full_device()).status();
        assert_eq!(status.unwrap().code(), Some(EXIT_INVALID_INPUT), "{arguments}");
    }
}

#[test]
fn writes_trace_to_pipe_device_and_redirected_standard_output() {
    let directory = create_directory();
    directory.run_quarry("run short.toml --trace /dev/null", EXIT_SUCCESS);
    let piped_output = directory.run_quarry("run short.toml --trace /dev/stdout", EXIT_SUCCESS);
    assert_eq!(piped_output.lines().count(), 4);

    directory.write_file("log", "earlier line\n");
    let log_file = File::options().append(true).open(directory.get_path("log")).unwrap();
    let mut command = directory.create_command("run short.toml --trace /dev/stdout");
    assert!(command.stdout(Stdio::from(log_file)).status().unwrap().success());
    assert_eq!(directory.read_file("log"), format!("earlier line\n{piped_output}"));
}
