// Writes src/generated from the server's OpenAPI document: the types, and the table of operations.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import openapiTS, { astToString, stringToAST } from "openapi-typescript";

const PYTHON = "../../.venv/bin/python";
const PRINT = "import json, duebell.api.openapi as openapi; print(json.dumps(openapi.document()))";
const BANNER = "// Written by `make generate`. Do not edit.\n\n";
// Their answers may rightly take minutes, which the document does not say.
const SLOW = new Set([
  "calendars.put",
  "clock.advance",
  "encryption.rotate",
  "forecast.read",
  "occurrences.bulkDismiss",
  "occurrences.bulkReplay",
  "schedules.bulk",
  "schedules.delete",
]);
const INSTANT = /^\d{4}-\d\d-\d\dT/;

const document = JSON.parse(execFileSync(PYTHON, ["-c", PRINT], { maxBuffer: Infinity }));
const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, described]) => read(path, method.toUpperCase(), described)),
);
writeFileSync("src/generated/types.ts", BANNER + (await types()));
writeFileSync("src/generated/operations.ts", BANNER + table() + methods());

function read(path, method, { operationId: id, summary, description, parameters, requestBody, responses }) {
  const body = requestBody?.content["application/json"].schema;
  const answer = Object.values(responses)[0].content["application/json"].schema;
  const page = resolve(answer).properties;
  const paged = parameters.some((each) => each.name === "cursor") && "nextCursor" in page;
  const inBody = Object.keys(body ? resolve(body).properties : {});
  // A backfill takes dryRun in either place.
  const leftOut = [...(paged ? ["cursor"] : []), ...inBody.filter((name) => name === "dryRun")];
  const named = parameters.filter((each) => each.in !== "path" && !leftOut.includes(each.name));
  const taken = [...named.map(fieldName), ...inBody, "signal"];
  if (new Set(taken).size < taken.length) {
    throw new Error(`${id} has two fields of one name in its body, query and headers. Rename one.`);
  }
  return {
    id,
    method,
    path,
    paged,
    body,
    named,
    about: `${summary}. ${description}`,
    answer: paged ? page.items.items : answer,
    needsFields: Boolean(body && resolve(body).required) || named.some((each) => each.required),
    typeName: id.replace(/(?:^|\.)(\w)/g, (_, letter) => letter.toUpperCase()) + "Fields",
  };
}

function resolve(schema) {
  return document.components.schemas[nameOf(schema)];
}

function nameOf(schema) {
  return schema.$ref.split("/").at(-1);
}

/** The header If-Match is the field ifMatch. */
function fieldName({ name }) {
  return name[0].toLowerCase() + name.slice(1).replaceAll("-", "");
}

async function types() {
  const schemas = { ...document.components.schemas };
  for (const operation of operations) {
    schemas[operation.typeName] = fieldsSchema(operation);
  }
  const ast = await openapiTS(
    { openapi: document.openapi, info: document.info, components: { schemas } },
    { transform: typeOf, defaultNonNullable: false },
  );
  const aliases = Object.keys(schemas).map(
    (name) => `export type ${name} = components["schemas"]["${name}"];\n`,
  );
  return astToString(ast.filter((node) => node.name?.text === "components")) + aliases.join("");
}

/** One object holds an operation's body, query and headers. */
function fieldsSchema({ body, named, paged }) {
  const properties = Object.fromEntries(
    named.map((each) => [fieldName(each), { ...each.schema, description: each.description }]),
  );
  if (paged) {
    properties.limit = { type: "integer", description: "The most items over all pages. By default, all." };
  }
  properties.signal = { "x-type": "AbortSignal", description: "Ends the request and its retries." };
  const required = named.filter((each) => each.required).map(fieldName);
  const own = { type: "object", properties, required };
  return body ? { allOf: [body, own] } : own;
}

/** An instant in a request has no `format`, since it may be a local time, so its example marks it. */
function typeOf(schema) {
  const takesDate = schema.type === "string" && !schema.format && INSTANT.test(schema.examples?.[0]);
  const type = takesDate ? "string | Date" : schema["x-type"];
  return type && stringToAST(`type T = ${type}`)[0].type;
}

function table() {
  const rows = operations.map(({ id, method, path, named, body, paged }) => {
    const query = method === "GET" ? [] : named.filter((each) => each.in === "query");
    const headers = named.filter((each) => each.in === "header");
    const row = [
      `method: "${method}", path: "${path}"`,
      body && "body: true",
      query.length && `query: [${query.map((each) => `"${each.name}"`).join(", ")}]`,
      headers.length &&
        `headers: { ${headers.map((each) => `${fieldName(each)}: "${each.name}"`).join(", ")} }`,
      paged && "paged: true",
      SLOW.has(id) && "slow: true",
    ];
    return `  "${id}": { ${row.filter(Boolean).join(", ")} },\n`;
  });
  return (
    'import type { Operation } from "../requests.js";\nimport type * as types from "./types.js";\n\n' +
    `export const OPERATIONS = {\n${rows.join("")}} satisfies Record<string, Operation>;\n\n`
  );
}

function methods() {
  const groups = {};
  for (const { id, path, about, answer, paged, needsFields, typeName } of operations) {
    const [group, name] = id.split(".");
    const refs = [...path.matchAll(/{(\w+)}/g)].map(([, ref]) => `${ref}: string, `).join("");
    const fields = `fields${needsFields ? "" : "?"}: types.${typeName}`;
    const result = `${paged ? "AsyncGenerator" : "Promise"}<types.${nameOf(answer)}>`;
    groups[group] = `${groups[group] ?? ""}    /** ${about} */\n    ${name}(${refs}${fields}): ${result};\n`;
  }
  const members = Object.entries(groups).map(([group, text]) => `  readonly ${group}: {\n${text}  };\n`);
  return `export interface Methods {\n${members.join("")}}\n`;
}
