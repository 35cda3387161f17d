// Serves the site that `build.js` makes, to this machine alone.
import { join } from "node:path";

import { context } from "esbuild";

export const site = join(import.meta.dirname, "..", "target", "playground");

/** What a visit fetches. The manual and the player are fetched only when they are asked for. */
export const FETCHED = ["index.html", "style.css", "main.js", "solve.wasm"];

/** It takes the first free port from 8000. */
export async function serve() {
  const server = await context({});
  const { port } = await server.serve({ servedir: site, host: "127.0.0.1" });
  return { url: `http://127.0.0.1:${port}/`, stop: () => server.dispose() };
}
