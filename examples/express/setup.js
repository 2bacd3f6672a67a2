// Tells Duebell where the app is and what to run each night, and prints the signing secret.
// Run it again, and it prints a new secret.

import { Duebell } from "duebell";

const duebell = new Duebell();
const url = `http://127.0.0.1:${process.env.PORT ?? 3000}/jobs`;

const { secret } = await duebell.endpoints.create({ name: "shop", url }).catch(async (error) => {
  if (error.code !== "state_conflict") throw error;
  await duebell.endpoints.update("shop", { url });
  return duebell.endpoints.rotateSecret("shop");
});

await duebell.schedules.replace("nightly-export", {
  cron: "0 3 * * *",
  timeZone: "Europe/London",
  endpoint: "shop",
  data: { job: "export" },
  delivery: { completion: "callback", heartbeatSeconds: 60 },
});

console.log(secret);
