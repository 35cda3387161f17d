// What the page and its workers tell each other. `../src` writes the results.

/** A puzzle as the user has it. The name ends in `.toml`, `.ron` or `.txt`. */
interface Source {
  name: string;
  text: string;
  /** If not blank, it replaces the main board. */
  start: string;
  /** These are as for `--input`, `--scramble`, and `--set` on each line. */
  data?: string;
  scramble?: string;
  params?: string;
  /** Which instance of the data, or which of the file's own levels, counted from 0. */
  level?: number;
}

type Box = "start" | "params" | "scramble" | "data";

interface Outline {
  titles: (string | null)[];
  examples: Partial<Record<Box, string>>;
}

/** One that is to be filled in. */
interface Cell {
  name: string;
  variable: number;
  /** Where the picture shows each of its first two values, or each of all if those `isSpread`. */
  spots: { panel: number; bounds: Shape["bounds"] }[][];
  isSpread: boolean;
}

interface Cells {
  /** A variable `isDrawn` if its first value stands for nothing, as no line does. */
  variables: { values: string[]; isDrawn: boolean }[];
  cells: Cell[];
}

/** The next step of reasoning, or else a conflict. */
interface Step {
  isWrong: boolean;
  isStopped: boolean;
  headline: string;
  lines: string[];
  cells: string[];
  clues: [row: number, col: number][];
}

interface Question {
  source: Source;
  /** The game so far, as places in each state's list of moves. */
  moves?: number[];
  /** For a fill-in puzzle, the values so far, by the names of their cells. */
  entries?: Record<string, string>;
  seconds?: number;
  mode?: "quick" | "count" | "steps";
  /** A place in the source's text. */
  at?: number;
}

/** What each kind of question gives. */
interface Answers {
  check: { warnings: Problem[]; view: GameView };
  outline: Outline;
  view: GameView;
  cells: Cells;
  step: Step;
  solve: { verdict: Verdict; page: PageData };
  best: { verdict: Verdict };
  hint: { verdict: Verdict; index: number | null };
  completions: { found: { range: [number, number]; items: Completion[] } | null };
  explanation: { found: { range: [number, number]; paragraphs: string[] } | null };
}

interface Completion {
  text: string;
  detail: string;
  documentation: string;
}

type Reply =
  | { progress: Progress | { page: PageData } }
  | { answer: Answers[keyof Answers] }
  /** After a crash, the worker is of no more use. */
  | { problems: Problem[]; hasCrashed?: boolean };

interface Problem {
  message: string;
  isWarning: boolean;
  help: string | null;
  /** In the puzzle's text or in a box, as JavaScript counts characters. The first is the place at fault. */
  places: { field: "text" | Box; from: number; to: number; label: string }[];
}

type Progress = { states: number; cost: string; score: string } | { tables: number };

interface Verdict {
  /** The cost or the score. */
  total: string | null;
  isBest: boolean;
  isStopped: boolean;
  headline: string;
  explanation: string;
  generated: number;
  seconds: number;
}

interface GameView {
  title: string;
  description: string | null;
  picture: Picture;
  now: Change;
  label: string;
  /** If reactions follow a move, `first` is what the player did. */
  moves: { name: string; cost: string; change: Change; first: Change | null }[];
  moveCount: number;
  total: string;
  length: number;
  isScored: boolean;
  isSolved: boolean;
  isFillIn?: boolean;
  isWrong?: boolean;
  hasObjective?: boolean;
}

/** `../build.js` fills these in. */
declare const WORKER_SOURCE: string;
declare const GALLERY: Record<string, string>;
declare const TEMPLATE: string;
