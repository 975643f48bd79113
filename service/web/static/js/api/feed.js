/** @import { ApiError } from "./client.js" */
/** @import { Progress } from "./types.js" */
import { batch, computed, signal } from "../preact.js";
import { cancelled } from "./client.js";

/** While something is dragged, further steps wait rather than flood the server. */
const MOST_AT_ONCE = 2;
/** With no answer for this long, the last one is shown as out of date. */
const OVERDUE_MS = 1500;

/**
 * @template T @template A
 * @typedef {(args: A, signal: AbortSignal, tell: (now: Progress) => void) => Promise<T>} Load
 */

/**
 * The answer to a request whose arguments keep changing. An earlier request's answer never replaces
 * a later one's. Every getter reads a signal.
 * @template T @template [A=unknown]
 */
export class Feed {
  #answer = signal(/** @type {{value: T, args: A} | null} */ (null));
  #error = signal(/** @type {ApiError | null} */ (null));
  #progress = signal(/** @type {{now: Progress, number: number} | null} */ (null));
  #wanted = signal(/** @type {A | null} */ (null));
  /** Requests are numbered. These are the last that was wanted, sent and answered. */
  #asked = signal(0);
  #sent = 0;
  #settled = signal(0);
  #overdue = signal(false);
  #timer = 0;
  #busy = computed(() => this.#settled.value < this.#asked.value);
  /** @type {Set<AbortController>} */
  #running = new Set();
  #load;

  /** @param {Load<T, A>} load */
  constructor(load) {
    this.#load = load;
  }

  /** The latest answer, which may be to earlier arguments. */
  get value() {
    return this.#answer.value?.value ?? null;
  }

  /** The arguments that `value` answers. */
  get args() {
    return this.#answer.value?.args ?? null;
  }

  /** Why the present arguments have no answer. */
  get error() {
    return this.#error.value;
  }

  /** Whether an answer is on its way. */
  get busy() {
    return this.#busy.value;
  }

  /** Whether `value` is out of date, with no newer one about to come. */
  get stale() {
    return this.error !== null || (this.#overdue.value && this.busy);
  }

  /** The arguments of `fresh`. */
  get freshArgs() {
    return this.fresh && this.args;
  }

  /** How far the answer that is on its way has got, if the server has said. */
  get progress() {
    const told = this.#progress.value;
    return this.busy && told?.number === this.#asked.value ? told.now : null;
  }

  /** The answer to the present arguments, if it has come. */
  get fresh() {
    return this.#wanted.value && !this.busy && !this.error ? this.value : null;
  }

  /**
   * @param {A | null} args null asks for nothing
   * @param {boolean} [previewing] a step of a drag, which lets the steps before it finish
   */
  ask(args, previewing = false) {
    batch(() => {
      if (JSON.stringify(args) !== JSON.stringify(this.#wanted.value)) {
        this.#wanted.value = args;
        this.#asked.value += 1;
        this.#error.value = null;
      }
      if (this.#sent === this.#asked.value) return;
      if (!previewing || !args) this.#abandon();
      if (!args) this.#settle();
      else if (this.#running.size < MOST_AT_ONCE) this.#send();
    });
  }

  /** Send the present arguments again. An error stays in view until the new answer comes. */
  refresh() {
    batch(() => {
      if (this.#error.value?.kind === "cancelled") this.#error.value = null;
      this.#asked.value += 1;
      this.ask(this.#wanted.value);
    });
  }

  /** Stop the work for the present arguments. `refresh` or other arguments start it again. */
  cancel() {
    batch(() => {
      this.#abandon();
      this.#settle();
      this.#error.value = cancelled();
    });
  }

  clear() {
    batch(() => {
      this.ask(null);
      this.#answer.value = null;
    });
  }

  #settle() {
    this.#settled.value = this.#sent = this.#asked.value;
    this.#stopWaiting();
  }

  #stopWaiting() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#overdue.value = false;
  }

  #abandon() {
    for (const request of this.#running) request.abort();
    this.#running.clear();
  }

  async #send() {
    const [number, request] = [this.#asked.value, new AbortController()];
    const args = /** @type {A} */ (this.#wanted.value);
    this.#sent = number;
    this.#running.add(request);
    this.#timer ||= setTimeout(() => {
      this.#overdue.value = true;
    }, OVERDUE_MS);
    /** @param {Progress} now */
    const tell = (now) => {
      if (number === this.#sent) this.#progress.value = { now, number };
    };
    const [reply] = await Promise.allSettled([this.#load(args, request.signal, tell)]);
    if (!this.#running.delete(request)) return;
    batch(() => {
      this.#stopWaiting();
      if (number > this.#settled.value) {
        const failed = reply.status === "rejected";
        this.#settled.value = number;
        this.#error.value = failed && number === this.#asked.value ? reply.reason : null;
        if (!failed) this.#answer.value = { value: reply.value, args };
      }
      if (this.#sent < this.#asked.value) this.#send();
    });
  }
}
