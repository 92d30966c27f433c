import { nextStep } from "#api/next-step";
import type { TelegramSettings } from "#proto/errand/channel/v1/channel_service";
import type { Wire } from "../wire/dialler.ts";
import { post, type Reply, setbackOf } from "../wire/post.ts";
import { quote, refused, Setback } from "../wire/setback.ts";
import { demand, under } from "./outlet.ts";

/** Telegram's refusal of a call. It tells one cause from another only by its words. */
export class BotApiError extends Setback {
  constructor(
    { failure, retryAfterMs }: Setback,
    readonly status: number,
    readonly description: string,
  ) {
    super(failure, retryAfterMs);
  }
}

export type BotApi = ReturnType<typeof openBotApi>;

export function openBotApi({ url: server, token }: TelegramSettings) {
  demand(
    /^\d+:[\w-]+$/.test(token),
    "That is not a bot's token. @BotFather gives one like 123456:ABC-def.",
    "token",
  );
  const urlOf = (method: string) =>
    under(server || "https://api.telegram.org", `bot${token}/${method}`);
  const url = urlOf("");

  function explain(reply: Reply): Setback {
    const { retry_after: seconds, migrate_to_chat_id: movedTo } = Object(reply.json.parameters);
    if (Number.isInteger(movedTo)) {
      return refused(
        `The group has become a supergroup. Add the channel again, for the chat ${movedTo}.`,
        nextStep("CHANGE_CHAT", String(movedTo)),
      );
    }
    const retryAfterMs = Math.max(reply.retryAfterMs, (Number(seconds) || 0) * 1000);
    const words = quote(reply.json.description, [token.replace(/^\d+:/, ""), url.password]);
    return new BotApiError(setbackOf(url, { ...reply, retryAfterMs }, words), reply.status, words);
  }

  return {
    url,
    /** Returns the method's result, or throws a Setback. */
    async call(wire: Wire, method: string, parameters: object): Promise<unknown> {
      const { body, type } = await encode(parameters);
      const reply = await post(wire, urlOf(method), body, { "content-type": type });
      if (reply.ok && reply.json.ok === true) return reply.json.result;
      throw explain(reply);
    },
  };
}

async function encode(parameters: object) {
  // The first mention of FormData loads Node's whole fetch, so it is kept for a call that has a file.
  if (!Object.values(parameters).some((value) => value instanceof Uint8Array))
    return { body: JSON.stringify(parameters), type: "application/json" };
  const form = new FormData();
  for (const [name, value] of Object.entries(parameters)) {
    if (value instanceof Uint8Array) form.set(name, new Blob([Buffer.from(value)]), `${name}.jpg`);
    else form.set(name, String(value));
  }
  const encoded = new Response(form);
  return {
    body: Buffer.from(await encoded.arrayBuffer()),
    type: encoded.headers.get("content-type") ?? "",
  };
}
