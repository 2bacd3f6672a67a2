// A shop that reminds each customer of a booking, and exports its bookings every night.

import { setTimeout as sleep } from "node:timers/promises";

import { Duebell, DuebellError, longJob, VerificationError, verify } from "duebell";
import express from "express";

const duebell = new Duebell();
const app = express();

// The signature covers the exact bytes, so this route comes before express.json().
app.post("/jobs", express.raw({ type: () => true }), (request, response) => {
  const delivery = verify(request.body, request.headers, process.env.DUEBELL_SECRET);
  switch (delivery.data?.job) {
    case "remind":
      // A call can come twice. Give delivery.id to your mail service as its idempotency key.
      console.log(`Reminder for booking ${delivery.data.booking}`);
      return response.sendStatus(204);
    case "export":
      longJob(delivery, exportBookings).catch(console.error);
      return response.sendStatus(202);
    default:
      return response.status(501).send("This app has no such job.");
  }
});

async function exportBookings(job) {
  for (let part = 1; part <= 3; part++) {
    await sleep(100, undefined, { signal: job.signal }); // stands in for the work
    job.message = `Exported ${part} of 3 parts`;
  }
}

app.use(express.json());

// The key makes this safe to repeat: a booking that moves takes its reminder along.
app.put("/bookings/:id", async (request, response) => {
  const { schedule } = await duebell.schedules.replace(`booking:${request.params.id}`, {
    at: request.body?.remindAt,
    endpoint: "shop",
    data: { job: "remind", booking: request.params.id },
  });
  response.json({ remindAt: schedule.nextRunAt });
});

app.delete("/bookings/:id", async (request, response) => {
  await duebell.schedules.delete(`booking:${request.params.id}`);
  response.sendStatus(204);
});

app.use((error, request, response, next) => {
  if (error instanceof VerificationError) return response.sendStatus(401);
  if (error instanceof DuebellError && [400, 404].includes(error.status)) {
    return response.status(error.status).json({ error: error.detail });
  }
  next(error);
});

const port = process.env.PORT ?? 3000;
app.listen(port, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`Listening on http://127.0.0.1:${port}`);
});
