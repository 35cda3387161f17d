// The table of `solve compare`, and a chart for each of its columns.
import { card, html, note, rounded, table } from "./dom.js";

/** @param {number} bytes */
function size(bytes) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(bytes) / 10)));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @type {{title: string, of: (row: ComparisonRow) => number | null, show: (amount: number) => string}[]} */
const MEASURES = [
  { title: "States expanded", of: (row) => row.expanded, show: rounded },
  {
    title: "Time",
    of: (row) => row.seconds,
    show: (seconds) =>
      seconds < 1 ? `${(1000 * seconds).toFixed(1)} ms` : `${seconds.toFixed(2)} s`,
  },
  { title: "States generated", of: (row) => row.generated, show: rounded },
  { title: "Memory", of: (row) => row.peak_bytes, show: size },
  { title: "Cost", of: (row) => (row.isScored ? null : row.cost), show: rounded },
  {
    title: "Score",
    of: (row) => (row.isScored && row.cost !== null ? 0 - row.cost : null),
    show: rounded,
  },
  {
    title: "Branching factor",
    of: (row) => row.branching_factor,
    show: (factor) => factor.toFixed(2),
  },
];

/**
 * The best figure in a column, among the rows that have no note if there are any.
 * @param {ComparisonRow[]} rows
 * @param {(typeof MEASURES)[0]} measure
 */
function bestOf(rows, { title, of }) {
  const sound = rows.some((row) => !row.note) ? rows.filter((row) => !row.note) : rows;
  const amounts = sound.map(of).filter((amount) => amount !== null);
  return title === "Score" ? Math.max(...amounts) : Math.min(...amounts);
}

/** @param {ComparisonRow[]} rows */
export function createComparison(rows) {
  const names = rows.map((row) => {
    const without = row.without && row.without !== "none" ? `, without ${row.without}` : "";
    return `${row.algorithm} with ${row.heuristic}${without}`;
  });
  const measures = MEASURES.filter(({ of }) => rows.some((row) => of(row) !== null));
  /** @type {(row: ComparisonRow, measure: (typeof MEASURES)[0]) => (Node | string)[]} */
  const figure = (row, measure) => {
    const [amount, best] = [measure.of(row), bestOf(rows, measure)];
    if (amount === null) return ["–"];
    if (amount === best) return [html("strong", {}, measure.show(amount))];
    const ratio = (amount / best).toLocaleString("en", { maximumSignificantDigits: 3 });
    return [measure.show(amount), html("span", { class: "ratio" }, best > 0 && ` ×${ratio}`)];
  };
  const charts = measures.map((measure) => {
    const amounts = rows.map((row) => Math.abs(measure.of(row) ?? 0));
    const most = Math.max(...amounts) || 1;
    const bars = rows.flatMap((row, index) => [
      html("span", {}, names[index]),
      html(
        "div",
        {},
        measure.of(row) !== null &&
          html("div", {
            class: row.note ? "fill doubtful" : "fill",
            style: `width: ${(100 * amounts[index]) / most}%`,
            title: row.note,
          }),
      ),
      html("span", { class: "amount" }, figure(row, measure)),
    ]);
    return card(measure.title, html("div", { class: "bars" }, bars));
  });
  const [fastest] = rows.filter((row) => !row.note).sort((a, b) => a.seconds - b.seconds);
  const lines = rows.map((row, index) =>
    html(
      "tr",
      { class: row === fastest ? "best" : "" },
      html("td", {}, names[index]),
      measures.map((measure) => html("td", {}, figure(row, measure))),
      html("td", {}, row === fastest ? "fastest" : row.note),
    ),
  );
  const whole = table(
    ["search", ...measures.map(({ title }) => title.toLowerCase()), "note"],
    lines,
  );
  const { instances } = rows[0];
  return [
    html(
      "p",
      { class: "soft" },
      `${rows.length} ${rows.length === 1 ? "way" : "ways"} to search, on ${instances === 1 ? "one instance" : `${rounded(instances)} instances together`}. The best of each figure is bold, and the others are given as multiples of it. Time includes building tables.`,
    ),
    card(
      "The table",
      html("div", { class: "scroll" }, whole),
      note(
        rows.some((row) => row.note)
          ? "A row that was stopped or beaten has striped bars below, and is not counted as the best."
          : null,
      ),
    ),
    html("div", { class: "pair" }, charts),
  ];
}
