// Globals that miniquad's loader, gl.js, defines.
declare function load(path: string): void;
declare function miniquad_add_plugin(plugin: {
  name: string;
  version: number;
  register_plugin(imports: { env: Record<string, unknown> }): void;
  on_init(): void;
}): void;
declare const wasm_memory: WebAssembly.Memory;
declare const wasm_exports: {
  quarry_resize_message_buffer(length: number): number;
  quarry_handle_request(): number;
};

/** The WASM module's size in bytes, which web/build.sh adds to the loader. */
declare const QUARRY_BYTES: number;

/** The main fields of one line of a trace. */
interface TraceRecord {
  tick: number;
  hash: string;
  actors: { id: string; x: number; y: number; health: number; state: string; target: string | null }[];
}

/** The current screen. Positions and sizes are in pixels. */
interface ScreenState {
  level: string;
  menu: string | null;
  notice: string | null;
  controls: Record<string, [left: number, top: number, width: number, height: number]>;
  origin: [x: number, y: number];
  zoom: number;
  inspector: [heading: string, text: string][] | null;
}

/** The API that the page defines for scripts and the console. */
interface Quarry {
  /** Returns the trace record of the running game's latest tick. */
  now(): TraceRecord;
  /** Returns the current level, menu, controls and camera. */
  screen(): ScreenState;
  /** Starts a built-in level. */
  play(name: string): void;
  /** Runs a level's text headless, and returns the expectations that failed. */
  run(level: string): object[];
  /** Runs a level's text headless, and returns each tick's hash. */
  hashes(level: string): string[];
}

declare var quarry: Quarry;
