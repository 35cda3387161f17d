// Working, playing and sharing in the playground, on a desktop and on a phone.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";

import { folder, linkTo, pack } from "./harness.js";
import { openSite, SCREENS } from "./site.js";
import { choose, drag, gallery, isInView, opened, press, sees, tap, type } from "./steps.js";

const { server, visit, playing } = await openSite();

const LEVELS = "; First <b>\n#####\n#@$.#\n#####\n\n; Second\n######\n#@ $.#\n######\n";
const SQUARE = `state.grid = { values = [1, 2], unknown = 0, start = "1 0/0 0" }
goal.conditions = { rows = "all(distinct(grid[r]) for r in range(2))", columns = "all(distinct(c) for c in columns(grid))" }`;

async function fillBox(page, label, text) {
  if (!(await page.getByLabel(label).isVisible()))
    await page.getByText("Params, a scramble or data").click();
  await page.getByLabel(label).fill(text);
}

for (const [screen, options] of Object.entries(SCREENS)) {
  describe(screen, () => {
    const check = (name, url, steps) => test(name, () => visit(url, steps, options));

    check("a new puzzle is solved, counted, explained and renamed", server.url, async (page) => {
      await press(page, "New");
      await sees(page, "h1", "My puzzle");
      await press(page, "Count the solutions");
      await sees(page, ".figures", "cheapest solutions");
      await page.getByText("Explanation").click();
      await sees(page, "details pre", /\w/);
      await press(page, "Rename");
      await page.getByLabel("File name").fill("hops");
      await press(page, "Save the name");
      await page.reload();
      await sees(page, "h1", "My puzzle");
      const drafts = await page.locator('optgroup[label="Your drafts"] option').allTextContents();
      assert.match(drafts.join("\n"), /^hops\.toml[^\n]*$/);
      await page.goto(await page.getByRole("link", { name: "Manual" }).evaluate((it) => it.href));
      await page.getByRole("link", { name: "The playground", exact: true }).click();
      await sees(page, "h2", "Sharing");
    });

    check("the editor completes and explains a name", server.url, async (page) => {
      await press(page, "New");
      await sees(page, "h1", "My puzzle");
      const head = '# <b>🙂</b> so far\nstate.total = { start = 7, values = "range(9)" }\n';
      await type(page, `${head}goal.when = "`);
      await page.keyboard.type("tot");
      await sees(page, ".cm-tooltip-autocomplete li", "an integer");
      await page.getByRole("option", { name: /^total/ }).click();
      await page.keyboard.type(' == 7"');
      await sees(page, ".result", "Solved: cost 0");
      const line = page.locator(".cm-line", { hasText: "goal.when" });
      await line.getByText('"total == 7"').hover({ position: { x: 20, y: 8 } });
      await sees(page, ".explanation", "In the start");
      const paragraphs = await page.locator(".explanation p").allTextContents();
      assert.deepEqual(paragraphs, [
        "variable total: an integer",
        "<b>🙂</b> so far",
        "In the start: 7",
      ]);
    });

    check("each box shows an example and its own mistakes", server.url, async (page) => {
      await choose(page, "eight.toml");
      const start = page.getByLabel("Start from this board");
      await page.locator("textarea[placeholder*='/']").first().waitFor();
      const { height } = await start.boundingBox();
      await start.fill("1 2 3\n4 5 6\n7 8 0 0");
      await sees(page, ".problems", "In the start");
      await sees(page, ".old", "has a mistake");
      assert.ok((await start.boundingBox()).height > 2 * height);
      assert.ok(await page.locator(".mirror mark").count());
      assert.equal(await page.locator(".cm-lintRange").count(), 0);
      await choose(page, "hanoi.toml");
      await fillBox(page, "Params, as", "pegs=3\ndisks=3");
      await sees(page, ".mirror mark", "disks");
      await fillBox(page, "Params, as", "discs=3");
      await sees(page, ".headline", "cost 7");
      await choose(page, "pyraminx.toml");
      await fillBox(page, "Scramble", "U R'");
      await sees(page, ".headline", "cost 2 ");
      await page.screenshot({ path: join(folder, `boxes-${screen}.png`) });
    });

    check("taps make the move that was meant, or none", playing("water-sort"), async (page) => {
      await tap(page, [2.4, 4.5], [1, -0.4]);
      await tap(page, [3, 4.5]);
      await page.locator(".game .selected").waitFor();
      await sees(page, ".status", "0 moves");
      const offered = await page.locator(".choices button").allTextContents();
      assert.ok(offered.length > 0 && offered.every((it) => /\b3\b/.test(it)), String(offered));
      await tap(page, [0.3, 8.4]);
      await sees(page, ".status", "1 move");
    });

    check(
      "a game survives, and a restart is undone",
      playing("sokoban", "######\n#@$ .#\n######"),
      async (page) => {
        await press(page, "Hint");
        await sees(page, ".advice", "Try “push right”.");
        await drag(page, [1.2, 0.8], [0.8, 2.1]);
        await sees(page, ".status", "1 move");
        for (const again of [() => page.reload(), () => press(page, "Play")]) {
          await again();
          await sees(page, ".result:not(.stale) .status", "1 move");
        }
        await press(page, "Restart");
        await sees(page, ".status", "0 moves");
        await press(page, "Undo");
        await sees(page, ".status", "1 move");
        await choose(page, "eight.toml");
        await choose(page, "#");
        await sees(page, "h1", "Sokoban");
        await sees(page, ".status", "1 move");
      },
    );

    check(
      "cells are filled in, with pencil marks and hints",
      linkTo(server.url, SQUARE),
      async (page) => {
        await tap(page, [0.3, 1.4]);
        await press(page, "Pencil");
        await press(page, "2");
        await sees(page, ".pencil", "2");
        await press(page, "Pencil");
        await press(page, "1");
        await press(page, "Hint");
        await sees(page, ".advice", "Not all of these are right: grid[0, 1].");
        await press(page, "2");
        await press(page, "Hint");
        await sees(page, ".advice", /^grid\[1, \d\] = \d, by columns/);
        assert.equal(await page.locator(".headline").count(), 0);
        await page.reload();
        for (const [cell, value, status] of [
          [[1, 0], "2", "2 of 3"],
          [[1, 1], "2", "not right"],
          [[1, 1], "1", "Solved!"],
        ]) {
          await tap(page, cell);
          await press(page, value);
          await sees(page, ".status", status);
        }
      },
    );

    check("edges are drawn by taps", playing("slitherlink", "4./.."), async (page) => {
      await tap(page, [0.6, 0.9], [0.6, 0.9], [-0.45, 0.2], [0.4, -0.1], [0.1, -0.4]);
      await sees(page, ".status", "4 of 12");
      await tap(page, [-0.2, 0.6]);
      await sees(page, ".status", "Solved!");
    });

    test("a pack has titles, progress and a next level, from a link and from the command", async () => {
      let link = "";
      await visit(
        server.url,
        async (page) => {
          await fillBox(page, "Data", LEVELS);
          await sees(page, ".headline", "cost 1 ");
          await press(page, "Copy a link");
          await sees(page, "[role=alert]", "only on this machine");
          link = await page.getByLabel("Link").inputValue();
        },
        options,
      );
      const data = join(folder, "levels.txt");
      writeFileSync(data, LEVELS);
      for (const url of [link, pack("pack", "puzzles/sokoban.toml", "--input", data)]) {
        await visit(
          url,
          async (page) => {
            // The list of levels moves the board down when it arrives.
            await sees(page, ".levels", "0 of 2 solved");
            await tap(page, [1, 1], [1, 2]);
            await sees(page, ".levels", "1 of 2 solved");
            assert.deepEqual(await page.locator(".levels option").allTextContents(), [
              "1. First <b> ✓",
              "2. Second",
            ]);
            await press(page, "Next level");
            await sees(page, ".best", "The best cost is 2.");
            await page.reload();
            await sees(page, ".best", "The best cost is 2.");
          },
          options,
        );
      }
    });
  });
}

test("on a phone, the editor and the result are a tap apart", () =>
  visit(
    server.url,
    async (page) => {
      await sees(page, ".headline", "Solved");
      await press(page, "Edit");
      assert.ok(await isInView(page, ".cm-editor"));
      await press(page, "Result");
      assert.ok(await isInView(page, ".headline"));
    },
    SCREENS.phone,
  ));

test("a stopped search keeps its own bound and its best solution", () =>
  visit(server.url, async (page) => {
    await type(page, gallery("fifteen.toml").replace('"auto"', '"zero"'));
    await sees(page, "[role=status]", /Lower bound: \d\d/);
    await press(page, "Stop");
    await sees(page, ".headline", /^Stopped\. Lower bound: \d+\.$/);
    await choose(page, "twenty-four.toml");
    await fillBox(
      page,
      "Start from",
      "24 23 22 21 20/19 18 17 16 15/14 13 12 11 10/9 8 7 6 5/4 3 2 1 0",
    );
    await sees(page, ".result:not(.stale) [role=status]", /\w/);
    await press(page, "Stop");
    const found = page.evaluate(
      () =>
        new Promise((resolve) => {
          const Plain = Worker;
          window.Worker = class extends Plain {
            constructor(url) {
              super(url);
              this.addEventListener("message", ({ data }) => data.progress?.page && resolve());
            }
          };
        }),
    );
    await press(page, "Find a good solution quickly");
    await found;
    await press(page, "Stop");
    await sees(page, ".headline", /^Stopped\. Best solution so far: \d+\./);
    assert.ok((await page.locator(".moves li").count()) > 50);
  }));

test("sharing says when the puzzle is broken, and when no page was saved", () =>
  visit(server.url, async (page) => {
    await sees(page, ".headline", "Solved");
    await page.route("**/player.html", (route) => route.fulfill({ body: "gone" }));
    await press(page, "Save as a page");
    await sees(page, "[role=alert]", "No page was saved");
    await type(page, "nonsense");
    await sees(page, ".old", "has a mistake");
    assert.equal((await opened(page)).text, "nonsense");
    await sees(page, "[role=alert]", "nobody can play it");
  }));

test("a picture near the limit of shapes is painted, and not made of elements", () => {
  const text = `state.x = { values = [0, 1], start = 0 }
  moves = [{ do = "x = 1" }]
  goal.when = "x == 1"
  display.layers = [{ for = "i in range(19000)", at = "(i // 140, i % 140)", value = "(i + x) % 7" }]`;
  return visit(linkTo(server.url, text), async (page) => {
    await sees(page, ".status", "0 moves");
    assert.equal(await page.locator(".picture image").count(), 1);
    assert.ok((await page.locator(".picture *").count()) < 20);
  });
});

test("an arrow key makes the move of its name, whatever that does to the picture", () => {
  const text = `state.x = { values = "range(9)", start = 0 }
  moves = [{ name = "left", do = "x = 1" }, { name = "action", do = "x = 2", cost = 5 }]
  goal.when = "x == 2"`;
  return visit(linkTo(server.url, text), async (page) => {
    await sees(page, ".status", "0 moves");
    for (const key of ["ArrowRight", "ArrowLeft", "x"]) await page.keyboard.press(key);
    await sees(page, ".status", "2 moves, cost 6. Solved");
  });
});
