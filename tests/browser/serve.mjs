import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** @import { Page } from "playwright-core" */

/** Starts `spriteanim preview`. @param {string} program @param {string[]} args */
export async function serve(program, ...args) {
  const child = spawn(program, ["preview", "--no-open", ...args], { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  for await (const url of createInterface(child.stdout)) {
    return { url, pid: child.pid, stop: () => (child.kill(), exited) };
  }
  throw new Error(`spriteanim preview ${args.join(" ")} ended without printing an address`);
}

/** Types a frame's number, and waits for its picture. @param {Page} page @param {number} frame */
export async function goTo(page, frame) {
  await page.locator("#picture[data-frame]").waitFor();
  const number = page.getByRole("spinbutton", { name: "Frame" });
  await number.fill(String(frame));
  await number.press("Enter");
  await page.locator(`#picture[data-frame="${frame}"]`).waitFor();
}
