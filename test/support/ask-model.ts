import { knownThinkingLevels } from "../../services/run-worker/models/known-models.ts";
import { callModel, say } from "../../services/run-worker/models/wire/call-model.ts";
import { openModel } from "../../services/run-worker/models/wire/open-model.ts";
import { createTransport } from "../../services/run-worker/models/wire/transport.ts";

export const providerSettings = {
  ERRAND_MODEL_ORIGINS: [],
  ERRAND_MODEL_LOOPBACK: "allow",
  ERRAND_MODEL_STALL_SECONDS: 60,
};

/** One call through the run-worker's wire code, to the server at `options.url`. */
export async function askModel(protocol, modelId, options) {
  const { levels, url, overrides, timeLeftMs = 60_000, draft, workspaceId, ...call } = options;
  const thinkingLevels = levels ?? knownThinkingLevels(protocol, modelId);
  const link = await openModel(
    {
      model: { providerId: "p", modelId, thinkingLevels },
      source: {
        protocol,
        url: `${url}/v1`,
        workspaceId,
        fromEnvironment: false,
        key: () => "secret",
      },
    },
    createTransport({ ...providerSettings, ...overrides }),
  );
  return callModel(
    link,
    { prompt: [say("user", "Hi")], tools: [], thinking: 0, maxOutputTokens: 64_000, ...call },
    { signal: new AbortController().signal, timeLeftMs: () => timeLeftMs, draft },
  );
}

/** Keeps a draft as it stands `now`, and everything that it `ever` held. */
export function recordDraft() {
  return {
    now: "",
    ever: "",
    add(text) {
      this.now += text;
      this.ever += text;
    },
    clear() {
      this.now = "";
    },
  };
}
