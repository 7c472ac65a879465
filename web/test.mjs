// Tests the web build in a real browser. Run web/build.sh and `cargo build` first.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { browser, closeBrowserAndServer, loggedErrors, openGame, projectRoot, runNatively } from "./harness.mjs";

const MAX_DOWNLOAD_BYTES = 1_500_000;

/** A 200x40 PNG of a flat floor. */
const FLOOR_PNG_BASE64 =
  "iVBORw0KGgoAAAANSUhEUgAAAMgAAAAoCAQAAAARFX2XAAAAVUlEQVR42u3RAQ0AAAjDsEvHORhAAAnNHKyp6FIWABEQIAICRECACAgQAREQIAICRECACAgQAREQIAICRECACAgQAdEK0roUECACAkRAgAgIEAF53gDNWWmKzMzMSgAAAABJRU5ErkJggg==";

/** Two hounds that cannot move: one faces the player from beyond its range, and one is behind a wall. */
const INSPECTOR_LEVEL = `
actor = [
  { id = "p", kind = "player", at = [12, 40] },
  { id = "watching", kind = "hound", at = [60, 40], facing = "left" },
  { id = "unaware", kind = "hound", at = [120, 40] },
]
kind.hound.movement = { run_speed = 0, jump_height = 0 }

[terrain]
scale = 8
map = """
...........X........
...........X........
...........X........
...........X........
...........X........
XXXXXXXXXXXXXXXXXXXX
"""
`;

const readProjectFile = (path) => readFileSync(join(projectRoot, path));
const findInRecord = (record, id) => record.actors.find((actor) => actor.id === id);
const listEvents = (trace, type) => trace.flatMap((record) => record.events).filter((event) => event.type === type);

after(closeBrowserAndServer);

test("the build is under 1.5 MB gzipped, and imports only from its loader", (context) => {
  const paths = ["index.html", "web/style.css", "web/quarry.js", "web/dist/loader.js", "web/dist/quarry.wasm"];
  const byteCount = paths.reduce((sum, path) => sum + gzipSync(readProjectFile(path)).length, 0);
  context.diagnostic(`${byteCount} bytes gzipped`);
  assert.ok(byteCount < MAX_DOWNLOAD_BYTES);
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(readProjectFile("web/dist/quarry.wasm")));
  assert.deepEqual([...new Set(imports.map((entry) => entry.module))], ["env"]);
});

test("with the title screen's bridge cut, the planner finds a detour and reflex does not", async (context) => {
  const game = await openGame(context);
  await game.page.keyboard.press("r");
  await game.waitForFrames();
  const bridgePixels = await Promise.all([350, 320, 290, 260].map((x) => game.locateAtom(x, 56)));
  for (const pixel of bridgePixels) await game.page.mouse.click(...pixel);
  await game.saveScreenshot("title");
  await game.waitUntil(() => findActor("player1").x < 100);
  const recording = await game.downloadRecording();

  const traceHound = (levelText) => runNatively(levelText).trace.map((record) => findInRecord(record, "hound1"));
  const isAcross = (hound) => hound.x > 420 && hound.y <= 56;
  const plannedPath = traceHound(recording);
  const arrivalIndex = plannedPath.findIndex(isAcross);
  assert.notEqual(arrivalIndex, -1);
  assert.ok(plannedPath.slice(0, arrivalIndex).some((hound) => hound.y >= 80));
  const reflexLevel = recording
    .replace(/^ticks = \d+/m, "ticks = 3600")
    .replace(/^\[kind\.hound\]$/m, '$&\nnavigator = "reflex"');
  assert.ok(!traceHound(reflexLevel).some(isAcross));
});

test("a right click casts a blast, which carves terrain at the cursor", async (context) => {
  const game = await openGame(context, { query: "?level=quarry" });
  await game.waitUntil(() => quarry.screen().level === "quarry");
  const player = await game.getActor("player1");
  const aim = { x: player.x, y: player.y + 8 };
  await game.page.mouse.move(...(await game.locateAtom(aim.x, aim.y)));
  await game.page.mouse.down({ button: "right" });
  await game.waitUntil((startY) => findActor("player1").y > startY, player.y);
  await game.page.mouse.up({ button: "right" });

  const { trace } = runNatively(await game.downloadRecording());
  const attack = listEvents(trace, "attack").find((event) => event.actor === "player1");
  assert.equal(attack.weapon, "blast");
  const [left, top, width, height] = listEvents(trace, "edit")[0].rect;
  assert.ok(left <= aim.x && aim.x < left + width, `the crater starts at x = ${left}`);
  assert.ok(top <= aim.y && aim.y < top + height, `the crater starts at y = ${top}`);
});

test("keys move the player, and an enemy chases", async (context) => {
  const game = await openGame(context, { query: "?level=quarry" });
  await game.waitUntil(() => quarry.screen().level === "quarry");
  const player = await game.getActor("player1");
  const hound = await game.getActor("hound2");
  assert.equal(hound.state, "idle");

  const holdKeyUntil = async (key, predicate) => {
    await game.page.keyboard.down(key);
    await game.waitUntil(predicate, player);
    await game.page.keyboard.up(key);
  };
  await holdKeyUntil("a", (start) => findActor("player1").x < start.x - 10);
  await holdKeyUntil("Space", (start) => findActor("player1").y < start.y - 10);
  await holdKeyUntil("d", (start) => findActor("player1").x > start.x + 60);
  await game.waitUntil((startX) => {
    const { state, target, x } = findActor("hound2");
    return state !== "idle" && target === "player1" && x < startX - 60;
  }, hound.x);

  await game.page.keyboard.press("r");
  await game.waitUntil((start) => findActor("player1").x === start.x && findActor("player1").y === start.y, player);
});

test("a level is chosen from the menu and won, is saved, and replays natively", async (context) => {
  const game = await openGame(context);
  await game.tapControl("Levels");
  await game.tapControl("easy");
  await game.saveScreenshot("levels");
  await game.tapControl("High ground");
  await game.waitUntil(() => quarry.screen().level === "perches");
  await game.page.mouse.down();
  while ((await game.getScreen()).menu === null) {
    const { actors } = await game.getTraceRecord();
    const [nearest] = actors.filter((actor) => actor.id !== "player1").sort((first, second) => first.x - second.x);
    await game.page.mouse.move(...(await game.locateAtom(nearest?.x ?? 0, (nearest?.y ?? 0) - 4)));
    const isUnderPerch = nearest?.y > 100 && Math.abs(nearest.x - actors[0].x) < 40;
    await game.page.keyboard.press(isUnderPerch ? "d" : "1");
  }
  await game.page.mouse.up();
  await game.saveScreenshot("won");
  assert.equal((await game.getScreen()).menu, "Ending(Won)");
  const progress = JSON.parse(await game.page.evaluate(() => localStorage.getItem("quarry.progress")));
  assert.deepEqual(progress.won, ["perches"]);
  assert.equal(progress.difficulty, "easy");

  const { status, trace } = runNatively(await game.downloadRecording());
  assert.equal(status, 0);
  assert.equal(trace.at(-1).hash, (await game.getTraceRecord()).hash);
  await game.page.keyboard.press("r");
  await game.waitUntil(() => quarry.screen().menu === null && quarry.now().actors.length > 3);
});

test("format 1 progress keeps every field when the game saves it again", async (context) => {
  const savedProgress = readProjectFile("tests/fixtures/format_1/progress.json").toString();
  const game = await openGame(context, { savedProgress });
  await game.tapControl("Levels");
  await game.tapControl("easy");
  const progress = JSON.parse(await game.page.evaluate(() => localStorage.getItem("quarry.progress")));
  assert.deepEqual(progress, { ...JSON.parse(savedProgress), difficulty: "easy" });
});

test("the inspector gives the exact reason why an enemy is not firing", async (context) => {
  const game = await openGame(context);
  await game.dropFile("inspector.toml", INSPECTOR_LEVEL);
  await game.waitUntil(() => quarry.screen().level === "inspector.toml");
  await game.waitUntil(() => findActor("watching").target === "p");
  await game.page.keyboard.press("Tab");
  await game.tapControl("pause");
  await game.tapControl("Inspect");

  const expectedTexts = { unaware: "no: nobody is in view", watching: "no: out of range, or behind cover" };
  for (const [id, expectedText] of Object.entries(expectedTexts)) {
    const hound = await game.getActor(id);
    await game.tapAtom(hound.x, hound.y - 3);
    assert.equal((await game.getInspectorRows()).Firing, expectedText);
  }
});

test("the sandbox inspects, edits, tunes and rewinds, and the result replays", async (context) => {
  const game = await openGame(context, { query: "?level=quarry" });
  await game.page.keyboard.press("Tab");
  await game.tapControl("pause");
  const player = await game.getActor("player1");
  await game.tapControl("Drop");
  await game.tapAtom(player.x + 25, player.y - 2);
  await game.tapControl("Inspect");
  await game.tapAtom(player.x + 25, player.y - 2);
  // Whether the new enemy has had its first sight check depends on the tick of the drop.
  const rows = await game.getInspectorRows();
  const seesPlayer = Object.values(rows).some((text) => text.startsWith("sees player1"));
  assert.equal(rows.Firing, seesPlayer ? "no: out of range, or behind cover" : "no: nobody is in view");
  await game.tapControl("pause");
  await game.waitUntil(() => quarry.screen().inspector.some(([, text]) => text.startsWith("sees player1")));
  await game.tapControl("pause");
  await game.saveScreenshot("inspector");
  const beforeEdits = await game.getTraceRecord();

  await game.tapControl("Tune");
  await game.tapControl("reflex");
  await game.tapControl("jump height", 0.8);
  await game.tapControl("Goal");
  await game.tapAtom(player.x + 10, player.y + 30);
  await game.tapControl("Carve");
  await game.tapAtom(player.x, player.y + 3);
  await game.tapControl("pause");
  await game.waitUntil((startTick) => quarry.now().tick > startTick + 90, beforeEdits.tick);
  await game.tapControl("pause");
  await game.saveScreenshot("tuning-panel");
  assert.match((await game.getInspectorRows()).Route, /^Reflex/);
  const afterEdits = await game.getTraceRecord();
  const recording = await game.downloadRecording();
  const { status, trace } = runNatively(recording);
  assert.equal(status, 0);
  assert.equal(trace.at(-1).hash, afterEdits.hash);

  await game.tapControl("rewind", (beforeEdits.tick + 0.2) / afterEdits.tick);
  const rewound = await game.getTraceRecord();
  assert.ok(Math.abs(rewound.tick - beforeEdits.tick) <= 1);
  assert.equal(rewound.hash, trace[rewound.tick - 1].hash);

  await game.dropFile("résumé.toml", recording);
  await game.waitUntil(() => quarry.screen().level === "résumé.toml");
  await game.dropFile("broken.toml", "ticks = 'many'");
  await game.waitUntil(() => quarry.screen().notice?.startsWith("broken.toml:1"));
  assert.equal((await game.getScreen()).level, "résumé.toml");
  await game.dropFile("floor.png", Buffer.from(FLOOR_PNG_BASE64, "base64"));
  await game.waitUntil(() => quarry.screen().level === "floor.png");
});

test("on a phone, touches run and cast, corrupt progress is ignored, and losing focus pauses", async (context) => {
  const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
  const game = await openGame(context, { ...phone, savedProgress: '{"won": 7' });
  await game.saveScreenshot("phone-title");
  await game.tapControl("Play");
  await game.tapControl("blast");
  const player = await game.getActor("player1");
  await game.tapAtom(player.x + 20, player.y + 2);
  const [x, y] = await game.locateControl("right");
  const devTools = await game.page.context().newCDPSession(game.page);
  await devTools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  await game.waitUntil((startX) => findActor("player1").x > startX + 12, player.x);
  await game.saveScreenshot("phone-play");
  assert.match(await game.downloadRecording(), /fire = "blast"/);
  assert.deepEqual(await game.page.evaluate(() => [scrollX, scrollY]), [0, 0]);

  await game.page.evaluate(() => {
    document.hasFocus = () => false;
    dispatchEvent(new Event("blur"));
  });
  await game.tapControl("Resume");
  await game.waitUntil(() => findActor("player1").input.move === 0);
});

test("a fight has the same hash on every tick in the browser and natively", async (context) => {
  const game = await openGame(context);
  const levelText = readProjectFile("levels/scenarios/determinism/web-fight.toml").toString();
  const browserHashes = await game.page.evaluate((text) => quarry.hashes(text), levelText);
  assert.equal(browserHashes.length, 3600);
  assert.deepEqual(browserHashes, runNatively(levelText).trace.map((record) => record.hash));
});

test("opened from a file URL, the page says how to serve it", async () => {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(projectRoot, "index.html")).href);
  assert.match(await page.textContent("#notice"), /http\.server/);
});

test("no page logged an error", () => assert.deepEqual(loggedErrors, []));
