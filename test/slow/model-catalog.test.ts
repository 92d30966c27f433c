import { afterAll, beforeAll, expect, test } from "vitest";
import { reasonOf, runCli, startErrand } from "#test/errand";
import { chat, startWireServer } from "#test/wire-server";

let errand;
let wire;
let models;
beforeAll(async () => {
  [errand, wire] = await Promise.all([startErrand(), startWireServer()]);
  models = errand.api.models;
  await models.addProvider({ id: "own", url: wire.url, modelIds: ["big", "small"] });
  await models.updateModel({ model: "own/big", settings: { contextWindow: 100_000 } });
});
afterAll(() => {
  wire.close();
  return errand.close();
});

const big = { providerId: "own", modelId: "big" };

test("lists the models of a key in the environment, with windows and prices", async () => {
  const { stdout } = await errand.cli("model", "list");
  expect(stdout).toMatch(/anthropic\/claude-sonnet-5 +1000000 +2 \/ 10 .* default/);
  expect(stdout).toMatch(/own\/small +4096 \(assumed\) +unknown/);
  expect(stdout).toMatch(/builtin\/digest .* not a language model/);
});

test("adds Ollama in one command, with the windows that it really serves", async () => {
  const info = { "general.architecture": "x", "x.context_length": 131_072 };
  const shown = {
    "plain:1b": { capabilities: ["completion", "thinking"], model_info: info },
    "wide:8b": { capabilities: ["completion"], model_info: info, parameters: "num_ctx   32768" },
    embed: { capabilities: ["embedding"] },
  };
  wire.answerWith(({ path, body }) => ({
    json: {
      "/api/tags": { models: Object.keys(shown).map((name) => ({ name })) },
      "/api/show": shown[body.model],
      "/api/ps": { models: [{ name: "plain:1b", context_length: 8192 }] },
    }[path],
  }));
  const { json } = await errand.cli("model", "add", "ollama", "--url", wire.url, "--json");
  expect(json.models).toMatchObject([
    {
      modelId: "plain:1b",
      contextWindow: 8192,
      thinkingLevels: ["off", "low", "medium", "high"],
    },
    { modelId: "wide:8b", contextWindow: 32_768, thinkingLevels: [] },
  ]);
});

test("a new key with a named model leaves a provider all of its maker's models", async () => {
  const namesAfter = async (request) =>
    (await models.addProvider({ id: "openai", url: wire.url, ...request })).models.map(
      ({ modelId }) => modelId,
    );
  const before = await namesAfter({ key: "first-key" });
  expect(before).toContain("gpt-5.4");
  expect(await namesAfter({ key: "second-key", modelIds: ["ft:mine"] })).toEqual([
    ...before,
    "ft:mine",
  ]);
  await expect(namesAfter({ modelIds: ["a", "a"] })).rejects.toThrow("Give each one only once.");
  await models.removeProvider({ id: "openai" });
});

test("finds a model that has no tools and cuts its input, and lowers its window", async () => {
  await models.addProvider({ id: "weak", url: wire.url, modelIds: ["m"] });
  await models.updateModel({ model: "weak/m", settings: { contextWindow: 32_768 } });
  const serve = (window, withTools) =>
    wire.answerWith(({ body }) => {
      if (body.tools) return withTools;
      const words = body.messages[0].content.split(" ").slice(-window);
      return chat({ content: words.join(" ").match(/\d+/g).join(), tokens: [words.length, 5] });
    });
  serve(32_768, chat({ calls: [["report_number", '{"value":7}']] }));
  expect(await models.testModel({ model: "weak/m" })).toMatchObject({
    callsTools: true,
    cutsInput: false,
  });

  serve(4096, { status: 400 });
  const { code, json } = await errand.cli("model", "test", "weak/m", "--json");
  expect([code, json.callsTools, json.cutsInput]).toEqual([1, false, true]);
  expect((await models.getModel({ model: "weak/m" })).model.contextWindow).toBe(4096);
});

test("keeps a key sealed, and sends it only to the URL that it was given for", async () => {
  wire.answer({ json: { data: [{ id: "org/m", max_model_len: 9000 }] } });
  const env = { ERRAND_HOME: errand.home.root };
  const add = ["model", "add", "keyed", "--url", wire.url, "--key-stdin"];
  const { stdout } = await runCli(add, { env, input: "owners-key\n" });
  expect(stdout).toMatch(/keyed\/org\/m +9000/);
  await models.addProvider({ id: "keyed" });
  await models.addProvider({ id: "keyed", url: `${wire.url}/other` });
  const sent = wire.requests.map(({ headers }) => headers.authorization);
  expect(sent).toEqual(["Bearer owners-key", "Bearer owners-key", undefined]);

  await models.addProvider({ id: "keyed", key: "owners-key" });
  const rows = await errand.sql("select content from errand_run_worker.catalog");
  const visible = JSON.stringify([rows, await models.listModels({}), errand.log("run-worker")]);
  expect(visible).not.toMatch(/owners-key|b3duZXJzLWtleQ|test-anthropic-key/);
  const operators = models.addProvider({ id: "anthropic", url: wire.url });
  expect(await reasonOf(operators)).toBe("INVALID_REQUEST");
});

test("saves nothing from a refused change, and is each owner's own", async () => {
  const aliases = { names: ["mine"] };
  await models.updateModel({ model: "own/big", settings: { aliases } });
  expect((await models.getModel({ model: "mine" })).model).toMatchObject({
    ...big,
    contextWindow: 100_000,
  });
  const before = await models.listModels({});
  errand.setPrincipal({ principal: "other" });
  const other = await errand.apiAs({ principal: "other" });
  const delegate = await errand.apiAs({ actor: "delegate" });
  wire.answer({ status: 401 });
  const refused = [
    ["MODEL_KEY_REJECTED", models.addProvider({ id: "bad", url: wire.url })],
    ["INVALID_REQUEST", models.addProvider({ id: "bad", url: "not a url" })],
    ["NAME_TAKEN", models.updateModel({ model: "own/new", add: true, settings: { aliases } })],
    ["MODEL_UNAVAILABLE", models.setDefaults({ model: "anthropic/typo" })],
    ["PROVIDER_NOT_FOUND", models.removeProvider({ id: "anthropic" })],
    ["MODEL_UNAVAILABLE", other.models.getModel({ model: "own/big" })],
    ["OWNER_REQUIRED", delegate.models.setDefaults({ dailyCostCapUsd: 99 })],
  ];
  const reasons = await Promise.all(refused.map(([, promise]) => reasonOf(promise)));
  expect(reasons).toEqual(refused.map(([reason]) => reason));
  expect(await models.listModels({})).toEqual(before);
});

test("a task keeps its model, and fails when that is gone rather than use another", async () => {
  await models.addProvider({ id: "brief", url: wire.url, modelIds: ["m"] });
  await models.setDefaults({ model: "brief/m" });
  const task = await errand.addTask();
  await models.removeProvider({ id: "brief" });
  expect((await models.getDefaults({})).model).toMatchObject({
    providerId: "brief",
    enabled: false,
  });
  await models.setDefaults({ model: "anthropic/claude-sonnet-5" });
  errand.model.script();
  expect((await errand.runTask(task)).run.outcome.failure.reason).toBe("MODEL_UNAVAILABLE");
  expect(errand.model.requests).toEqual([]);
});
