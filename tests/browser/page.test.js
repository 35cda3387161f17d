// The pages of `--html`, in a real browser. Screenshots are left in `target/pages`.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { folder, launch, open, solve } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
after(() => browser.close());

/**
 * Runs `check` on a page, which must also raise no error and ask for nothing.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} check
 * @param {import("playwright-core").BrowserContextOptions} options
 */
async function visit(url, check, options = { reducedMotion: "reduce" }) {
  const { page, troubles } = await open(browser, url, options);
  await check(page);
  assert.deepEqual(troubles, []);
  await page.close();
}

/** @type {(page: Page, name?: string) => import("playwright-core").Locator} */
const section = (page, name = "Solution") => page.getByRole("region", { name, exact: true });

/**
 * The first board, read from what is at the middle of each of its cells on the screen.
 * @param {Page} page
 * @param {unknown[]} like A list or a grid of its shape.
 * @param {string} blank
 * @returns {Promise<string[]>}
 */
function boardOnScreen(page, like, blank) {
  const rows = Array.isArray(like[0]) ? like : [like];
  const cells = rows.flatMap((row, y) => row.map((_, x) => [100 * x, 100 * y]));
  return section(page)
    .locator(".picture")
    .first()
    .evaluate(
      (picture, [cells, blank]) =>
        cells.map((cell) => {
          picture.scrollIntoView({ block: "nearest" });
          const { x, y } = new DOMPoint(...cell).matrixTransform(picture.getScreenCTM());
          const under = document.elementsFromPoint(x, y);
          const piece = under.map((it) => it.closest(".piece:not(.leaving)")).find(Boolean);
          return piece ? piece.textContent || "#" : blank;
        }),
      [cells, blank],
    );
}

/** @type {(name: string, lines: string[]) => string} */
function written(name, lines) {
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

for (const [name, blank] of [
  ["eight", "0"],
  ["pegs", "."],
  ["frogs", "."],
  ["lights-out", ""],
  ["pancakes", ""],
  ["rush-hour", "o"],
]) {
  test(`${name}: with no layers, each step shows the solution's state`, async () => {
    const [rules] = readFileSync(`puzzles/${name}.toml`, "utf8").split("[[display.layers]]");
    const {
      url,
      results: [{ start, steps }],
    } = solve(name, [written(`${name}.toml`, [rules])]);
    const boards = [start, ...steps.map((step) => step.state)].map((it) => Object.values(it)[0]);
    await visit(url, async (page) => {
      const check = async (/** @type {unknown[]} */ board) =>
        assert.deepEqual(await boardOnScreen(page, board, blank), board.flat().map(String));
      for (const board of boards) {
        await check(board);
        await page.keyboard.press("ArrowRight");
      }
      await section(page).getByRole("slider").fill("2");
      await check(boards[2]);
    });
  });
}

test("a piece glides, and is the same piece afterwards", async () => {
  const check = async (/** @type {Page} */ page) => {
    const places = await section(page).evaluate((solution) => {
      const pieces = [...solution.querySelectorAll(".piece")];
      const corner = (/** @type {Element} */ piece) =>
        piece.getBoundingClientRect().x + piece.getBoundingClientRect().y;
      const before = pieces.map(corner);
      solution.querySelector("button.next").click();
      const moved = solution.querySelector(".piece.changed");
      const [glide] = moved.getAnimations();
      glide.currentTime = glide.effect.getTiming().duration / 3;
      const midway = corner(moved);
      glide.finish();
      return [before[pieces.indexOf(moved)], midway, corner(moved)];
    });
    assert.ok((places[1] - places[0]) * (places[2] - places[1]) > 0, String(places));
  };
  await visit(solve("eight", ["puzzles/eight.toml"]).url, check, {});
});

test("the buttons, the keys and the list all move the replay", async () => {
  await visit(solve("river", ["puzzles/river.toml"]).url, async (page) => {
    const solution = section(page);
    const press = (/** @type {string} */ name) =>
      solution.getByRole("button", { name, exact: true }).click();
    const position = async () => Number(await solution.getByRole("slider").inputValue());
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60000);
    for (const [act, expected] of [
      [() => page.keyboard.press("End"), 7],
      [() => page.keyboard.press("ArrowLeft"), 6],
      [() => page.keyboard.press("Home"), 0],
      [() => page.keyboard.press(" "), 1],
      [() => page.clock.runFor(1400), 3],
      [() => press("Pause").then(() => page.clock.runFor(5000)), 3],
      [() => press("Back"), 2],
      [() => page.keyboard.press(" "), 3],
      [() => page.keyboard.press("ArrowLeft"), 2],
      [() => solution.getByLabel("Speed").selectOption("2"), 2],
      [() => page.keyboard.press("ArrowRight"), 3],
      [() => press("Play").then(() => page.clock.runFor(60000)), 7],
      [() => press("First"), 0],
      [() => solution.getByRole("listitem").nth(5).click(), 5],
    ]) {
      await act();
      assert.equal(await position(), expected, String(act));
    }
    assert.equal(
      await solution.locator("[aria-current]").textContent(),
      `5${await solution.locator(".caption strong").textContent()}+1`,
    );
  });
});

test("the charts have each state of the path, and every expansion", async () => {
  for (const algorithm of ["astar", "idastar"]) {
    const {
      url,
      results: [{ stats }],
    } = solve(algorithm, ["puzzles/eight.toml", "--algorithm", algorithm]);
    await visit(url, async (page) => {
      await page.waitForSelector(".bar");
      const bars = (await page.locator(".bar title").allTextContents()).map((title) =>
        title.replaceAll(",", "").match(/\d+/g).map(Number),
      );
      assert.deepEqual(
        bars.map(([f]) => f),
        [21, 23, 25, 27, 29, 31],
      );
      assert.equal(
        bars.reduce((sum, [, expanded]) => sum + expanded, 0),
        stats.expanded,
      );
      assert.equal(await page.locator("polyline.h").evaluate((line) => line.points.length), 32);
      assert.match(
        await section(page).locator(".caption").textContent(),
        /g = 0 · h = 21 · f = 21/,
      );
    });
  }
});

test("a map shades just the cells that were expanded", async () => {
  const {
    url,
    results: [{ stats, steps }],
  } = solve("grid", ["puzzles/grid.toml", "--heuristic", "zero"]);
  await visit(url, async (page) => {
    const shaded = await section(page)
      .locator(".shading")
      .evaluate((path) => {
        const cells = Array.from({ length: 70 }, (_, at) => [at % 10, Math.floor(at / 10)]);
        return cells.filter(([x, y]) => path.isPointInFill(new DOMPoint(100 * x, 100 * y))).length;
      });
    assert.equal(shaded, stats.expanded);
    await page.keyboard.press("End");
    const [map, token] = await Promise.all(
      [".picture", ".piece"].map((part) => section(page).locator(part).boundingBox()),
    );
    const cell = [
      (7 * (token.y + token.height / 2 - map.y)) / map.height,
      (10 * (token.x + token.width / 2 - map.x)) / map.width,
    ];
    assert.deepEqual(cell.map(Math.floor), steps.at(-1).state.here);
  });
});

test("A* is stepped through with its tree and its lists", async () => {
  await visit(solve("bbwwe", ["puzzles/bbwwe.toml"]).url, async (page) => {
    const search = section(page, "The search, step by step");
    const rows = async (/** @type {string} */ list) =>
      (await search.locator(`div.${list} tbody tr`).allInnerTexts()).map((row) =>
        row.replaceAll("\t", " "),
      );
    await search.getByRole("button", { name: "First" }).click();
    assert.deepEqual([await rows("open"), await rows("closed")], [["BBWW· 0 4 4"], []]);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await rows("open"), ["B·WWB 2 2 4", "BB·WW 1 4 5", "BBW·W 1 4 5"]);
    assert.deepEqual(await rows("closed"), ["BBWW· 0 4 4"]);
    assert.deepEqual(await search.locator(".tree .node text").allTextContents(), [
      "4",
      "5",
      "5",
      "4",
    ]);
    assert.equal(await section(page).getByRole("slider").inputValue(), "0");
    assert.match(
      await search.locator("p[aria-live]").textContent(),
      /^Took BBWW· off the open list and expanded it. Successors: 3 put on the open list.$/,
    );
    for (const node of [1, 2]) {
      await search.locator(".tree .node").nth(node).click();
      const marks = await search
        .locator(".tree .node")
        .evaluateAll((all) => all.map((it) => it.matches(".chosen")));
      assert.deepEqual(
        marks,
        [0, 1, 2, 3].map((it) => it === node),
      );
    }
  });
});

test("names, symbols and glyphs stay text", async () => {
  const [markup, path] = [
    "</script></title><img/src=x/onerror=alert(1)><!--",
    join(folder, "markup.toml"),
  ];
  const lines = [
    `name = "${markup}"`,
    `description = "${markup}"`,
    `state.row = { start = ["${markup}", "__proto__", "<b>"] }`,
    `moves = [{ name = "${markup}", rewrite = "{a} {b} -> {b} {a}" }]`,
    `goal.when = "row[0] == '<b>'"`,
    `heuristics."${markup}" = "0"`,
    `report."${markup}" = "row[1]"`,
    `display."<b>" = { glyph = "<i>&lt;", color = "#102030" }`,
  ];
  writeFileSync(path, lines.join("\n"));
  for (const command of [[], ["compare"]]) {
    await visit(solve("markup", [...command, path]).url, async (page) => {
      assert.deepEqual(
        [await page.title(), await page.locator("h1").textContent()],
        [markup, markup],
      );
      assert.equal(await page.locator("img, b, i").count(), 0);
      if (command.length > 0) return;
      assert.deepEqual(await boardOnScreen(page, [0, 0, 0], ""), [markup, "__proto__", "<i>&lt;"]);
      assert.equal(
        await section(page)
          .locator(".piece path")
          .last()
          .evaluate((face) => getComputedStyle(face).fill),
        "rgb(16, 32, 48)",
      );
    });
  }
});

test("a comparison has bars in proportion to its figures", async () => {
  const { url, results } = solve("compare", [
    "compare",
    "puzzles/eight.toml",
    "--heuristic",
    "misplaced,manhattan",
  ]);
  await visit(url, async (page) => {
    const widths = await section(page, "States expanded")
      .locator(".fill")
      .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    const cells = await section(page, "The table")
      .locator("tbody td:nth-child(2)")
      .allTextContents();
    const ratio = Number(cells[0].split("×")[1]) / (results[0].expanded / results[1].expanded);
    assert.ok(Math.abs(ratio - 1) < 0.01 && !cells[1].includes("×"), String(cells));
    const fastest = results[0].seconds < results[1].seconds ? results[0] : results[1];
    assert.match(await page.locator("tr.best").textContent(), new RegExp(fastest.heuristic));
    assert.ok(Math.abs(widths[1] / widths[0] - results[1].expanded / results[0].expanded) < 0.005);
  });
});

test("a batch has a page for each instance, solved or not", async () => {
  const path = join(folder, "batch.txt");
  writeFileSync(path, "1 2 0 0 1 1 1 2\n1 3 0 1 0 1 1 1 3\n1 1 0 1 1 1 1\n");
  await visit(solve("batch", ["puzzles/grid.toml", "--input", path], 1).url, async (page) => {
    for (const [index, headline] of [
      "Solved: cost 1 in 1 move.",
      "Unsolvable.",
      "Solved: cost 0 in 0 moves.",
    ].entries()) {
      await page.getByLabel("Instance").selectOption({ index });
      assert.equal(await page.locator(".headline").textContent(), headline);
    }
  });
});

test("the menu has the data's own numbers", async () => {
  const path = written("batch.txt", Array(4).fill("1 2 0 0 1 1 1 2"));
  const { url } = solve("batch", ["puzzles/grid.toml", "--input", path, "--instance", "2,4"]);
  await visit(url, async (page) => {
    const names = await page.getByLabel("Instance").locator("option").allTextContents();
    assert.deepEqual(
      names.map((name) => name.split(".")[0]),
      ["Instance 2", "Instance 4"],
    );
  });
});

test("a route keeps to the floor", async () => {
  await visit(solve("pushes", ["puzzles/sokoban-pushes.toml"]).url, async (page) => {
    const route = await section(page).locator(".route.ahead").getAttribute("points");
    const cells = route.split(" ").map((point) => point.split(",").map((it) => it / 100));
    const level = readFileSync("puzzles/sokoban-pushes.toml", "utf8")
      .split('board = """\n')[1]
      .split("\n");
    assert.ok(cells.length > 10);
    cells.slice(1).forEach(([x, y], index) => {
      assert.equal(Math.abs(x - cells[index][0]) + Math.abs(y - cells[index][1]), 1);
      assert.notEqual(level[y][x], "#");
    });
  });
});

test("a score has its real sign", async () => {
  await visit(solve("knapsack", ["puzzles/knapsack.toml"]).url, async (page) => {
    await page.keyboard.press("End");
    assert.match(await section(page).locator(".caption").textContent(), /g = 51 · h = 0 · f = 51/);
    assert.doesNotMatch(await page.locator("main").textContent(), /[-−]\d/);
  });
  await visit(solve("knapsack", ["compare", "puzzles/knapsack.toml"]).url, async (page) => {
    assert.equal(await section(page, "Score").locator(".amount").first().textContent(), "51");
  });
});

/** @type {(page: Page) => Promise<{f: number, expanded: number, x: number}[]>} */
async function barsOf(page) {
  await page.waitForSelector(".bar");
  return page.locator(".bar").evaluateAll((bars) =>
    bars.map((bar) => {
      const numbers = bar.textContent
        .replaceAll(",", "")
        .match(/[\d.]+/g)
        .map(Number);
      return { f: numbers[0], expanded: numbers.at(-1), x: bar.x.baseVal.value };
    }),
  );
}

test("fractional values of f are drawn to scale, each once", async () => {
  const { url } = solve("layers", ["puzzles/movingai.toml", "--heuristic", "zero"]);
  await visit(url, async (page) => {
    const bars = await barsOf(page);
    assert.equal(new Set(bars.map(({ f }) => f)).size, bars.length);
    const slope = (/** @type {(typeof bars)[0]} */ bar) =>
      (bar.x - bars[0].x) / (bar.f - bars[0].f);
    assert.ok(bars.slice(1).every((bar) => Math.abs(slope(bar) / slope(bars[1]) - 1) < 0.01));
  });
});

test("the layers of a weighted search count the weight", async () => {
  const options = ["--algorithm", "weighted", "--weight", "3"];
  await visit(solve("layers", ["puzzles/bbwwe.toml", ...options]).url, async (page) => {
    assert.equal((await barsOf(page)).at(-1).f, 12);
  });
});

test("the layers of a stopped idastar have its last round", async () => {
  const options = ["--algorithm", "idastar", "--node-limit", "3000", "--threads", "1"];
  const { url, results } = solve("layers", ["puzzles/eight.toml", ...options], 3);
  await visit(url, async (page) => {
    const bars = await barsOf(page);
    assert.deepEqual(
      [bars.at(-1).f, bars.reduce((sum, bar) => sum + bar.expanded, 0)],
      [results[0].lower_bound, results[0].stats.expanded],
    );
  });
});

test("a large level fits the screen", async () => {
  const row = (/** @type {string} */ start) => `#${start.padEnd(28)}#`;
  const rows = ["#".repeat(30), row("@$."), ...Array(45).fill(row("")), "#".repeat(30)];
  const { url } = solve("large", ["puzzles/sokoban.toml", "--input", written("large.xsb", rows)]);
  for (const viewport of [
    { width: 1200, height: 800 },
    { width: 360, height: 740 },
    { width: 740, height: 360 },
  ]) {
    const check = async (/** @type {Page} */ page) => {
      const { x, width, height } = await section(page).locator(".stage").boundingBox();
      assert.ok(x >= 0 && x + width <= viewport.width && height <= 0.75 * viewport.height);
    };
    await visit(url, check, { viewport });
  }
});

const SCREENS = {
  light: { colorScheme: "light" },
  dark: { colorScheme: "dark" },
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true },
};

for (const args of [
  ["eight"],
  ["terrain"],
  ["klotski"],
  ["knapsack"],
  ["target-sudoku"],
  ["compare", "eight"],
]) {
  test(`${args.join(" ")}: it fits and can be read on every screen`, async () => {
    const { url } = solve(args.join("-"), [...args.slice(0, -1), `puzzles/${args.at(-1)}.toml`]);
    for (const [screen, options] of Object.entries(SCREENS)) {
      const check = async (/** @type {Page} */ page) => {
        await page.screenshot({
          path: join(folder, `${args.join("-")}-${screen}.png`),
          fullPage: true,
        });
        assert.equal(
          await page.evaluate(() => document.documentElement.scrollWidth),
          page.viewportSize().width,
        );
        const [ink, paper] = await page
          .locator("body")
          .evaluate((body) =>
            [getComputedStyle(body).color, getComputedStyle(body).backgroundColor].map((color) =>
              Number(color.match(/\d+/g)[1]),
            ),
          );
        assert.ok(screen === "dark" ? ink - paper > 180 : paper - ink > 180);
      };
      await visit(url, check, options);
    }
  });
}

test("a state that is expanded again moves to the head of the closed list", () => {
  const path = join(folder, "reopened.toml");
  writeFileSync(
    path,
    `params = { cost = [[0, 1, 4, 0], [0, 0, 1, 0], [0, 0, 0, 5], [0, 0, 0, 0]], guess = [0, 6, 0, 0] }
    state.node = { values = "range(4)", start = 0 }
    moves = [{ for = "to in range(4)", when = "cost[node, to] > 0", do = "node = to", cost = "cost[node, to]" }]
    goal.when = "node == 3"
    heuristics.guess = "guess[node]"`,
  );
  return visit(solve("reopened", [path, "--heuristic", "guess"]).url, async (page) => {
    const closed = page.locator(".lists > :last-child td:first-child");
    assert.deepEqual(await closed.allTextContents(), ["3", "2", "1", "0"]);
  });
});

test("a large map zooms, and its route then fits a corridor", () => {
  const path = join(folder, "wide.toml");
  writeFileSync(
    path,
    `params.map = "${Array(200).fill(".".repeat(200)).join("/")}"
    state.here = { values = "cells(map)", start_from = "(0, 0)" }
    moves = [{ for = "d in orthogonal", when = "inside(map, here + d) and map[here + d] == '.'", do = "here += d" }]
    goal.when = "here == (9, 9)"`,
  );
  return visit(solve("wide", [path]).url, async (page) => {
    const picture = section(page).locator(".picture");
    const { width } = await picture.boundingBox();
    await section(page).getByLabel("Zoom in").click();
    assert.ok((await picture.boundingBox()).width > 1.9 * width);
    const route = picture.locator(".route").first();
    assert.ok(parseFloat(await route.evaluate((it) => getComputedStyle(it).strokeWidth)) <= 100);
  });
});
