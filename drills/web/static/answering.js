// The answer to a practice question, while it is typed.

import { fields } from "./fields.js";
import { fieldsOf, fill, post } from "./requests.js";

const TYPING_PAUSE = 200; // milliseconds

/** A draft outlasts a hint, a card and a reload. */
export function watchAnswer(form) {
  const field = fields.get(form.querySelector(".answer"));
  const step = form.elements.step.value;
  let timer;
  field.grid?.addEventListener("keydown", (event) => {
    const empty = field.rows.flat().find((cell) => !cell.value.trim());
    if (event.key !== "Enter" || !empty || !event.target.matches("input")) return;
    event.preventDefault();
    empty.focus();
  });
  async function read() {
    const typed = field.value;
    const reply = await post("/practice/read", fieldsOf(form), 10);
    if (typed === field.value) fill(field.reading, reply.html ?? "");
  }
  form.addEventListener("input", () => {
    sessionStorage.setItem("draft", JSON.stringify({ step, typed: field.value }));
    clearTimeout(timer);
    timer = setTimeout(read, TYPING_PAUSE);
  });
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.step === step) {
    field.value = draft.typed;
    read();
  }
}
