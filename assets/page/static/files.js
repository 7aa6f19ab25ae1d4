// Takes the files that are dropped on the page or picked, and offers the ones that the worker saves. Only the worker reads them.

/** @import {Download} from "./messages.js" */

/** The worker refuses more than 2,000, so a huge folder need not be listed to its end. */
const mostFiles = 2001;

/** @param {HTMLInputElement} picker @param {(files: Map<string, File>) => void} take is given them by their paths */
export function watchFiles(picker, take) {
  picker.onchange = () => {
    if (picker.files?.length) take(new Map([...picker.files].map((file) => [file.name, file])));
    picker.value = "";
  };
  // Without this the browser would leave the room, to show the file.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", async (event) => {
    document.body.classList.remove("dragging");
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    /** @type {Map<string, File>} */
    const files = new Map();
    // The items are gone once this handler has waited for anything.
    for (const [entry, file] of [...event.dataTransfer.items].map((item) => /** @type {const} */ ([item.webkitGetAsEntry(), item.getAsFile()]))) {
      if (entry?.isDirectory) await list(entry, files);
      else if (file) files.set(file.name, file);
    }
    take(files);
  });
}

/** What cannot be read is left out, and is then reported as missing. @param {FileSystemEntry} entry @param {Map<string, File>} files */
async function list(entry, files) {
  if (entry.name.startsWith(".") || files.size >= mostFiles) return;
  if (entry.isFile) {
    const file = await new Promise((resolve) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, () => resolve(undefined)));
    if (file) files.set(entry.fullPath.slice(1), file);
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  while (files.size < mostFiles) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve) => reader.readEntries(resolve, () => resolve([])));
    if (some.length === 0) return;
    for (const inner of some) await list(inner, files);
  }
}

export class Saver {
  /** @type {Blob[]} */
  #parts = [];
  #url = "";

  /** Parts come first. Then a name ends the file, or the lack of one drops it. @param {Download} download */
  take({part, name}) {
    if (part) {
      this.#parts.push(new Blob([part]));
      return;
    }
    if (name) {
      URL.revokeObjectURL(this.#url);
      this.#url = URL.createObjectURL(new Blob(this.#parts, {type: "application/zip"}));
      Object.assign(document.createElement("a"), {href: this.#url, download: name}).click();
    }
    this.#parts = [];
  }
}
