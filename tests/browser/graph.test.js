// The graph of `--dot`, as Graphviz reads it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { folder, program } from "./harness.js";

test("Graphviz draws every state, and names as they were written", () => {
  const [name, path] = ['"]; x [\\N &lt; \\', join(folder, "names.toml")];
  const lines = [
    "state.row.start = 'AB.'",
    `moves = [{ name = '${name}', rewrite = '{x} . -> . {x}' }]`,
    "goal.state.row = '.AB'",
  ];
  writeFileSync(path, lines.join("\n"));
  const input = execFileSync(program, [path, "--dot", "-"], { stdio: "pipe" });
  const { objects, edges } = JSON.parse(
    execFileSync("dot", ["-Tjson"], { input, encoding: "utf8" }),
  );
  /** @type {(drawn: {_ldraw_: {text?: string}[]}) => string | undefined} */
  const firstLine = (drawn) => drawn._ldraw_.find((it) => it.text)?.text;
  assert.deepEqual(objects.map(firstLine), ["AB.", "A.B", ".AB"]);
  assert.deepEqual(edges.map(firstLine), [`${name} +1`, `${name} +1`]);
});
