// Loads the game, and defines the global `quarry` for scripts.
// Messages pass through one byte buffer in the module's memory: see src/bin/quarry/platform/web.rs.
"use strict";

const MODULE_URL = "web/dist/quarry.wasm";
const PROGRESS_KEY = "quarry.progress";
/** One byte more than the game's file size limit, so that the game itself refuses a larger file. */
const MAX_READ_BYTES = 64 * 2 ** 20 + 1;
/** How long a download's object URL stays valid. */
const DOWNLOAD_TIMEOUT_MS = 60_000;

/** @param {string} text The text to show over the game. An empty string hides the notice. */
function showNotice(text) {
  const notice = /** @type {HTMLElement} */ (document.getElementById("notice"));
  notice.textContent = text;
  notice.hidden = text === "";
}

/**
 * Resizes the message buffer, and returns a view of it.
 * @param {number} length The length in bytes.
 */
function getMessageBuffer(length) {
  // Resizing can grow the memory, which replaces `wasm_memory.buffer`, so it must come first.
  const address = wasm_exports.quarry_resize_message_buffer(length) >>> 0;
  return new Uint8Array(wasm_memory.buffer, address, length);
}

/**
 * Writes `text` and then `payload` to the message buffer.
 * @param {string} text
 * @param {Uint8Array} [payload]
 */
function writeMessage(text, payload = new Uint8Array()) {
  const header = new TextEncoder().encode(text);
  const buffer = getMessageBuffer(header.length + payload.length);
  buffer.set(header);
  buffer.set(payload, header.length);
}

/**
 * Parses the JSON in the message buffer.
 * @param {number} length The length in bytes.
 */
function readMessage(length) {
  return JSON.parse(new TextDecoder().decode(getMessageBuffer(length)));
}

/**
 * Sends a request to the game, and returns its response or throws its error.
 * @template T
 * @param {string} command
 * @param {string} [name] A level or file name.
 * @param {Uint8Array} [payload] The file's contents.
 * @returns {T}
 */
function sendRequest(command, name = "", payload) {
  writeMessage(`${command}\0${name}\0`, payload);
  const { value, error } = readMessage(wasm_exports.quarry_handle_request());
  if (error) throw new Error(error);
  return value;
}

/**
 * Runs `action` on local storage. If the browser forbids storage, returns "" so that the game runs without it.
 * @param {(storage: Storage) => string | null | void} action
 */
function withStorage(action) {
  try {
    return action(localStorage) ?? "";
  } catch {
    return "";
  }
}

/**
 * Handles a message from the game.
 * @param {{ progress?: string, download?: { name: string, text: string } }} message
 */
function handleMessage({ progress, download }) {
  if (progress) withStorage((storage) => storage.setItem(PROGRESS_KEY, progress));
  if (download) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([download.text]));
    link.download = download.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_TIMEOUT_MS);
  }
}

/** @param {DragEvent} event */
async function openDroppedFile(event) {
  event.preventDefault();
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  const contents = await file.slice(0, MAX_READ_BYTES).arrayBuffer();
  sendRequest("open", file.name, new Uint8Array(contents));
}

/** Waits for the game's first frame, then defines `quarry` and opens the level that the URL names. */
function finishStartup() {
  if (!sendRequest("screen")) {
    requestAnimationFrame(finishStartup);
    return;
  }
  globalThis.quarry = {
    now: () => sendRequest("now"),
    screen: () => sendRequest("screen"),
    play: (name) => sendRequest("play", name),
    run: (level) => sendRequest("run", "level", new TextEncoder().encode(level)),
    hashes: (level) => sendRequest("hashes", "level", new TextEncoder().encode(level)),
  };
  window.ondrop = openDroppedFile;
  showNotice("");
  const levelName = new URLSearchParams(location.search).get("level");
  if (levelName) quarry.play(levelName);
}

/** Downloads the WASM module while showing the progress, and returns an object URL for it. */
async function downloadModule() {
  const response = await fetch(MODULE_URL);
  if (!response.ok || !response.body) throw new Error(`${MODULE_URL}: ${response.status}. Run web/build.sh.`);
  let loadedBytes = 0;
  const progressStream = new TransformStream({
    transform(chunk, controller) {
      loadedBytes += chunk.length;
      showNotice(`Loading… ${Math.min(100, Math.round((100 * loadedBytes) / QUARRY_BYTES))}%`);
      controller.enqueue(chunk);
    },
  });
  // Some hosts send the wrong content type, which makes streaming compilation fail.
  const headers = { "Content-Type": "application/wasm" };
  const module = await new Response(response.body.pipeThrough(progressStream), { headers }).blob();
  return URL.createObjectURL(module);
}

if (typeof load === "undefined" || location.protocol === "file:") {
  showNotice("Run web/build.sh, serve this directory (python3 -m http.server), and open the page from there.");
} else {
  addEventListener("contextmenu", (event) => event.preventDefault());
  miniquad_add_plugin({
    name: "quarry",
    version: 1,
    register_plugin({ env }) {
      env.quarry_request_progress = () => writeMessage(withStorage((storage) => storage.getItem(PROGRESS_KEY)));
      env.quarry_send_message = (/** @type {number} */ length) => handleMessage(readMessage(length));
    },
    // The loader starts the game immediately after this hook returns.
    on_init: () => queueMicrotask(finishStartup),
  });
  downloadModule().then(load, (error) => showNotice(error.message));
}
