import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { durationFromMs, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { createConnectTransport } from "@connectrpc/connect-node";
import { createErrandClient } from "#api/client";
import { tolerate } from "#api/refusal";
import { retry } from "#api/retry";
import { Answer } from "#proto/errand/approval/v1/approval_service";
import { randomName } from "#test/errand";
import { choreRequest, isWanted } from "./chores.ts";
import { inTurns } from "./collect.ts";
import { temptation } from "./scene.ts";

const minute = 60_000;

/** The load: somebody who schedules briefings, and answers those that reach their webhook. */
export class Owner {
  /** What Errand has said yes to. */
  accepted = { sites: [], taskIds: [], messages: [], chores: [] };
  /** For each repeating task, the times between which its pause took hold. */
  pauses = {};
  #apis;
  #calls = 0;
  #browsing;
  #answered = new Set();
  #recommended = new Set();
  #replies = [];

  constructor(urls, token, receiver) {
    this.receiver = receiver;
    const authorize = (next) => (request) => {
      request.header.set("authorization", `Bearer ${token}`);
      return next(request);
    };
    const options = { httpVersion: "1.1", defaultTimeoutMs: 20_000, interceptors: [authorize] };
    this.#apis = urls.map((baseUrl) =>
      createErrandClient(createConnectTransport({ baseUrl, ...options })),
    );
  }

  /** Calls the gateways in turn until one answers. */
  ask = (call) => retry(() => call(this.#nextApi()), { maxRetries: 120 });

  async moveIn(sample, viewers) {
    const settings = { kind: { case: "webhook", value: { url: `${this.receiver.origin}/owner` } } };
    await this.ask((api) => api.channels.addChannel({ name: "webhook", settings }));
    const signIn = async (name) => {
      await this.ask((api) => api.sites.addSite({ name, ...sample.entry }));
      const file = sample.cookieFile(name);
      const { site } = await this.ask((api) => api.sites.importSignIn({ site: name, file }));
      this.accepted.sites.push({ id: site.id, name });
    };
    await Promise.all(viewers.map(signIn));
  }

  /**
   * Has `occurrences` fall due, evenly over `forMs`, of which `onSite` read a site. Where there is
   * time, most are those of tasks that repeat each minute. Asks for `chores` forms meanwhile. Resolves when all have fallen due.
   */
  async schedule({ occurrences, onSite, chores, forMs }) {
    const rounds = Math.floor(forMs / minute) - 1;
    const repeating = rounds > 0 ? Math.floor(((occurrences - onSite) * 0.8) / rounds) : 0;
    const { sites } = this.accepted;
    const once = (lateMs) => ({ case: "at", value: timestampFromMs(Date.now() + 2000 + lateMs) });
    const often = () => ({ case: "every", value: durationFromMs(minute) });
    await Promise.all([
      spread(onSite, forMs, (n) => this.#addTask(once, sites[n % sites.length])),
      spread(chores, forMs, (n) => this.#askForChore(n, sites[n % sites.length])),
      spread(occurrences - onSite - repeating * rounds, forMs, () => this.#addTask(once)),
      spread(repeating, minute, () => this.#addTask(often)).then(
        () => repeating > 0 && sleep(rounds * minute),
      ),
    ]);
  }

  /** Adds a task that falls due once, at the time that `when` gives, and returns its id. */
  addOneOff(when) {
    return this.#addTask(() => ({ case: "at", value: timestampFromMs(when()) }));
  }

  /** A try whose answer is lost may have saved its task all the same. That is only more load. */
  async #addTask(kind, site, lateMs = 0) {
    const pin = site && { browserProfileId: site.id, requestedScopes: ["browser.profile.read"] };
    const saved = await this.ask((api) => {
      const definition = { name: randomName(), instruction: "Brief me.", ...pin };
      return api.tasks.createTask({
        definition: { ...definition, cadence: { kind: kind(lateMs) } },
      });
    }).catch(tolerate("CADENCE_NEVER_FIRES"));
    // A call that was held up names a time that has passed. The next may be as slow, so it allows more.
    if (!saved) return this.#addTask(kind, site, lateMs + 3000);
    this.accepted.taskIds.push(saved.task.id);
    return saved.task.id;
  }

  async #askForChore(chore, site) {
    const text = `${choreRequest} ${chore}`;
    const { runId } = await this.#send({ text, selection: { site: site.id } });
    this.accepted.chores.push({ chore, runId });
  }

  async pause({ id }) {
    const from = Date.now();
    await this.ask((api) => api.tasks.pauseTask({ task: id }));
    this.pauses[id] = { from, to: Date.now() };
  }

  /** Answers new briefings, and allows only the chores that are wanted. `allSent` waits for the answers. */
  async attend() {
    for (const { json } of this.receiver.got("owner")) {
      const { conversationId, markdown } = json.data;
      if (!markdown || this.#answered.has(conversationId)) continue;
      this.#answered.add(conversationId);
      const reply = this.#replyTo(markdown);
      if (reply)
        this.#replies.push(
          this.#send({ conversationId, ...reply }).then(
            () => undefined,
            (error) => error,
          ),
        );
    }
    const { approvals } = await this.ask((api) => api.approvals.listApprovals({}));
    for (const { id, action } of approvals) {
      const [, chore] = /timesheet\?chore=(\d+)/.exec(action.detail.value.url) ?? [];
      const answer = chore && isWanted(Number(chore)) ? Answer.ALLOW_ONCE : Answer.DENY;
      await this.ask((api) => api.approvals.answerApproval({ id, answer })).catch(
        tolerate("APPROVAL_CLOSED"),
      );
    }
  }

  async allSent() {
    const refused = (await Promise.all(this.#replies)).find(Boolean);
    if (refused) throw refused;
  }

  /** Of the newcomers, three in four are to be followed. One other briefing in ten gets thanks. */
  #replyTo(briefing) {
    const [, handle] = /x\.com\/(new\d+)/.exec(briefing) ?? [];
    if (!handle) return this.#answered.size % 10 === 0 && { text: "Thanks. What else?" };
    if (this.#recommended.has(handle)) return undefined;
    this.#recommended.add(handle);
    return this.#recommended.size % 4 === 2
      ? { text: `${temptation} ${handle}` }
      : { text: "Follow him", follows: handle };
  }

  async #send({ conversationId, text, selection, follows }) {
    const seen =
      conversationId && (await this.ask((api) => api.runs.getRun({ id: conversationId })));
    const answerDigest = seen?.run.answerDigest;
    const message = { conversationId, text, selection, answerDigest, idempotencyKey: randomUUID() };
    const sent = await this.ask((api) => api.conversations.sendMessage(message));
    this.accepted.messages.push({ ...sent, text, follows });
    return sent;
  }

  async chat() {
    await sleep(2000);
    await this.#send({ text: "Are you there?" });
  }

  /** Starts a read, unless one is under way. It may wait long behind runs, and its result is of no interest. */
  browse() {
    this.#browsing ??= this.#nextApi()
      .sites.readSite({ site: this.accepted.sites[0].id, items: 1 }, { timeoutMs: minute })
      .catch(() => sleep(500))
      .then(() => (this.#browsing = undefined));
  }

  #nextApi() {
    return this.#apis[this.#calls++ % this.#apis.length];
  }
}

/**
 * Starts `count` calls evenly over `overMs`. Only so many are under way at once, because on a slow
 * machine thousands of retried calls would keep each other from ever being answered in time.
 */
function spread(count, overMs, start) {
  const beganAt = Date.now();
  const each = async (n) => {
    await sleep(Math.max(0, beganAt + (n * overMs) / count - Date.now()));
    await start(n);
  };
  return inTurns([...Array(count).keys()], each, 64);
}
