// The site's pages that are made of other files: the manual, and the player that a saved page is.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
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
  let page = "";
  /** @param {string} href It gives `null` for a file of the project that is no part of the manual. */
  const within = (href) => {
    const [path, anchor = ""] = href.split("#");
    if (!path || /^https?:/.test(path)) return href;
    return join(dirname(page), path).startsWith("..") ? null : `${published(path)}#${anchor}`;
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
  for (page of readdirSync(docs, { recursive: true, encoding: "utf8" })) {
    const [from, to] = [join(docs, page), join(folder, published(page))];
    if (!page.endsWith(".md")) continue;
    const index = relative(dirname(to), join(folder, "index.html"));
    const head = `${HEAD}<title>solve manual</title><style>${style}</style>`;
    const body = marked.parse(readFileSync(from, "utf8"));
    mkdirSync(dirname(to), { recursive: true });
    writeFileSync(to, `${head}<p><a href="${index}">solve manual</a></p>${body}`);
  }
}

/** @param {string} path */
const published = (path) => path.replace(/README\.md$/, "index.md").replace(/\.md$/, ".html");
