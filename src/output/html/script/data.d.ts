// The JSON in the page, as `../mod.rs`, `../run.rs` and `../scenes.rs` write it.

interface PageData {
  title: string;
  runs: Run[];
  leftOut: string | null;
  comparison: ComparisonRow[] | null;
}

interface Run {
  /** Its number in the data. */
  number: number;
  description: string | null;
  isSolved: boolean;
  /** Whether its frames are steps of reasoning, and not moves. */
  isFillIn: boolean;
  /** Whether the amounts are scores, of which the highest is best. */
  isScored: boolean;
  headline: string;
  qualification: string;
  method: string;
  figures: [name: string, value: string][];
  variables: string;
  start: string;
  picture: Picture;
  frames: Frame[];
  layers: [lowest: number, highest: number, expanded: number][];
  search: Search | null;
  notes: Record<"moves" | "ground" | "layers" | "picture", string | null>;
}

type Place = [x: number, y: number];
type View = [x: number, y: number, width: number, height: number];

/** What all the states of a run are drawn from. */
interface Picture {
  /** The side of a cell. */
  unit: number;
  /** How many cells of the puzzle's map lie along the side of one here. */
  scale: number;
  /** Shapes of a lesser depth are the ground. */
  surface: number;
  panels: { title: string | null; view: View }[];
  fixed: Shape[];
  /** A state names these by number. */
  shapes: Shape[];
  expanded: [row: number, col: number, turn: number][];
}

interface Shape {
  panel: number;
  /** Deeper shapes lie on top. */
  depth: number;
  /** Shapes of one depth and identity are the same piece. Those with none do not move. */
  identity: string | null;
  at: Place;
  bounds: [left: number, top: number, right: number, bottom: number];
  /** The path and the label are relative to `at`. */
  path: string;
  fill: string;
  stroke: string;
  width: number;
  text: string;
  label: Place;
  font: number;
  ink: string;
  walks: boolean;
  /** Whether it holds pieces, or is one of a stack. */
  holding?: "cup" | "stacked";
  /** For a block that is no rectangle, where its cells are from `at`. */
  cells?: [row: number, col: number][];
}

/** What a move does to the shapes, and the places that the walker passes. */
interface Change {
  gone: number[];
  added: number[];
  via: Place[];
}

/** The start, or the state after a move. Amounts are strings, which keep all their digits. */
interface Frame {
  name: string;
  cost: string | null;
  g: string;
  h: string | null;
  change: Change;
  /** The states on the way, the last included. Each change is from the state before the move. */
  reactions: Change[];
  /** For a step of reasoning or a conflict, the conditions and clues behind it. */
  grounds: string[];
}

type Entry = [node: number, g: string, h: string, f: string];

interface Search {
  start: Entry;
  nodes: { label: string; shapes: number[] | null }[];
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
  /** Only if reductions are being compared. */
  without?: string;
  instances: number;
  cost: number | null;
  expanded: number;
  generated: number;
  branching_factor: number | null;
  seconds: number;
  peak_bytes: number;
  note: string;
  isScored: boolean;
}
