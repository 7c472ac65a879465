// Prints the nanoseconds that Chromium takes to run the ticks of the level on standard input.
import { text } from "node:stream/consumers";

import { closeBrowserAndServer, openGame } from "./harness.mjs";

/**
 * Runs in the page, and returns nanoseconds.
 * @param {string} level
 */
function timeTicks(level) {
  const ROUND_COUNT = 3;
  const NANOSECONDS_PER_MILLISECOND = 1e6;

  /** @param {string} levelText */
  function measureMinMilliseconds(levelText) {
    let minMilliseconds = Infinity;
    for (let round = 0; round < ROUND_COUNT; round++) {
      const start = performance.now();
      quarry.run(levelText);
      minMilliseconds = Math.min(minMilliseconds, performance.now() - start);
    }
    return minMilliseconds;
  }

  const totalMilliseconds = measureMinMilliseconds(level);
  const loadMilliseconds = measureMinMilliseconds(level.replace(/^ticks = \d+/, "ticks = 0"));
  return NANOSECONDS_PER_MILLISECOND * (totalMilliseconds - loadMilliseconds);
}

const { page } = await openGame({ after() {} });
// Stop rendering the title screen, which would compete for the same cores.
await page.evaluate(() => {
  window.requestAnimationFrame = () => 0;
});
console.log(await page.evaluate(timeTicks, await text(process.stdin)));
await closeBrowserAndServer();
