// The search itself, expansion by expansion: its tree, and its open and closed lists.
import { card, html, legend, note, rounded, svg, table, tableRow } from "./dom.js";
import { createPlayer } from "./player.js";
import { createStage } from "./stage.js";

const NODE = { height: 26, gap: 7, leastLevel: 40, mostLevel: 70 };

/** @typedef {{entry: Entry, parent: number, move: string, isClosed: boolean}} Known */

/**
 * What is known of each node after some turns.
 * @param {Search} search
 * @param {number} count
 */
function knowledge({ start, turns }, count) {
  /** @type {Known[]} */
  const nodes = [{ entry: start, parent: -1, move: "start", isClosed: false }];
  for (const { taken, opened } of turns.slice(0, count)) {
    nodes[taken[0]].isClosed = true;
    for (const { name, entry } of opened)
      nodes[entry[0]] = { entry, parent: taken[0], move: name, isClosed: false };
  }
  return nodes;
}

/**
 * Leaves lie side by side, and a parent over the middle of its children.
 * @param {Known[]} nodes
 */
function layOut(nodes) {
  const children = nodes.map(() => /** @type {number[]} */ ([]));
  nodes.forEach(({ parent }, node) => children[parent]?.push(node));
  const places = nodes.map(() => ({ column: 0, depth: 0 }));
  let [columns, levels] = [0, 0];
  /** @type {(node: number, depth: number) => number} */
  const visit = (node, depth) => {
    const below = children[node].map((child) => visit(child, depth + 1));
    const column = below.length > 0 ? (below[0] + below[below.length - 1]) / 2 : columns++;
    places[node] = { column, depth };
    levels = Math.max(levels, depth + 1);
    return column;
  };
  visit(0, 0);
  return { places, columns, levels };
}

/**
 * A closed node is square and filled, and an open one round and hollow.
 * @param {string} kind
 * @param {number} width
 * @param {string} text
 */
function nodeShape(kind, width, text) {
  const { height } = NODE;
  const body = svg("rect", {
    x: -width / 2,
    y: -height / 2,
    width,
    height,
    rx: /open|dead/.test(kind) ? height / 2 : 5,
  });
  return svg("g", { class: `node ${kind}` }, body, svg("text", {}, text));
}

/**
 * @param {HTMLElement} box
 * @param {Known[]} nodes
 * @param {number} current
 * @param {(node: number) => string} describe
 * @param {(node: number) => void} inspect
 */
function drawTree(box, nodes, current, describe, inspect) {
  const { places, columns, levels } = layOut(nodes);
  const texts = nodes.map(({ entry: [, , , f] }) =>
    f.endsWith("inf") ? rounded(f) : String(Number(Number(f).toFixed(1))),
  );
  const width = Math.max(NODE.height, 7 * Math.max(...texts.map((text) => text.length)) + 10);
  const pitch = Math.max(width + NODE.gap, Math.min(90, (box.clientWidth - 32) / columns));
  const level = Math.max(
    NODE.leastLevel,
    Math.min(NODE.mostLevel, (box.clientHeight - 64) / Math.max(1, levels - 1)),
  );
  const points = places.map(({ column, depth }) => [
    16 + (column + 0.5) * pitch,
    30 + depth * level,
  ]);
  const trail = new Set();
  for (let node = current; node >= 0; node = nodes[node].parent) trail.add(node);

  const edges = nodes.map(({ parent }, node) => {
    if (parent < 0) return null;
    const [[x0, y0], [x1, y1]] = [points[parent], points[node]];
    return svg("path", {
      class: trail.has(node) ? "trail" : "",
      d: `M${x0} ${y0}C${x0} ${y1 - 18} ${x1} ${y0 + 18} ${x1} ${y1}`,
    });
  });
  const shapes = nodes.map(({ entry, isClosed }, node) => {
    const kind = isClosed ? "closed" : entry[2].endsWith("inf") ? "dead" : "open";
    const shape = nodeShape(node === current ? `${kind} current` : kind, width, texts[node]);
    shape.setAttribute("transform", `translate(${points[node]})`);
    shape.append(svg("title", {}, describe(node)));
    shape.addEventListener("click", () => {
      box.querySelector(".chosen")?.classList.remove("chosen");
      shape.classList.add("chosen");
      inspect(node);
    });
    return shape;
  });
  const size = { width: 32 + columns * pitch, height: 60 + (levels - 1) * level };
  box.replaceChildren(
    svg(
      "svg",
      { ...size, role: "img", "aria-label": `a tree of ${nodes.length} states` },
      edges,
      shapes,
    ),
  );
  box.scrollTo(
    points[current][0] - box.clientWidth / 2,
    points[current][1] - box.clientHeight * 0.7,
  );
}

/**
 * The lists beside it are those after the turn, so it tells of what has happened.
 * @param {Search} search
 * @param {Turn | undefined} turn
 */
function commentary({ nodes }, turn) {
  if (!turn) return "The open list holds only the start.";
  const took = `Took ${nodes[turn.taken[0]].label} off the open list`;
  if (turn.isGoal) return `${took}. It is a goal.`;
  const dead = turn.opened.filter(({ entry }) => entry[2].endsWith("inf")).length;
  const opened = new Set(turn.opened.map(({ entry }) => entry[0])).size - dead;
  const fates = Object.entries({
    "put on the open list": opened,
    "with no way to the goal": dead,
    "reached as well before": turn.generated - opened - dead,
  });
  const told = fates.filter(([, count]) => count > 0).map(([fate, count]) => `${count} ${fate}`);
  return `${took} and expanded it. Successors: ${told.join(", ") || "none"}.`;
}

/**
 * @param {Run} run
 * @param {Search} search
 */
export function createSearch(run, search) {
  const [element, stage] = [
    card("The search, step by step"),
    createStage(run.picture, "the state that is marked"),
  ];
  stage.element.classList.add("small");
  const tree = html("div", { class: "tree scroll" });
  const [story, detail] = [html("p", { "aria-live": "polite" }), html("p", { class: "caption" })];
  const [open, closed] = ["open", "closed"].map((name) => html("div", { class: name }));

  /** @type {(list: HTMLElement, title: string, entries: Entry[], count: number, fresh: number[]) => void} */
  const fill = (list, title, entries, count, fresh) => {
    const rows = entries.map(([node, ...amounts]) => {
      const row = tableRow([search.nodes[node].label, ...amounts.map(rounded)]);
      row.classList.toggle("fresh", fresh.includes(node));
      return row;
    });
    const more = note(count > rows.length ? `and ${rounded(count - rows.length)} more` : null);
    list.replaceChildren(
      html("h3", {}, `${title} (${rounded(count)})`),
      html("div", { class: "scroll" }, table([run.variables, "g", "h", "f"], rows), more),
    );
  };

  const player = createPlayer(element, search.turns.length, (count) => {
    const [nodes, turn] = [knowledge(search, count), search.turns.slice(0, count).at(-1)];
    /** @param {number} node */
    const amounts = (node) =>
      ["g", "h", "f"]
        .map((name, at) => `${name} = ${rounded(nodes[node].entry[at + 1])}`)
        .join(" · ");
    /** @param {number} node */
    const inspect = (node) => {
      const [now, before] = [node, Math.max(0, nodes[node].parent)].map((it) =>
        (search.nodes[it].shapes ?? []).map((id) => run.picture.shapes[id]),
      );
      stage.show(now, { changed: new Set(now.filter((shape) => !before.includes(shape))) });
      stage.shadeExpanded(count);
      detail.replaceChildren(
        html("strong", {}, nodes[node].move),
        html("span", { class: "soft" }, amounts(node)),
      );
    };
    const current = turn?.taken[0] ?? 0;
    drawTree(
      tree,
      nodes,
      current,
      (node) => `${search.nodes[node].label}\n${amounts(node)}`,
      inspect,
    );
    inspect(current);
    story.textContent = commentary(search, turn);
    const fresh = turn?.opened.map(({ entry }) => entry[0]) ?? [];
    fill(
      open,
      "Open list now, next first",
      turn?.open ?? [search.start],
      turn?.openCount ?? 1,
      fresh,
    );
    // A state that was opened again is closed only by its last expansion.
    const newest = search.turns
      .slice(0, count)
      .map(({ taken }) => taken)
      .reverse();
    const taken = [...Map.groupBy(newest, ([node]) => node).values()].map(([last]) => last);
    const entries = taken.filter(([node]) => nodes[node].isClosed);
    fill(closed, "Closed list, newest first", entries, entries.length, [current]);
  });

  /** @param {string} kind */
  const sample = (kind) =>
    svg(
      "svg",
      { width: 20, height: 20, viewBox: "-16 -16 32 32" },
      nodeShape(kind, NODE.height, "f"),
    );
  const key = legend([
    [sample("open"), "open"],
    [sample("closed"), "closed"],
    [sample("closed current"), "just taken"],
    [sample("open chosen"), "clicked"],
    [sample("dead"), "dead end"],
  ]);
  const hasBoards = search.nodes[0].shapes !== null;
  element.append(
    note(search.note),
    html(
      "div",
      { class: "split" },
      html("div", { class: "column" }, tree, key),
      html("div", { class: "column" }, hasBoards && stage.element, detail),
    ),
    story,
    player.element,
    html("div", { class: "lists" }, open, closed),
  );
  // The tree is laid out for the width that it gets.
  return {
    element,
    start: () => player.seek(search.note ? Math.min(10, search.turns.length) : search.turns.length),
  };
}
