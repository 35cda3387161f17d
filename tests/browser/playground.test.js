// The playground, in a real browser. `npm run site` builds it first.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync, gzipSync } from "node:zlib";

import { FETCHED, site } from "../../playground/serve.js";
import { folder, linkTo, open, program } from "./harness.js";
import { openSite, SCREENS } from "./site.js";
import { drag, gallery, isInView, opened, press, sees, tap, type } from "./steps.js";

const { browser, server, visit, playing } = await openSite();

const SWAP = `name = "Swäp 🐸"
state.row = { start = "AB.", blank = "." }
moves = [{ name = "{x} {dir}", rewrite = "{x} . -> . {x}" }]
goal.when = "row[0] == '.'"`;

for (const [screen, options] of Object.entries(SCREENS)) {
  describe(screen, () => {
    test("it opens on a solution, and fits", () =>
      visit(
        server.url,
        async (page) => {
          await sees(page, ".headline", "Solved");
          await page.screenshot({ path: join(folder, `playground-${screen}.png`) });
          const width = await page.evaluate(() => document.documentElement.scrollWidth);
          assert.equal(width, page.viewportSize().width);
        },
        options,
      ));

    test("an edit is drawn and solved, a mistake is underlined, and both survive a reload", () =>
      visit(
        server.url,
        async (page) => {
          await type(page, SWAP);
          await sees(page, ".headline", "cost 2 in 2 moves");
          await type(page, SWAP.replace("row[0]", "'é' == 'é' and rwo[0]"));
          for (const then of [() => {}, () => page.reload()]) {
            await then();
            await sees(page, ".problems", "did you mean `row`?");
            await page.locator(".cm-editor").scrollIntoViewIfNeeded();
            assert.equal(await page.locator(".cm-lintRange-error").textContent(), "rwo");
          }
        },
        options,
      ));

    test("a game has undo, a hint and the best cost, and hides the solution", () =>
      visit(
        playing("bbwwe"),
        async (page) => {
          await sees(page, ".best", "The best cost is 5.");
          await tap(page, [0, 3], [0, 4]);
          await sees(page, ".status", "1 move, cost 1.");
          await press(page, "Undo");
          await sees(page, ".status", "0 moves");
          await press(page, "Hint");
          await sees(page, ".advice", "Try “jump B right over two”.");
          await page.screenshot({ path: join(folder, `playing-${screen}.png`) });
          await tap(page, [0, 4], [0, 3], [0, 1], [0, 0], [0, 3]);
          await sees(page, ".status", "3 moves, cost 5. Solved, as well as can be!");
          assert.equal(await page.locator(".moves").count(), 0);
          await press(page, "Show the solution");
          await sees(page, ".moves", "jump W left over one");
          assert.ok(await isInView(page, ".headline"));
          await press(page, "Hide the solution");
          await page.locator(".moves").waitFor({ state: "detached" });
        },
        options,
      ));

    for (const [name, cells, status] of [
      [
        "lights-out",
        [
          [0, 0],
          [0, 2],
          [1, 1],
          [2, 0],
          [2, 2],
        ],
        "5 moves, cost 5. Solved",
      ],
      [
        "hanoi",
        [
          [-1, 2.8],
          [-3.5, 12],
          [0.9, -2],
          [-2, 9],
        ],
        "2 moves",
      ],
      [
        "water-sort",
        [
          [0, 0],
          [3, 8],
        ],
        "1 move",
      ],
      [
        "pancakes",
        [
          [0.3, 5],
          [-7.3, -5],
        ],
        "1 move",
      ],
      [
        "queens",
        [
          [0, 2],
          [1, 0],
        ],
        "2 moves",
      ],
    ]) {
      test(`${name} is played by taps`, () =>
        visit(
          playing(name),
          async (page) => {
            await tap(page, ...cells);
            await sees(page, ".status", status);
          },
          options,
        ));
    }
  });
}

test("the arrow keys walk and push", () =>
  visit(playing("sokoban", "#####\n#  .#\n#  $#\n#@  #\n#####"), async (page) => {
    await sees(page, ".status", "0 moves");
    for (const key of ["ArrowRight", "ArrowUp", "u", "ArrowRight", "ArrowUp"])
      await page.keyboard.press(key);
    await sees(page, ".status", "3 moves, cost 3. Solved");
  }));

test("a car goes as far as it is dragged", () =>
  visit(playing("rush-hour"), async (page) => {
    await drag(page, [0, 0], [0.4, 2.2]);
    await page.locator('.picture[aria-label^="··BB·C"]').waitFor();
  }));

test("a link and a saved page both carry the puzzle and its start", async () => {
  const path = join(folder, "saved.html");
  let link = "";
  await visit(server.url, async (page) => {
    await type(page, `${SWAP}\n# </script><!--`);
    await page.getByLabel("Start from this board").fill("ABC.");
    await press(page, "Copy a link");
    link = await page.getByLabel("Link").inputValue();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Save as a page"),
    ]);
    await download.saveAs(path);
  });
  for (const url of [link, pathToFileURL(path).href]) {
    await visit(url, async (page) => {
      await sees(page, ".best", "The best cost is 3.");
      for (let move = 0; move < 3; move++) await page.keyboard.press("ArrowRight");
      await sees(page, ".status", "Solved");
      assert.equal(await page.locator("h1").textContent(), "Swäp 🐸");
    });
  }
});

test("opening a link leaves the user's own work alone", () =>
  visit(server.url, async (page) => {
    await type(page, SWAP);
    await page.goto(playing("eight"));
    await sees(page, "h1", "8-puzzle");
    await page.goto(server.url);
    await sees(page, "h1", "Swäp");
  }));

test("a stranger's text stays text", () => {
  const markup = "<img/src=x/onerror=alert(1)>";
  const text = `${SWAP.replace("Swäp 🐸", markup).replace("{x} {dir}", markup)}
    description = "${markup}"
    display.layers = [{ at = "(1, 0)", text = "${markup}" }]`;
  return visit(linkTo(server.url, text), async (page) => {
    await press(page, "Show the solution");
    for (const part of ["h1", ".choices", ".picture", ".moves"]) await sees(page, part, markup);
    assert.equal(await page.locator("img[onerror]").count(), 0);
  });
});

test("a huge or endless puzzle meets a limit, and the page goes on", async () => {
  const bomb = deflateSync(Buffer.alloc(1 << 26, " ")).toString("base64url");
  const slow = Array.from(
    { length: 200 },
    (_, at) => `{ that = "sum(i ^ j for i in range(9000) for j in range(9000)) > ${at}" }`,
  );
  for (const [url, selector, text] of [
    [`${server.url}#play=${bomb}`, "[role=alert]", "too large"],
    [playing("eight").slice(0, -20), "[role=alert]", "cut short"],
    [linkTo(server.url, `${SWAP}\nrequire = [${slow}]`), ".problems", "limit of 8 seconds"],
    [
      linkTo(server.url, `${SWAP}\ndisplay.layers = [{ for = "i in range(21000)", at = "i" }]`),
      ".problems",
      "too large",
    ],
    [linkTo(server.url, `${SWAP}\ndefine.x = "${"(".repeat(9999)}"`), ".problems", "limit"],
  ]) {
    await visit(url, async (page) => {
      await sees(page, selector, text);
      await page.getByLabel("Puzzle", { exact: true }).selectOption("bbwwe.ron");
      await sees(page, "h1", "BBWWE");
    });
  }
});

test("a long search shows its progress, and can be stopped", () =>
  visit(server.url, async (page) => {
    await type(page, gallery("fifteen.toml").replace('"auto"', '"zero"'));
    await sees(page, "[role=status]", /Searching: [\d,]+ states/);
    await press(page, "Stop");
    await sees(page, "[role=status]", "Stopped.");
    await page.getByLabel("Puzzle", { exact: true }).selectOption("bbwwe.toml");
    await sees(page, ".headline", "cost 5");
  }));

test("every gallery puzzle has the cost that the command gives", () =>
  visit(server.url, async (page) => {
    for (const name of readdirSync("puzzles").filter((it) => /\.(toml|ron)$/.test(it))) {
      const run = spawnSync(program, [join("puzzles", name), "--no-cache"], { encoding: "utf8" });
      await page.getByLabel("Puzzle", { exact: true }).selectOption(name);
      await page.locator(".headline").waitFor();
      if (/^Stopped/.test(await page.locator(".headline").textContent())) {
        await press(page, "Solve, with no time limit");
        await sees(page, ".headline", "Solved");
      }
      const total = /^Solved(: \w+ [\d.]+|\.)/m;
      assert.equal(
        (await page.locator(".headline").textContent()).match(total)[0],
        run.stdout.match(total)[0],
        name,
      );
      assert.equal(await page.locator(".problems li").count(), 0, name);
    }
  }));

test("a fill-in puzzle shows its conflict", () =>
  visit(server.url, async (page) => {
    await type(page, gallery("queens-fill.toml").replace("n = 8", "n = 3"));
    await sees(page, ".headline", "Unsolvable");
    await sees(page, ".result", "distinct(column)");
  }));

test("a visit downloads under 3 MB, compressed", async () => {
  const { page, troubles } = await open(browser, server.url);
  await sees(page, ".headline", "Solved");
  const fetched = troubles.filter((it) => it.startsWith(server.url));
  const names = new Set(["index.html", ...fetched.map((it) => it.slice(server.url.length))]);
  assert.deepEqual(names, new Set(FETCHED));
  const sizes = FETCHED.map((name) => gzipSync(readFileSync(join(site, name))).length);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 3e6, String(sizes));
  await page.close();
});

test("a PuzzleScript game is opened from a file, solved by level, shared and downloaded", () =>
  visit(server.url, async (page) => {
    const text = gallery("orchard.txt").replace("title Orchard", "title Mine");
    const file = { name: "Mine.TXT", mimeType: "text/plain", buffer: Buffer.from(text) };
    await page.locator("input[type=file]").setInputFiles(file);
    await sees(page, "h1", "Mine");
    await press(page, "Next level");
    await sees(page, ".result", "cost 12");
    assert.deepEqual(await opened(page), { isRon: false, isGame: true, text, start: "" });
    const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    assert.equal(saved.suggestedFilename(), "Mine.txt");
    assert.equal(readFileSync(await saved.path(), "utf8"), text);
  }));
