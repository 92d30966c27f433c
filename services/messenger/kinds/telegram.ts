import type { TelegramSettings } from "#proto/errand/channel/v1/channel_service";
import type { Letter } from "../letter.ts";
import type { Span } from "../text/spans.ts";
import { split } from "../text/split.ts";
import { openBotApi } from "./bot-api.ts";
import { demand, type Outlet } from "./outlet.ts";
import { defuse, linkSpan, measure, messageOf } from "./telegram-text.ts";

/** A one-way channel. One that names no chat is paired, and is in `telegram/`. */
export function telegramOutlet(settings: TelegramSettings): Outlet {
  const { chat } = settings;
  const api = openBotApi(settings);
  demand(
    /^(-?\d+|@\w+)$/.test(chat),
    "Give the chat's number, or a public channel's @name.",
    "chat",
  );
  return {
    url: api.url,
    destination: `chat ${chat}`,
    partsOf: (letter) =>
      split(spansOf(letter), measure).map((spans, index) => async (wire) => {
        await api.call(wire, "sendMessage", {
          chat_id: chat,
          ...messageOf(spans),
          disable_notification: index > 0,
        });
      }),
  };
}

function spansOf({ heading, body, url }: Letter): Span[] {
  return [
    ...defuse({ text: heading, style: "bold" }),
    { text: "\n\n" },
    ...body.flatMap(defuse),
    linkSpan(url),
  ];
}
