import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** A deterministic generator, so that a failed run can be reproduced. */
export function createSeededRandom(seed: number) {
  let state = seed * 7919 + 1;
  return (upperBound: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % upperBound;
  };
}

/** Simulates one host: mostly reads and clicks, with tasks, frozen pages, invalid calls and cancellations. */
export async function runClient(id: number, { url, headers }, siteUrl: string, profileCount: number, recorder) {
  const client = new Client({ name: `soak ${id}`, version: "0" });
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  await client.connect(transport);
  const getRandomInteger = createSeededRandom(id);
  let session_id: string | undefined;
  const profile_id = (id % profileCount) + 1;
  const createActCall = (step) => ["jev_act", { session_id, steps: [step] }];
  const createNavigateCall = (path) => createActCall({ action: "navigate", url: siteUrl + path });
  const createTaskCall = (objective) => [
    "jev_gemlogin_task",
    { profile_ids: [profile_id], objective, start_url: siteUrl },
  ];
  const choices: [weight: number, () => [string, object]][] = [
    [200, () => ["jev_read", { session_id }]],
    [60, () => ["jev_read", { session_id, format: ["text", "markdown", "aria", "products"][getRandomInteger(4)] }]],
    [5, () => ["jev_read", { session_id, format: "screenshot" }]],
    [120, () => createActCall({ action: "click", name: "Count" })],
    [100, () => createActCall({ action: "type", name: "Note", text: `ข้อความ ${getRandomInteger(1e6)}` })],
    [40, () => createActCall({ action: "click", name: "Like" })],
    [40, () => createNavigateCall(`/?${getRandomInteger(1e6)}`)],
    [3, () => createNavigateCall("/frozen")],
    [8, () => ["jev_stop", { session_id }]],
    [8, () => ["jev_browse", { url: siteUrl, goal: "Open Next" }]],
    [120, () => ["jev_gemlogin_inspect", { profile_id }]],
    [60, () => ["jev_gemlogin_click", { profile_id, name: "Count" }]],
    [20, () => ["jev_gemlogin_start", { profile_id }]],
    [20, () => ["jev_gemlogin_navigate", { profile_id, url: siteUrl }]],
    [12, () => createTaskCall("Open Next")],
    [12, () => createTaskCall(`Which page is best, number ${getRandomInteger(1e6)}?`)],
    [
      100,
      () => [
        ["jev_gemlogin_status", "jev_gemlogin_profiles", "jev_gemlogin_quarantine_status"][getRandomInteger(3)],
        {},
      ],
    ],
    [50, () => ["jev_act", { steps: "nonsense" }]],
  ];
  const weightedChoices = choices.flatMap(([weight, choice]) => Array(weight).fill(choice));

  while (recorder.reserveCall()) {
    const [name, input] = session_id
      ? weightedChoices[getRandomInteger(weightedChoices.length)]()
      : createNavigateCall("/");
    const signal = getRandomInteger(100) === 0 ? AbortSignal.timeout(getRandomInteger(100)) : undefined;
    const startedAt = performance.now();
    const reply = await client.callTool({ name, arguments: input }, undefined, { signal, timeout: 60_000 }).then(
      ({ content }) => JSON.parse(content[0].text),
      (error) => ({ code: signal?.aborted ? "canceled" : "UNANSWERED", error: String(error) }),
    );
    recorder.recordReply(name, reply, performance.now() - startedAt);
    if (name === "jev_act" && reply.session_id) session_id = reply.session_id;
    const isSessionLost = input.session_id && (reply.code === "disconnected" || /no session/.test(reply.error));
    if (isSessionLost || name === "jev_stop") session_id = undefined;
  }
  await transport.terminateSession();
  await client.close();
}
