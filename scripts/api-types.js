/**
 * Writes the types of every operation's arguments and result, from the server's OpenAPI document.
 * `npm run check` runs this first and git ignores the file, so the types cannot go stale.
 *
 * openapi-typescript needs the compiler API that TypeScript 7 no longer has. This tool does not.
 */

import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const TARGET = "service/web/static/js/api/operations.d.ts";

const python = [".venv/bin/python", ".venv/Scripts/python.exe"].find(existsSync) ?? "python";
const printed = execFileSync(python, ["-m", "service.http.openapi"], { maxBuffer: 2 ** 26 });
const { paths, components } = JSON.parse(printed, (key, value) => {
  // Pydantic titles every field, and each title would become a type of its own.
  if (key === "title" && typeof value === "string") return undefined;
  // A list's least and greatest length are for the server to check.
  if (key === "minItems" || key === "maxItems") return undefined;
  return value;
});

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const schemaOf = ({ content }) => Object.values(content)[0].schema;

const operations = Object.values(paths).map(({ get, post }) => {
  const { operationId, requestBody, parameters = [], responses } = get ?? post;
  const query = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
  const args = requestBody ? schemaOf(requestBody) : object(query);
  return [operationId, object({ args, result: schemaOf(responses[200]) })];
});

const schema = { ...object(Object.fromEntries(operations)), components };
const options = { additionalProperties: false, format: false };
const update = await compile(components.schemas.Update, "Update", options);
writeFileSync(TARGET, `${await compile(schema, "Operations", options)}\n${update}`);
