//! Embeds the playable levels, so that the game needs no files beside it.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=levels");
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        // quad-snd does not declare the functions that it imports from the page.
        println!("cargo::rustc-link-arg-bins=--allow-undefined");
    }
    let mut entries = Vec::new();
    for file in fs::read_dir("levels")? {
        let path = fs::canonicalize(file?.path())?;
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".toml"));
        if let Some(name) = name.filter(|&name| name != "bestiary") {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    entries.sort();
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(output_directory.join("levels.rs"), format!("&[{}]", entries.join(", ")))
}
