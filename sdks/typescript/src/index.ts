export { LosslessNumber } from "lossless-json";

export { Duebell, type DuebellOptions } from "./client.js";
export { DuebellError, VerificationError } from "./errors.js";
export type * from "./generated/types.js";
export { DoNotRetry, type Job, longJob, type LongJobOptions } from "./long-job.js";
export { type Delivery, readCall, verify } from "./verification.js";
