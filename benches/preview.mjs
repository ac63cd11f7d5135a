// Measures the live page in headless Chromium, and ends with status 1 if it misses a target.
//
//     node benches/preview.mjs PROGRAM [--save SCENE] [--play SCENE] [--seek SCENE] [--memory SCENE]
//
// --save and --memory write to their scene and then put it back, so give them a copy. --memory needs Linux.

import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launch } from "../tests/browser/launch.mjs";
import { goTo, serve } from "../tests/browser/serve.mjs";

/** @import { Page } from "playwright-core" */
/** @typedef {(page: Page, scene: string, pid?: number) => Promise<[isMet: boolean, result: string]>} Measure */

/**
 * Runs in the page: `nextPicture()` gives the time at which a new picture has been painted and handed to the screen.
 */
function addProbe() {
  const nextPicture = () =>
    new Promise((done) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(Date.now())));
      });
      observer.observe(document.body, { subtree: true, attributeFilter: ["data-frame"] });
    });
  Object.assign(window, { nextPicture });
}

/**
 * The milliseconds from each of so many saves to its picture.
 *
 * @param {Page} page @param {string} scene @param {number} count
 */
async function saveOften(page, scene, count, pause = 0) {
  const text = readFileSync(scene, "utf8");
  const times = [];
  try {
    for (let save = 0; save < count; save++) {
      await sleep(pause);
      await page.evaluate("void (window.picture = nextPicture())");
      const start = Date.now();
      writeFileSync(scene, `${text}\n# save ${save}\n`);
      times.push(Number(await page.evaluate("window.picture")) - start);
    }
  } finally {
    writeFileSync(scene, text);
  }
  return times;
}

/** @param {number[]} times @param {number} target @returns {[boolean, string]} */
function allUnder(times, target) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, worst] = [sorted[sorted.length >> 1], sorted[sorted.length - 1]];
  return [worst < target, `median ${median} ms, worst of ${times.length} ${worst} ms (target: under ${target} ms)`];
}

/** @type {Record<string, Measure>} */
const MEASURES = {
  async save(page, scene) {
    await goTo(page, Number(await page.locator("#scrub").getAttribute("max")) >> 1);
    return allUnder(await saveOften(page, scene, 30, 100), 150);
  },

  /** The first time through, when no frame has been kept yet. */
  async play(page) {
    const last = Number(await page.locator("#scrub").getAttribute("max"));
    const { shown, millis } = await page.evaluate(async (last) => {
      const [picture, shown] = [document.getElementById("picture"), new Set([0])];
      const start = performance.now();
      document.getElementById("play")?.click();
      for (let before = 0, frame = 0; frame >= before && frame < last; ) {
        await new Promise(requestAnimationFrame);
        [before, frame] = [frame, Number(picture?.dataset.frame)];
        shown.add(frame);
      }
      return { shown: shown.size, millis: performance.now() - start };
    }, last);
    const rate = ((1000 * (shown - 1)) / millis).toFixed(1);
    return [shown === last + 1, `${shown} of ${last + 1} frames shown, ${rate} a second (target: all)`];
  },

  async seek(page) {
    const times = [];
    for (let seek = 1; seek <= 100; seek++) {
      // A stride that shares no factor with the length lands all over it, forwards and back.
      times.push(
        await page.evaluate(async (frame) => {
          const [scrub, start] = [/** @type {HTMLInputElement} */ (document.getElementById("scrub")), Date.now()];
          const picture = Reflect.get(window, "nextPicture")();
          scrub.value = String(frame);
          scrub.dispatchEvent(new Event("input"));
          return (await picture) - start;
        }, (seek * 6179) % 10_000),
      );
    }
    return allUnder(times, 100);
  },

  async memory(page, scene, pid) {
    const session = await page.context().newCDPSession(page);
    const megabytes = async () => {
      await sleep(500);
      await session.send("HeapProfiler.collectGarbage");
      const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
      const resident = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) * 1024;
      return [resident / 1e6, (usedSize + backingStorageSize) / 1e6];
    };
    /** @type {number[][]} */
    const samples = [];
    for (let hundred = 0; hundred < 5; hundred++) {
      await saveOften(page, scene, 100);
      samples.push(await megabytes());
    }
    const [server, tab] = [0, 1].map((side) => samples.map((sample) => sample[side]));
    const isFlat = [server, tab].every((sizes) => sizes[4] < 1.25 * sizes[0]);
    const list = (/** @type {number[]} */ sizes) => sizes.map((size) => size.toFixed(1)).join(", ");
    return [isFlat, `after each 100 reloads, server ${list(server)} MB; page ${list(tab)} MB (target: within 25%)`];
  },
};

const TAKES_SCENE = /** @type {const} */ ({ type: "string" });
const options = Object.fromEntries(Object.keys(MEASURES).map((name) => [name, TAKES_SCENE]));
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.length !== 1 || Object.keys(values).length === 0) {
  throw new Error("give the program, and a scene for any of --save, --play, --seek and --memory");
}
const browser = await launch();
for (const [name, scene = ""] of Object.entries(values)) {
  const server = await serve(positionals[0], scene, ...(name === "seek" ? ["--duration", "10000f"] : []));
  try {
    // With reduced motion, the page starts paused.
    const page = await browser.newPage({ reducedMotion: "reduce", viewport: { width: 1280, height: 900 } });
    await page.addInitScript(addProbe);
    await page.goto(server.url);
    await page.locator("#picture[data-frame]").waitFor();
    const [isMet, result] = await MEASURES[name](page, scene, server.pid);
    console.log(`${isMet ? "met   " : "MISSED"} ${name} ${scene}: ${result}`);
    if (!isMet) process.exitCode = 1;
    await page.close();
  } finally {
    await server.stop();
  }
}
await browser.close();
