// The buttons that make, open, rename, save and share the puzzle.
import { html } from "../../src/output/html/script/dom.js";
import { button } from "./parts.js";
import { isLocal, linkTo, pageOf } from "./sharing.js";

const BROKEN = "The puzzle has a mistake, so nobody can play it yet. ";
const LOCAL = "This address works only on this machine. For others, use Save as a page. ";

/** @type {(blob: Blob, download: string) => void} */
const save = (blob, download) => html("a", { href: URL.createObjectURL(blob), download }).click();

/**
 * @param {object} page
 * @param {() => Source} page.source
 * @param {HTMLElement} page.message
 * @param {() => boolean} page.isBroken
 * @param {(name: string, text: string) => void} page.add
 * @param {(name: string) => void} page.rename
 */
export function createFileActions({ source, message, isBroken, add, rename }) {
  const picker = html("input", { type: "file", accept: ".toml,.ron,.txt", hidden: "" });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (!file) return;
    add(
      file.name.replace(/\.\w+$/, (extension) => extension.toLowerCase()),
      await file.text(),
    );
    picker.value = "";
  });

  function askForName() {
    const { name } = source();
    const field = html("input", { value: name, "aria-label": "File name", required: "" });
    const form = html(
      "form",
      { class: "toolbar" },
      field,
      html("button", { class: "action" }, "Save the name"),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      // The extension says how the text is read, so it stays.
      const stem = field.value.trim().replace(/\.(toml|ron|txt)$/i, "");
      const wanted = stem + (name.match(/\.\w+$/)?.[0] ?? ".toml");
      message.textContent = "";
      if (stem && wanted !== name) rename(wanted);
    });
    message.replaceChildren(form);
    field.select();
  }

  async function share() {
    const link = await linkTo(source());
    if (!link)
      return void (message.textContent = "It is too large for a link. Use Save as a page.");
    const field = html("input", { readonly: "", value: link, "aria-label": "Link" });
    const cautions = (isBroken() ? BROKEN : "") + (isLocal() ? LOCAL : "");
    message.replaceChildren(cautions || "Whoever opens this link can play the puzzle: ", field);
    field.select();
    // Where the clipboard is refused, the link is there to be copied by hand.
    navigator.clipboard?.writeText(link).catch(() => {});
  }

  async function savePage() {
    if (isBroken()) return void (message.textContent = `${BROKEN}No page was saved.`);
    try {
      save(await pageOf(source()), source().name.replace(/\.\w+$/, ".html"));
      message.textContent = "";
    } catch {
      message.textContent = "No page was saved, since the player could not be fetched.";
    }
  }
  return [
    button("New", () => add("new.toml", TEMPLATE)),
    button("Open a file", () => picker.click()),
    picker,
    button("Rename", askForName),
    button("Download", () =>
      save(new Blob([source().text], { type: "text/plain" }), source().name),
    ),
    button("Copy a link", share),
    button("Save as a page", savePage),
  ];
}
