// Uses the live page as an artist would. Run it as `node tests/browser/preview.mjs PROGRAM`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "./launch.mjs";
import { goTo, serve } from "./serve.mjs";

/** @import { Page } from "playwright-core" */

const program = resolve(process.argv[2]);
const folder = mkdtempSync(join(tmpdir(), "spriteanim-"));
cpSync(new URL("../../scenes", import.meta.url), folder, { recursive: true });
const browser = await launch();
process.chdir(folder);
after(async () => {
  await browser.close();
  process.chdir(tmpdir());
  rmSync(folder, { recursive: true });
});

const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
const SCENE = `
size = [100, 40]
frames = 60
sheets.hero = { file = "worn.png", cell = [32, 32], sequences.walk.row = 1 }

[[sprites]]
name = "hero"
sheet = "hero"
play = "walk"
actions = [{ type = "move", velocity = [1, 0] }]

[[sprites]]
name = "${MARKUP}"
color = "teal"
size = [4, 8]
position = [70, 4]

[[sprites]]
name = "glass"
color = "transparent"
size = [100, 40]
solid = false
`;

/** @param {string[]} args */
const render = (...args) => execFileSync(program, ["render", "--quiet", "-o", "-", ...args], { maxBuffer: 1 << 30 });

/** @param {Page} page @param {string} canvas */
async function pixelsOf(page, canvas = "#picture") {
  const bytes = await page.locator(canvas).evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    return Array.from(data, (byte) => String.fromCharCode(byte)).join("");
  });
  return Buffer.from(bytes, "latin1");
}

/** @param {string} what @param {() => Promise<unknown>} isSo */
async function eventually(what, isSo) {
  for (const end = Date.now() + 20_000; !(await isSo()); await sleep(20)) assert.ok(Date.now() < end, what);
}

/**
 * Waits until the canvas equals a frame of `render`.
 *
 * @param {Page} page @param {number} frame @param {string[]} args
 */
async function shows(page, frame, ...args) {
  const wanted = render(...args, "--format", "rgba", "--zoom", "1", "--range", String(frame));
  await eventually(`the canvas is frame ${frame} of ${args}`, async () => wanted.equals(await pixelsOf(page)));
}

/** @param {Page} page @param {string} name */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * Clicks a point of an element, given in fractions of its size.
 *
 * @param {Page} page @param {string} element @param {number[]} point
 */
async function clickAt(page, element, [x, y]) {
  const box = await page.locator(element).boundingBox();
  assert.ok(box);
  await page.mouse.click(box.x + x * box.width, box.y + y * box.height);
}

/**
 * A test with a page of its own, which must raise no error and ask no other server for anything.
 *
 * @param {string} name @param {string} input
 * @param {(page: Page, server: Awaited<ReturnType<typeof serve>>) => Promise<void>} use
 */
function withPage(name, input, use) {
  test(name, async (context) => {
    writeFileSync("scene.toml", SCENE);
    cpSync("art/hero.png", "worn.png");
    const [server, page] = [await serve(program, input), await browser.newPage()];
    context.after(() => Promise.all([page.close(), server.stop()]));
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.text().includes("Security Policy") && faults.push(message.text()));
    page.on("request", (request) => request.url().includes(server.url) || faults.push(request.url()));
    await page.goto(server.url);
    await use(page, server);
    assert.deepEqual(faults, []);
  });
}

withPage("the canvas equals render, whatever is laid over it", "quest.toml", async (page) => {
  for (const frame of [150, 3, 92]) {
    await goTo(page, frame);
    await shows(page, frame, "quest.toml");
  }
  for (const name of ["Onion skin", "Boxes", "Hitboxes", "Pivots", "Zoom in"]) await press(page, name);
  for (const layer of ["#ghosts", "#overlay"]) {
    await page.locator(layer).waitFor();
    await eventually(`${layer} is drawn`, async () => (await pixelsOf(page, layer)).some(Boolean));
  }
  await shows(page, 92, "quest.toml");
});

withPage("scrubbing, stepping and events move the playhead", "scene.toml", async (page) => {
  await goTo(page, 0);
  await clickAt(page, "#scrub", [20.5 / 60, 0.5]);
  await shows(page, 20, "scene.toml");
  await page.keyboard.press("ArrowRight");
  await shows(page, 21, "scene.toml");
  await page.mouse.down();
  await page.mouse.move(2000, 700, { steps: 5 });
  await page.mouse.up();
  await shows(page, 59, "scene.toml");
  await press(page, "Next frame");
  await shows(page, 0, "scene.toml");
  await press(page, `Frame 39, hit: hero and ${MARKUP}`);
  await shows(page, 39, "scene.toml");
});

withPage("playing follows the clock, the speed and the loop, and a paused page is idle", "scene.toml", async (page) => {
  await page.clock.install();
  await page.reload();
  await goTo(page, 19);
  await page.keyboard.press("]");
  await goTo(page, 10);
  await page.keyboard.press("[");
  await page.clock.pauseAt(Date.now() + 60_000);
  for (const { speed, millis, frame } of [
    { speed: "1", millis: 200, frame: 15 },
    { speed: "1", millis: 470, frame: 13 },
    { speed: "0.25", millis: 350, frame: 12 },
  ]) {
    await page.getByLabel("Speed").selectOption(speed);
    await press(page, "First frame");
    await page.keyboard.press("Space");
    await page.clock.runFor(millis);
    await page.keyboard.press("Space");
    await shows(page, frame, "scene.toml");
  }
  await page.evaluate(() => {
    window.requestAnimationFrame = window.fetch = () => {
      throw new Error("a paused page is at work");
    };
  });
  await page.clock.runFor(5000);
});

withPage("a click names a sprite, and markup stays text", "scene.toml", async (page) => {
  await goTo(page, 12);
  await clickAt(page, "#picture", [0.25, 0.5]);
  await page.getByRole("heading", { name: "hero" }).waitFor();
  const facts = (await page.locator("#details").innerText()).replace(/\s+/g, " ");
  assert.match(facts, /Position 12, 0 .*Sheet hero Cell 12 Sequence walk/);
  await clickAt(page, "#picture", [0.25, 0.5]);
  await page.getByRole("heading", { name: "glass" }).waitFor();
  await clickAt(page, "#picture", [0.72, 0.2]);
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  writeFileSync("scene.toml", `${SCENE}"${MARKUP}" = 1`);
  await page.getByRole("alert").getByText(MARKUP).waitFor();
  assert.equal(await page.locator("b, img[src=x]").count(), 0);
});

withPage("saves change the picture, and keep the playhead and the zoom", "scene.toml", async (page) => {
  await goTo(page, 25);
  await press(page, "Zoom out");
  const zoom = await page.locator("#zoom").innerText();
  const pictures = [await pixelsOf(page)];
  const isNew = async () => {
    await shows(page, 25, "scene.toml");
    const picture = await pixelsOf(page);
    assert.ok(!pictures.some((old) => old.equals(picture)));
    pictures.push(picture);
  };
  writeFileSync("scene.toml", SCENE.replace("teal", "gold"));
  await isNew();
  cpSync("art/hero-body.png", "new.png");
  renameSync("new.png", "worn.png");
  await isNew();

  writeFileSync("scene.toml", SCENE.replace("position", "positon"));
  assert.match(await page.getByRole("alert").innerText(), /scene\.toml:16:1.*did you mean `position`/s);
  assert.ok(pictures[2].equals(await pixelsOf(page)));
  writeFileSync("scene.toml", SCENE);
  await page.getByRole("alert").waitFor({ state: "hidden" });
  await isNew();
  assert.equal(await page.locator("#zoom").innerText(), zoom);
});

withPage("a sheet's sequences play as thumbnails, and download", "art/hero.sheet.toml", async (page) => {
  const walk = ["art/hero.sheet.toml", "--sequence", "walk"];
  const [frames, seen] = [render(...walk, "--format", "rgba"), new Set()];
  const thumbnail = "#list li:nth-child(2) canvas";
  await eventually("the thumbnail plays", async () => {
    const at = frames.indexOf(await pixelsOf(page, thumbnail));
    return at >= 0 && seen.add(at).size > 2;
  });
  await page.locator(thumbnail).click();
  await goTo(page, 5);
  await shows(page, 5, ...walk);
  for (const [format, name] of Object.entries({ gif: "hero-walk.gif", apng: "hero-walk.png" })) {
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, `Download ${format.toUpperCase()}`)]);
    assert.equal(file.suggestedFilename(), name);
    assert.ok(readFileSync(await file.path()).equals(render(...walk, "--format", format)));
  }
});

withPage("the page finds a server that is started again", "scene.toml", async (page, server) => {
  await goTo(page, 5);
  await server.stop();
  await page.getByText("Disconnected").waitFor();
  const again = await serve(program, "birds.toml", "--port", new URL(server.url).port);
  await shows(page, 5, "birds.toml").finally(again.stop);
});
