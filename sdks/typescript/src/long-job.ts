// Keep Duebell told about a job for as long as it runs.

import { pause } from "./connection.js";
import type { ReportInput } from "./generated/types.js";
import { Reports } from "./reports.js";
import type { Delivery } from "./verification.js";

const LONGEST_BEAT_SECONDS = 10; // so that a cancel is heard soon
const RETRY_SECONDS = 1;

/** Throw this for a failure that another attempt would not mend. */
export class DoNotRetry extends Error {
  override readonly name = "DoNotRetry";
}

export interface Job {
  /** Goes with each heartbeat, and with a success. */
  message?: string;
  /**
   * Aborted when the job should stop: its schedule was cancelled or deleted, or its attempt has ended.
   * Leave by `throwIfAborted()`. Work that returns is reported as a success.
   */
  readonly signal: AbortSignal;
}

export interface LongJobOptions {
  /** The server's. By default DUEBELL_URL. */
  url?: string | undefined;
  /** How long to keep trying to deliver the result. By default 3,600. */
  patienceSeconds?: number | undefined;
}

/**
 * Runs `work`, and sends heartbeats and then the result. An error is reported as a failure, and rejects.
 * A job that cannot start throws at once, so call this before you answer 202.
 */
export function longJob(
  delivery: Pick<Delivery, "id" | "reportUrl" | "heartbeatSeconds">,
  work: (job: Job) => unknown,
  { url, patienceSeconds = 3600 }: LongJobOptions = {},
): Promise<void> {
  if (!delivery.reportUrl) {
    throw new TypeError("This call has no report URL. Set delivery.completion to callback.");
  }
  const reports = new Reports(delivery.reportUrl, url);
  const stopped = new AbortController();
  const finished = new AbortController();
  const job: Job = { signal: stopped.signal };
  // Two heartbeats in a row may be lost.
  const beatSeconds = Math.min((delivery.heartbeatSeconds || Infinity) / 3, LONGEST_BEAT_SECONDS);

  async function beat(): Promise<void> {
    let failing = false;
    while (!finished.signal.aborted) {
      try {
        const verdict = await reports.send({ status: "running", message: job.message }, finished.signal);
        if (verdict !== "go_on" && !finished.signal.aborted) stopped.abort();
        failing = false;
      } catch (error) {
        if (!failing && !finished.signal.aborted) {
          process.emitWarning(
            `A heartbeat of ${delivery.id} was not delivered, and is tried again. ${error}`,
          );
        }
        failing = true;
      }
      await pause(failing ? RETRY_SECONDS : beatSeconds, finished.signal);
    }
  }

  async function finish(result: ReportInput): Promise<void> {
    finished.abort();
    const giveUpAt = performance.now() + patienceSeconds * 1000;
    for (;;) {
      try {
        if ((await reports.send(result)) === "ended") {
          process.emitWarning(`The result of ${delivery.id} was not taken, since its attempt had ended`);
        }
        return;
      } catch (error) {
        if (performance.now() >= giveUpAt) throw error;
        await pause(RETRY_SECONDS);
      }
    }
  }

  async function run(): Promise<void> {
    void beat(); // the first shows that the job has begun, should the call's answer be lost
    try {
      await work(job);
    } catch (error) {
      if (isAbortOf(job.signal, error))
        return finish({ status: "failed", message: "The job was told to stop." });
      await finish({ status: "failed", message: describe(error), retry: !(error instanceof DoNotRetry) });
      throw error;
    }
    await finish({ status: "succeeded", message: job.message });
  }

  return run();
}

/** fetch throws the signal's reason, and Node's own functions an error that has it as the cause. */
function isAbortOf(signal: AbortSignal, error: unknown): boolean {
  return signal.aborted && [error, (error as Error | undefined)?.cause].includes(signal.reason);
}

/** Not an error's other properties: those of an HTTP library's may hold the request's credentials. */
function describe(error: unknown): string {
  const { stack, message } = Object(error) as Partial<Error>;
  return String(stack ?? message ?? (typeof error === "object" ? "The job threw an object." : error));
}
