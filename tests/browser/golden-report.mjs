// Tries the report that tests/goldens/reports.rs wrote: node golden-report.mjs REPORT SPRITE-NAME

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "./launch.mjs";

const [report, name] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(report).href);

  const atFrame = (/** @type {number} */ frame) => page.locator(`#position:text-is("frame ${frame}")`).waitFor();
  /** The columns of a canvas's row 3 that are opaque. */
  const opaque = (/** @type {string} */ selector) =>
    page.$eval(selector, (/** @type {HTMLCanvasElement} */ canvas) => {
      const row = canvas.getContext("2d")?.getImageData(0, 3, canvas.width, 1).data ?? [];
      return [...Array(canvas.width).keys()].filter((x) => row[4 * x + 3] === 255);
    });
  const panes = () => Promise.all(["expected", "actual", "difference"].map((id) => opaque(`#${id} canvas`)));

  await atFrame(12);
  assert.ok((await page.innerText("section:visible ul")).includes(name));
  assert.notEqual(await page.title(), "run");
  assert.deepEqual(await panes(), [[12, 13], [13, 14], [12, 14]]);

  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await panes(), [[11, 12], [11, 12], []]);
  assert.equal(await page.innerText("#finding"), "matches");

  const scrubber = await page.locator("#frame").boundingBox();
  assert.ok(scrubber);
  const marks = await opaque("#marks");
  assert.ok(Math.abs(marks[0] / scrubber.width - 12 / 20) < 0.01, "the marks begin at the first bad frame");
  await page.mouse.click(scrubber.x + (scrubber.width * 3.5) / 20, scrubber.y + 10);
  await atFrame(3);
  await page.click("#next-bad");
  await atFrame(12);

  const width = async () => (await page.locator("#actual canvas").boundingBox())?.width ?? 0;
  const fitted = await width();
  await page.click("#zoom-in");
  assert.ok((await width()) > fitted);
  for (let step = 0; step < 5; step++) await page.keyboard.press("+");
  const [view, outline] = await Promise.all([".view", "i"].map((part) => page.locator(`#actual ${part}`).boundingBox()));
  assert.ok(view && outline && Math.abs(outline.x + outline.width / 2 - view.x - view.width / 2) < 20, "on the difference");

  await page.click("#swipe");
  await page.fill("#split", "1");
  assert.deepEqual(await opaque("#swiped canvas:visible"), [12, 13]);
  await page.fill("#split", "0");
  assert.deepEqual(await opaque("#swiped canvas:visible"), [13, 14]);

  await page.click("#play");
  await page.waitForFunction(() => document.querySelector("#position")?.textContent === "frame 2");

  await page.click("nav a.missing");
  await page.locator("#player").waitFor({ state: "hidden" });
  assert.match(await page.innerText("section:visible"), /there is no golden/);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
