/**
 * Copies the browser's libraries from node_modules to service/web/static/vendor. With `--check`, it
 * fails if the copies are not those of the versions that package.json pins.
 *
 * Only the names in their imports are changed, from packages to files. An import map would do that
 * in the browser, but it is an inline script, which the Content-Security-Policy forbids.
 */

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const FOLDER = "service/web/static/vendor";
const MODULES = [
  { name: "preact", from: "preact", file: "preact.mjs" },
  { name: "preact/hooks", from: "preact", file: "hooks.mjs" },
  { name: "@preact/signals", from: "@preact/signals", file: "signals.mjs" },
  { name: "@preact/signals-core", from: "@preact/signals-core", file: "signals-core.mjs" },
  { name: "htm", from: "htm", file: "htm.mjs" },
];

const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");
const pinned = JSON.parse(read("package.json")).devDependencies;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function licence(name) {
  const { version } = JSON.parse(read(`node_modules/${name}/package.json`));
  if (version !== pinned[name]) fail(`${name} is ${version}, not ${pinned[name]}: npm install`);
  return `==== ${name} ${version} ====\n\n${read(`node_modules/${name}/LICENSE`)}`;
}

const withFileImports = (source) =>
  MODULES.reduce(
    (text, { name, file }) => text.replaceAll(`from"${name}"`, `from"./${file}"`),
    source,
  );

const wanted = new Map([
  ["LICENSES.txt", [...new Set(MODULES.map(({ from }) => from))].map(licence).join("\n")],
  ...MODULES.map(({ name, file }) => [
    file,
    withFileImports(read(`node_modules/${name}/dist/${file}`)),
  ]),
]);

if (process.argv.includes("--check")) {
  const found = new Map(readdirSync(FOLDER).map((file) => [file, read(`${FOLDER}/${file}`)]));
  const files = new Set([...wanted.keys(), ...found.keys()]);
  const wrong = [...files].filter((file) => found.get(file) !== wanted.get(file));
  if (wrong.length) fail(`${FOLDER} differs from package.json in ${wrong}: npm run vendor`);
} else {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER);
  for (const [file, text] of wanted) writeFileSync(`${FOLDER}/${file}`, text);
}
