// A method's arguments as an HTTP request. No I/O.

import { randomUUID } from "node:crypto";

import { invalid } from "./errors.js";
import { encode } from "./json.js";

/** A row of the generated table. */
export interface Operation {
  method: string;
  path: string;
  body?: boolean;
  /** The fields that go in the query. In a GET, all do. */
  query?: string[];
  /** The header for each field that goes in one. */
  headers?: Record<string, string>;
  paged?: boolean;
  /** Its answer may rightly take minutes, so the timeout does not apply. */
  slow?: boolean;
}

export type Fields = Record<string, unknown>;

/** Every try sends this same one, so a write takes effect once. */
export interface Request {
  method: string;
  target: string;
  headers: Record<string, string>;
  body: string | undefined;
  /** How much longer than the timeout the answer may take. */
  extraSeconds: number;
  signal: AbortSignal | undefined;
}

/** `refs` fill the path. A field that the operation lacks is sent too, so that the server refuses it. */
export function toRequest(operation: Operation, refs: unknown[], { signal, ...fields }: Fields): Request {
  const { method } = operation;
  const headers: Record<string, string> = method === "GET" ? {} : { "Content-Type": "application/json" };
  const query = new URLSearchParams();
  const body: Fields = {};
  if (operation.headers?.idempotencyKey) fields.idempotencyKey ??= randomUUID();
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const header = operation.headers?.[name];
    if (header) {
      if (value !== null) headers[header] = headerValue(header, String(value));
    } else if (method === "GET" || operation.query?.includes(name)) {
      for (const each of [value ?? []].flat()) query.append(name, queryValue(name, each));
    } else {
      body[name] = value;
    }
  }
  let next = 0;
  const path = operation.path.replace(/{\w+}/g, () => segment(refs[next++]));
  return {
    method,
    target: query.size ? `${path}?${query}` : path,
    headers,
    body: operation.body || Object.keys(body).length ? encode(body) : undefined,
    extraSeconds: operation.slow ? Infinity : Number(fields.waitSeconds) || 0,
    signal: signal as AbortSignal | undefined,
  };
}

/** Checked here because fetch's own complaint would quote the value, which may be the key. */
export function headerValue(name: string, value: string): string {
  if (!/^[ -~]*$/.test(value.trim())) {
    throw invalid(`The value for the ${name} header must be printable ASCII, on one line.`);
  }
  return value.trim();
}

/** An id or key as one step of a path. A slash or dots alone would lead to another route. */
function segment(ref: unknown): string {
  if (typeof ref !== "string") throw invalid(`Pass the id or key first, as a string, not ${typeof ref}.`);
  if (/\/|^\.*$/.test(ref)) {
    throw invalid(`"${ref.slice(0, 200)}" is not an id or a key. Use letters, digits and . _ : @ -`);
  }
  return encodeURIComponent(ref.toWellFormed());
}

function queryValue(name: string, value: unknown): string {
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  if (typeof value === "object") throw invalid(`${name} must be text, a number, a boolean or a valid Date.`);
  return String(value);
}
