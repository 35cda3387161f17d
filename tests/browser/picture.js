// Takes the picture at the top of the README: `cargo build && npm run site && npm run picture`.
import { execFileSync } from "node:child_process";

import { serve } from "../../playground/serve.js";
import { launch, open, program } from "./harness.js";

const PUZZLES = ["rush-hour", "hanoi", "cube", "water-sort", "sudoku", "pegs"];

const [browser, server] = await Promise.all([launch(), serve()]);
const options = {
  viewport: { width: 1280, height: 800 },
  deviceScaleFactor: 1.25,
  reducedMotion: "reduce",
};
const { page } = await open(browser, server.url, options);
await page.getByRole("slider").first().fill("4");
await page.getByRole("slider").first().blur();
const playground = (await page.screenshot()).toString("base64");

const stills = PUZZLES.map((name) => {
  const svg = execFileSync(program, ["check", `puzzles/${name}.toml`, "--svg", "-"], {
    stdio: "pipe",
  });
  return `<img height="124" src="data:image/svg+xml;base64,${svg.toString("base64")}">`;
});
await page.goto("about:blank");
await page.setContent(`<body style="margin: 0; background: #f4f3ef">
  <div style="display: flex; justify-content: space-between; padding: 16px 20px 4px">${stills.join("")}</div>
  <img width="1280" style="display: block" src="data:image/png;base64,${playground}">`);
await page.screenshot({ path: "docs/page.png", fullPage: true });
await Promise.all([browser.close(), server.stop()]);
