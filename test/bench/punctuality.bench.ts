// How soon the model is called: for one task on an idle stack, and for an owner's messages in a burst of tasks.
import { setTimeout as sleep } from "node:timers/promises";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { say } from "#test/mock-model";
import { soon, storeDue, withTenants } from "./due/tasks.ts";
import { summary } from "./measure.ts";

const singles = Number(process.env.BENCH_SINGLES ?? 200);
const count = Number(process.env.BENCH_DUE ?? 10_000);
const tenants = Number(process.env.BENCH_TENANTS ?? 1);
const messages = count / 200;

/** Returns the way to wait for a prompt: it resolves to the time at which the model was given it. */
function listen({ model }) {
  const awaited = new Map();
  model.answerWith(({ messages }) => {
    awaited.get(messages.at(-1).content)?.(Date.now());
    model.requests.length = 0;
    return say("Done.");
  });
  return (prompt) => new Promise((resolve) => awaited.set(prompt, resolve));
}

/** A lateness below zero would be a run that came early. */
async function timeSingles(errand) {
  const arrivalOf = listen(errand);
  const samples = [];
  for (let index = 0; index <= singles; index++) {
    const instruction = `Single ${index}`;
    const dueAt = Date.now() + 400;
    const arrival = arrivalOf(instruction);
    const kind = { case: "at", value: timestampFromMs(dueAt) };
    await errand.addTask({ instruction, cadence: { kind } });
    samples.push((await arrival) - dueAt);
    await sleep(100);
  }
  const [first, ...others] = samples;
  return { "first after a start": summary([first]), "one due, idle stack": summary(others) };
}

async function timeBurst(errand) {
  const arrivalOf = listen(errand);
  const dueAt = soon(count);
  await storeDue(errand, { count, tenants, dueAt });
  await sleep(dueAt - Date.now());
  const sending = [];
  for (let index = 0; index < messages; index++) {
    const text = `Message ${index}`;
    const sentAt = Date.now();
    const arrival = arrivalOf(text);
    const sent = errand.api.conversations.sendMessage({
      text,
      idempotencyKey: crypto.randomUUID(),
    });
    sending.push(sent.then(async () => (await arrival) - sentAt));
    await sleep(250);
  }
  const waits = await Promise.all(sending);
  return { "a message in the burst": summary(waits) };
}

await withTenants(tenants, async (errand) => {
  await errand.api.models.setDefaults({ dailyCostCapUsd: 1000 });
  const rows = { ...(await timeSingles(errand)), ...(await timeBurst(errand)) };
  console.log("Until the model is called, in ms");
  console.table(rows);
});
