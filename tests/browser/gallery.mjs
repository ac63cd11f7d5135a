// Tries the gallery that tests/outputs/gallery.rs wrote: node gallery.mjs PAGE

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { launch } from "./launch.mjs";

const browser = await launch();
try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || problems.push(request.url()));
  await page.goto(pathToFileURL(process.argv[2]).href);

  const cards = () => page.locator("figure:visible b").allTextContents();
  const cardsFor = async (/** @type {string} */ filter) => {
    await page.fill("input", filter);
    return cards();
  };
  const animations = ["run", "e\u0301pe\u0301e", "caf\u00e9", "scene"];
  assert.deepEqual(await cards(), animations);

  assert.deepEqual(await cardsFor("HERO \u00e9p\u00e9e"), [animations[1]]);
  assert.deepEqual(await cardsFor("cafe\u0301"), [animations[2]]);
  assert.equal(await page.isVisible("#failures"), false);

  assert.deepEqual(await cardsFor("bad.toml"), []);
  assert.equal(await page.isVisible("#failures pre"), true);
  assert.equal(await page.isVisible("#nothing"), false);

  assert.deepEqual(await cardsFor("dragon"), []);
  assert.equal(await page.isVisible("#nothing"), true);

  assert.deepEqual(await cardsFor("backdrop"), ["backdrop"], "a fold opens for the only match");
  await page.goto("about:blank");
  await page.goBack();
  assert.equal(await page.inputValue("input"), "backdrop");
  assert.deepEqual(await cards(), ["backdrop"]);

  assert.deepEqual(await cardsFor(""), animations);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
