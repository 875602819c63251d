import { expect, test } from "bun:test";
import { join, resolve } from "node:path";
import { startAdbServer } from "../fakes/adbd.ts";
import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { createField, startFakePhone } from "../fakes/phone.ts";
import { startFakeProxy } from "../fakes/proxy.ts";
import { createIsolatedEnv, createTempDirectory } from "../support/bridge.ts";
import { getUnusedUrl, startSite } from "../support/site.ts";

const LIBRARY_PATH = resolve(import.meta.dir, "../../dist/library/index.js");

/** Makes the `[tool, input]` calls in order through the library in a Node process, and returns the replies. */
async function callUnderNode(calls, env) {
  using home = createTempDirectory();
  const script = `import { createBridge } from ${JSON.stringify(LIBRARY_PATH)};
    if (typeof Bun !== "undefined") throw new Error("The node command runs Bun.");
    const bridge = createBridge({ settings: { workflow: { allow: ["w1"] } } });
    const replies = [];
    for (const [tool, input] of ${JSON.stringify(calls)}) replies.push(await bridge.call(tool, input));
    await bridge.close();
    console.log(JSON.stringify(replies));`;
  await Bun.write(join(home.path, "main.mjs"), script);
  await using child = Bun.spawn(["node", "main.mjs"], { cwd: home.path, env: createIsolatedEnv(home.path, env) });
  const stdout = await child.stdout.text();
  expect(await child.exited).toBe(0);
  return JSON.parse(stdout);
}

test("under Node, the library captures a screenshot and types on a phone through each route", async () => {
  await using adbServer = await startAdbServer();
  using phones = new DisposableStack();
  const calls = [];
  for (const agent of [undefined, "atx", "u2"]) {
    const phone = phones.use(
      await startFakePhone({ app: "com.example.app", views: [createField("query")] }, { agent }),
    );
    await adbServer.plug(phone);
    const device_id = phone.serial;
    if (agent === "atx") await adbServer.adb("-s", device_id, "forward", "tcp:0", "tcp:7912");
    calls.push(
      ["jev_phone_screenshot", { device_id }],
      ["jev_phone_tap", { device_id, x: 5, y: 5 }],
      ["jev_phone_type_text", { device_id, text: "floods" }],
    );
  }
  const replies = await callUnderNode(calls, adbServer.env);
  for (let index = 0; index < calls.length; index += 3) {
    const [screenshot, , typeReply] = replies.slice(index);
    expect(screenshot.data).toMatchObject({ width: 720, height: 1600, screen: { width: 1080, height: 2400 } });
    const metadata = await new Bun.Image(Buffer.from(screenshot.image.base64, "base64")).metadata();
    expect(metadata).toMatchObject({ format: "jpeg", width: 720, height: 1600 });
    expect(typeReply.data).toMatchObject({ ok: true, elements: [{ value: "floods" }] });
  }
});

test("under Node, the library runs profiles, probes proxies, stores quarantine entries and runs workflows", async () => {
  using site = startSite({ "/": "<a href=/about>About</a>", "/about": "<h1>About</h1>" });
  using httpProxy = startFakeProxy("http");
  using socksProxy = startFakeProxy("socks5");
  using library = createTempDirectory();
  await Bun.write(join(library.path, "a.gemlogin"), JSON.stringify({ drawflow: { nodes: [{ label: "open-url" }] } }));
  const proxies = [getUnusedUrl(), httpProxy.address, `${socksProxy.address}:ann:wrong-password`, socksProxy.raw];
  await using gemLogin = startFakeGemLogin(
    proxies.map((raw_proxy, index) => ({ id: index + 1, name: `P${index + 1}`, raw_proxy })),
    { scripts: [{ id: "w1", name: "Read", parameters: [] }] },
  );
  const replies = await callUnderNode(
    [
      ["jev_gemlogin_task", { profile_ids: [1, 2, 3, 4], objective: "Open About", start_url: site.url }],
      ["jev_gemlogin_quarantine_release", { profile_id: 1 }],
      ["jev_gemlogin_quarantine_status", {}],
      ["jev_workflow_run", { workflow_id: "w1", profile_ids: [1, 2] }],
      ["jev_gemlogin_workflow_blocks", {}],
    ],
    { ...gemLogin.env, GEMLOGIN_SCRIPT_LIBRARY: library.path },
  );
  expect(replies.map(({ data }) => data)).toMatchObject([
    { results: ["quarantined", "quarantined", "quarantined", "done"].map((status) => ({ status })) },
    { released: true },
    { total: 2 },
    { results: [{ status: "started" }, { kind: "quarantined" }] },
    { blocks: [{ block: "open-url", count: 1 }] },
  ]);
});
