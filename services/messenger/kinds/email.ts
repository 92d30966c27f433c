import { addAbortListener } from "node:events";
import { Readable } from "node:stream";
import { domainToASCII } from "node:url";
import type { EmailSettings } from "#proto/errand/channel/v1/channel_service";
import { endpointOf } from "#runtime/egress/network";
import { type Letter, signedBody } from "../letter.ts";
import { toHtml, toPlainText } from "../text/spans.ts";
import type { Wire } from "../wire/dialler.ts";
import { codeOf, quote, refused, type Setback, unavailable, unconfirmed } from "../wire/setback.ts";
import { demand, type Outlet } from "./outlet.ts";

export function emailOutlet(settings: EmailSettings): Outlet {
  const { to, user, password } = settings;
  const url = URL.parse(settings.url);
  demand(
    url && /^smtps?:$/.test(url.protocol) && url.hostname && URL.canParse(`https://${url.host}`),
    "Give the mail server as smtps://host, or as smtp://host:port for STARTTLS.",
    "url",
  );
  demand(
    !url.username && !url.password,
    "Give the user and the password apart from the URL.",
    "url",
  );
  demand(
    !user === !password,
    "Give both a user and a password, or neither.",
    user ? "password" : "user",
  );
  const from = settings.from || (/^[^\s@<>]+@[^\s@<>]+$/.test(user) ? user : to);
  return {
    url,
    destination: to,
    partsOf: (letter) => [
      async (wire) => submit(wire, url, { ...settings, from }, await compose(letter, from, to)),
    ],
  };
}

const domainOf = (address: string) => address.slice(address.lastIndexOf("@") + 1);

async function compose(letter: Letter, from: string, to: string): Promise<Buffer> {
  const { default: MailComposer } = await import("nodemailer/lib/mail-composer");
  const spans = signedBody(letter);
  return new MailComposer({
    from: { name: "Errand", address: from },
    to,
    subject: letter.heading,
    messageId: `<${letter.id}@${domainOf(from)}>`,
    date: letter.createdAt,
    headers: { "Auto-Submitted": "auto-generated" },
    text: toPlainText(spans),
    html: `<div dir="auto" style="font:16px/1.5 sans-serif;max-width:40em;white-space:pre-wrap">${toHtml(spans)}</div>`,
  })
    .compile()
    .build();
}

async function submit(wire: Wire, url: URL, settings: EmailSettings, mail: Buffer): Promise<void> {
  const { default: SMTPConnection } = await import("nodemailer/lib/smtp-connection");
  const { from, to, user, password: pass } = settings;
  const isSecured = url.protocol === "smtps:";
  const smtp = new SMTPConnection({
    connection: await wire.open(url),
    host: endpointOf(url).name,
    // The default greeting is [127.0.0.1] wherever the machine has no full name, and relays refuse that.
    name: domainToASCII(domainOf(from)),
    secure: isSecured,
    secured: isSecured,
    requireTLS: !wire.allowsCleartext(url),
    ignoreTLS: wire.allowsCleartext(url),
  });
  const step = (start: (done: (error?: Error | null) => void) => void) =>
    new Promise<void>((resolve, reject) => {
      smtp.on("error", reject);
      addAbortListener(wire.signal, reject);
      start((error) => (error ? reject(error) : resolve()));
    });
  let hasLeft = false;
  // Read only once the server has agreed to take the message.
  async function* content() {
    await wire.sending();
    hasLeft = true;
    yield mail;
  }
  try {
    await step((done) => smtp.connect(done));
    if (user) await step((done) => smtp.login({ user, pass }, done));
    await step((done) => smtp.send({ from, to }, Readable.from(content()), done));
    smtp.quit();
  } catch (error) {
    smtp.close();
    throw explain(error, url.host, hasLeft, pass);
  }
}

function explain(error: unknown, host: string, hasLeft: boolean, password: string): Setback {
  const { responseCode, response }: { responseCode?: number; response?: string } = Object(error);
  const code = codeOf(error);
  if (!responseCode && hasLeft) return unconfirmed(host);
  if (!responseCode) {
    return unavailable(
      `The session with ${host} failed (${code}). Check its port and certificate.`,
    );
  }
  // The answer to a sign-in can echo the password, encoded.
  const answer = `${host} answered ${responseCode}${code === "EAUTH" ? "" : quote(response, [password])}.`;
  if (responseCode < 500) return unavailable(answer);
  if (code === "ETLS") return refused(`${answer} It must offer STARTTLS.`);
  return refused(`${answer} Check the ${code === "EAUTH" ? "user and password" : "addresses"}.`);
}
