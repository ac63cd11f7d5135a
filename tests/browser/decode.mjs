// Plays each animation that is named in Chromium. Beside FILE it writes FILE.rgba, with every frame's pixels, and
// FILE.holds, with a line of microseconds for each.
import { readFileSync, writeFileSync } from "node:fs";
import { extname } from "node:path";
import { launch } from "./launch.mjs";

/** @type {Record<string, string>} */
const TYPES = { ".apng": "image/png", ".gif": "image/gif", ".webp": "image/webp" };

/**
 * Runs in the page. Bytes cross as base64.
 * @param {{ file: string, type: string }} animation
 */
async function decode({ file, type }) {
  const data = Uint8Array.from(atob(file), (character) => character.charCodeAt(0));
  const decoder = new ImageDecoder({ data, type, colorSpaceConversion: "none" });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  const frames = [];
  for (let frameIndex = 0; frameIndex < (decoder.tracks.selectedTrack?.frameCount ?? 0); frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    const context = new OffscreenCanvas(image.displayWidth, image.displayHeight).getContext("2d");
    if (!context) throw new Error("there is no 2D canvas");
    context.drawImage(image, 0, 0);
    const pixels = context.getImageData(0, 0, image.displayWidth, image.displayHeight).data;
    frames.push({ pixels: btoa(Array.from(pixels, (byte) => String.fromCharCode(byte)).join("")), hold: image.duration ?? 0 });
    image.close();
  }
  return frames;
}

const browser = await launch();
try {
  const page = await browser.newPage();
  // ImageDecoder needs a secure context, which any local file is.
  await page.goto(import.meta.url);
  for (const path of process.argv.slice(2)) {
    const frames = await page.evaluate(decode, { file: readFileSync(path, "base64"), type: TYPES[extname(path)] });
    writeFileSync(`${path}.rgba`, Buffer.concat(frames.map(({ pixels }) => Buffer.from(pixels, "base64"))));
    writeFileSync(`${path}.holds`, frames.map(({ hold }) => `${hold}\n`).join(""));
  }
} finally {
  await browser.close();
}
