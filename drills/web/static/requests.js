// Calls to the server, and the pieces of page that come back.

export const UNREACHABLE = "The server could not be reached. What you typed is still here; try again.";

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
  for (const element of root.querySelectorAll(".prose, pre, .notices div")) overflows.observe(element);
}

// Whatever scrolls must take the focus, or a keyboard could not scroll it.
const overflows = new ResizeObserver((entries) => entries.forEach(({ target }) => makeScrollable(target)));
document.fonts.addEventListener("loadingdone", () => document.querySelectorAll(".prose").forEach(makeScrollable));

function makeScrollable(element) {
  const isTall = element.matches(".notices div") && element.scrollHeight > element.clientHeight;
  if (isTall || element.scrollWidth > element.clientWidth) element.tabIndex = 0;
}
