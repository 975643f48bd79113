/** @import { ApiError } from "./client.js" */

/** While something is dragged, further steps wait rather than flood the server. */
const MOST_AT_ONCE = 2;

/**
 * The answer to a question that keeps changing. An answer never replaces that to a later question.
 * @template T
 */
export class Feed {
  /** The latest answer, which may be to an earlier question. @type {T | null} */
  value = null;
  /** The question that `value` answers. @type {any} */
  args = null;
  /** Why the present question has no answer. @type {ApiError | null} */
  error = null;

  #load;
  #onChange;
  /** @type {any} */
  #wanted = null;
  #question = "null";
  #asked = 0;
  #sent = 0;
  #settled = 0;
  /** @type {Set<AbortController>} */
  #running = new Set();

  /** @param {(args: any, signal: AbortSignal) => Promise<T>} load @param {() => void} onChange */
  constructor(load, onChange) {
    this.#load = load;
    this.#onChange = onChange;
  }

  /** Whether an answer is on its way. */
  get busy() {
    return this.#settled < this.#asked;
  }

  /** The answer to the present question, if it has come. */
  get fresh() {
    return this.#wanted && !this.busy && !this.error ? this.value : null;
  }

  /**
   * @param {object | null} args null asks nothing
   * @param {boolean} [passing] a step of a drag, which lets the steps before it finish
   */
  ask(args, passing = false) {
    const question = JSON.stringify(args);
    if (question !== this.#question) {
      this.#question = question;
      this.#wanted = args;
      this.#asked += 1;
      this.error = null;
    }
    if (this.#sent === this.#asked) return;
    if (!passing || !args) this.#abandon();
    if (!args) this.#settled = this.#sent = this.#asked;
    else if (this.#running.size < MOST_AT_ONCE) this.#send();
  }

  /** Ask the present question again. An error stays in view until the new answer comes. */
  refresh() {
    this.#asked += 1;
    this.ask(this.#wanted);
  }

  clear() {
    this.ask(null);
    this.value = this.args = null;
  }

  #abandon() {
    for (const request of this.#running) request.abort();
    this.#running.clear();
  }

  async #send() {
    const [number, args, request] = [this.#asked, this.#wanted, new AbortController()];
    this.#sent = number;
    this.#running.add(request);
    const answer = await this.#load(args, request.signal).then(
      (value) => ({ value, args, error: null }),
      (error) => ({ error: number === this.#asked ? error : null }),
    );
    if (!this.#running.delete(request)) return;
    if (number > this.#settled) {
      this.#settled = number;
      Object.assign(this, answer);
    }
    if (this.#sent < this.#asked) this.#send();
    this.#onChange();
  }
}
