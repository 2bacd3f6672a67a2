// Compiled against the installed package, and never run.

import { Duebell, DuebellError, type OccurrenceDocument, verify } from "duebell";
import type { IncomingMessage } from "node:http";

declare const duebell: Duebell;
declare const request: IncomingMessage;

const { schedule, result } = await duebell.schedules.replace("a", {
  at: new Date(),
  dryRun: true,
  ifMatch: "x",
});
result satisfies "created" | "replaced" | "unchanged";
await duebell.schedules.update(schedule!.id, {
  description: null,
  retry: { maxAttempts: 3 },
  data: { id: 1n },
});
await duebell.schedules.cancel("a");
for await (const occurrence of duebell.occurrences.list({ state: ["due"], from: new Date() })) {
  occurrence satisfies OccurrenceDocument;
  // @ts-expect-error an answer has only the API's fields
  occurrence.planned_for;
}
verify(Buffer.from(""), request.headers, process.env.DUEBELL_SECRET).plannedFor satisfies string | undefined;

// @ts-expect-error a misspelt field
await duebell.schedules.create({ cron: "@daily", timezone: "UTC" });
// @ts-expect-error a value that the API lacks
duebell.occurrences.list({ state: ["done"] });
// @ts-expect-error the key is missing
await duebell.schedules.replace({ cron: "@daily" });
// @ts-expect-error a required field is missing
await duebell.clock.advance();
// @ts-expect-error this operation takes no If-Match
await duebell.endpoints.pause("a", { ifMatch: "x" });
// @ts-expect-error it can be null
schedule.nextRunAt.length;
// @ts-expect-error there is no such code
(error: DuebellError) => error.code === "notFound";
