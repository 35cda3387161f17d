// The playground's editor takes a board as it is typed. `npm run site` builds it first.
import assert from "node:assert/strict";
import { after, describe, test } from "node:test";

import { serve } from "../../playground/serve.js";
import { launch } from "./harness.js";
import { choose, gallery, opened, sees, type } from "./steps.js";

const [browser, server] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), server.stop()]));

/** @type {(name: string, check: (page: import("playwright-core").Page) => Promise<void>) => Promise<void>} */
async function edit(name, check) {
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  page.setDefaultTimeout(60000);
  await page.goto(server.url);
  await choose(page, name);
  await page.getByLabel("Puzzle file").click();
  await page.keyboard.press("ControlOrMeta+a");
  await check(page);
  await page.close();
}

const ROWS = "  ###\n#  . \n   \n ( [ {\n}\n  ]\n)'\n()\n";

for (const [name, text] of [
  ["bbwwe.toml", `board = """\n${ROWS}"""\nrows = [\n  " #",\n"# ",\n   ]`],
  ["bbwwe.ron", `Puzzle(\n    start: r#"\n${ROWS}"#,\n)`],
]) {
  describe(name, () => {
    test("typing adds no indentation, bracket or quote", () =>
      edit(name, async (page) => {
        await page.keyboard.type(text);
        assert.equal((await opened(page)).text, text);
      }));

    test("a paste is taken as it is, on an indented line too", () =>
      edit(name, async (page) => {
        await page.keyboard.type("    ");
        await page.evaluate((it) => navigator.clipboard.writeText(it), text);
        await page.keyboard.press("ControlOrMeta+v");
        assert.equal((await opened(page)).text, `    ${text}`);
      }));

    for (const [before, keys, expected] of [
      ["    ", ["Backspace"], "   "],
      ["    ", ["Shift+Backspace"], "   "],
      ["  #", ["Shift+Enter"], "  #\n"],
      ["  #", ["ControlOrMeta+Enter", "ControlOrMeta+[", "ControlOrMeta+Alt+\\"], "  #"],
      ["#  #", ["ArrowLeft", "ArrowLeft", "Enter"], "# \n #"],
      ["[]", ["ArrowLeft", "Enter"], "[\n]"],
      ["()", ["ArrowLeft", "Backspace"], ")"],
      ["#", ["Shift+ArrowLeft", "("], "("],
    ]) {
      test(`${keys.join(", ")} after "${before}" changes no other cell`, () =>
        edit(name, async (page) => {
          await page.keyboard.insertText(before);
          for (const key of keys) await page.keyboard.press(key);
          assert.equal((await opened(page)).text, expected);
        }));
    }
  });
}

test("the level that is typed is the one that is solved", () =>
  edit("sokoban.toml", async (page) => {
    const [head, , ...tail] = gallery("sokoban.toml").split('"""');
    await type(page, `"""${tail.join('"""')}`);
    await page.keyboard.press("ControlOrMeta+Home");
    await page.keyboard.insertText(`${head}"""\n`);
    await page.keyboard.type("  ###\n###.#\n#  $#\n#@  #\n#####\n");
    await sees(page, ".headline", "cost 3 in 3 moves");
  }));
