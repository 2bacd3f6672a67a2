// The client. Each row of the generated table becomes a method, named by its operationId.

import { Connection } from "./connection.js";
import { DuebellError, invalid } from "./errors.js";
import { type Methods, OPERATIONS } from "./generated/operations.js";
import { isObject } from "./json.js";
import { type Fields, type Operation, toRequest } from "./requests.js";

const PAGE_SIZE = 1000;

export interface DuebellOptions {
  /** By default DUEBELL_URL, or else http://127.0.0.1:8470. */
  url?: string | undefined;
  /** By default DUEBELL_API_KEY. */
  apiKey?: string | undefined;
  /** For each try. By default 30. */
  timeoutSeconds?: number | undefined;
  /** By default 5. */
  retries?: number | undefined;
}

export interface Duebell extends Methods {}

export class Duebell {
  readonly url: string;

  constructor(options: DuebellOptions = {}) {
    // A URL or key that was ignored would send requests to another server.
    if (!isObject(options as unknown)) throw invalid("Pass the options as an object: { url, apiKey }.");
    const { url, apiKey, timeoutSeconds = 30, retries = 5, ...unknown } = options;
    for (const name in unknown) {
      throw invalid(`There is no option ${name}. Use url, apiKey, timeoutSeconds or retries.`);
    }
    const key = (apiKey || process.env.DUEBELL_API_KEY)?.trim();
    const connection = new Connection(url, key, timeoutSeconds, retries);
    if (!key)
      throw new DuebellError("unauthenticated", "There is no key. Pass apiKey, or set DUEBELL_API_KEY.");
    this.url = connection.url;

    const groups: Record<string, Record<string, unknown>> = {};
    for (const [id, operation] of Object.entries<Operation>(OPERATIONS)) {
      const [group, name] = id.split(".") as [string, string];
      const perform = operation.paged ? list : call;
      (groups[group] ??= {})[name] = (...given: unknown[]) => perform(connection, operation, given);
    }
    Object.assign(this, groups);
  }
}

async function call(connection: Connection, operation: Operation, given: unknown[]): Promise<unknown> {
  return connection.send(toRequest(operation, given, fieldsIn(operation, given)));
}

async function* list(connection: Connection, operation: Operation, given: unknown[]): AsyncGenerator {
  const { limit, ...filters } = fieldsIn(operation, given);
  let left = Number(limit ?? Infinity);
  let cursor: unknown;
  do {
    const fields = { ...filters, limit: Math.min(left, PAGE_SIZE), cursor };
    const { items, nextCursor } = await connection.send(toRequest(operation, given, fields));
    if (!Array.isArray(items))
      throw new DuebellError("bad_response", "The answer has no items. Check the URL.");
    yield* items;
    left -= items.length;
    cursor = nextCursor;
  } while (cursor && left > 0);
}

/** They follow the path's parameters. A further argument is refused, since it could be an ignored dryRun. */
function fieldsIn(operation: Operation, given: unknown[]): Fields {
  const refs = operation.path.match(/{\w+}/g) ?? [];
  const [fields = {}, ...more] = given.slice(refs.length);
  if (!isObject(fields) || more.length) {
    throw invalid(`This method takes ${[...refs, "one object of fields"].join(", then ")}.`);
  }
  return fields;
}
