// What every page does: sends its forms, takes single keys, and keeps a few figures up to date.

import { watchAnswer } from "./answering.js";
import { fieldsOf, fill, post, prepare } from "./requests.js";
import { keep, listed, papersKept, recall } from "./unsent.js";

const GLANCE_EVERY = 5000; // milliseconds

function say(form, className, text) {
  document.querySelectorAll("[data-said]").forEach((each) => each.remove());
  if (!text) return;
  const line = Object.assign(document.createElement("p"), { className, textContent: text });
  line.dataset.said = "";
  line.setAttribute("role", className === "busy" ? "status" : "alert");
  form.append(line);
  if (className === "problem") line.scrollIntoView({ block: "nearest" });
}

function go(address) {
  const there = new URL(address, location);
  if (there.pathname + there.search !== location.pathname + location.search) return location.assign(there);
  history.replaceState(null, "", there);
  history.scrollRestoration = "manual";
  location.reload();
}

async function send(event) {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  say(form, "busy", form.dataset.busy);
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const reply = await post(address, fieldsOf(form, event.submitter));
  if (reply.go) return go(reply.go);
  form.ariaBusy = null;
  say(form, "problem", reply.error);
  if (!form.dataset.into) return;
  const target = document.getElementById(form.dataset.into);
  fill(target, reply.html ?? "");
  if (reply.html && "shown" in target.dataset) target.scrollIntoView();
}

function press(event) {
  const from = event.target;
  const isTyping = from.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  const isItsOwn = event.key === "Enter" && from.matches("a, button, summary, input");
  if (isTyping || isItsOwn || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^[\d.]$/.test(event.key)) document.querySelector("[data-digits]")?.focus(); // which then gets the digit
  const isMeant = (each) => each.dataset.key.toLowerCase() === event.key.toLowerCase() && each.offsetParent;
  const near = [...(from.closest(".answer, form")?.querySelectorAll("[data-key]") ?? [])].find(isMeant);
  const all = [...document.querySelectorAll("[data-key]")].filter(isMeant);
  const target = near ?? (all.length === 1 && all[0]); // a letter that two parts have could answer the wrong one
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.focus();
  target.click();
}

async function glance() {
  const page = await fetch(`${location.pathname}?glance`).then((reply) => reply.text(), () => "");
  const fresh = new DOMParser().parseFromString(page, "text/html");
  for (const element of document.querySelectorAll("[data-live]")) {
    const html = fresh.getElementById(element.id)?.innerHTML;
    if (html !== undefined && html !== shown.get(element)) fill(element, html);
    shown.set(element, html ?? shown.get(element));
  }
}

/** The next person at this browser must not find them. */
function signOut(event) {
  const warning = "Some of your answers have not reached the server, and signing out deletes them here. Sign out?";
  if (papersKept().length && !confirm(warning)) return event.preventDefault();
  for (const paper of papersKept()) keep(paper, new Map());
}

function showUnsent(element) {
  const answers = recall(element.dataset.unsent);
  const lead = "These never reached the server. They are sent when you open your paper again, if you have time left.";
  Object.assign(element, { hidden: !answers.size, textContent: `${lead}\n${listed(answers)}` });
}

function fillExample({ target }) {
  const example = JSON.parse(target.value);
  const prefix = target.dataset.fills;
  for (const input of target.form.querySelectorAll(`[name^="${prefix}"]`)) {
    input.value = example[input.name.slice(prefix.length)] ?? "";
  }
}

const shown = new Map([...document.querySelectorAll("[data-live]")].map((each) => [each, each.innerHTML]));
const answering = document.getElementById("answering");

prepare(document);
document.addEventListener("submit", send);
document.addEventListener("change", ({ target }) => target.closest(".saves-itself")?.requestSubmit());
document.addEventListener("keydown", press);
addEventListener("pageshow", (event) => event.persisted && location.reload());
if (shown.size && document.querySelector(".who")) setInterval(() => document.hidden || glance(), GLANCE_EVERY);
if (answering) watchAnswer(answering);
document.querySelector(".who")?.addEventListener("submit", signOut);
document.querySelectorAll("[data-unsent]").forEach(showUnsent);
document.querySelector("[data-fills]")?.addEventListener("change", fillExample);
document.querySelector("[data-dismissable] button")?.addEventListener("click", ({ target }) => target.parentElement.remove());
addEventListener("load", () => {
  history.scrollRestoration = "auto";
  if (location.hash && !document.getElementById("sitting")) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  document.querySelector("[data-start]")?.click();
  // On a phone the keyboard would cover the question.
  const first = [...document.querySelectorAll("[data-focus]")].find((each) => each.offsetParent);
  if (matchMedia("(hover: hover)").matches) first?.focus({ preventScroll: true });
});
