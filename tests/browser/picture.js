// Takes the picture at the top of the README: `cargo build && npm run picture`.
import { launch, open, solve } from "./harness.js";

const browser = await launch();
const { url } = solve("picture", ["puzzles/eight.toml"]);
const options = {
  viewport: { width: 1100, height: 1100 },
  deviceScaleFactor: 1.5,
  reducedMotion: "reduce",
};
const { page } = await open(browser, url, options);
await page.getByRole("slider").first().fill("12");
await page.getByRole("slider").first().blur();
const { y, height } = await page.locator(".pair").boundingBox();
await page.screenshot({
  path: "docs/page.png",
  clip: { x: 0, y: 0, width: 1100, height: y + height + 12 },
});
await browser.close();
