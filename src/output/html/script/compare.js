// The table of `solve compare`, and a chart for each of its columns.
import { card, html, note, rounded, table, tableRow } from "./dom.js";

/** @param {number} bytes */
function size(bytes) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(bytes) / 10)));
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** @type {{title: string, of: (row: ComparisonRow) => number | null, show: (amount: number) => string}[]} */
const MEASURES = [
  { title: "States expanded", of: (row) => row.expanded, show: rounded },
  {
    title: "Search time",
    of: (row) => row.seconds,
    show: (seconds) =>
      seconds < 1 ? `${(1000 * seconds).toFixed(1)} ms` : `${seconds.toFixed(2)} s`,
  },
  { title: "States generated", of: (row) => row.generated, show: rounded },
  { title: "Memory", of: (row) => row.peak_bytes, show: size },
  { title: "Cost", of: (row) => row.cost, show: rounded },
  {
    title: "Branching factor",
    of: (row) => row.branching_factor,
    show: (factor) => factor.toFixed(2),
  },
];

/** @param {ComparisonRow[]} rows */
export function createComparison(rows) {
  const names = rows.map((row) => `${row.algorithm} with ${row.heuristic}`);
  const cells = MEASURES.map(({ of, show }) =>
    rows.map(of).map((amount) => (amount === null ? "–" : show(amount))),
  );
  const charts = MEASURES.map(({ title, of }, column) => {
    const amounts = rows.map((row) => of(row) ?? 0);
    const most = Math.max(...amounts) || 1;
    const bars = rows.flatMap((row, index) => [
      html("span", {}, names[index]),
      html(
        "div",
        {},
        of(row) !== null &&
          html("div", {
            class: row.note ? "fill doubtful" : "fill",
            style: `width: ${(100 * amounts[index]) / most}%`,
            title: row.note,
          }),
      ),
      html("span", { class: "amount" }, cells[column][index]),
    ]);
    return card(title, html("div", { class: "bars" }, bars));
  });
  const lines = rows.map((row, index) =>
    tableRow([names[index], ...cells.map((column) => column[index]), row.note]),
  );
  const whole = table(
    ["search", ...MEASURES.map(({ title }) => title.toLowerCase()), "note"],
    lines,
  );
  const { instances } = rows[0];
  return [
    html(
      "p",
      { class: "soft" },
      `${rows.length} ${rows.length === 1 ? "way" : "ways"} to search, on ${instances === 1 ? "one instance" : `${rounded(instances)} instances together`}. Shorter bars are better.`,
    ),
    card(
      "The table",
      html("div", { class: "scroll" }, whole),
      note(rows.some((row) => row.note) ? "A row with a note has striped bars below." : null),
    ),
    html("div", { class: "pair" }, charts),
  ];
}
