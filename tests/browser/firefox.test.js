// The page and the playground in Firefox. Playwright drives only its own build of that.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launch } from "puppeteer-core";

import { serve } from "../../playground/serve.js";
import { folder, linkTo, onPath, pack, solve } from "./harness.js";

const executablePath = process.env.FIREFOX ?? onPath("firefox-esr") ?? onPath("firefox");
if (!executablePath) throw new Error("install Firefox, or set FIREFOX to its path");
// Under remote control, Firefox would lift its limit on changes to the history.
const extraPrefsFirefox = { "dom.navigation.navigationRateLimit.count": 50 };
const [browser, server] = await Promise.all([
  launch({ browser: "firefox", executablePath, extraPrefsFirefox }),
  serve(),
]);
after(() => Promise.all([browser.close(), server.stop()]));

/** @typedef {(selector: string, text: string) => Promise<unknown>} Sees */

/** @type {(url: string, check: (page: import("puppeteer-core").Page, sees: Sees) => Promise<void>) => Promise<void>} */
async function visit(url, check) {
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  page.setDefaultTimeout(60000);
  await page.setViewport({ width: 1200, height: 900 });
  await page.goto(url);
  await check(page, async (selector, text) => {
    const element = await page.waitForSelector(`${selector}::-p-text(${text})`);
    assert.ok(element);
  });
  assert.deepEqual(errors, []);
  await page.close();
}

test("the keys go on working after a button is clicked", () =>
  visit(solve("firefox", ["puzzles/eight.toml"]).url, async (page, sees) => {
    await page.click("button.next");
    await page.keyboard.press("ArrowRight");
    await sees("output", "2 / 31");
  }));

test("the playground opens on a solution", () =>
  visit(server.url, async (page, sees) => {
    await sees(".headline", "cost 13");
    await page.screenshot({ path: join(folder, "playground-firefox.png") });
  }));

test("a board is kept as typed, past the limit on changes to the history", async () => {
  const context = await browser.createBrowserContext();
  const [page, errors] = [await context.newPage(), new Set()];
  page.on("pageerror", (error) => errors.add(error.message));
  await page.goto(linkTo(server.url, "# mine\n"));
  await page.locator(".cm-line:last-child").click();
  await page.evaluate(() => {
    try {
      for (let count = 0; count < 100; count++) history.replaceState(null, "");
    } catch {
      // The limit is reached.
    }
  });
  await page.keyboard.type(" #(\n#@");
  await page.goto(server.url);
  await page.waitForSelector(".cm-line");
  const lines = await page.$$eval(".cm-line", (all) => all.map((it) => it.textContent));
  assert.deepEqual(lines, ["# mine", " #(", "#@"]);
  // Firefox logs each call that it refuses, though the page catches the exception.
  assert.match([...errors].join("\n"), /^Too many calls to Location or History[^\n]*$/);
  await context.close();
});

test("a link is played by pointer", () =>
  visit(linkTo(server.url, readFileSync("puzzles/bbwwe.toml", "utf8")), async (page, sees) => {
    await sees(".best", "The best cost is 5");
    await (await page.$$(".game .piece"))[1].click();
    await (await page.waitForSelector(".game .ghost")).click();
    await sees(".status", "cost 2");
    await page.reload();
    await sees(".status", "cost 2");
  }));

test("a fill-in puzzle is played, with a hint", () =>
  visit(linkTo(server.url, readFileSync("puzzles/sudoku-any.toml", "utf8")), async (page, sees) => {
    await sees(".status", "0 of");
    await page.click("button::-p-text(Hint)");
    await page.waitForSelector(".game .selected");
    await page.keyboard.press("1");
    await sees(".status", "1 of");
  }));

test("a new puzzle takes a start, marks its mistake, and counts", () =>
  visit(server.url, async (page, sees) => {
    await page.locator("button::-p-text(New)").click();
    await sees("h1", "My puzzle");
    await page.locator("button::-p-text(Count the solutions)").click();
    await sees(".figures", "cheapest solutions");
    await page.type("textarea", "BB/W");
    await page.waitForSelector(".mirror mark");
  }));

test("a saved pack goes on to its next level", () => {
  const url = pack("firefox-pack", "puzzles/orchard.txt");
  return visit(url, async (page, sees) => {
    await page.locator("button::-p-text(Next level)").click();
    await sees(".best", "The best cost is 12");
  });
});
