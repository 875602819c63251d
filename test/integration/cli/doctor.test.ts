import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startAdbServer } from "../../fakes/adbd.ts";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startFakeJev } from "../../fakes/jev.ts";
import { startFakePhone } from "../../fakes/phone.ts";
import { createTempDirectory, runCli } from "../../support/bridge.ts";
import { getUnusedUrl, startSite } from "../../support/site.ts";

test("each failure names its fix, and doctor starts, writes and leaks nothing", async () => {
  using directory = createTempDirectory();
  using jev = startFakeJev();
  const adb = join(directory.path, "adb");
  await Bun.write(adb, `#!/bin/sh\ntouch ${directory.path}/started`, { mode: 0o755 });
  await Bun.write(join(directory.path, "jev-bridge.toml"), `[phone]\nadb = '${adb}'`);
  const env = {
    ...jev.env,
    TYPESAFE_API_KEY: "Wrong-Key-12345",
    JEV_BRIDGE_HOME: directory.path,
    JEV_BRIDGE_BROWSER: "/no/such/browser",
    GEMPHONEFARM_BASE: getUnusedUrl().replace("//", "//ann:Farm-Pass-1@"),
  };
  const { stdout, code } = await runCli(["doctor"], { env });
  const failures = [...stdout.matchAll(/^FAIL +(.+)\n +To fix: (.+)/gm)].map(([, problem, fix]) => `${problem} ${fix}`);
  expect(failures).toEqual(
    [/browser.*JEV_BRIDGE_BROWSER/, /rejected.*TYPESAFE_API_KEY/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect([code, stdout]).toEqual([1, expect.not.stringMatching(/Wrong-Key|Farm-Pass/)]);
  expect(readdirSync(directory.path).sort()).toEqual(["adb", "jev-bridge.toml"]);
});

test("an absent optional system is a note, unless every one is absent", async () => {
  const { stdout, code } = await runCli(["doctor"]);
  expect(stdout).toMatch(
    /^note +gemlogin: .*\n.*GEMLOGIN_BASE[\s\S]*^note +phone: .*GemPhoneFarm.*ADB.*\n.*start-server/m,
  );
  expect([code, stdout]).toEqual([0, expect.not.stringContaining("FAIL")]);
  expect(await runCli(["doctor", "--plugins", "gemlogin,phone"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^FAIL +Drivers/m),
  });
});

test("a server that is not GemLogin at its URL is a failure", async () => {
  using site = startSite({ "*": "<h1>Router</h1>" });
  const { stdout, code } = await runCli(["doctor", "--plugins", "gemlogin"], { env: { GEMLOGIN_BASE: site.url } });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^FAIL +gemlogin: .*not GemLogin's API/m)]);
});

test("with every service running, doctor passes, and reports each phone's agent and keyboard", async () => {
  using jev = startFakeJev();
  await using profiles = startFakeGemLogin([{ id: 1, name: "Main", raw_proxy: "proxy.invalid:80:ann:Proxy-Pass-1" }]);
  await using adb = await startAdbServer();
  using phone = await startFakePhone({ app: "com.example.app", views: [] });
  await adb.plug(phone);
  using farm = startSite({ "/api/devices": () => Response.json([{ id: 7, serial: phone.serial }]) });
  const { stdout, code } = await runCli(["doctor"], {
    env: { ...jev.env, ...profiles.env, ...adb.env, GEMPHONEFARM_BASE: farm.url },
  });
  for (const line of [/^ok +Browser: \w+\/\d/m, /^ok +GemLogin: it lists 1 /m, /^ok +Jev: .* in \d+ ms/m])
    expect(stdout).toMatch(line);
  expect(stdout).toMatch(/Phone 7, agent: .*uiautomator dump[\s\S]*Phone 7, keyboard: only ASCII/);
  expect([code, await profiles.isOpen(1), stdout.includes(jev.key)]).toEqual([0, false, false]);
});
