// The JSON in the page, as `../mod.rs`, `../run.rs` and `../ground.rs` write it.

interface PageData {
  title: string;
  runs: Run[];
  leftOut: string | null;
  comparison: ComparisonRow[] | null;
}

/** A value as it prints, or a row and a column. */
type Cell = string | [number, number];

interface Run {
  description: string | null;
  isSolved: boolean;
  headline: string;
  qualification: string;
  method: string;
  figures: [name: string, value: string][];
  variables: Variable[];
  looks: [key: string, Look][];
  ground: Ground | null;
  /** The cells of all the variables, in one run of slots. */
  start: Cell[];
  frames: Frame[];
  layers: [lowest: number, highest: number, expanded: number][];
  search: Search | null;
  notes: Record<"moves" | "ground" | "layers", string | null>;
}

interface Variable {
  name: string;
  rows: number;
  cols: number;
  isScalar: boolean;
  blank: string | null;
}

interface Look {
  glyph: string | null;
  color: string | null;
  isLight: boolean;
}

interface Ground {
  rows: number;
  cols: number;
  /** How many cells of the puzzle's map lie along the side of one here. */
  scale: number;
  terrain: { value: string; glyph: string; isWalked: boolean }[];
  runs: [terrain: number, length: number][];
  expanded: [position: number, turn: number][];
}

/** The start, or the state after a move. Amounts are strings, which keep all their digits. */
interface Frame {
  name: string;
  cost: string;
  g: string;
  h: string | null;
  changes: [slot: number, Cell][];
}

type Entry = [node: number, g: string, h: string, f: string];

interface Search {
  start: Entry;
  nodes: { label: string; cells: Cell[] | null }[];
  turns: Turn[];
  note: string | null;
}

interface Turn {
  taken: Entry;
  isGoal: boolean;
  generated: number;
  opened: { name: string; entry: Entry }[];
  /** The head of the open list afterwards. */
  open: Entry[];
  openCount: number;
}

interface ComparisonRow {
  algorithm: string;
  heuristic: string;
  instances: number;
  cost: number | null;
  expanded: number;
  generated: number;
  branching_factor: number | null;
  seconds: number;
  peak_bytes: number;
  note: string;
}

/** A part of the stage. */
interface View {
  element: Element;
  show(cells: Cell[], progress: Progress): void;
}

interface Progress {
  /** Moves of the solution that have been made, if the solution is what is shown. */
  moves?: number;
  /** Expansions that have been made, if the search is what is shown. */
  expansions?: number;
  /** The state that the last move was made in. */
  before: Cell[];
}

/** How a value is drawn. The colours are CSS. */
interface Paint {
  text: string;
  fill: string;
  ink: string;
}

/** Whether a board's values are just the states of its cells, or pieces, or parts of rigid blocks. */
type Motion = "none" | "pieces" | "blocks";
