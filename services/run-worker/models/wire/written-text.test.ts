import { expect, test } from "vitest";
import { findWrittenCalls } from "./written-calls.ts";
import { readChannels } from "./written-channels.ts";
import { withoutWrittenReasoning } from "./written-reasoning.ts";

const tools = ["read_site", "nothing_new"];

test.each([
  ["<think>Hm.</think>\n\nTwo posts.", "Two posts."],
  ["\n<think>\n\n</think>\n<think>Again.</think>Two posts.", "Two posts."],
  ["Let me see.\n</think>\n\nTwo posts.", "Two posts."],
  ["Let me see.</think>Two posts.", "Two posts."],
  ["[THINK]Hm.[/THINK]Two posts.", "Two posts."],
  ["<think>Hm.</think>Qwen writes <think> and </think>.", "Qwen writes <think> and </think>."],
  ["<mm:think>Hm.</mm:think>Two posts.", "Two posts."],
  ["<THINK>Hm.</THINK>Two posts.", "Two posts."],
  ["<seed:think>Hm.</seed:think>Two posts.", "Two posts."],
  ["<|channel>thought\nHm.<channel|>Two posts.", "Two posts."],
  ["Write it now</think>Two posts.", "Two posts."],
  ['I will say "two."</think>Two posts.', "Two posts."],
  ["<think>Ada mentions </think> tags and `</think>`.</think>Two posts.", "Two posts."],
  ["<think> hm </think> two posts.", "two posts."],
  ["Let me look.\n<think>Hm.</think>\nTwo posts.", "Let me look.\nTwo posts."],
  ["Two posts.\n\n<think>\nWas that all?\n</think>\n", "Two posts.\n"],
  ["Hm. </think>\n\nTwo posts.", "Two posts."],
  ["That makes 2</think>Two posts.", "Two posts."],
  ["Ada names the `<think>` tag.\n</think>\n\nTwo posts.", "Two posts."],
  ['Ada quotes "done.</think>Hi" here.\n</think>\n\nTwo posts.', "Two posts."],
  ['A 27" screen.</think>Two posts.', "Two posts."],
  ["好的。</think>Two posts.", "Two posts."],
  ["<|begin_of_thought|>Hm.<|end_of_thought|>Two posts.", "Two posts."],
  ["Two posts.\n<thinking>Was that all?</thinking>", "Two posts."],
  ["<think> okay, so I need", ""],
  ["<think>Hm.</think>", ""],
  ["<think>Hm, and then", ""],
])("the answer in %j is %j", (text, answer) => {
  expect(withoutWrittenReasoning(text)).toBe(answer);
});

test.each([
  ['<tool_call>\n{"name": "read_site", "arguments": {"ref": 3}}\n</tool_call>', ""],
  [
    'I will open it. <tool_call>{"name": "read_site", "arguments": "{\\"ref\\": 3}"}',
    "I will open it.",
  ],
  ['{"tool_calls": [{"function": {"name": "read_site", "arguments": {"ref": 3}}}]}', ""],
  ['[TOOL_CALLS][{"name": "read_site", "arguments": {"ref": 3}}]', ""],
  ['<|python_tag|>{"name": "read_site", "parameters": {"ref": 3}}', ""],
  ['{\n"type": "function",\n"function": {"name": "read_site", "arguments": {"ref": 3}}}', ""],
  ['Next:\n```json\n{"name": "read_site", "arguments": {"ref": 3}}\n```', "Next:"],
  ['Next:\nread_site({"ref": 3})', "Next:"],
])("%j is a call, after the words %j", (written, text) => {
  const calls = [{ toolName: "read_site", input: { ref: 3 } }];
  expect(findWrittenCalls(written, tools)).toEqual({ text, calls });
});

test.each([
  "<tool_call>\n<function=read_site>\n<parameter=ref>3</parameter>\n</function>\n</tool_call>",
  '<tool_call>{"name": "read_site", "arguments": {"ref": }}</tool_call>',
  "[read_site(ref=3)]",
  "```tool_code\nprint(read_site(ref=3))\n```",
  "<|tool_call_start|>[read_site(ref=3)]<|tool_call_end|>",
  "<|tool_call>call:read_site{ref:3}<tool_call|>",
  "<|tool_calls_section_begin|><|tool_call_begin|>functions.read_site:0<|tool_call_end|>",
  '<minimax:tool_call>\n<invoke name="read_site"></invoke>\n</minimax:tool_call>',
  '<tool_call>\n{"name": "read_site", "arguments": {}}\n</tool_call>\nI will report back.',
  'Let me read it: <tool_call>{"name": "read_site", "arguments": {}}</tool_call>',
  '```xml\n<tool_call>\n{"name": "read_site", "arguments": {}}\n</tool_call>\n```',
  '<tools>\n{"name": "read_site", "arguments": {}}\n</tools>',
  'functools[{"name": "read_site", "arguments": {}}]',
  'I will read it.\n{\n  "name": "read_site",\n  "arguments": {}\n}',
  '{"tool": "read_site", "args": {}}',
  'I will read it now.\n```json\n{"name": "read_site", "arguments": {}}\n```\nOne moment.',
  'First:\n\n```json\n{\n  "name": "read_site",\n  "arguments": {}\n}\n```\n\nThen I’ll sum it up.',
  'Let me look.\n```xml\n<tool_call>\n{"name": "read_site", "arguments": {}}\n</tool_call>\n```\nThanks.',
  'I will use <tool_call>{"name": "read_site", "arguments": {}}</tool_call> to read it.',
  'Let me call <tool_call>{"name": "read_site", "arguments": {}}</tool_call>',
  'Sure, [TOOL_CALLS]read_site[ARGS]{"ref": 3} and then I answer.',
  "First <function=read_site><parameter=ref>3</parameter></function>, then the rest.",
  'I will call {"name": "read_site", "arguments": {}}',
  '<tool_call>\n{"name": "read_site", "arguments": {"ref": 3',
  '<tool_call>\n{"name": "read_site", "arguments": {"text": "a } b',
  "<tool_call>\n<function=read_site>\n<parameter=ref>3",
  "<tool_call>read_site\n<arg_key>ref</arg_key><arg_value>3",
  '{"name": "read_site", "arguments": {"ref": 3',
  '{"name": "read_si',
  '{"type": "function", "function": {"name": "read_site", "argum',
  'Next:\n```json\n{"name": "read_site", "arguments": {"ref": 3',
  "[read_site(ref=3",
  "{'name': 'read_site', 'arguments': {}}",
  '{"action": "read_site", "action_input": {}}',
  '{"tool_name": "read_site", "parameters": {}}',
  '{"function_call": {"name": "read_site", "arguments": "{}"}}',
  '{"read_site": {}}',
  "Thought: I must look.\nAction: read_site\nAction Input: {}",
  "I will look.\n<read_site>\n<ref>3</ref>\n</read_site>",
  '<invoke name="read_site"></invoke>',
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read_site">\n</｜DSML｜invoke>',
  "<tool_use>\n<name>read_site</name>\n</tool_use>",
  '<|START_ACTION|>[{"tool_call_id": "0", "tool_name": "read_site", "parameters": {}}]<|END_ACTION|>',
  "functions.read_site({})",
  'read_site {"ref": 3}',
  "[Calling tool: read_site({})]",
])("%j is a call that cannot be read", (written) => {
  expect(findWrittenCalls(written, tools).calls).toEqual([{ toolName: "read_site" }]);
});

test.each([
  '<tool_call>\n{"na',
  "I will look. <tool_call>{",
  "[TOOL_CALLS]read_s",
  'Let me use <tool_call>{"name": "browse", "arguments": {}}</tool_call>',
])("%j is a call of no known tool", (written) => {
  expect(findWrittenCalls(written, tools).calls).toEqual([{ toolName: "unknown" }]);
});

const analysis = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant";

test.each([
  `${analysis}<|channel|>final<|message|>Two posts.<|return|>`,
  `<|start|>assistant${analysis}<|channel|>final<|message|>Two posts.`,
  "<|channel|>analysis<|message|>Hm.<|end|><|channel|>final<|message|>Two posts.",
  "<|channel|>analysis<|message|>Hm.<|end|>Two posts.",
  "<|channel|>final<|message|>Two posts.",
  "Hm.<|end|><|start|>assistant<|channel|>final<|message|>Two posts.",
  "analysisHm.assistantfinalTwo posts.",
])("gpt-oss answers in %j", (text) => {
  expect(readChannels(text)).toEqual({ text: "Two posts.", calls: [] });
});

test.each([
  `${analysis}<|channel|>commentary to=functions.read_site <|constrain|>json<|message|>{"ref":3}<|call|>`,
  `${analysis} to=functions.read_site<|channel|>commentary json<|message|>{"ref":3}`,
  `${analysis}<|channel|>analysis to=functions.read_site code<|message|>\n{"ref":3}<|return|>`,
  `${analysis}<|channel|>commentary to=functions.read_site<|message|>{"ref":3}<|call|>${analysis}<|channel|>final<|message|>Nothing.`,
  '<|channel|>commentary to=functions.read_site<|message|>{"ref":3}',
  'analysisHm.assistantcommentary to=functions.read_site json{"ref":3}',
  'analysisHm.assistant to=functions.read_sitecommentary json{"ref":3}',
])("gpt-oss calls in %j", (text) => {
  const calls = [{ toolName: "read_site", input: { ref: 3 } }];
  expect(readChannels(text)).toEqual({ text: "", calls });
});

test.each([
  [
    `${analysis}<|channel|>commentary to=functions.read_site<|message|>{"re`,
    [{ toolName: "read_site" }],
  ],
  [`${analysis}<|channel|>commentary to=functions.read_site`, [{ toolName: "read_site" }]],
  [`${analysis}<|channel|>commentary<|message|>I will look.<|end|>`, []],
  ["<|channel|>analysis<|message|>Hm, and", []],
  ["analysisWe need to", []],
])("gpt-oss gives no answer in %j", (text, calls) => {
  expect(readChannels(text)).toEqual({ text: "", calls });
});

test.each(["nothing_new", "nothing_new()", '{"name": "nothing_new"}'])(
  "%j is no answer",
  (written) => {
    expect(findWrittenCalls(written, tools).calls).toEqual([
      { toolName: "nothing_new", input: {} },
    ]);
  },
);

test.each([
  "Qwen wraps its reasoning in <think> and </think>, and its calls in <tool_call>.",
  "<think>…</think> tags hold a model's reasoning.",
  "It ends with `</think>`.\n```\n</think>\n```",
  "An example:\n<think>\nHm.\n</think>\nis what R1 writes.",
  'Hermes writes:\n```\n<tool_call>{"name": "read_site"}</tool_call>\n```',
  '<tool_call>{"name": "search"}</tool_call> is how Hermes calls a tool.',
  '{"name": "Ada", "arguments": {}}',
  "<think> tags are how Qwen marks reasoning.",
  "<think> opens the reasoning and </think> closes it.",
  'Two posts:\n- Ada: hello\n- Bo: "Mine prints Done.</think> all the time"',
  "The tokens:\n</think> ends reasoning.",
  "Two posts.\n<tool_call> is what Hermes writes, says [Ada](https://x.com/ada)",
  '<tool_call>{"name": "read_site", "arguments": {}}</tool_call> is how Hermes calls it.',
  'Like this:\n```json\n{"name": "read_site", "arguments": {}}\n```\nThat is all.',
  'Let me show it:\n```json\n{"name": "read_site", "arguments": {}}\n```\nLet me know if that helps.',
  'I will quote Ada:\n```json\n{"name": "get_weather", "arguments": {}}\n```\nThat is all.',
  "I used the tool\nread_site",
  'Qwen writes <tool_call>{"name": "get_weather"}</tool_call> to call a tool.',
  'Ada: "mine printed <tool_call>{"name": "read_site"}</tool_call> all day"',
  '> It printed <tool_call>{"name": "read_site"}</tool_call>',
  'It writes `<tool_call>{"name": "read_site"` and stops.',
  "Ada writes about the tag <tool_call>",
  "Calls go between <tool_call> and </tool_call>, as read_site does.",
  "<|channel|>analysis is where gpt-oss reasons.",
  "It ends with <|end|><|start|>assistant<|channel|>final and the answer.",
  "analysis of two posts by my assistant",
  "I used read_site(items=5) and found two posts.",
  '{"name": "Ada", "posts": [',
  '{"action": "nothing_new", "posts": []}',
  "<read_site> is a tag that Ada made up [1]",
  '- Ada: "It printed foo</think>Bar again"\n- Bo: hi',
  '1. Ada: why does it print "Okay.</think>"?\n2. Bo: hi',
  "> It said: done.</think>Hello\n\nAda asks why.",
  "- [It prints reasoning</think>Answer](https://x.com/a/status/1)\n- Bo: hi",
  "Ada says that Qwen ends with\n</think>\nand then answers.",
  "模型以</think>结束推理。",
  "Ada: モデルは</think>で推論を終えます。",
  "<think> and <tool_call> are the tags that Ada writes about.",
  "<think>, the tag that Qwen uses, is Ada's subject.",
  "<think> leaks into answers, says Ada.",
  "<think>タグについての投稿が2件あります。",
  "<think></think> is what Qwen writes when thinking is off.",
  "Two posts.\n<tool_call>: a new tag (Ada)",
  "[TOOL_CALLS] Parser fixed in vLLM (Ada)",
  "<tool_call>タグについて [Ada](https://x.com/ada)",
  'The format:\n<tool_call>{"name": "get_weather"}</tool_call>\n\nMore: [post](https://x.com/a/status/1)',
  "- Ada: Llama uses <function=foo> tags <https://x.com/a/1>",
])("%j only mentions them, and stays whole", (text) => {
  expect(withoutWrittenReasoning(text)).toBe(text);
  expect(readChannels(text)).toBeUndefined();
  expect(findWrittenCalls(text, tools)).toBeUndefined();
});
