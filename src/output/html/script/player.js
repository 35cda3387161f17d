// Play, pause, step and scrub, by pointer or by keyboard.
import { html, rounded, styled, svg } from "./dom.js";

const ICONS = {
  first: "M5 5h2.5v14H5zM19 5v14L9 12z",
  back: "M15.5 4.5l1.8 1.8-5.7 5.7 5.7 5.7-1.8 1.8L8 12z",
  play: "M8 4.5v15l12-7.5z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  next: "M8.5 4.5l-1.8 1.8 5.7 5.7-5.7 5.7 1.8 1.8L16 12z",
  last: "M16.5 5H19v14h-2.5zM5 5v14l10-7z",
};
const SPEEDS = [0.5, 1, 2, 4, 16];
/** Milliseconds for a step, and about the most for a whole solution, at normal speed. */
const PACE = { step: 650, whole: 40000, frame: 30 };

/**
 * @param {HTMLElement} section What it controls. The keys go to it while the focus is within.
 * @param {number} last
 * @param {(index: number) => void} show
 */
export function createPlayer(section, last, show) {
  let [index, timer] = [0, 0];
  const slider = html("input", {
    type: "range",
    min: 0,
    max: last,
    value: 0,
    "aria-label": "Position",
  });
  const counter = html("output");
  const speed = html(
    "select",
    { "aria-label": "Speed" },
    SPEEDS.map((times) => html("option", { value: times }, `${times}×`)),
  );
  speed.value = "1";

  /** @param {number} target */
  function go(target) {
    index = Math.max(0, Math.min(last, target));
    slider.value = String(index);
    counter.textContent = `${rounded(index)} / ${rounded(last)}`;
    show(index);
  }

  /** @param {number} target */
  function seek(target) {
    pause();
    go(target);
  }

  /** @param {"play" | "pause"} icon */
  function offer(icon) {
    toggle.setAttribute("aria-label", icon === "play" ? "Play" : "Pause");
    toggle.querySelector("path")?.setAttribute("d", ICONS[icon]);
  }

  function pause() {
    clearTimeout(timer);
    timer = 0;
    section.style.removeProperty("--glide");
    offer("play");
  }

  function advance() {
    const pace = Math.min(PACE.step, PACE.whole / last) / Number(speed.value);
    styled(section, { glide: `${Math.min(450, 0.7 * pace)}ms` });
    go(index === last ? 0 : index + Math.ceil(PACE.frame / pace));
    timer = setTimeout(
      index === last || !section.isConnected ? pause : advance,
      Math.max(pace, PACE.frame),
    );
  }

  function playOrPause() {
    if (timer) return pause();
    offer("pause");
    advance();
  }

  /** @type {(label: string, icon: keyof typeof ICONS, act: () => void) => HTMLButtonElement} */
  const button = (label, icon, act) => {
    const element = html(
      "button",
      { class: icon, "aria-label": label },
      svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: ICONS[icon] })),
    );
    element.addEventListener("click", act);
    return element;
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    Home: () => seek(0),
    ArrowLeft: () => seek(index - 1),
    " ": playOrPause,
    ArrowRight: () => seek(index + 1),
    End: () => seek(last),
  };
  const toggle = button("Play", "play", playOrPause);
  slider.addEventListener("input", () => seek(Number(slider.value)));
  onChosen(speed);
  section.tabIndex = -1;
  // A clicked button would keep the focus, and Space would press it again.
  section.addEventListener("click", ({ detail, target }) => {
    if (detail > 0 && target instanceof Element && target.closest("button"))
      section.focus({ preventScroll: true });
  });
  section.addEventListener("keydown", (event) => {
    const { target } = event;
    const isTaken =
      target instanceof HTMLSelectElement ||
      (event.key === " " && target instanceof HTMLButtonElement && target.parentNode === element);
    if (
      isTaken ||
      event.altKey ||
      event.ctrlKey ||
      event.metaKey ||
      !Object.hasOwn(keys, event.key)
    )
      return;
    event.preventDefault();
    keys[event.key]();
  });
  const element = html(
    "div",
    { class: "player" },
    button("First", "first", keys.Home),
    button("Back", "back", keys.ArrowLeft),
    toggle,
    button("Next", "next", keys.ArrowRight),
    button("Last", "last", keys.End),
    slider,
    counter,
    speed,
  );
  return { element, seek };
}

/**
 * A menu that was used with the pointer gives the keys back.
 * @param {HTMLSelectElement} menu
 * @param {() => void} act
 */
export function onChosen(menu, act = () => {}) {
  let isByKey = false;
  menu.addEventListener("keydown", () => (isByKey = true));
  menu.addEventListener("pointerdown", () => (isByKey = false));
  menu.addEventListener("change", () => {
    act();
    if (!isByKey) menu.blur();
  });
}

/** With the focus nowhere, the keys go to the player that was last clicked, or else to the first. */
export function forwardKeys() {
  /** @type {Element | null} */
  let clicked = null;
  document.addEventListener("pointerdown", ({ target }) => {
    if (target instanceof Element) clicked = target.closest("section[tabindex]") ?? clicked;
  });
  document.addEventListener("keydown", (event) => {
    if (event.target !== document.body) return;
    const { key, altKey, ctrlKey, metaKey } = event;
    const copy = new KeyboardEvent("keydown", { key, altKey, ctrlKey, metaKey, cancelable: true });
    const section = clicked?.isConnected ? clicked : document.querySelector("section[tabindex]");
    if (section?.dispatchEvent(copy) === false) event.preventDefault();
  });
}
