/** Requests to the server, with every way of failing turned into a plain sentence. */

/** @import { Args, Exact, Name, Progress, Result, Worded } from "./types.js" */

const TOKEN = "candy-token";
const LARGE_BODY = 2_000_000;

/** @typedef {"offline" | "busy" | "token" | "input" | "server" | "cancelled"} Cause */

export class ApiError extends Error {
  /** @param {Cause} kind @param {string} message */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/** @param {unknown} error as `catch` gives it */
export const messageOf = (error) => /** @type {Error} */ (error).message;

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** It is kept for this tab only, and never in a link. @param {string} token */
export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

/**
 * Run an operation.
 * @template {Name} N @template {Args<N>} A
 * @param {N} name @param {Exact<N, A>} args @param {AbortSignal} [signal]
 * @returns {Promise<Result<N>>}
 */
export const call = (name, args, signal) =>
  send(name, args, signal).then(({ text }) => parse(text));

/**
 * Run an operation that may be long. `onProgress` hears how far it is, up to four times a second,
 * and aborting `signal` stops the work on the server.
 * @template {Name} N @template {Args<N>} A
 * @param {N} name @param {Exact<N, A>} args
 * @param {(progress: Progress) => void} onProgress @param {AbortSignal} [signal]
 * @returns {Promise<Result<N>>}
 */
export const follow = (name, args, onProgress, signal) => stream(name, args, onProgress, signal);

/**
 * Likewise, with the result's `words`: its headings, sentences and tables.
 * @template {Name} N @template {Args<N>} A
 * @param {N} name @param {Exact<N, A>} args
 * @param {(progress: Progress) => void} onProgress @param {AbortSignal} [signal]
 * @returns {Promise<Worded<N>>}
 */
export async function followWorded(name, args, onProgress, signal) {
  const { result, words } = await stream(`${name}/words`, args, onProgress, signal);
  return { ...result, words };
}

/**
 * Likewise, as a report in HTML or a workbook in Base64.
 * @param {"report" | "workbook"} form @param {Name} name @param {object | null} args
 * @param {(progress: Progress) => void} onProgress @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
export const followAs = (form, name, args, onProgress, signal) =>
  stream(`${name}/${form}`, args, onProgress, signal);

/**
 * @param {string} path @param {object | null} args
 * @param {(progress: Progress) => void} onProgress @param {AbortSignal} [signal]
 */
async function stream(path, args, onProgress, signal) {
  const reply = await open(path, args, signal, "text/event-stream");
  for await (const { event, data } of events(reply)) {
    if (event === "progress") onProgress(parse(data));
    if (event === "error") throw refusal(parse(data).status, data);
    if (event === "result") return parse(data);
  }
  throw offline();
}

/**
 * Fetch from a GET route. What belongs to a market comes with its `build`, as a result does.
 * @template {"markets" | "zones" | "hexes" | "landmarks" | "plan_choices" | "zone_areas"} N
 * @param {N} name @param {Args<N>} query @param {AbortSignal} [signal]
 * @returns {Promise<Result<N> & {build: string}>}
 */
export async function get(name, query, signal) {
  const search = String(new URLSearchParams(Object.entries(query)));
  const { text, headers } = await send(search ? `${name}?${search}` : name, null, signal);
  return { ...parse(text), build: headers.get("Candy-Build") };
}

/**
 * Likewise, from a route that answers in bytes.
 * @param {"outlines" | "hex_outlines"} name @param {Args<"outlines">} query @param {AbortSignal} [signal]
 */
export async function getBytes(name, query, signal) {
  const reply = await open(`${name}?${new URLSearchParams(query)}`, null, signal);
  const build = /** @type {string} */ (reply.headers.get("Candy-Build"));
  return { bytes: await reachable(reply.arrayBuffer()), build };
}

/** The map as an HTML page. @template {Args<"map">} A @param {Exact<"map", A>} args */
export const mapPage = (args) => send("map", args).then(({ text }) => text);

/**
 * @param {string} path @param {object | null} args @param {AbortSignal} [signal]
 * @returns {Promise<{text: string, headers: Headers}>}
 */
async function send(path, args, signal) {
  const reply = await open(path, args, signal);
  return { text: await reachable(reply.text()), headers: reply.headers };
}

/**
 * A reply that is no refusal, with its body unread.
 * @param {string} path @param {object | null} args
 * @param {AbortSignal} [signal] @param {string} [accept]
 */
async function open(path, args, signal, accept) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = {
    "Candy-Reader": "page", // so that no message names a flag, a file or a code name
    ...(args && { "Content-Type": "application/json" }),
    ...(accept && { Accept: accept }),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const request = args ? { method: "POST", body: bodyOf(args) } : {};
  const reply = await reachable(fetch(`/api/${path}`, { ...request, headers, signal }));
  if (!reply.ok) throw refusal(reply.status, await reachable(reply.text()));
  return reply;
}

/** A browser copies a text body whole between its processes, and streams a blob. @param {object} args */
function bodyOf(args) {
  const text = JSON.stringify(args);
  return text.length > LARGE_BODY ? new Blob([text]) : text;
}

/**
 * Our server's events, whose data is one line. `EventSource` can send no body and no token.
 * @param {Response} reply
 */
async function* events(reply) {
  const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (reader) {
    const { done, value } = await reachable(reader.read());
    if (done) return;
    const blocks = (unread + value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const found = /^event: (\w+)\ndata: (.*)$/s.exec(block);
      if (found) yield { event: found[1], data: found[2] };
    }
  }
}

export const cancelled = (message = "It was cancelled.") => new ApiError("cancelled", message);

const offline = () => new ApiError("offline", "The server is not answering.");

/** @template T @param {Promise<T>} waiting */
const reachable = (waiting) => waiting.catch(() => Promise.reject(offline()));

/** @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError("server", "The server's reply could not be read.");
  }
}

/** @param {number} status @param {string} text */
function refusal(status, text) {
  if (status === 401) return new ApiError("token", "This server needs an access token.");
  if (status === 429 || status === 503) return new ApiError("busy", "The server is busy.");
  // What a proxy says when the server behind it has stopped.
  if (status === 502 || status === 504) return offline();
  if (status >= 500) return new ApiError("server", `The server failed (error ${status}).`);
  return new ApiError("input", detail(text) ?? `The server refused a request (error ${status}).`);
}

/** @param {string} text */
function detail(text) {
  try {
    const { detail } = JSON.parse(text);
    return typeof detail === "string" ? detail : null;
  } catch {
    return null;
  }
}
