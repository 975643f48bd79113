/** Keeps every feed asking for what the present state needs, from one build of the market. */

/** @import { Core } from "../app.js" */
/** @import { Load } from "./feed.js" */
/** @import { Args, Exact, Name, Result, Worded } from "./types.js" */
import { batch, computed, effect } from "../preact.js";
import { call, follow, followWorded } from "./client.js";
import { Feed } from "./feed.js";

const RETRY_AFTER_MS = 3000;

/**
 * @typedef {object} Options
 * @property {boolean} [live] it follows every step of a drag
 * @property {boolean} [long] it may take a while, so it asks for `progress`
 * @property {boolean} [inline] its panel shows the server's refusals, so no notice does
 * @property {boolean} [anyBuild] its answer is kept when the market or its build changes
 */

/** @typedef {ReturnType<typeof createFeeds>} Feeds */

export function createFeeds() {
  /** @type {(Options & {feed: Feed<any, any>, args: () => object | null})[]} */
  const all = [];

  /**
   * A feed with a way of its own to load. Feeds ask in the order in which they were made.
   * @template T @template {object} A
   * @param {() => A | null} args for the present state; null asks for nothing
   * @param {Load<T, A>} load @param {Options} [options]
   */
  function custom(args, load, options) {
    const feed = new Feed(load);
    all.push({ ...options, feed, args });
    return feed;
  }

  /**
   * A feed of one operation's result.
   * @template {Name} N @template {Args<N>} A
   * @param {N} name @param {() => Exact<N, A> | null} args @param {Options} [options]
   * @returns {Feed<Result<N>, Exact<N, A>>}
   */
  const of = (name, args, options) =>
    custom(
      args,
      (given, signal, tell) =>
        options?.long ? follow(name, given, tell, signal) : call(name, given, signal),
      options,
    );

  /**
   * The same with the result's `words`, for a panel that shows its progress and its refusals.
   * @template {Name} N @template {Args<N>} A
   * @param {N} name @param {() => Exact<N, A> | null} args
   * @returns {Feed<Worded<N>, Exact<N, A>>}
   */
  const worded = (name, args) =>
    custom(args, (given, signal, tell) => followWorded(name, given, tell, signal), {
      inline: true,
    });

  const errors = computed(() =>
    all.flatMap(({ feed: { error }, inline }) =>
      !error || error.kind === "cancelled" || (inline && error.kind === "input") ? [] : [error],
    ),
  );
  const busy = computed(() => all.some(({ feed }) => feed.busy));

  function retry() {
    batch(() => {
      for (const { feed } of all)
        if (feed.error && feed.error.kind !== "cancelled" && !feed.busy) feed.refresh();
    });
  }

  /** Start asking, once every feed has been made. @param {Core} core */
  function start({ view, previewing, market }) {
    const ofBuild = all.filter(({ anyBuild }) => !anyBuild).map(({ feed }) => feed);
    let shown = { name: "", build: market.value?.build };

    /**
     * The market may be rebuilt at any time. This runs before anything is drawn, and drops every
     * answer that is not from the build of `market`. Such an answer also has `market` read again.
     */
    function keepToOneBuild() {
      const name = view.value.market;
      if (shown.name !== name) market.clear();
      const build = market.value?.build;
      if (shown.name !== name || shown.build !== build) for (const feed of ofBuild) feed.clear();
      shown = { name, build };
      const strays = ofBuild.filter(({ value }) => value && value.build !== build);
      for (const feed of strays) feed.clear();
      if (strays.length && !market.busy) market.refresh();
    }

    effect(() => {
      keepToOneBuild();
      // A dropped answer is not asked for again until we know which build to expect.
      const rereading = market.value && !market.fresh;
      for (const { feed, args, live, anyBuild } of all) {
        if (rereading && !anyBuild && !feed.value) continue;
        if (live || !previewing.value) feed.ask(args(), previewing.value);
      }
    });
    setInterval(() => {
      if (errors.value.some(({ kind }) => kind === "offline" || kind === "busy")) retry();
    }, RETRY_AFTER_MS);
  }

  return { all, custom, of, worded, errors, busy, retry, start };
}
