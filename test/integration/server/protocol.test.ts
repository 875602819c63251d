import { expect, test } from "bun:test";
import { BINARY, connectBridge, createIsolatedEnv, createTempDirectory } from "../../support/bridge.ts";

const INVALID_PARAMS = { code: -32602 };

test.each([false, true])("an unknown tool is error -32602, with http=%p", async (http) => {
  await using bridge = await connectBridge({ http });
  await expect(bridge.call("jev_raed")).rejects.toMatchObject({
    ...INVALID_PARAMS,
    message: expect.stringMatching(/^MCP error -32602: There is no tool named "jev_raed".*jev_read/),
  });
  expect((await bridge.call("jev_read", { format: 1 })).code).toBe("invalid_arguments");
});

test("each prompt contains its arguments, and names only tools that are listed", async () => {
  await using bridge = await connectBridge();
  const { client } = bridge;
  const [{ prompts }, { tools }] = await Promise.all([client.listPrompts(), client.listTools()]);
  expect(prompts.map(({ name }) => name)).toEqual(["research", "collect", "ask_profiles", "stored_results"]);
  for (const prompt of prompts) {
    const values = Object.fromEntries(prompt.arguments.map(({ name }) => [name, `ค่า-${name}`]));
    const { text } = (await client.getPrompt({ name: prompt.name, arguments: values })).messages[0].content;
    for (const value of Object.values(values)) expect(text).toContain(value);
    expect(tools.map(({ name }) => name)).toContainValues(text.match(/jev_\w+/g));
  }
  expect(JSON.stringify(await client.getPrompt({ name: "stored_results" }))).not.toContain("undefined");
  await expect(client.getPrompt({ name: "ask_profiles", arguments: { question: " " } })).rejects.toMatchObject(
    INVALID_PARAMS,
  );
  await expect(client.getPrompt({ name: "other" })).rejects.toMatchObject(INVALID_PARAMS);
});

test("a prompt is not listed without its tool", async () => {
  await using bridge = await connectBridge({ args: ["--plugins", "history"] });
  expect((await bridge.client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["stored_results"]);
});

test("an oversized stdio request gets an error with its id, and later requests are served", async () => {
  using home = createTempDirectory();
  await using child = Bun.spawn([BINARY], { env: createIsolatedEnv(home.path), stdin: "pipe", stderr: "ignore" });
  const createParams = (megabytes) => ({
    name: "jev_tasks",
    arguments: { id: 9, query: "ก".repeat(megabytes * 350_000) },
  });
  const requests = [
    { jsonrpc: "2.0", id: 1, method: "tools/call", params: createParams(11) },
    { method: "tools/call", params: createParams(11), jsonrpc: "2.0", id: "last" },
    { jsonrpc: "2.0", id: 3, method: "tools/call", params: createParams(9) },
  ];
  child.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let output = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    output += chunk;
    if (output.split("\n").length > requests.length) break;
  }
  const error = { code: -32600, message: expect.stringContaining("the limit is 10485760") };
  expect(Bun.JSONL.parse(output)).toMatchObject([
    { id: 1, error },
    { id: "last", error },
    { id: 3, result: { isError: true } },
  ]);
});
