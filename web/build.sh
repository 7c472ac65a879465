#!/usr/bin/env bash
# Builds the game for the browser into web/dist, which index.html runs.
# With arguments, it runs that cargo command for the browser instead, such as `clippy`.
set -euo pipefail
cd "$(dirname "$0")/.."

target=wasm32-unknown-unknown
options=(--locked --target "$target" --no-default-features --features "sound,cross-platform")
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
  if command -v micromamba >/dev/null; then
    toolchain="${XDG_CACHE_HOME:-$HOME/.cache}/quarry/wasm-toolchain"
    [ -d "$toolchain/lib/rustlib/$target" ] || micromamba create -q -y -p "$toolchain" \
      -c conda-forge rust=1.96.0 "rust-std-$target=1.96.0" binaryen=121
    export PATH="$toolchain/bin:$PATH"
    # conda-forge's newest WASM standard library is older than the crate's rust-version.
    options+=(--ignore-rust-version)
  else
    rustup target add "$target"
  fi
fi

# A separate target directory stops two compiler versions from invalidating each other's output.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-target}/web"
if [ $# -gt 0 ]; then
  exec cargo "$1" "${options[@]}" "${@:2}"
fi
cargo build "${options[@]}" --profile web --bin quarry

mkdir -p web/dist
cp "$CARGO_TARGET_DIR/$target/web/quarry.wasm" web/dist/
# The loader comes from the locked crates, so that the two always match.
crates=$(cargo metadata --locked --format-version 1 --filter-platform "$target" --features sound)
find_crate_directory() {
  dirname "$(grep -o "\"manifest_path\":\"[^\"]*/$1-[0-9][^\"]*\"" <<<"$crates" | cut -d '"' -f 4)"
}
{
  cat "$(find_crate_directory miniquad)/js/gl.js"
  echo "; const QUARRY_BYTES = $(wc -c <web/dist/quarry.wasm);"
  cat "$(find_crate_directory quad-snd)/js/audio.js"
} >web/dist/loader.js
echo "Built web/dist. Serve this directory, for example with 'python3 -m http.server', and open index.html."
