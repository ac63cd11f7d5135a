// Tries the reports that tests/goldens/reports.rs wrote: node golden-report.mjs FOLDER SPRITE-NAME

import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "./launch.mjs";

const [folder, name] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()));
  const open = (/** @type {string} */ report) => page.goto(pathToFileURL(join(folder, report)).href);
  await open("gull.html");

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
  assert.match(await page.innerText("nav a.missing"), /^missing /);

  /** Whether all of an element, and `spare` pixels around it, can be seen in its pane. */
  const isInView = async (/** @type {string} */ pane, /** @type {string} */ part, spare = 0) => {
    const outer = await page.locator(`#${pane} .view`).boundingBox();
    const inner = await page.locator(`#${pane} ${part}`).boundingBox();
    assert.ok(outer && inner);
    const fitsAcross = inner.x - spare >= outer.x && inner.x + inner.width + spare <= outer.x + outer.width;
    const fitsDown = inner.y - spare >= outer.y && inner.y + inner.height + spare <= outer.y + outer.height;
    return fitsAcross && (fitsDown || part === "hr");
  };
  /** How many pixels of a pane, as it is on the screen, have this colour. */
  const onScreen = async (/** @type {string} */ pane, /** @type {number[]} */ color) => {
    const png = (await page.locator(`#${pane} .view`).screenshot()).toString("base64");
    return page.evaluate(
      async ({ png, color }) => {
        const image = new Image();
        image.src = `data:image/png;base64,${png}`;
        await image.decode();
        const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
        pen?.drawImage(image, 0, 0);
        const bytes = pen?.getImageData(0, 0, image.width, image.height).data ?? new Uint8ClampedArray();
        return bytes.filter((_, at) => at % 4 === 0 && color.every((level, more) => bytes[at + more] === level)).length;
      },
      { png, color },
    );
  };
  const OFF = [255, 45, 110];
  const OUTLINE = [255, 225, 77];

  // One wrong pixel in the corner of a large canvas shows at every zoom, and so does all of its outline.
  await open("large.html");
  await atFrame(1);
  assert.ok(await isInView("difference", "i", 4));
  assert.ok((await onScreen("difference", OUTLINE)) >= 24);
  await page.keyboard.press("o");
  for (const key of ["0", "-", "-", "0", "+", "+", "+", "+"]) {
    await page.keyboard.press(key);
    assert.ok((await onScreen("difference", OFF)) >= 9, `at ${await page.innerText("#fit")}`);
  }
  await page.keyboard.press("o");

  // The difference stays in view.
  for (let step = 0; step < 3; step++) await page.keyboard.press("+");
  await page.click("#next-bad");
  await atFrame(2);
  assert.ok(await isInView("difference", "i"));
  await page.click("#swipe");
  assert.ok(await isInView("swiped", "i"));
  assert.ok(await isInView("swiped", "hr"));

  // The keys work after the mouse has been used.
  await page.click("#split");
  await page.keyboard.press("ArrowLeft");
  await atFrame(1);
  await page.click("#swipe");
  await page.keyboard.press("Space");
  assert.equal(await page.innerText("#play"), "Pause");
  assert.equal(await page.getAttribute("#swipe", "aria-pressed"), "false");

  await open("long.html");
  await atFrame(100);
  const track = await page.locator("#frame").boundingBox();
  assert.ok(track);
  await page.mouse.click(track.x + track.width * 0.6, track.y + 10);
  await atFrame(6000);
  await page.keyboard.press("n");
  await atFrame(9000);

  await open("forgiving.html");
  await atFrame(14);
  assert.equal(await page.innerText("#rules"), "Compared with a tolerance of 3; 4x8 at 12,0 ignored (hatched).");
  assert.ok(await page.locator("#actual .ignored").isVisible());
  await page.keyboard.press("ArrowLeft");
  assert.equal(await page.innerText("#finding"), "matches, but for 4 pixels within the tolerance or ignored");

  await open("short.html");
  await atFrame(15);
  await page.keyboard.press("s");
  assert.match(await page.innerText("#swiped figcaption"), /Actual \(ended\)/);

  await open("sheets.html");
  await atFrame(2);
  assert.match(await page.innerText("section:visible h2"), /: default$/);
  assert.match(await page.innerText("#finding"), /^1 pixel differs within 1x1 at 1,2/);

  await open("updated.html");
  await atFrame(12);
  assert.deepEqual(await panes(), [[12, 13], [13, 14], [12, 14]]);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
