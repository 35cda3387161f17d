// What a user does in the playground.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} name */
export const gallery = (name) => readFileSync(join("puzzles", name), "utf8");

/** @type {(page: Page, selector: string, text: string | RegExp) => Promise<void>} */
export const sees = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();
/** @type {(page: Page, name: string) => Promise<void>} */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page, text: string) => Promise<void>} */
export async function type(page, text) {
  await page.getByLabel("Puzzle file").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** @type {(page: Page, name: string) => Promise<void>} */
export async function choose(page, name) {
  await page.getByLabel("Puzzle", { exact: true }).selectOption(name);
}

/**
 * What is open, read from a link, since the editor draws only the lines in view.
 * @type {(page: Page) => Promise<{isRon: boolean, text: string, start: string}>}
 */
export async function opened(page) {
  await page.evaluate(() => document.querySelector("[aria-label=Link]")?.remove());
  await press(page, "Copy a link");
  const [, packed] = (await page.getByLabel("Link").inputValue()).split("#play=");
  return JSON.parse(inflateSync(Buffer.from(packed, "base64url")).toString());
}
