//! Tests the peak memory of loading a level. It is a separate binary with a single test, because
//! the allocator counts the allocations of all threads.

use peak_alloc::PeakAlloc;
use quarry2d::level::{Level, LevelError};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const MAX_BYTES_PER_TEXT_BYTE: usize = 20;
const TERRAIN: &str = "terrain = { scale = 8, map = '''\n....\n.h..\ndddd''' }\n";

#[track_caller]
fn load_within_memory_bound(text: &str) -> Result<Level, LevelError> {
    let initial_bytes = ALLOCATOR.current_usage();
    ALLOCATOR.reset_peak_usage();
    let result = Level::parse("large.toml", text);
    let ratio = (ALLOCATOR.peak_usage() - initial_bytes).div_ceil(text.len());
    assert!(ratio <= MAX_BYTES_PER_TEXT_BYTE, "the peak is {ratio} times the size of the text");
    result
}

#[test]
fn loads_or_refuses_large_level_within_twenty_times_its_size() {
    for table in [
        "[[event]]\ntick = 1\nactor = '#0'\n[event.input]\nmove = 1\naim = [3, 4]\n",
        "[[event]]\ntick = 1\nend = 'won'\n",
        "[[event]]\nwhen.tick = 1\nend = 'won'\n",
        "[[actor]]\nkind = 'hound'\nat = [16, 16]\n",
        "[[expect]]\nevent = 'jump'\n",
    ] {
        load_within_memory_bound(&format!("{TERRAIN}{}", table.repeat(60_000))).unwrap();
    }

    let deep_keys = format!("{{ {}a = 1 }},", "a.".repeat(50)).repeat(50_000);
    for (text, expected_limit) in [
        (format!("{TERRAIN}event = [{}]", "{},".repeat(1_500_000)), "limit of 1024 MiB"),
        (format!("{TERRAIN}[[event]]\ngoal = [{}]", "1,".repeat(4_000_000)), "limit of 1024 MiB"),
        (format!("{TERRAIN}x = [{deep_keys}]"), "limit of 1024 MiB"),
        (format!("terrain.map = '''{}'''", "d\n".repeat(2_000_000)), "65"),
    ] {
        let error = load_within_memory_bound(&text).err().unwrap();
        assert!(error.cause.contains(expected_limit), "{error}");
    }
}
