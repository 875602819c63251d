import { afterAll, expect, test } from "bun:test";
import { createScriptedAnswers, startFakeJev } from "../fakes/jev.ts";
import { connectBridge, runCli } from "../support/bridge.ts";
import { startSite, waitUntil } from "../support/site.ts";

const site = startSite({
  "/": `<h1>Home</h1><a href="/hours?token=Zx81-private-token">Visit us</a><button>Like</button>
    <label>Password <input type=password></label><label>City <input></label>`,
  "/hours": "<h1>Opening hours</h1><p>Nine to five</p>",
});
afterAll(() => site[Symbol.dispose]());

const getLogLines = (bridge) =>
  bridge.output
    .filter((chunk) => !chunk.startsWith("{"))
    .join("")
    .split("\n");

test("the debug log has each call, decision, wait, verdict and request, with ids and without secrets", async () => {
  using jev = startFakeJev(createScriptedAnswers(/Visit us/));
  await using bridge = await connectBridge({ env: { ...jev.env, JEV_BRIDGE_LOG: "Debug" } });
  const page = await bridge.open(site.url);
  await page.type("City", "typed-city-name");
  await page.type("Password", "typed-password-1");
  await page.click("Like");
  const { task_id, session_id } = await bridge.call("jev_browse", { url: site.url, goal: "When is the shop open?" });
  await waitUntil(() => getLogLines(bridge).some((line) => /tool\.result.*jev_browse/.test(line)));

  const lines = getLogLines(bridge);
  const findLines = (...parts) => lines.filter((line) => parts.every((part) => line.includes(part)));
  for (const parts of [
    [" debug tool.call ", "tool=jev_act", page.session_id],
    [" info tool.result ", "code=refused", page.session_id],
    [" guard.verdict ", "hook=beforeAction", "verdict=refuse kind=like", page.session_id],
    [" guard.verdict ", "hook=beforeRequest", "verdict=allow", task_id, session_id],
    [" decision ", "by=jev kind=act action=click", task_id, session_id],
    [" wait ", "duration_ms=", task_id],
    [" http.request ", jev.endpoint, "status=200", task_id],
    [" cdp.command ", "Input.dispatchMouseEvent"],
    [" task.end ", task_id],
  ])
    expect(findLines(...parts), parts.join(" & ")).not.toEqual([]);
  for (const secret of [jev.key, "Zx81-private-token", "typed-city-name", "typed-password-1", "Nine to five"])
    expect(findLines(secret)).toEqual([]);
});

test("the default level writes nothing", async () => {
  await using bridge = await connectBridge();
  const page = await bridge.open(site.url);
  expect((await page.click("Like")).code).toBe("refused");
  expect(getLogLines(bridge)).toEqual([""]);
});

test("an unknown level is refused, with the valid ones", async () => {
  const { code, stderr } = await runCli(["doctor"], { env: { JEV_BRIDGE_LOG: "verbose" } });
  expect(stderr).toContain('JEV_BRIDGE_LOG="verbose". Valid levels: error, warn, info, debug.');
  expect(code).toBe(2);
});
