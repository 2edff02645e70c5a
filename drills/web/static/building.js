// The page on which a paper is built: its list of skills, and the preview.

import { fieldsOf, fill, post } from "./requests.js";

const PAUSE = 400; // milliseconds
const [form, filter, status] = ["build", "filter", "previewing"].map((id) => document.getElementById(id));
let [timer, isDrawing] = [null, false];

/** One at a time, and again if the form has changed meanwhile. */
async function preview() {
  if (isDrawing) return;
  isDrawing = true;
  status.textContent = "Drawing the questions…";
  const asked = fieldsOf(form);
  const reply = await post("/papers/preview", asked);
  isDrawing = false;
  if (String(asked) !== String(fieldsOf(form))) return preview();
  status.textContent = reply.error ?? "";
  fill(document.getElementById("preview"), reply.html ?? "");
}

function update() {
  for (const part of form.querySelectorAll("[data-source]")) part.hidden = part.dataset.source !== form.elements.source.value;
  const picked = [...form.querySelectorAll(".picker :checked")].map((each) => each.value);
  document.getElementById("picked").textContent = picked.length ? `Picked: ${picked.join(", ")}` : "";
  clearTimeout(timer);
  timer = setTimeout(preview, PAUSE);
}

function narrow() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const topic of form.querySelectorAll(".picker details")) {
    const labels = [...topic.querySelectorAll("label")];
    for (const label of labels) {
      const text = `${label.textContent} ${label.dataset.words ?? ""}`.toLowerCase();
      label.hidden = !words.every((word) => text.includes(word));
    }
    Object.assign(topic, { hidden: labels.every((label) => label.hidden), open: words.length > 0 });
  }
}

form.addEventListener("input", ({ target }) => (target === filter ? narrow() : update()));
form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
document.getElementById("reshuffle").addEventListener("click", () => {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  form.elements.seed.value = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  update();
});
update();
