// What the SDK throws.

import type { FieldErrorDocument, Problem } from "./generated/types.js";

type Code = Problem["code"] | "unreachable" | "bad_response";

export class DuebellError extends Error {
  override readonly name = "DuebellError";

  constructor(
    /** The API's, or `unreachable` or `bad_response`. */
    readonly code: Code,
    readonly detail: string,
    /** Absent if nothing answered. */
    readonly status?: number,
    readonly errors: FieldErrorDocument[] = [],
  ) {
    super(detail);
  }
}

/** A call that Duebell did not sign, or signed too long ago. */
export class VerificationError extends Error {
  override readonly name = "VerificationError";
}

export function invalid(detail: string): DuebellError {
  return new DuebellError("invalid_request", detail);
}
