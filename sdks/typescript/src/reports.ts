// Send one report on an attempt. It needs no key, and goes only to the server that was configured.

import { Connection } from "./connection.js";
import { DuebellError } from "./errors.js";
import { OPERATIONS } from "./generated/operations.js";
import type { ReportInput } from "./generated/types.js";
import { toRequest } from "./requests.js";

const TIMEOUT_SECONDS = 10;
const LONGEST_MESSAGE = 8192;

/** With `cancelled` the report was taken, and with `ended` it was not. Both mean that the job should stop. */
export type Verdict = "go_on" | "cancelled" | "ended";

export class Reports {
  readonly #connection: Connection;
  readonly #token: string | undefined;

  constructor(reportUrl: string, serverUrl: string | undefined) {
    this.#connection = new Connection(serverUrl, undefined, TIMEOUT_SECONDS, 0);
    // The header is not signed, so the rest of its address is not trusted.
    this.#token = /\/v1\/reports\/(\w[\w.-]*)/.exec(reportUrl)?.[1];
  }

  /** Throws DuebellError if the server could not be reached, or could not take it now. */
  async send(report: ReportInput, signal?: AbortSignal): Promise<Verdict> {
    if (!this.#token) return "ended";
    const message = report.message?.toString().slice(-LONGEST_MESSAGE).toWellFormed();
    const request = toRequest(OPERATIONS["attempts.report"], [this.#token], { ...report, message, signal });
    try {
      const { stop } = await this.#connection.send(request);
      if (typeof stop === "boolean") return stop ? "cancelled" : "go_on";
    } catch (error) {
      if (error instanceof DuebellError && ["state_conflict", "not_found"].includes(error.code))
        return "ended";
      throw error;
    }
    throw new DuebellError("bad_response", "The answer to a report is not Duebell's. Check the URL.");
  }
}
