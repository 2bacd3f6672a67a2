// JSON in which no number changes its value. `JSON.parse` would round 9007199254740993.

import { isInteger, isSafeNumber, LosslessNumber, parse, stringify } from "lossless-json";

import { invalid } from "./errors.js";

/** Gives undefined for text that is not JSON. */
export function decode(text: string): unknown {
  try {
    return parse(text, null, exactNumber);
  } catch {
    return undefined;
  }
}

export function encode(fields: object): string | undefined {
  try {
    return stringify(fields, refuseWhatWouldChange);
  } catch (error) {
    throw invalid(`This cannot be sent as JSON: ${(error as Error).message}.`);
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function exactNumber(text: string): number | bigint | LosslessNumber {
  if (isSafeNumber(text)) return Number(text);
  return isInteger(text) ? BigInt(text) : new LosslessNumber(text);
}

function refuseWhatWouldChange(name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new Error(`"${name}" is ${value}. Send null or text in its place`);
  }
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new Error(`"${name}" is too large for a number, and may have lost digits. Pass a bigint`);
  }
  if (value instanceof Date && Number.isNaN(value.getTime())) {
    throw new Error(`"${name}" is an invalid Date`);
  }
  if (value instanceof Map || value instanceof Set || value instanceof Promise) {
    throw new Error(`"${name}" is a ${value.constructor.name}, which would arrive empty. Pass plain values`);
  }
  return value;
}
