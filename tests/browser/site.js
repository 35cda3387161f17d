// The playground, served and open in Chromium. `npm run site` builds it first.
import assert from "node:assert/strict";
import { after } from "node:test";

import { serve } from "../../playground/serve.js";
import { launch, linkTo, open } from "./harness.js";
import { gallery } from "./steps.js";

export const SCREENS = {
  desktop: {},
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true },
};

export async function openSite() {
  const [browser, server] = await Promise.all([launch(), serve()]);
  after(() => Promise.all([browser.close(), server.stop()]));

  /** Runs `check` on a page, which must also raise no error and ask no other host for anything. */
  async function visit(url, check, options = {}) {
    const { page, troubles } = await open(browser, url, { reducedMotion: "reduce", ...options });
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 60000));
    try {
      await check(page);
    } finally {
      await page.close();
      assert.deepEqual(
        troubles.filter((it) => !it.startsWith(server.url) && !it.startsWith("blob:")),
        [],
      );
    }
  }
  const playing = (name, start) => linkTo(server.url, gallery(`${name}.toml`), start);
  return { browser, server, visit, playing };
}
