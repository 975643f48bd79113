/** Work that the page starts unasked, unless the server says that it will be long. */

/** @import { Feed } from "./feed.js" */
/** @import { Args, Exact, Name } from "./types.js" */
import { batch, computed, effect, signal } from "../preact.js";

/**
 * Long work is stopped at the server's first word of it, and then waits for `start`.
 * @template {Name} N @template {Args<N>} A @template {Feed<any, any>} F
 * @param {N} name @param {() => Exact<N, A> | null} args for the present state
 * @param {(name: N, args: () => Exact<N, Args<N>> | null) => F} makeFeed
 * @param {() => boolean} [inSight] while this is false, an answer is kept but no new one is sought
 */
export function unlessLong(name, args, makeFeed, inSight = () => true) {
  const wanted = computed(args);
  const key = computed(() => JSON.stringify(wanted.value));
  let [asked, allowed] = ["", ""];
  const feed = makeFeed(name, () => {
    if (inSight()) asked = key.value;
    return asked === key.value ? /** @type {any} */ (wanted.value) : null;
  });
  const held = signal(/** @type {{key: string, notice: string} | null} */ (null));
  effect(() => {
    const notice = feed.progress?.notice;
    if (!notice || allowed === key.peek()) return;
    batch(() => {
      held.value = { key: key.peek(), notice };
      feed.cancel();
    });
  });
  return {
    feed,
    /** How long the work would take, while it waits to be started. */
    notice: computed(() =>
      feed.error && held.value?.key === key.value ? held.value.notice : null,
    ),
    /** Let the present work run however long it is, and start it again if it was stopped. */
    start() {
      allowed = key.peek();
      held.value = null;
      if (feed.error?.kind === "cancelled") feed.refresh();
    },
  };
}

/** @typedef {ReturnType<typeof unlessLong<Name, any, Feed<any, any>>>} LongWork */
