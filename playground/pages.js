// The site's pages that are made of other files: the manual, and the player that a saved page is.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";

import { Marked } from "marked";

import { site } from "./serve.js";

const root = join(import.meta.dirname, "..");
const HEAD = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">`;
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'wasm-unsafe-eval'; " +
  "worker-src blob:; img-src data:";

/** @type {(script: string, style: string) => void} */
export function writePlayer(script, style) {
  const module = deflateSync(readFileSync(join(site, "solve.wasm"))).toString("base64url");
  const page = `${HEAD}<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<style>${style}</style><body>
<script id="source" type="application/json">null</script>
<script id="module" type="application/json">"${module}"</script>
<script type="module">${script}</script>`;
  writeFileSync(join(site, "player.html"), page);
}

/** @param {string} style */
export function writeManual(style) {
  const [docs, folder] = [join(root, "docs"), join(site, "manual")];
  const names = readdirSync(docs);
  /** @param {string} href It gives `null` for a file of the project that is no part of the manual. */
  const within = (href) => {
    const [path, anchor = ""] = href.replace(/^docs\//, "").split("#");
    if (!path || /^https?:/.test(path)) return href;
    const name = path === "../README.md" ? "index.html" : names.includes(path) && path;
    return name ? `${name.replace(/\.md$/, ".html")}#${anchor}` : null;
  };
  const marked = new Marked({
    walkTokens(token) {
      if (token.type === "link" || token.type === "image") token.href = within(token.href) ?? "";
    },
    renderer: {
      heading({ tokens, depth, text }) {
        const id = text.toLowerCase().replace(/[^\w -]/g, "");
        return `<h${depth} id="${id.replaceAll(" ", "-")}">${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      link({ href, tokens }) {
        return href ? false : this.parser.parseInline(tokens);
      },
    },
  });
  /** @type {(path: string, name: string) => void} */
  const write = (path, name) => {
    const body = marked.parse(readFileSync(path, "utf8")).replaceAll('src="docs/', 'src="');
    const head = `${HEAD}<title>solve manual</title><style>${style}</style>`;
    writeFileSync(join(folder, name), `${head}<p><a href="index.html">solve manual</a></p>${body}`);
  };
  mkdirSync(folder, { recursive: true });
  write(join(root, "README.md"), "index.html");
  for (const name of names) {
    if (name.endsWith(".md")) write(join(docs, name), name.replace(/md$/, "html"));
    else copyFileSync(join(docs, name), join(folder, name));
  }
}
