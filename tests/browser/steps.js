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

/** @type {(page: Page, cell: number[]) => Promise<[number, number]>} */
export async function onScreen(page, [row, col]) {
  const picture = page.locator(".game .picture").first();
  await picture.evaluate((it) => it.scrollIntoView({ block: "center" }));
  return picture.evaluate(
    (it, at) => {
      const { x, y } = new DOMPoint(...at).matrixTransform(it.getScreenCTM());
      return [x, y];
    },
    [100 * col, 100 * row],
  );
}

/** @type {(page: Page, ...cells: number[][]) => Promise<void>} With a finger, if there is a touch screen. */
export async function tap(page, ...cells) {
  await page.locator(".game .status:not(:empty)").waitFor();
  const hasTouch = await page.evaluate(() => navigator.maxTouchPoints > 0);
  for (const cell of cells) {
    const [x, y] = await onScreen(page, cell);
    await (hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
  }
}

/** @type {(page: Page, from: number[], to: number[]) => Promise<void>} */
export async function drag(page, from, to) {
  await page.mouse.move(...(await onScreen(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await onScreen(page, to)));
  await page.mouse.up();
}

/** @type {(page: Page, selector: string) => Promise<boolean>} Whether its top is on the screen. */
export async function isInView(page, selector) {
  const { y } = await page.locator(selector).first().boundingBox();
  return y > -1 && y < page.viewportSize().height;
}
