// The page of a mock or an exam: one question at a time, the palette, the clock and the review.

import { fields } from "./fields.js";
import { Outbox } from "./outbox.js";
import { fill } from "./requests.js";
import { listed } from "./unsent.js";

const LATE = 300; // seconds
const byId = (id) => document.getElementById(id);
const root = byId("sitting");
const first = JSON.parse(root.dataset.state);
const leaves = [...root.querySelectorAll(".leaf")];
const boxes = [...root.querySelectorAll("[data-position]")].map((element) => ({
  ...element.dataset,
  element,
  leaf: element.closest(".leaf"),
  field: fields.get(element.querySelector(".answer")),
  flagged: false,
  stamp: -1,
}));
const outbox = new Outbox(root.dataset, first, hear);
let [end, failure, doubts, isOpen, isTypingOn] = [null, "", {}, true, false];

function change(box) {
  outbox.put(box, box.field.value);
  box.stamp = outbox.lastStamp;
  delete doubts[box.position];
  draw();
}

/** Takes over what is newer than the page has: from before a reload, or from another device. */
function adopt(box, response) {
  if (!response || response.stamp <= box.stamp) return;
  Object.assign(box, { flagged: response.flagged, stamp: response.stamp });
  box.field.value = response.typed;
  box.field.reading.replaceChildren();
}

function hear(reply) {
  failure = reply.error ? (reply.status === 0 || reply.status >= 429 ? "connection" : reply.error) : "";
  if (!reply.error) {
    for (const box of boxes) {
      adopt(box, outbox.unsaved.get(box.position) ?? reply.responses[box.position]);
      const reading = reply.readings[box.position];
      if (reading !== undefined && !outbox.unsaved.has(box.position)) fill(box.field.reading, reading);
    }
    [end, doubts, isOpen] = [reply.left === null ? null : Date.now() + 1000 * reply.left, reply.doubts ?? doubts, reply.open];
    if (!isOpen && !outbox.unsaved.size) location.replace(root.dataset.base);
  }
  draw();
}

function trouble() {
  const isOver = !isOpen || (failure && end !== null && Date.now() > end);
  if (isOver && outbox.unsaved.size) {
    return `The paper closed before these reached the server.${root.dataset.advice}\n${listed(outbox.unsaved)}`;
  }
  if (failure !== "connection") return failure;
  const which = [...outbox.unsaved.values()].map(({ box }) => box).join(", ");
  return which && `No connection. Not saved yet: question ${which}. Keep going: what you answer is sent again by itself.`;
}

function draw() {
  const [saving, problem] = [byId("saving"), trouble()];
  const isStuck = Boolean(failure || !isOpen);
  const status = outbox.unsaved.size ? (isStuck ? "Not saved" : "Saving…") : failure ? "Offline" : "Saved";
  if (saving.textContent !== status) saving.textContent = status;
  saving.classList.toggle("unsaved", isStuck && status !== "Saved");
  if (byId("trouble").textContent !== problem) Object.assign(byId("trouble"), { textContent: problem, hidden: !problem });
  for (const box of boxes) if (isStuck && outbox.unsaved.has(box.position)) box.field.reading.replaceChildren();
  for (const link of root.querySelectorAll(".palette a")) drawLink(link, isStuck);
  if (!byId("review").hidden) drawReview();
}

function drawLink(link, isStuck) {
  const own = boxes.filter((box) => `#${box.leaf.id}` === link.hash);
  const filled = own.filter((box) => box.field.value.trim()).length;
  const marks = {
    answered: filled === own.length,
    begun: filled > 0 && filled < own.length,
    flagged: own.some((box) => box.flagged),
    unsaved: isStuck && own.some((box) => outbox.unsaved.has(box.position)),
  };
  const states = Object.keys(marks).filter((name) => marks[name]);
  link.className = states.join(" ");
  link.ariaLabel = [`Question ${link.textContent}`, ...states].join(", ");
  link.ariaCurrent = own[0].leaf.hidden ? null : "step";
  own[0].leaf.querySelector("[data-flag]").ariaPressed = marks.flagged;
}

function drawReview() {
  const rows = byId("review").querySelector("tbody");
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
  boxes.forEach((box, place) => {
    const row = rows.rows[place] ?? rows.insertRow();
    if (!row.cells.length) row.insertCell().append(make("a", { href: `#${box.leaf.id}`, textContent: `Question ${box.box}` }));
    const doubt = doubts[box.position] && `It cannot be marked: ${doubts[box.position]}.`;
    const remarks = [box.flagged && "⚑ Flagged.", doubt || box.field.reading.querySelector(".unread")?.textContent];
    const remark = make("small", { textContent: remarks.filter(Boolean).join(" ") });
    (row.cells[1] ?? row.insertCell()).replaceChildren(box.field.value.trim().slice(0, 200) || "(blank)", remark);
  });
  const [answered, flagged] = [(box) => box.field.value.trim(), (box) => box.flagged].map((test) => boxes.filter(test).length);
  byId("tally").textContent = `${answered} of ${boxes.length} answered, ${flagged} flagged.`;
}

function show() {
  const current = leaves.find((leaf) => `#${leaf.id}` === location.hash) ?? leaves[0];
  for (const leaf of leaves) leaf.hidden = leaf !== current;
  root.querySelector(".calculator [name=base]").value = current.dataset.base ?? "e";
  outbox.wantsDoubts = current.id === "review";
  if (outbox.wantsDoubts) outbox.send();
  const line = [...current.querySelectorAll(".answer :is(input, textarea)")].find((input) => input.offsetParent);
  const isTyped = isTypingOn && line && !line.matches(".option input");
  (isTyped ? line : current.querySelector("h2")).focus({ preventScroll: true });
  isTypingOn = false;
  scrollTo(0, 0);
  draw();
}

function tick() {
  if (end === null) return;
  const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
  const [hours, minutes, seconds] = [left / 3600, (left / 60) % 60, left % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  byId("clock").textContent = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}`;
  byId("clock").classList.toggle("late", left <= LATE);
  if (!left && isOpen && !failure) outbox.send();
}

/** Never with an answer that the server lacks. */
async function handIn(event) {
  if (!outbox.unsaved.size) return;
  event.preventDefault();
  await outbox.send();
  if (outbox.unsaved.size) scrollTo(0, 0); // where it says why
  else event.target.requestSubmit();
}

function goOn(event) {
  if (event.key !== "Enter" || !event.target.matches(".answer input")) return;
  const inputs = [...event.target.closest(".leaf").querySelectorAll(".answer :is(input, textarea)")];
  const isLater = (input) => input.offsetParent && (!input.name || input.name !== event.target.name);
  const next = inputs.slice(inputs.indexOf(event.target) + 1).find(isLater);
  event.preventDefault();
  isTypingOn = !next && matchMedia("(hover: hover)").matches;
  if (next) next.focus();
  else event.target.closest(".leaf").querySelector("[data-onward]").click();
}

for (const box of boxes) {
  box.element.addEventListener("input", () => change(box));
  box.element.querySelector("[data-clear]")?.addEventListener("click", () => ((box.field.value = ""), change(box)));
}
for (const button of root.querySelectorAll("[data-flag]")) {
  const own = boxes.filter((box) => box.leaf.contains(button));
  button.addEventListener("click", () => {
    const flagged = own.filter((box) => box.flagged);
    for (const box of flagged.length ? flagged : own.slice(0, 1)) change(Object.assign(box, { flagged: !flagged.length }));
  });
}
byId("hand-in").addEventListener("submit", handIn);
root.addEventListener("keydown", goOn);
addEventListener("hashchange", () => location.hash === "#main" || show());
addEventListener("beforeunload", (event) => outbox.unsaved.size && event.preventDefault());
setInterval(tick, 500);
hear(first);
show();
tick();
