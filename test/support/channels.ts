import { writeFileSync } from "node:fs";
import { createAuthority } from "../../deploy/errand/local/certificates.ts";
import { prepareErrand, randomName, until } from "./errand.ts";
import { say } from "./mock-model.ts";
import { startHttpReceiver, startMailReceiver } from "./receivers.ts";

export const botToken = "123456:bot-secret_AAA";
export const password = "mail-secret-123";

/** The stack, with an HTTP receiver and four kinds of mail server that it is allowed to reach. */
export async function startErrandWithReceivers() {
  const authority = await createAuthority("Receivers");
  const certificate = await authority.issue("mail.example", "tls.example", "hooks.example");
  const http = await startHttpReceiver();
  const https = await startHttpReceiver(certificate);
  const mail = {
    starttls: await startMailReceiver({ ...certificate, password }),
    tls: await startMailReceiver({ ...certificate, secure: true }),
    relay: await startMailReceiver({ disabledCommands: ["STARTTLS"] }),
    clear: await startMailReceiver({ disabledCommands: ["STARTTLS"] }),
  };
  const errand = await prepareErrand();
  const caFile = errand.home.path("receivers-ca.pem");
  writeFileSync(caFile, authority.certificate);
  const { ERRAND_HOSTS, ERRAND_PRIVATE_ORIGINS } = errand.sample.environment;
  await errand.up({
    NODE_EXTRA_CA_CERTS: caFile,
    ERRAND_TAKEOVER_SECONDS: "4",
    ERRAND_HOSTS: `hooks.example=127.0.0.1:${https.port},misnamed.example=127.0.0.1:${https.port},mail.example=127.0.0.1:${mail.starttls.port},tls.example=127.0.0.1:${mail.tls.port},other.example=127.0.0.1:${mail.tls.port},${ERRAND_HOSTS}`,
    ERRAND_PRIVATE_ORIGINS: [
      ERRAND_PRIVATE_ORIGINS,
      http.origin,
      "https://hooks.example",
      "https://misnamed.example",
      "https://mail.example:587",
      "https://other.example:465",
      "https://tls.example:465",
      `http://127.0.0.1:${mail.relay.port}`,
      `https://127.0.0.1:${mail.clear.port}`,
    ].join(),
  });
  async function close() {
    await errand.close();
    for (const receiver of [http, https, ...Object.values(mail)]) receiver.close();
  }
  /** Runs a new task whose model gives this answer. */
  async function brief(answer, definition) {
    errand.model.script(say(answer));
    return (await errand.runTask(await errand.addTask(definition))).run;
  }
  async function removeChannels() {
    for (const { id } of (await errand.api.channels.listChannels({})).channels)
      await errand.api.channels.removeChannel({ channel: id });
  }
  const addChannel = (kind, value) => addTestChannel(errand, http, kind, value);
  return { errand, http, https, mail, addChannel, brief, removeChannels, close };
}

/** Waits until the messenger has taken in every notice that has been raised. */
function untilForwarded(errand) {
  const onTheirWay = `
    select from errand_run_worker.outbox where topic = 'notices-for-channels' union all
    select from errand_consent.outbox where topic = 'waits-for-channels'`;
  return until(async () => (await errand.sql(onTheirWay)).length === 0);
}

/** Adds a channel that leads to a receiver, and returns it with ways to script and watch it. */
export async function addTestChannel(errand, http, kind, value = {}) {
  const name = randomName();
  const defaults = {
    telegram: { token: botToken, chat: "-100" },
    email: { url: "smtp://mail.example", to: "me@mail.example" },
  };
  const { channel, generatedSecret } = await errand.api.channels.addChannel({
    name,
    settings: {
      kind: { case: kind, value: { url: `${http.origin}/${name}`, ...defaults[kind], ...value } },
    },
  });
  const deliveries = async () => {
    await untilForwarded(errand);
    return (await errand.api.channels.listDeliveries({ channel: name })).deliveries;
  };
  return {
    ...channel,
    generatedSecret,
    deliveries,
    got: () => http.got(name),
    script: (...answers) => http.script(name, ...answers),
    /** Its newest delivery, once that has ended. */
    ending: () => until(() => deliveries().then(([newest]) => newest?.finishedAt && newest)),
    test: () => errand.api.channels.testChannel({ channel: name }),
  };
}
