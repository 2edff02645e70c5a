// Answers that the server does not have yet, as this device keeps them for the member who is signed in.

const PREFIX = `drills-${document.body.dataset.member}-`;

/** A browser may refuse its storage, and the exam must go on. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function recall(paper) {
  return new Map(withStorage((storage) => JSON.parse(storage.getItem(PREFIX + paper))));
}

export function keep(paper, answers) {
  const name = PREFIX + paper;
  withStorage((storage) => (answers.size ? storage.setItem(name, JSON.stringify([...answers])) : storage.removeItem(name)));
}

/** Another tab may have put its own there, so only what is older, or what the server has, gives way. */
export function merge(paper, answers, stored = {}) {
  const kept = recall(paper);
  for (const [position, answer] of answers) if (!(kept.get(position)?.stamp > answer.stamp)) kept.set(position, answer);
  keep(paper, new Map([...kept].filter(([position, { stamp }]) => !(stored[position]?.stamp >= stamp))));
}

export function papersKept() {
  const names = withStorage(Object.keys) ?? [];
  return names.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length));
}

export function listed(answers) {
  return [...answers.values()].map(({ box, typed }) => `Question ${box}: ${typed || "(blank)"}`).join("\n");
}
