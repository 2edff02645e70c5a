// Calls to the server, and the pieces of page that come back.

export const UNREACHABLE = "The server could not be reached. What you typed is still here; try again.";
const SMALLEST = 0.72; // of the usual size
const SLACK = 8; // pixels, for a full stop

/** Never throws: a failure is `{error}`. `seconds` bounds the wait. */
export async function post(address, body, seconds) {
  try {
    const signal = seconds && AbortSignal.timeout(1000 * seconds);
    const response = await fetch(address, { method: "POST", body, signal, headers: { Accept: "application/json" } });
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { status: 0, error: UNREACHABLE };
  }
}

export function fieldsOf(form, submitter) {
  const fields = new FormData(form);
  if (submitter?.name) fields.append(submitter.name, submitter.value);
  return form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
}

export function fill(element, html) {
  element.innerHTML = html;
  prepare(element);
}

/** The content security policy allows no style attribute, so those of maths are set from here. */
export function prepare(root) {
  for (const element of root.querySelectorAll("[data-style]")) {
    for (const rule of element.dataset.style.split(";")) {
      const [name, value] = rule.split(":");
      if (value) element.style.setProperty(name.trim(), value.trim());
    }
  }
  for (const element of root.querySelectorAll(".prose, .notices div")) overflows.observe(element);
}

const overflows = new ResizeObserver((entries) => requestAnimationFrame(() => entries.forEach(({ target }) => fit(target))));
document.fonts.addEventListener("loadingdone", () => document.querySelectorAll(".prose").forEach(fit));

/** A number that is cut off reads as another, so what is too wide is set smaller, or else says that it scrolls. */
function fit(box) {
  const wide = [...box.querySelectorAll("math, table, pre")].filter((each) => !each.parentElement.closest("table"));
  for (const each of box.clientWidth ? wide : []) {
    each.style.zoom = "";
    const share = (box.clientWidth - SLACK) / each.getBoundingClientRect().width;
    if (share < 1) each.style.zoom = Math.max(share, SMALLEST);
  }
  const scrolls = box.scrollWidth > box.clientWidth;
  box.classList.toggle("scrolls", scrolls);
  if (scrolls || box.matches(".notices div")) box.tabIndex = 0; // or a keyboard could not scroll it
}
