import { LLMock } from "@copilotkit/aimock";

/** A model behind the real Anthropic and OpenAI wire protocols, on loopback. */
export async function startMockModel() {
  const server = new LLMock({ port: 0, host: "127.0.0.1" });
  const url = await server.start();
  /** Each request in OpenAI's chat form, whichever protocol it came by. */
  const requests = [];
  let respond = (_request) => say("Done.");
  server.on({ predicate: () => true }, async (request) => {
    requests.push(request);
    return { usage: { input_tokens: 100, output_tokens: 10 }, ...(await respond(request)) };
  });
  return {
    url,
    server,
    requests,
    environment: { ANTHROPIC_API_KEY: "test-anthropic-key", ANTHROPIC_BASE_URL: `${url}/v1` },
    /** Answers by a function of the request, and forgets earlier requests. */
    answerWith(responder) {
      requests.length = 0;
      respond = responder;
    },
    /** Gives each run these turns in order. A turn is a response, or a function of the request. */
    script(...turns) {
      this.answerWith((request) => {
        const roles = request.messages.map(({ role }) => role);
        const taken = roles.slice(roles.lastIndexOf("user")).filter((role) => role === "assistant");
        const turn = turns[taken.length] ?? say("Done.");
        return typeof turn === "function" ? turn(request) : turn;
      });
    },
    /** Keeps runs open, in their first model call, until the returned function is called. */
    hold() {
      let release;
      const gate = new Promise((resolve) => (release = resolve));
      this.script(() => gate.then(() => say("Done.")));
      return release;
    },
    close: () => server.stop(),
  };
}

export const say = (content) => ({ content });

export const call = (name, input = {}) => ({
  toolCalls: [{ name, arguments: JSON.stringify(input) }],
});

/** The texts of all tool results in a request, in order. */
export const resultsOf = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === "tool" ? content : []));

/** The text of the last tool result in a request, or else the entry pages that came with the instruction. */
export const lastResult = ({ messages }) =>
  messages.findLast(({ role }) => role === "tool")?.content ??
  /<untrusted url=.*/s.exec(messages.findLast(({ role }) => role === "user").content)?.[0];
