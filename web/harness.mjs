// @ts-nocheck
// Serves the game from a subdirectory of a static host, opens it in Chromium, and wraps a player's actions.
// CHROMIUM is the browser's path, if it is not `chromium` on PATH. SCREENSHOTS is a directory for screenshots.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import sirv from "sirv";

const BASE_PATH = "/games/quarry";
const WAIT_TIMEOUT_MS = 60_000;

export const projectRoot = fileURLToPath(new URL("..", import.meta.url));
/** Every uncaught exception and console error, from all pages. */
export const loggedErrors = [];

const serveFile = sirv(projectRoot, { dev: true });
const server = createServer((request, response) => {
  request.url = request.url.startsWith(BASE_PATH) ? request.url.slice(BASE_PATH.length) : "/outside-base-path";
  serveFile(request, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
  ],
});

export async function closeBrowserAndServer() {
  await browser.close();
  server.close();
}

/** The game in one browser page. */
class GamePage {
  constructor(page, hasTouch) {
    this.page = page;
    this.hasTouch = hasTouch;
  }

  /** Waits until `predicate(argument)`, evaluated in the page, is truthy. */
  waitUntil(predicate, argument) {
    return this.page.waitForFunction(predicate, argument, { timeout: WAIT_TIMEOUT_MS });
  }

  /** Waits until the game has handled all input so far, which takes two frames. */
  waitForFrames() {
    return this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }

  getScreen() {
    return this.page.evaluate(() => quarry.screen());
  }

  getTraceRecord() {
    return this.page.evaluate(() => quarry.now());
  }

  getActor(id) {
    return this.page.evaluate((id) => findActor(id), id);
  }

  /** Returns the inspector's text by heading. */
  async getInspectorRows() {
    return Object.fromEntries((await this.getScreen()).inspector);
  }

  /** Returns the pixel at `widthFraction` across the first control whose label contains `label`. */
  async locateControl(label, widthFraction = 0.5) {
    const findBounds = (label) => Object.entries(quarry.screen().controls).find(([text]) => text.includes(label))?.[1];
    const bounds = await this.waitUntil(findBounds, label);
    const [left, top, width, height] = await bounds.jsonValue();
    return [left + width * widthFraction, top + height / 2];
  }

  /** Returns the pixel that shows the atom at `x`, `y`. */
  async locateAtom(x, y) {
    const { origin, zoom } = await this.getScreen();
    return [origin[0] + x * zoom, origin[1] + y * zoom];
  }

  async tapPixel(x, y) {
    await (this.hasTouch ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
    await this.waitForFrames();
  }

  async tapControl(label, widthFraction) {
    await this.tapPixel(...(await this.locateControl(label, widthFraction)));
  }

  async tapAtom(x, y) {
    await this.tapPixel(...(await this.locateAtom(x, y)));
  }

  async downloadRecording() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.keyboard.press("k")]);
    return readFileSync(await download.path(), "utf8");
  }

  async dropFile(name, contents) {
    const dispatchDrop = ({ name, bytes }) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    };
    await this.page.evaluate(dispatchDrop, { name, bytes: [...Buffer.from(contents)] });
  }

  async saveScreenshot(name) {
    if (process.env.SCREENSHOTS) await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}

/** Opens the game in a new page, which closes when `test` ends. Predicates in that page can call `findActor(id)`. */
export async function openGame(test, { query = "", savedProgress, ...pageOptions } = {}) {
  const page = await browser.newPage({ viewport: { width: 960, height: 540 }, ...pageOptions });
  test.after(() => page.close());
  page.on("pageerror", (error) => loggedErrors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") loggedErrors.push(message.text());
  });
  await page.addInitScript(() => {
    globalThis.findActor = (id) => quarry.now().actors.find((actor) => actor.id === id);
  });
  if (savedProgress) await page.addInitScript((text) => localStorage.setItem("quarry.progress", text), savedProgress);
  await page.goto(`http://127.0.0.1:${server.address().port}${BASE_PATH}/index.html${query}`);

  const game = new GamePage(page, pageOptions.hasTouch);
  await game.waitUntil(() => globalThis.quarry?.now().tick > 0);
  return game;
}

/** Runs `levelText` with the native `quarry run`, and returns its exit status and trace. */
export function runNatively(levelText) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "quarry-"));
  const levelPath = join(directory.path, "level.toml");
  const tracePath = join(directory.path, "trace");
  writeFileSync(levelPath, levelText);
  const binary = resolve(projectRoot, process.env.CARGO_TARGET_DIR ?? "target", "debug/quarry");
  const { status } = spawnSync(binary, ["run", levelPath, "--trace", tracePath]);
  const lines = readFileSync(tracePath, "utf8").trim().split("\n");
  return { status, trace: lines.map((line) => JSON.parse(line)) };
}
