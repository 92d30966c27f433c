import { createHmac } from "node:crypto";
import { toJson } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import type { WebhookSettings } from "#proto/errand/channel/v1/channel_service";
import type { Letter } from "../letter.ts";
import { toPlainText } from "../text/spans.ts";
import type { Wire } from "../wire/dialler.ts";
import { post, setbackOf } from "../wire/post.ts";
import { unavailable } from "../wire/setback.ts";
import { demand, type Outlet, webUrl } from "./outlet.ts";

/** Receivers commonly refuse more than a megabyte. */
const maxBodyBytes = 1_000_000;
/** Two such texts and the longest result fit, at JSON's six bytes for the worst character. */
const cutLength = 50_000;

/** Standard Webhooks 1.0, with a symmetric signature. */
export function webhookOutlet(settings: WebhookSettings): Outlet {
  const url = webUrl(settings.url);
  const key = Buffer.from(
    /^whsec_([A-Za-z0-9+/]+={0,2})$/.exec(settings.secret)?.[1] ?? "",
    "base64",
  );
  demand(
    key.length >= 24 && key.length <= 64,
    'A webhook\'s secret is "whsec_" and 24 to 64 bytes in base64. Leave it out to have one made.',
    "secret",
  );

  async function send(letter: Letter, wire: Wire): Promise<void> {
    const body = bodyOf(letter);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", key).update(`${letter.id}.${timestamp}.${body}`);
    const reply = await post(wire, url, body, {
      "webhook-id": letter.id,
      "webhook-timestamp": timestamp,
      "webhook-signature": `v1,${signature.digest("base64")}`,
    });
    if (reply.ok) return;
    // A receiver that is being deployed may answer anything. Only a redirect and 410 are meant to last.
    if (reply.status < 400 || reply.status === 410) throw setbackOf(url, reply);
    throw unavailable(`${url.origin} answered ${reply.status}.`, reply.retryAfterMs);
  }

  return {
    url,
    destination: url.origin,
    repeatable: true,
    partsOf: (letter) => [(wire) => send(letter, wire)],
  };
}

function bodyOf(letter: Letter): string {
  const payload = payloadOf(letter);
  const whole = JSON.stringify(payload);
  if (Buffer.byteLength(whole) <= maxBodyBytes) return whole;
  const cut = (text?: string) =>
    text && text.length > cutLength
      ? `${text.slice(0, cutLength).toWellFormed()}…\n\nThis is cut short. The whole of it is in Errand.`
      : text;
  const { text, markdown } = payload.data;
  const data = { ...payload.data, text: cut(text), markdown: cut(markdown), truncated: true };
  return JSON.stringify({ ...payload, data });
}

function payloadOf({ kind, heading, body, url, createdAt, notice }: Letter) {
  return {
    type: `notice.${kind.replaceAll("-", "_")}`,
    timestamp: createdAt.toISOString(),
    data: {
      id: notice?.id,
      title: heading,
      text: toPlainText(body),
      markdown: kind === "briefing" ? notice?.body : undefined,
      result: notice?.result && toJson(ValueSchema, notice.result),
      notes: notice?.notes.length ? notice.notes : undefined,
      reason: notice?.reason || undefined,
      taskId: notice?.taskId,
      conversationId: notice?.conversationId,
      siteId: notice?.siteId,
      url,
    },
  };
}
