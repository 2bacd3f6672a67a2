// Check that a call came from Duebell, and read it.

import { Webhook } from "standardwebhooks";

import { VerificationError } from "./errors.js";
import type { Envelope, EnvelopeOccurrence, PulledCall } from "./generated/types.js";
import { decode, isObject } from "./json.js";

/** Those of a fetch Request, or of Node's, Express's or Fastify's. */
type CallHeaders = Iterable<[string, string]> | Record<string, string | string[] | undefined>;

/** A verified call. What comes from the envelope is absent if the schedule sends none. */
export interface Delivery extends Partial<EnvelopeOccurrence> {
  /** The occurrence's id, the same for every attempt. Use it to drop a repeat. */
  id: string;
  /** Counts from 1. It is not signed. */
  attempt: number;
  data: unknown;
  dueAt?: string;
  scheduleId?: string;
  key?: string | null;
  revision?: number;
  /** With the completion `callback`, and from a pull endpoint. A credential, and so not enumerable. */
  reportUrl?: string | undefined;
  heartbeatSeconds?: number | undefined;
}

/**
 * Pass the body exactly as it arrived, or undefined if there was none.
 * Throws VerificationError, or TypeError for a malformed secret or a body that was already parsed.
 */
export function verify(
  body: string | Uint8Array | ArrayBuffer | undefined,
  headers: CallHeaders,
  secret: string | undefined,
): Delivery {
  const webhook = readSecret(secret);
  const content = bytesOf(body ?? "");
  const named = inLowerCase(headers);
  try {
    webhook.verify(content, named, { jsonParse: false });
  } catch (error) {
    throw new VerificationError(
      `${(error as Error).message}. Check the secret, and pass the body as it arrived.`,
    );
  }
  return readCall({ body: content.toString(), headers: named });
}

/** Without checking its signature: for a call that was claimed from the server itself. */
export function readCall({ body, headers }: PulledCall): Delivery {
  const named = inLowerCase(headers);
  const id = named["webhook-id"]!;
  const content = decode(body);
  const delivery: Delivery = {
    attempt: unsignedNumber(named["duebell-attempt"]) ?? 1,
    heartbeatSeconds: unsignedNumber(named["duebell-heartbeat-seconds"]),
    ...(isEnvelope(content, id) ? opened(content) : { id, data: bareData(body, content, named) }),
  };
  return Object.defineProperty(delivery, "reportUrl", { value: named["duebell-report-url"] });
}

/** Data that is sent alone may look like an envelope, but cannot hold this call's id. */
function isEnvelope(content: unknown, id: string): content is Envelope {
  return isObject(content) && isObject(content.occurrence) && content.occurrence.id === id;
}

function opened({ timestamp, schedule: { id, key, revision }, occurrence, data }: Envelope) {
  return { ...occurrence, dueAt: timestamp, scheduleId: id, key, revision, data };
}

/** Text comes under Duebell's own label for it, or under any that the endpoint sets. */
function bareData(body: string, content: unknown, headers: Record<string, string>): unknown {
  const isText = content === undefined || headers["content-type"] === "text/plain; charset=utf-8";
  return isText ? body || null : content;
}

/** The signature does not cover these headers, so they may hold anything. */
function unsignedNumber(text = ""): number | undefined {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : undefined;
}

function inLowerCase(headers: CallHeaders): Record<string, string> {
  const entries = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), String(value ?? "")]));
}

function bytesOf(body: string | Uint8Array | ArrayBuffer): Buffer {
  if (typeof body === "string" || ArrayBuffer.isView(body)) return Buffer.from(body);
  if (body instanceof ArrayBuffer) return Buffer.from(body);
  throw new TypeError(
    "Pass the body as it arrived, not parsed. In Express, give the route express.raw({ type: () => true }), " +
      "and put it before express.json().",
  );
}

function readSecret(secret = ""): Webhook {
  const encoded = /^whsec_([A-Za-z0-9+/]{2,})=*$/.exec(secret.trim())?.[1];
  if (!encoded || encoded.length % 4 === 1) {
    throw new TypeError("The secret must be whsec_ followed by base64, as shown when the endpoint was made.");
  }
  return new Webhook(Buffer.from(encoded, "base64"), { format: "raw" });
}
