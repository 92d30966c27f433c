import type { NtfySettings } from "#proto/errand/channel/v1/channel_service";
import { toPlainText } from "../text/spans.ts";
import { type Measure, split } from "../text/split.ts";
import { post, setbackOf } from "../wire/post.ts";
import { quote } from "../wire/setback.ts";
import { demand, type Outlet, under } from "./outlet.ts";

/** A message may be 4,096 bytes, and older servers hold the whole JSON, title and link too, to that. */
const measure: Measure = {
  limit: 3000,
  size: (text) => Buffer.byteLength(JSON.stringify(text)) - 2,
  overhead: () => 0,
};

/** Publishes as JSON, which carries any script, where a header does not. The text is never Markdown. */
export function ntfyOutlet({ url: server, topic, token }: NtfySettings): Outlet {
  const url = under(server || "https://ntfy.sh", "");
  demand(/^[\w-]{1,64}$/.test(topic), "A topic is up to 64 letters, digits, - and _.", "topic");
  demand(/^[!-~]*$/.test(token), "That is not an ntfy access token. They start with tk_.", "token");
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  return {
    url,
    destination: url.origin,
    partsOf: ({ heading, body, url: click, urgent }) =>
      split([{ text: toPlainText(body) }], measure).map(
        (spans, index, { length }) =>
          async (wire) => {
            const message = {
              topic,
              title: length > 1 ? `${heading} (${index + 1}/${length})` : heading,
              message: toPlainText(spans),
              click,
              priority: urgent ? 4 : 3,
            };
            const reply = await post(wire, url, JSON.stringify(message), headers);
            if (reply.ok && reply.json.id) return;
            throw setbackOf(url, reply, quote(reply.json.error, [token, topic, url.password]));
          },
      ),
  };
}
