// What the page and its workers tell each other. `../src` writes the results.

/** A puzzle as the user has it. The name ends in `.toml` or `.ron`. */
interface Source {
  name: string;
  text: string;
  /** If not blank, it replaces the main board. */
  start: string;
}

interface Question {
  source: Source;
  /** The game so far, as places in each state's list of moves. */
  moves?: number[];
  seconds?: number;
}

/** What each kind of question gives. */
interface Answers {
  check: { warnings: Problem[]; view: GameView };
  view: GameView;
  solve: { verdict: Verdict; page: PageData };
  best: { verdict: Verdict };
  hint: { verdict: Verdict; index: number | null };
}

type Reply =
  | { progress: Progress }
  | { answer: Answers[keyof Answers] }
  /** After a crash, the worker is of no more use. */
  | { problems: Problem[]; hasCrashed?: boolean };

interface Problem {
  message: string;
  isWarning: boolean;
  help: string | null;
  /** In the puzzle's text, as JavaScript counts characters. The first is the place at fault. */
  places: { from: number; to: number; label: string }[];
}

type Progress = { states: number; bound: string } | { tables: number };

interface Verdict {
  /** The cost or the score. */
  total: string | null;
  isBest: boolean;
  isStopped: boolean;
  headline: string;
  generated: number;
  seconds: number;
}

interface GameView {
  title: string;
  description: string | null;
  picture: Picture;
  now: Change;
  label: string;
  moves: { name: string; cost: string; change: Change }[];
  moveCount: number;
  total: string;
  length: number;
  isScored: boolean;
  isSolved: boolean;
  isFillIn?: boolean;
}

/** `../build.js` fills these in. */
declare const WORKER_SOURCE: string;
declare const GALLERY: Record<string, string>;
