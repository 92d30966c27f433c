// The real things and real runs that a home's history is copied from.
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { until } from "#test/errand";
import { call, lastResult, say } from "#test/mock-model";
import { addSavedFile } from "#test/saved-file";
import { refIn } from "#test/staged-site";

/** A site that signs in whoever visits it. */
export const plainHost = "plain.example";

export const prompts = {
  briefing: "Brief me on compilers.",
  failing: "Brief me on a day when the provider refuses.",
  routine: "Open the Following tab.",
  watch: "Tell me when the price changes.",
  note: "Write a note.",
  talk: "What do you make of that?",
};

const paragraph = "A new register allocator cuts compile times, and its author explains how. ";

const turnsFor = {
  [prompts.briefing]: [
    () => call("read_site", { items: 100 }),
    (request) => {
      const ref = /@Ada_Quill\[(\d+)\]/.exec(lastResult(request))?.[1];
      const points = Array.from({ length: 10 }, (_, n) => `${n + 1}. ${paragraph.repeat(2)}`);
      return say(`${points.join("\n")}\n\n${ref ? `Follow [Ada](${ref}).` : ""}`);
    },
  ],
  [prompts.failing]: [() => ({ error: { message: "Refused." }, status: 400 })],
  [prompts.routine]: [
    () => call("read_site", { items: 5 }),
    (request) =>
      call("act_on_page", { action: "click", ref: refIn(lastResult(request), "Following") }),
  ],
  // The two probes of a model's test.
  "Call report_number": [() => call("report_number", { value: 7 })],
  "Reply with both codes.": [
    ({ messages }) => say(JSON.stringify(messages).match(/\d{6}/g).join()),
  ],
  [prompts.watch]: [() => say("The price is 48.")],
  [prompts.note]: [() => call("write_file", { path: "note.md", text: paragraph })],
};

function respond(request) {
  const { messages } = request;
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const text = JSON.stringify(messages[asked].content);
  const turns = Object.entries(turnsFor).find(([prompt]) => text.includes(prompt))?.[1];
  const taken = messages.slice(asked).filter(({ role }) => role === "assistant").length;
  return turns?.[taken]?.(request) ?? say(paragraph.repeat(5));
}

function servePlainSite({ overrides }) {
  overrides.set(`https://${plainHost}/basic`, ({ headers }) =>
    headers.has("authorization")
      ? new Response(paragraph)
      : new Response("No", { status: 401, headers: { "www-authenticate": "Basic" } }),
  );
  overrides.set(`https://${plainHost}/`, ({ headers }) => {
    const control = headers.has("cookie") ? "<button>Sign out</button>" : "";
    return new Response(`<title>Plain</title>${control}<p>${paragraph.repeat(10)}</p>`, {
      headers: { "content-type": "text/html", "set-cookie": "session=1; Secure; Max-Age=3600" },
    });
  });
}

export async function furnish({ errand, api, receiver }, size) {
  errand.model.answerWith(respond);
  servePlainSite(errand.sample);
  errand.setPrincipal({ principal: "guest" });
  const site = await errand.addSignedInSite("x");
  const { project } = await api.projects.addProject({ name: "notes" });
  const file = await addSavedFile(errand, project, paragraph);
  const hook = { kind: { case: "webhook", value: { url: `${receiver.origin}/hook` } } };
  await api.channels.addChannel({ name: "hook", settings: hook });

  // Daily, and half a day away, so that none falls due meanwhile.
  const cron = `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;
  const cadence = { kind: { case: "cron", value: cron }, timeZone: "UTC" };
  const tasks = [];
  while (tasks.length < size.tasks) {
    const instruction = [prompts.briefing, prompts.failing][tasks.length] ?? prompts.briefing;
    const name = `briefing-${tasks.length}`;
    tasks.push(await errand.addTask({ name, instruction, site, cadence }));
  }

  const succeeded = (run) => {
    if (run.outcome.failure) throw new Error(`${run.prompt} ${run.outcome.failure.message}`);
    return run;
  };
  async function send(message, answer = undefined) {
    const { runId } = await api.conversations.sendMessage(message);
    if (answer)
      await api.approvals.answerApproval({ id: (await errand.approvalOf(runId)).id, answer });
    return succeeded(await errand.endOf(runId));
  }
  const failure = (await errand.runTask(tasks[1])).run;
  const followed = succeeded((await errand.runTask(tasks[2])).run);
  const { conversationId, answerDigest } = followed;
  await send({ conversationId, answerDigest, text: "Follow him" });
  const briefing = succeeded((await errand.runTask(tasks[0])).run);
  const chat = await send(
    { text: prompts.routine, selection: { site: "x" } },
    Answer.ALLOW_ROUTINE,
  );
  const talk = await send({ text: prompts.talk });
  const [delivery] = await until(async () => {
    const { deliveries } = await api.channels.listDeliveries({ channel: "hook" });
    return deliveries[0]?.finishedAt && deliveries;
  });
  return {
    site,
    hook,
    file,
    tasks,
    task: tasks[0],
    briefing,
    failure,
    followed,
    chat,
    talk,
    delivery,
  };
}
