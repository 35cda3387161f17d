// The playground loses nothing that was typed. `npm run site` builds it first.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, describe, test } from "node:test";

import { serve } from "../../playground/serve.js";
import { folder, launch, linkTo } from "./harness.js";
import { choose, gallery, opened, press, sees, type } from "./steps.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {(url?: string) => Promise<Page>} NewTab */

const [browser, server] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), server.stop()]));

const [FIRST, SECOND] = ["# first link", "# second link"].map((text) => linkTo(server.url, text));
const SOKOBAN = gallery("sokoban.toml").replace(/^#:schema.*\n/, "");

/**
 * Runs `check` in a browser profile of its own, whose tabs must raise no error.
 * @param {(newTab: NewTab) => Promise<void>} check
 * @param {{stored?: Record<string, string>, script?: () => void}} options What is in storage
 *   at first, and what runs before each page.
 */
async function browse(check, { stored = {}, script } = {}) {
  const localStorage = Object.entries(stored).map(([name, value]) => ({ name, value }));
  const origins = [{ origin: new URL(server.url).origin, localStorage }];
  const context = await browser.newContext({ storageState: { cookies: [], origins } });
  const errors = [];
  context.setDefaultTimeout(60000);
  context.on("weberror", (it) => errors.push(it.error()));
  if (script) await context.addInitScript(script);
  try {
    await check(async (url = server.url) => {
      const page = await context.newPage();
      await page.goto(url);
      await page.getByLabel("Puzzle file").waitFor();
      return page;
    });
    assert.deepEqual(errors, []);
  } finally {
    await context.close();
  }
}

/** @type {(page: Page, text: string) => Promise<void>} */
const shows = (page, text) => sees(page, ".cm-content", text);

/** @param {Page} page */
const listed = (page) => page.locator('optgroup[label="Your drafts"] option');

/** @type {(page: Page) => Promise<Record<string, string>>} The text of each draft in the menu. */
async function drafts(page) {
  await page.getByLabel("Puzzle file").waitFor();
  const texts = {};
  for (const name of await listed(page).evaluateAll((all) => all.map((it) => it.value))) {
    await choose(page, name);
    texts[name] = (await opened(page)).text;
  }
  return texts;
}

/** @type {(page: Page, link: string, text: string) => Promise<void>} */
async function editLink(page, link, text) {
  await page.goto(link);
  await shows(page, " link");
  await type(page, text);
  await page.waitForURL(server.url);
}

/** @type {(page: Page, answer: "accept" | "dismiss") => Promise<void>} */
async function discard(page, answer) {
  page.once("dialog", (dialog) => dialog[answer]());
  await press(page, "Delete this draft");
}

describe("links", () => {
  test("each that is edited gets a draft of its own, the same link too", () =>
    browse(async (newTab) => {
      const page = await newTab();
      await editLink(page, FIRST, "# one");
      await editLink(page, SECOND, "# two");
      await editLink(page, FIRST, "# three");
      await page.reload();
      await shows(page, "# three");
      assert.deepEqual(await drafts(page), {
        "shared.toml": "# one",
        "shared (2).toml": "# two",
        "shared (3).toml": "# three",
      });
    }));

  test("one that is only opened leaves no draft, and hides none", () =>
    browse(async (newTab) => {
      const page = await newTab();
      await editLink(page, FIRST, "# one");
      await page.goto(SECOND);
      await shows(page, "# second link");
      assert.deepEqual(await drafts(page), { "shared.toml": "# one" });
    }));

  test("back and forward open the draft that was there", () =>
    browse(async (newTab) => {
      const page = await newTab();
      await type(page, "# mine");
      await editLink(page, FIRST, "# one");
      await editLink(page, SECOND, "# two");
      for (const [step, text] of [
        ["goBack", "# one"],
        ["goBack", "# mine"],
        ["goForward", "# one"],
        ["goForward", "# two"],
      ]) {
        await page[step]();
        await shows(page, text);
      }
    }));
});

describe("tabs", () => {
  test("two that change one gallery file keep a draft each", () =>
    browse(async (newTab) => {
      const [first, second] = [await newTab(), await newTab()];
      await type(first, "# one");
      await listed(second).first().waitFor({ state: "attached" });
      await type(second, "# two");
      await Promise.all([first.reload(), second.reload()]);
      await shows(first, "# one");
      await shows(second, "# two");
      assert.deepEqual(await drafts(first), {
        "sokoban.toml": "# one",
        "sokoban (2).toml": "# two",
      });
    }));

  test("one keeps its text when another changes the same draft", () =>
    browse(async (newTab) => {
      const first = await newTab();
      await type(first, "# one");
      const second = await newTab();
      await shows(second, "# one");
      await type(second, "# two");
      await sees(first, "[role=alert]", "kept as sokoban (2).toml");
      await second.keyboard.type(" more");
      await first.reload();
      await shows(first, "# one");
      assert.deepEqual(await drafts(await newTab()), {
        "sokoban.toml": "# two more",
        "sokoban (2).toml": "# one",
      });
    }));

  test("one that has not heard of a change does not write over it", () =>
    browse(async (newTab) => {
      const page = await newTab();
      await type(page, "# one");
      // A page is not told of its own writes.
      const theirs = JSON.stringify({ name: "sokoban.toml", text: "# theirs", start: "" });
      await page.evaluate((it) => localStorage.setItem("solve:sokoban.toml", it), theirs);
      await page.keyboard.type("!");
      assert.deepEqual(await drafts(page), {
        "sokoban.toml": "# theirs",
        "sokoban (2).toml": "# one!",
      });
    }));

  test("each reloads its own file", () =>
    browse(async (newTab) => {
      const [first, second] = [await newTab(), await newTab()];
      await type(first, "# one");
      await choose(second, "bbwwe.ron");
      await type(second, "// two");
      await first.reload();
      await shows(first, "# one");
      assert.deepEqual(await drafts(first), { "bbwwe.ron": "// two", "sokoban.toml": "# one" });
    }));

  test("one keeps its text when another deletes the draft", () =>
    browse(async (newTab) => {
      const first = await newTab();
      await type(first, "# one");
      await discard(await newTab(), "accept");
      await sees(first, "[role=alert]", "kept as");
      assert.deepEqual(await drafts(await newTab()), { "sokoban (2).toml": "# one" });
    }));
});

test("Reset keeps the user's version, with its start", () =>
  browse(async (newTab) => {
    const page = await newTab();
    await type(page, "# mine");
    await page.getByLabel("Start from this board").fill(" #@");
    await press(page, "Reset");
    await sees(page, "[role=alert]", "kept as sokoban (2).toml");
    await press(page, "Reset");
    await page.reload();
    assert.deepEqual(await opened(page), { isRon: false, text: SOKOBAN, start: "" });
    assert.deepEqual(await drafts(page), { "sokoban (2).toml": "# mine" });
    assert.equal((await opened(page)).start, " #@");
  }));

test("drafts are told apart by title and time, and deleted only after asking", () =>
  browse(async (newTab) => {
    const page = await newTab();
    await editLink(page, FIRST, 'name = "Frog\'s <b>pond</b>"');
    await editLink(page, SECOND, "name = 'Maze'");
    const labels = await listed(page).allTextContents();
    assert.match(labels.join("\n"), /^shared\.toml · Frog's <b>pond<\/b> · .*\d:\d\d/m);
    assert.match(labels.join("\n"), /^shared \(2\)\.toml · Maze · .*\d:\d\d/m);
    await discard(page, "dismiss");
    assert.equal(await listed(page).count(), 2);
    await discard(page, "accept");
    await page.reload();
    assert.deepEqual(Object.keys(await drafts(page)), ["shared.toml"]);
  }));

test("typing is kept where the history cannot be changed", () =>
  browse(
    async (newTab) => {
      const page = await newTab(FIRST);
      await type(page, "# ");
      await page.keyboard.type("typed fast");
      await sees(page, ".problems", /./);
      await page.reload();
      assert.deepEqual(await drafts(page), { "shared.toml": "# typed fast" });
    },
    {
      script: () => {
        history.replaceState = () => {
          throw new DOMException("too many calls", "SecurityError");
        };
      },
    },
  ));

describe("storage", () => {
  /** @param {Page} page It leaves no room for one more character. */
  const fill = (page) =>
    page.evaluate(() => {
      let filler = "";
      for (let size = 1 << 23; size >= 1; size /= 2) {
        try {
          localStorage.setItem("filler", filler + "x".repeat(size));
          filler += "x".repeat(size);
        } catch {
          // Half as much may fit.
        }
      }
    });

  /** @param {Page} page */
  async function worksWithoutStorage(page) {
    await type(page, "# mine");
    await page.locator(".unsaved").waitFor();
    await press(page, "Reset");
    await type(page, "# again");
    await choose(page, "eight.toml");
    await editLink(page, FIRST, "# one");
    await editLink(page, SECOND, "# two");
    await page.screenshot({ path: join(folder, "playground-unsaved.png") });
    const asking = page.waitForEvent("dialog");
    await page.evaluate(() => void setTimeout(() => location.reload()));
    assert.equal((await asking).type(), "beforeunload");
    await (await asking).dismiss();
    assert.deepEqual(await drafts(page), {
      "sokoban (2).toml": "# mine",
      "sokoban.toml": "# again",
      "shared.toml": "# one",
      "shared (2).toml": "# two",
    });
  }

  test("if it is refused, the tab holds the drafts and asks before it goes", () =>
    browse(async (newTab) => worksWithoutStorage(await newTab()), {
      script: () => {
        Object.defineProperty(window, "localStorage", {
          get() {
            throw new DOMException("refused", "SecurityError");
          },
        });
      },
    }));

  test("if it is full, they are stored as soon as there is room", () =>
    browse(async (newTab) => {
      const [page, other] = [await newTab(), await newTab()];
      await fill(page);
      await worksWithoutStorage(page);
      await other.evaluate(() => localStorage.removeItem("filler"));
      await page.locator(".unsaved").waitFor({ state: "hidden" });
      await page.reload();
      assert.equal(Object.keys(await drafts(page)).length, 4);
    }));

  test("if it is full, Reset leaves the stored draft there", () =>
    browse(async (newTab) => {
      const page = await newTab();
      await type(page, "# mine");
      await fill(page);
      await press(page, "Reset");
      assert.equal((await opened(page)).text, SOKOBAN);
      assert.deepEqual(await drafts(await newTab()), { "sokoban.toml": "# mine" });
    }));

  test("a damaged draft is shown as it is, and harms no other", () => {
    const damaged = { "eight.toml": '{"text":"# cut sho', "a.toml": "null", "b.ron": '{"text":7}' };
    const stored = Object.entries(damaged).map(([name, text]) => [`solve:${name}`, text]);
    return browse(
      async (newTab) => {
        const page = await newTab();
        await sees(page, "[role=alert]", "damaged");
        await choose(page, "sokoban.toml");
        await type(page, "# mine");
        await page.reload();
        assert.deepEqual(await drafts(page), { ...damaged, "sokoban.toml": "# mine" });
      },
      { stored: { ...Object.fromEntries(stored), "solve:last": "eight.toml" } },
    );
  });

  test("if the last file is gone, the first of the gallery opens", () =>
    browse(async (newTab) => assert.equal((await opened(await newTab())).text, SOKOBAN), {
      stored: { "solve:last": "gone.toml" },
    }));
});

describe("format 1", () => {
  const sources = [
    { name: "shared.toml", text: `${gallery("eight.toml")}# 🐸 \n`, start: "123/456/7.8" },
    { name: "shared.ron", text: gallery("bbwwe.ron"), start: "" },
    { name: "sokoban.toml", text: SOKOBAN, start: " ####\n#@$.#\n ####" },
  ];
  const stored = Object.fromEntries(sources.map((it) => [`solve:${it.name}`, JSON.stringify(it)]));

  test("drafts open whole, and an edited link replaces none", () =>
    browse(
      async (newTab) => {
        const page = await newTab();
        assert.equal((await opened(page)).text, sources[0].text);
        await editLink(page, FIRST, "# one");
        await page.reload();
        for (const { name, text, start } of sources) {
          await choose(page, name);
          assert.deepEqual(await opened(page), { isRon: name.endsWith(".ron"), text, start });
        }
      },
      { stored: { ...stored, "solve:last": "shared.toml" } },
    ));

  test("links open whole", () =>
    browse(async (newTab) => {
      for (const [packed, source] of [
        [
          "eJyrVsosDsrPU7JKS8wpTtVRKkmtKFGyUspLzE1VsFWIUQouP7ykQOHD_Ak7YpRi8pR0lIpLEotAKhSUY_IcFJRqAfI2FkU",
          { isRon: false, text: 'name = "Swäp 🐸"\n', start: " #\n@ " },
        ],
        [
          "eJyrVsosDsrPU7IqKSpN1VEqSa0oUbJSCiitqspJ1chLzE21UohRcoxR0lTSUSouSSwCySrVAgDw-REk",
          { isRon: true, text: 'Puzzle(name: "A")', start: "" },
        ],
      ])
        assert.deepEqual(await opened(await newTab(`${server.url}#play=${packed}`)), source);
    }));
});
