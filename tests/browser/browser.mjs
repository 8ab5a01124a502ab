// What the tests of the pages share. PEGASUS names the program and CHROMIUM the browser, if they
// are not target/debug/pegasus and the chromium on the PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

export const HEIGHT = 800;
const WIDTHS = [1280, 400];
/** Long, so that only a broken page fails, and never a busy machine. */
const PATIENCE_MS = 120_000;

const program = resolve(process.env.PEGASUS ?? "target/debug/pegasus");
const folder = mkdtempSync(join(tmpdir(), "pegasus-pages-"));
const onPath = process.env.PATH?.split(delimiter).map((place) => join(place, "chromium")).find(existsSync);
export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-gpu", "--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs pegasus in a scratch folder that holds these `files`, and gives the address of the page
 * that the last word of the command names.
 * @param {string} command @param {{files?: Record<string, string>, status?: number}} options
 */
export function makePage(command, { files = {}, status = 0 } = {}) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const words = command.split(" "), run = spawnSync(program, words, { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, status, run.error ?? run.stderr);
  return pathToFileURL(join(folder, words[words.length - 1])).href;
}

/**
 * A test that uses a page at each width. It also fails on a script error, and if the page scrolls sideways.
 * @param {string} name @param {string} address @param {(page: Page) => Promise<void>} use
 */
export function pageTest(name, address, use) {
  for (const width of WIDTHS) {
    test(`${name}, at ${width} px`, async () => {
      const page = await browser.newPage({ viewport: { width, height: HEIGHT }, permissions: ["clipboard-read", "clipboard-write"] });
      /** @type {string[]} */
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.setDefaultTimeout(PATIENCE_MS);
      try {
        await page.goto(address);
        assert.deepEqual(errors, []);
        await use(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
      } finally {
        await page.close();
        assert.deepEqual(errors, []);
      }
    });
  }
}

/** @param {Page} page @param {string} selector @param {RegExp} pattern */
export async function assertText(page, selector, pattern) {
  assert.match(await page.locator(selector).first().innerText(), pattern);
}

/** Presses Tab until the focus is on such an element, as someone with no mouse would. @param {Page} page @param {string} selector */
export async function tabTo(page, selector) {
  for (let presses = 0; presses < 80; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement?.matches(wanted), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}

/** Presses a key until the focused element, or the chosen option of a list, has this text. @param {Page} page @param {string} key @param {RegExp} pattern */
export async function pressUntil(page, key, pattern) {
  for (let presses = 0; presses < 80; presses++) {
    const text = await page.evaluate(() => (document.activeElement?.querySelector("option:checked") ?? document.activeElement)?.textContent);
    if (pattern.test(text ?? "")) return;
    await page.keyboard.press(key);
  }
  assert.fail(`${key} does not reach ${pattern}`);
}

/** Changes the address's #, and waits until the page has heard of it. @param {Page} page @param {string} hash */
export const goToHash = (page, hash) => page.evaluate((wanted) => new Promise((done) => {
  addEventListener("hashchange", () => done(null), { once: true });
  location.hash = wanted;
}), hash);

/** Makes the window 40 px wider, and waits until the page has heard of it. @param {Page} page */
export async function widen(page) {
  const heard = await page.evaluateHandle(() => ({ resize: new Promise((done) => addEventListener("resize", () => done(null))) }));
  await page.setViewportSize({ width: (page.viewportSize()?.width ?? 0) + 40, height: HEIGHT });
  await heard.evaluate(({ resize }) => resize);
}

/** Clicks at shares of an element's width and height. @param {Locator} element @param {number} across @param {number} down */
export async function clickAt(element, across, down) {
  const { width, height } = await element.evaluate((box) => ({ width: box.clientWidth, height: box.clientHeight }));
  await element.click({ position: { x: width * across, y: height * down } });
}

/** How many pixels of a canvas have about this colour. @param {Locator} canvas @param {number[]} colour Red, green and blue. */
export const pixelsOf = (canvas, colour) => canvas.evaluate((/** @type {HTMLCanvasElement} */ element, wanted) => {
  const bytes = element.getContext("2d")?.getImageData(0, 0, element.width, element.height).data ?? [];
  let found = 0;
  for (let at = 0; at < bytes.length; at += 4) found += Number(wanted.every((part, index) => Math.abs(bytes[at + index] - part) < 8));
  return found;
}, colour);
