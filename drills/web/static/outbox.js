// Answers on their way to the server. Each stays here, and on the device, until the server shows that it has it.

import { post } from "./requests.js";
import { merge, recall } from "./unsent.js";

const PAUSE = 300; // milliseconds, after a key
const RETRY = 2000;
const HEARTBEAT = 10000;
const PATIENCE = 8; // seconds

export class Outbox {
  /** `listener` gets each reply, with `error` if it failed. */
  constructor({ base, name, csrf }, state, listener) {
    Object.assign(this, { base, csrf, listener, name, lastStamp: 0, wantsDoubts: false });
    this.unsaved = recall(name);
    this.#acknowledge(state);
    this.#sendIn(this.unsaved.size ? 0 : HEARTBEAT);
    addEventListener("online", () => this.send());
    document.addEventListener("visibilitychange", () => this.send());
  }

  put({ position, box, flagged }, typed) {
    this.lastStamp = Math.max(Date.now() + this.offset, this.lastStamp + 1);
    this.unsaved.set(position, { box, typed, flagged, stamp: this.lastStamp });
    merge(this.name, this.unsaved);
    this.#sendIn(PAUSE);
  }

  /** One call at a time. It resolves once all that was unsaved when it was asked has been tried. */
  send() {
    this.queued ??= (this.sending ?? Promise.resolve()).then(() => {
      this.queued = null;
      return (this.sending = this.#call());
    });
    return this.queued;
  }

  async #call() {
    const body = new URLSearchParams({ csrf: this.csrf, review: this.wantsDoubts ? "1" : "" });
    for (const [position, response] of this.unsaved) {
      for (const [name, value] of Object.entries({ position, ...response })) body.append(name, value);
    }
    const reply = await post(`${this.base}/sync`, body, PATIENCE);
    if (!reply.error) this.#acknowledge(reply);
    this.listener(reply);
    this.#sendIn(reply.error || !reply.open ? RETRY : this.unsaved.size ? PAUSE : HEARTBEAT);
  }

  #acknowledge({ responses, now }) {
    this.offset = now - Date.now();
    for (const [position, { stamp }] of Object.entries(responses)) {
      if (this.unsaved.get(position)?.stamp <= stamp) this.unsaved.delete(position);
    }
    const stamps = [...Object.values(responses), ...this.unsaved.values()].map((each) => each.stamp);
    this.lastStamp = Math.max(this.lastStamp, ...stamps);
    merge(this.name, this.unsaved, responses);
  }

  /** Never later than was planned, or steady typing would put off every save. */
  #sendIn(delay) {
    const due = performance.now() + delay;
    if (this.timer && this.due <= due) return;
    clearTimeout(this.timer);
    this.due = due;
    this.timer = setTimeout(() => ((this.timer = null), this.send()), delay);
  }
}
