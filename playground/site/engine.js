// A worker that answers one question at a time, and can always be stopped.

/** Seconds that loading a puzzle may take, and that a search may run over its own limit. */
const PATIENCE = 8;

const workerUrl = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/**
 * `null` is for a question that was dropped.
 * @template {keyof Answers} Kind
 * @typedef {{answer: Answers[Kind], problems?: undefined} | {answer?: undefined, problems: Problem[]} | null} Result
 */

/** @param {string} message */
export const failure = (message) => ({
  problems: [{ message, isWarning: false, help: null, places: [] }],
});

/** @param {Promise<WebAssembly.Module>} compiling */
export function createEngine(compiling) {
  /** @type {Worker | null} */
  let worker = null;
  /** @type {((result: any) => void) | null} */
  let waiting = null;
  let timer = 0;

  /** @type {(result: unknown, isSpoilt?: boolean) => void} */
  function settle(result, isSpoilt = false) {
    if (isSpoilt) {
      worker?.terminate();
      worker = null;
    }
    clearTimeout(timer);
    waiting?.(result);
    waiting = null;
  }

  function stop() {
    if (waiting) settle(null, true);
  }

  /**
   * Drops any question that is still open.
   * @template {keyof Answers} Kind
   * @param {Kind} kind
   * @param {Question} question With `seconds` of `Infinity`, only `stop` ends it.
   * @param {(progress: Progress | {page: PageData}) => void} onProgress
   * @returns {Promise<Result<Kind>>}
   */
  function ask(kind, question, onProgress = () => {}) {
    stop();
    const seconds = PATIENCE + (question.seconds ?? 0);
    const late = failure(`stopped at the playground's limit of ${seconds} seconds`);
    return new Promise((resolve) => {
      waiting = resolve;
      /** @param {WebAssembly.Module} module */
      const begin = (module) => {
        if (waiting !== resolve) return;
        worker ??= new Worker(workerUrl);
        /** @param {MessageEvent<Reply>} event */
        worker.onmessage = ({ data }) =>
          "progress" in data ? onProgress(data.progress) : settle(data, "hasCrashed" in data);
        worker.onerror = ({ message }) => settle(failure(message), true);
        worker.postMessage({ ...question, kind, module });
        if (seconds < Infinity) timer = setTimeout(() => settle(late, true), 1000 * seconds);
      };
      compiling.then(begin, (error) => settle(failure(`the solver could not be loaded: ${error}`)));
    });
  }
  return { ask, stop, close: () => settle(null, true) };
}
