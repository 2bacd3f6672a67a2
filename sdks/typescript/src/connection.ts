// Where requests go, and when one is tried again.

import { setTimeout as sleep } from "node:timers/promises";

import { DuebellError, invalid } from "./errors.js";
import type { Problem } from "./generated/types.js";
import { decode, isObject } from "./json.js";
import { headerValue, type Request } from "./requests.js";

const DEFAULT_URL = "http://127.0.0.1:8470";
const PASSING_STATUSES = [429, 502, 503, 504];
const FIRST_PAUSE_SECONDS = 0.25;
const LONGEST_PAUSE_SECONDS = 30;
const LONGEST_TIMER_MS = 2 ** 31 - 1; // a longer one fires at once

interface Answer {
  status: number;
  retryAfter: number;
  content: unknown;
}

export class Connection {
  readonly url: string;
  readonly #authorization: Record<string, string>;

  constructor(
    url: string | undefined,
    key: string | undefined,
    private readonly timeoutSeconds: number,
    private readonly retries: number,
  ) {
    if (!(timeoutSeconds > 0 && Number.isInteger(retries) && retries >= 0)) {
      throw invalid("timeoutSeconds must be above 0, and retries a whole number from 0.");
    }
    this.url = serverUrl(url || process.env.DUEBELL_URL || DEFAULT_URL);
    this.#authorization = key ? { Authorization: headerValue("Authorization", `Bearer ${key}`) } : {};
  }

  /** Throws DuebellError, or the reason of the request's signal. */
  async send(request: Request): Promise<Record<string, unknown>> {
    for (let tries = 1; ; tries++) {
      const answer = await this.#try(request);
      if (answer instanceof DuebellError) {
        if (tries > this.retries) throw answer;
      } else if (answer.status < 300 && isObject(answer.content)) {
        return answer.content;
      } else if (tries > this.retries || !PASSING_STATUSES.includes(answer.status)) {
        throw this.#refusal(answer);
      }
      const backoff = FIRST_PAUSE_SECONDS * 2 ** (tries - 1) * (0.8 + 0.4 * Math.random());
      const asked = answer instanceof DuebellError ? 0 : answer.retryAfter;
      await pause(Math.min(Math.max(backoff, asked), LONGEST_PAUSE_SECONDS), request.signal);
    }
  }

  async #try({
    method,
    target,
    headers,
    body,
    extraSeconds,
    signal,
  }: Request): Promise<Answer | DuebellError> {
    signal?.throwIfAborted();
    const seconds = this.timeoutSeconds + extraSeconds;
    const ending = new AbortController();
    const end = () => ending.abort(new Error(`no answer in ${seconds} s`));
    const timer = setTimeout(end, Math.min(seconds * 1000, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", end);
    try {
      const response = await fetch(this.url + target, {
        method,
        headers: { ...headers, ...this.#authorization },
        body,
        redirect: "manual",
        signal: ending.signal,
      });
      const retryAfter = Number(response.headers.get("retry-after")) || 0;
      return { status: response.status, retryAfter, content: decode(await response.text()) };
    } catch (error) {
      signal?.throwIfAborted();
      const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
      const detail = `Cannot reach Duebell at ${this.url} (${message || code}).`;
      return new DuebellError("unreachable", `${detail} Check the URL, and that it is running.`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
    }
  }

  #refusal({ status, content }: Answer): DuebellError {
    if (isObject(content) && typeof content.code === "string" && typeof content.detail === "string") {
      const { code, detail, errors } = content as Problem;
      return new DuebellError(code, detail, status, errors);
    }
    if (status === 413) {
      const detail = `A proxy at ${this.url} refused the request as too large. Raise its limit to 16 MiB.`;
      return new DuebellError("too_large", detail, status);
    }
    const detail = `${this.url} answered ${status}, and not as Duebell does. Check the URL and any proxy.`;
    return new DuebellError(
      PASSING_STATUSES.includes(status) ? "unavailable" : "bad_response",
      detail,
      status,
    );
  }
}

/** Ends early, and without an error, if the signal is aborted. */
export async function pause(seconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(seconds * 1000, undefined, { signal }).catch(() => {});
}

function serverUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw invalid(`The server's URL must be like ${DEFAULT_URL}, with no credentials or query.`);
  }
  return url.origin + url.pathname.replace(/(\/v1)?\/*$/, "");
}
