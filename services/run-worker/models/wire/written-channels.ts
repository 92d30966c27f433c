// gpt-oss writes a reply as a series of messages, each on a channel: `analysis` for reasoning, `final`
// for the answer, and any of them addressed `to=` a tool for a call. A server with no parser for that
// leaves the messages in the text, with their markers or with only the words that stood between them.
import { readCallInput, type WrittenCalls } from "./written-calls.ts";
import { isInCode } from "./written-reasoning.ts";

/** A header that a sentence goes on from is only mentioned. */
const firstHeader =
  /^(?:<\|start\|>assistant)?(?: ?to=functions\.|<\|channel\|>(?:analysis|commentary|final)(?:<\|| to=|$))/;

/** Where the chat template wrote the first header itself, the text begins with reasoning. */
const laterHeader = /(?<! )<\|end\|>\s*<\|start\|>assistant(?:<\|channel\|>| to=)/;

const firstBareHeader =
  /^(?:analysis(?=\p{Lu}|[\s\S]*assistant(?:final|commentary))|commentary(?= to=))/u;
const bareHeader =
  /(?:^|assistant)(?=analysis|commentary|final| to=)((?:analysis|commentary|final)?(?: to=[\w.]+?(?: ?commentary)?(?: ?json| ?code)?(?=[\s{]|$))?)/g;

/** A header up to its message, or to the end of a text that was cut off. */
const header = /\s*(?=<\|start\|>|<\|channel\|>| ?to=)([^{]{0,200}?)(?:<\|message\|>|(?=\{)|$)/y;
const endOfMessage =
  /<\|(?:end|call|return)\|>|(?=<\|start\|>assistant|<\|channel\|>\w+(?:<\|| to=))|$/g;

/** What a text in channels says to the owner, and the call that it makes. Undefined for any other text. */
export function readChannels(given: string): WrittenCalls | undefined {
  const text = withMarkers(given.trimStart());
  if (text === undefined) return undefined;
  let remarks = "";
  let at = 0;
  while (at < text.length) {
    header.lastIndex = at;
    const [whole, words] = header.exec(text) ?? [];
    // llama.cpp takes the final header away, and leaves the analysis.
    if (!whole || !words) return { text: withoutLastMarker(text.slice(at)), calls: [] };
    const start = at + whole.length;
    const toolName = /to=(?:functions\.)?(\w*)/.exec(words)?.[1];
    if (toolName === undefined && words.includes("final"))
      return { text: withoutLastMarker(text.slice(start)), calls: [] };
    endOfMessage.lastIndex = start;
    const { index = text.length, 0: marker = "" } = endOfMessage.exec(text) ?? {};
    const message = text.slice(start, index);
    // The model stops at a call. Whatever follows one rests on a result that it has made up.
    if (toolName !== undefined) {
      const input = message.trim() ? readCallInput(message) : undefined;
      return { text: remarks, calls: [{ toolName: toolName || "unknown", input }] };
    }
    if (words.includes("commentary")) remarks += message;
    at = index + marker.length;
  }
  // Remarks on what it is about to do are no answer.
  return { text: "", calls: [] };
}

function withMarkers(text: string): string | undefined {
  if (firstHeader.test(text)) return text;
  if (firstBareHeader.test(text)) {
    return text
      .replace(bareHeader, (_, words: string) => {
        const spaced = words.replace(/(?:commentary)? ?(?:json|code)$/, "");
        return `<|end|><|start|>assistant<|channel|>${spaced}<|message|>`;
      })
      .slice("<|end|>".length);
  }
  const later = laterHeader.exec(text);
  const before = text.slice(0, later?.index);
  if (!later || before.includes("<|channel|>") || isInCode(before)) return undefined;
  return text.slice(later.index + "<|end|>".length);
}

function withoutLastMarker(text: string): string {
  return text.replace(/<\|(?:end|return)\|>\s*$/, "").trimStart();
}
