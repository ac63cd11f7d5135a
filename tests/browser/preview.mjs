// Uses the live page as an artist would. Run it as `node tests/browser/preview.mjs PROGRAM`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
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

const LONG_NAME = "characters/knight_in_heavy_armour/attack_";
/** Files that tests open, besides the example scenes. */
const FILES = {
  "scene.toml": SCENE,
  "shapes.toml": `
    size = [200, 100]
    frames = 2
    sheets.hero = { file = "worn.png", cell = [32, 32] }
    sprites = [
      { name = "sun", color = "gold", size = [60, 32] },
      { name = "grass", sheet = "hero", tile = "x" },
      { name = "stick", color = "brown", size = [60, 4], position = [100, 66], rotation = 90 },
    ]`,
  "mover.toml": `
    size = [12, 3]
    frames = 3
    background = "white"
    sprites = [{ color = "gray", size = [3, 1], position = [1, 1], actions = [{ type = "move", velocity = [3, 0] }] }]`,
  "many.sheet.toml": `file = "worn.png"\ncell = 32\n[sequences]\n${Array.from(
    { length: 40 },
    (_, number) => `"${LONG_NAME}${number}".frames = "0-1"`,
  ).join("\n")}`,
  "one.sheet.toml": `file = "worn.png"\ncell = 32\nsequences.idle.frames = "0-1"`,
  "uneven.sheet.toml": `
    file = "worn.png"
    cell = 32
    [sequences]
    long = { frames = "8-15", hold = "100ms" }
    short.frames = "0-3"
    still.frames = [0]`,
  "busy.toml": `
    size = [40, 40]
    frames = 200
    sprites = [
      { name = "gun", color = "red", size = [4, 4], actions = [{ type = "spawn", sprite = "shot", every = "1f" }] },
      { name = "shot", template = true, color = "blue", size = [2, 2], actions = [{ type = "remove", delay = "2f" }] },
    ]`,
};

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
 * @param {string} name @param {string} args The input and its options.
 * @param {(page: Page, server: Awaited<ReturnType<typeof serve>>) => Promise<void>} use
 */
function withPage(name, args, use) {
  test(name, async (context) => {
    for (const [file, text] of Object.entries(FILES)) writeFileSync(file, text);
    cpSync("art/hero.png", "worn.png");
    const server = await serve(program, ...args.split(" "));
    const page = await browser.newPage();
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
  await clickAt(page, "#picture", [0.28, 0.5]);
  await page.getByRole("heading", { name: "hero" }).waitFor();
  const facts = (await page.locator("#details").innerText()).replace(/\s+/g, " ");
  assert.match(facts, /Position 12, 0 .*Sheet hero Cell 12 Sequence walk/);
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

withPage("a page without a server stands still, and takes the next one's scene", "scene.toml", async (page, server) => {
  await goTo(page, 5);
  writeFileSync("scene.toml", SCENE.replace("teal", "gold"));
  await shows(page, 5, "scene.toml");
  const standsStill = async () => {
    for (const key of ["ArrowRight", "End", "Space"]) await page.keyboard.press(key);
    assert.equal(await page.locator("#frame").inputValue(), "5");
    assert.ok(await page.locator("#gif").isDisabled());
  };
  await server.stop();
  await page.getByRole("alert").getByText("The preview has stopped").waitFor();
  await standsStill();

  writeFileSync("scene.toml", "size = [");
  const again = await serve(program, "scene.toml", "--port", new URL(server.url).port);
  try {
    await page.getByRole("alert").getByText("scene.toml:1").waitFor();
    await standsStill();
    writeFileSync("scene.toml", SCENE.replace("teal", "red"));
    await shows(page, 5, "scene.toml");
    await press(page, "Next frame");
    await shows(page, 6, "scene.toml");
  } finally {
    await again.stop();
  }
});

withPage("a download that fails says so", "scene.toml", async (page) => {
  await page.route("**/gif/**", (route) => route.abort());
  await press(page, "Download GIF");
  await page.getByRole("alert").getByText("The GIF was not downloaded").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

// A grey bar on white, three pixels long, at x = 1, 4 and 7.
writeFileSync("mover.toml", FILES["mover.toml"]);
execFileSync(program, ["render", "--quiet", "mover.toml", "-o", "opaque.gif"]);

withPage("the onion skin shows both neighbours on an opaque sheet", "opaque.gif", async (page) => {
  /** The tints of the middle row: red, blue, purple or none. */
  const tints = async () => {
    const pixels = await pixelsOf(page, "#ghosts");
    const row = Array.from({ length: 12 }, (_, x) => pixels.subarray(4 * (12 + x)));
    return row.map(([r, g, b, a]) => (!a ? "." : r < g ? "b" : b > g + 50 ? "p" : "r")).join("");
  };
  await goTo(page, 1);
  await press(page, "Onion skin");
  await eventually("the neighbours are red and blue", async () => (await tints()) === ".rrr...bbb..");
  // In a loop of two frames, the one before is also the one after.
  await page.keyboard.press("]");
  await eventually("both together are purple", async () => (await tints()) === ".ppp........");
});

withPage("long names show whole and can be filtered, and the list stays put", "many.sheet.toml", async (page) => {
  const last = page.getByTitle(`${LONG_NAME}39`);
  await last.scrollIntoViewIfNeeded();
  assert.ok(await last.locator("span").evaluate((label) => label.scrollWidth <= label.clientWidth));
  const scroll = () => page.locator("#list").evaluate((list) => list.scrollTop);
  const before = await scroll();
  assert.ok(before > 0);
  await press(page, "Pause");
  await press(page, "Play");
  assert.equal(await scroll(), before);

  await page.keyboard.press("/");
  await page.keyboard.type("_3 KNIGHT");
  assert.equal(await page.locator("#list li:visible").count(), 11);
  for (const key of ["Enter", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await page.locator("#list [aria-pressed=true]").getAttribute("title"), `${LONG_NAME}30`);
  await page.getByRole("searchbox").fill("dragon");
  await page.getByText("No name matches").waitFor();
});

withPage("the cells outside a sheet's only sequence can be seen", "one.sheet.toml", async (page) => {
  await page.getByTitle("all cells").click();
  await goTo(page, 9);
  await shows(page, 9, "one.sheet.toml");
});

withPage("a range keeps its times, and spares short sequences", "uneven.sheet.toml --range 2-5", async (page) => {
  await goTo(page, 3);
  assert.equal(await page.locator("#clock").innerText(), "0.30 / 0.60 s");
  for (const { name, first, last } of [
    { name: "short", first: 2, last: 3 },
    { name: "still", first: 0, last: 0 },
  ]) {
    await page.getByTitle(name, { exact: true }).getByText("shorter than the range").click();
    await shows(page, first, "uneven.sheet.toml", "--sequence", name);
    await press(page, "Last frame");
    await shows(page, last, "uneven.sheet.toml", "--sequence", name);
  }
});

withPage("a click selects the topmost drawn pixel, and another the one behind", "shapes.toml", async (page) => {
  await goTo(page, 0);
  for (const { x, y, name } of [
    { x: 1, y: 1, name: "sun" },
    { x: 112, y: 18, name: "grass" },
    { x: 130, y: 95, name: "stick" },
    { x: 16, y: 18, name: "grass" },
    { x: 16, y: 18, name: "sun" },
  ]) {
    await clickAt(page, "#picture", [(x + 0.5) / 200, (y + 0.5) / 100]);
    await page.getByRole("heading", { name }).waitFor();
  }
  // Inside the stick's unrotated box.
  await clickAt(page, "#picture", [105 / 200, 68 / 100]);
  await page.locator("#selected").waitFor({ state: "hidden" });
});

withPage("no event's dot hides another, and keys reach them", "busy.toml", async (page) => {
  await goTo(page, 0);
  const dots = page.locator("#markers button");
  await dots.first().waitFor();
  for (const width of [500, 1280]) {
    await page.setViewportSize({ width, height: 720 });
    await eventually(`the dots are apart at ${width} pixels`, async () => {
      const boxes = await dots.evaluateAll((all) => all.map((dot) => dot.getBoundingClientRect().toJSON()));
      const touches = (/** @type {DOMRect} */ a, /** @type {DOMRect} */ b) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return boxes.length > width / 8 && !boxes.some((a) => boxes.some((b) => touches(a, b)));
    });
  }
  await page.locator("#scrub").focus();
  await page.keyboard.press("Tab");
  for (let step = 0; step < 7; step++) await page.keyboard.press("ArrowRight");
  const label = await page.locator("#event").innerText();
  assert.equal(label, await dots.nth(7).getAttribute("title"));
  const frame = Number(await page.locator("#frame").inputValue());
  assert.ok(label.startsWith(`Frame ${frame},`));
  await page.keyboard.press("PageDown");
  await shows(page, frame + 1, "busy.toml");
});

withPage("the shortcuts work while the Speed menu has the focus", "scene.toml", async (page) => {
  await goTo(page, 5);
  await page.getByLabel("Speed").focus();
  for (const key of ["ArrowDown", "ArrowRight", "b"]) await page.keyboard.press(key);
  await shows(page, 6, "scene.toml");
  assert.equal(await page.getByLabel("Speed").inputValue(), "2");
  assert.equal(await page.locator("#boxes").getAttribute("aria-pressed"), "true");
});

withPage("reloading the page keeps the sequence, frame, zoom and theme", "art/hero.sheet.toml", async (page) => {
  await page.getByTitle("walk").click();
  await goTo(page, 4);
  for (const key of ["-", "-", "t", "o"]) await page.keyboard.press(key);
  const look = async () => [
    await page.locator("#zoom").innerText(),
    await page.locator("#onion").getAttribute("aria-pressed"),
    await page.locator("#play").getAttribute("aria-label"),
    await page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor),
  ];
  const before = await look();
  await page.reload();
  await shows(page, 4, "art/hero.sheet.toml", "--sequence", "walk");
  assert.deepEqual(await look(), before);
});

withPage("a download takes a zoom, a trim and a limit, and shows its command", "quest.toml", async (page) => {
  await press(page, "Download options");
  await page.getByRole("textbox", { name: "Zoom" }).fill("0.5");
  await page.getByLabel("Trim").check();
  await page.getByLabel("Size limit").pressSequentially("lots");
  await page.locator("#outcome").getByText("expected a size").waitFor();

  const options = ["--trim", "--zoom", "0.5"];
  const limit = String(Math.floor(0.8 * render("quest.toml", "--format", "gif", ...options).length));
  await page.getByLabel("Size limit").fill(limit);
  await page.getByText(`spriteanim render quest.toml -o quest.gif ${options.join(" ")} --max-size ${limit}`).waitFor();
  const [file] = await Promise.all([page.waitForEvent("download", { timeout: 0 }), press(page, "Download GIF")]);
  const fitted = render("quest.toml", "--format", "gif", ...options, "--max-size", limit);
  assert.ok(readFileSync(await file.path()).equals(fitted));
  await page.locator("#outcome[data-kind=lossy]").getByText("quest.gif: ").waitFor();
  await page.getByLabel("Size limit").fill("100");
  await press(page, "Download APNG");
  await page.getByRole("alert").getByText("no file worth watching fits").waitFor();
});

withPage("a zoom below 1 shrinks the page's picture, and keeps its pixels", "shapes.toml --zoom 0.5", async (page) => {
  await goTo(page, 0);
  await shows(page, 0, "shapes.toml");
  assert.equal((await page.locator("#picture").boundingBox())?.width, 100);
  await clickAt(page, "#picture", [130.5 / 200, 80.5 / 100]);
  await page.getByRole("heading", { name: "stick" }).waitFor();
});

/** @param {string} color */
const plainScene = (color) => `size = [4, 4]\nframes = 2\nsprites = [{ color = "${color}", size = [4, 4] }]`;
mkdirSync("game/levels", { recursive: true });
for (let number = 0; number < 1000; number++) writeFileSync(`game/levels/level ${number}.toml`, plainScene("red"));
writeFileSync(`game/${MARKUP.replace("/", "")}.toml`, plainScene("blue"));
writeFileSync("game/broken.toml", "sprites = [");

withPage("a project is listed and filtered, and follows saves and new files", "game", async (page) => {
  const chosen = "game/levels/level 234.toml";
  await page.getByText("Choose a file").waitFor();
  assert.equal(await page.locator("b, img[src=x]").count(), 0);
  const rows = page.locator("#files li");
  assert.ok((await rows.count()) < 1000);
  await eventually("scrolling reaches every file", async () => {
    await page.locator("#files").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    return (await rows.count()) === 1002;
  });
  await page.keyboard.press("s");
  await page.keyboard.type("234 LEVEL");
  await page.keyboard.press("Enter");
  await shows(page, 0, chosen);
  writeFileSync(chosen, plainScene("lime"));
  await shows(page, 0, chosen);

  await page.getByLabel("Filter the files").fill("broken");
  await page.getByTitle("broken.toml").click();
  await page.getByRole("alert").getByText("broken.toml:1").waitFor();
  assert.ok(await page.locator("#picture").isHidden());
  writeFileSync("game/broken no more.toml", plainScene("gold"));
  await page.getByTitle("broken no more.toml").waitFor();
  await page.keyboard.press("j");
  await shows(page, 0, "game/broken no more.toml");
  await page.getByRole("alert").waitFor({ state: "hidden" });

  renameSync("game/broken no more.toml", "game/away.txt");
  await page.getByRole("alert").getByText("no longer in the list").waitFor();
  renameSync("game/away.txt", "game/broken no more.toml");
  await page.locator("#picture").waitFor();
});

withPage("the chosen file outlasts the page, and a server that numbers it anew", "game", async (page, server) => {
  await page.getByTitle("levels/level 3.toml").click();
  await goTo(page, 1);
  await page.reload();
  await page.getByRole("heading", { name: "level 3.toml" }).waitFor();
  await server.stop();
  rmSync("game/broken.toml");
  writeFileSync("game/levels/level 3.toml", plainScene("teal"));
  const again = await serve(program, "game", "--port", new URL(server.url).port);
  await shows(page, 1, "game/levels/level 3.toml").finally(again.stop);
});
