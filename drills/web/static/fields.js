// One answer, whatever holds it: options, a line, a grid or a text.

const UNKNOWN = "?"; // an empty cell, which must not let its neighbours slide into its place

export class Field {
  constructor(element) {
    this.element = element;
    this.options = [...element.querySelectorAll(".option input")];
    this.line = element.querySelector(".field > :is(input, textarea)");
    this.grid = element.querySelector(".matrix");
    this.rows = [...element.querySelectorAll(".matrix tr")].map((row) => [...row.querySelectorAll("input")]);
    this.reading = element.querySelector(".reading");
    this.typedIn = this.rows[0]?.[0] ?? this.line;
    element.addEventListener("focusin", ({ target }) => target.type === "text" && (this.typedIn = target));
    this.grid?.addEventListener("input", () => (this.line.value = this.#joined()));
    this.grid?.querySelector("[data-one-line]").addEventListener("click", () => this.#useGrid(false).focus());
    for (const button of element.querySelectorAll("[data-types]")) {
      button.addEventListener("mousedown", (event) => event.preventDefault()); // so that the phone's keyboard stays up
      button.addEventListener("click", () => this.#type(button.dataset.types));
    }
    if (this.grid) this.#useGrid(true);
  }

  get value() {
    return this.line?.value ?? this.options.filter((each) => each.checked).map((each) => each.value).join(",");
  }

  set value(text) {
    for (const option of this.options) option.checked = text.toUpperCase().split(/\W+/).includes(option.value);
    if (this.line) this.line.value = text;
    if (this.grid) this.#useGrid(this.#parted(text));
  }

  #joined() {
    const cell = (input) => input.value.trim().replace(/[,;]\s*/g, ",") || UNKNOWN;
    if (!this.rows.flat().some((input) => input.value.trim())) return "";
    return `[${this.rows.map((row) => row.map(cell).join(", ")).join("; ")}]`;
  }

  /** False for a text that the grid did not write. */
  #parted(text) {
    const rows = text.slice(1, -1).split("; ").map((row) => row.split(", "));
    this.rows.forEach((row, r) => row.forEach((input, c) => (input.value = rows[r]?.[c]?.replace(UNKNOWN, "") ?? "")));
    return this.#joined() === text;
  }

  #useGrid(wanted) {
    this.grid.hidden = !wanted;
    this.line.parentElement.hidden = wanted;
    return (this.typedIn = wanted ? this.rows[0][0] : this.line);
  }

  #type(text) {
    const input = this.typedIn;
    input.focus();
    input.setRangeText(text, input.selectionStart, input.selectionEnd, "end");
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

export const fields = new Map([...document.querySelectorAll(".answer")].map((each) => [each, new Field(each)]));
