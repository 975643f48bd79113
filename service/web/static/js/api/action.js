/** @import { ApiError } from "./client.js" */
/** @import { Args, Exact, Name, Progress, Result } from "./types.js" */
import { batch, signal } from "../preact.js";
import { cancelled, follow } from "./client.js";

/** The server finishes a change that it has begun to save. */
const MAY_BE_SAVED = "It was cancelled. If it had just finished, History, under Data, can undo it.";

/**
 * Work that the user starts, such as a save or an export. It runs once at a time, however often
 * its button is pressed, and can be cancelled. Every getter reads a signal.
 */
export class Action {
  #running = signal(/** @type {AbortController | null} */ (null));
  #progress = signal(/** @type {Progress | null} */ (null));
  #error = signal(/** @type {ApiError | null} */ (null));
  #afterwards;

  /** @param {() => void} [afterwards] is given for work that writes, and called however a run ends */
  constructor(afterwards) {
    this.#afterwards = afterwards;
  }

  get busy() {
    return this.#running.value !== null;
  }

  get progress() {
    return this.#progress.value;
  }

  /** Why the last run gave nothing. */
  get error() {
    return this.#error.value;
  }

  /**
   * An operation's result, or null if it failed, was cancelled or is running already.
   * @template {Name} N @template {Args<N>} A
   * @param {N} name @param {Exact<N, A>} args @returns {Promise<Result<N> | null>}
   */
  run(name, args) {
    return this.perform((signal, tell) => follow(name, args, tell, signal));
  }

  /**
   * Likewise, for work of several steps.
   * @template T
   * @param {(signal: AbortSignal, tell: (now: Progress) => void) => Promise<T>} work
   * @returns {Promise<T | null>}
   */
  async perform(work) {
    if (this.#running.peek()) return null;
    const request = new AbortController();
    batch(() => {
      this.#running.value = request;
      this.#error.value = null;
    });
    const [reply] = await Promise.allSettled([
      work(request.signal, (now) => {
        this.#progress.value = now;
      }),
    ]);
    batch(() => {
      this.#running.value = this.#progress.value = null;
      if (reply.status === "rejected") {
        const stopped = this.#afterwards ? cancelled(MAY_BE_SAVED) : cancelled();
        this.#error.value = request.signal.aborted ? stopped : reply.reason;
      }
      this.#afterwards?.();
    });
    return reply.status === "fulfilled" ? reply.value : null;
  }

  cancel() {
    this.#running.peek()?.abort();
  }

  forgetError() {
    this.#error.value = null;
  }
}
