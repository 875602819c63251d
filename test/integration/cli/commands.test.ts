import { expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { runCli } from "../../support/bridge.ts";
import { getUnusedUrl, startSite } from "../../support/site.ts";

test("help and version go to stdout, and a missing browser is reported by path", async () => {
  expect((await runCli(["--help"])).stdout).toContain("--cdp-endpoint");
  expect((await runCli(["--version"])).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
  const { code, stderr } = await runCli(["run", "Open it", getUnusedUrl()], {
    env: { JEV_BRIDGE_BROWSER: "/no/such/browser" },
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining("/no/such/browser did not start")]);
});

test("run --profile runs on each profile", async () => {
  using site = startSite({ "/": "<a href=/guide>Guide</a>", "/guide": "<h1>The guide</h1>" });
  await using profiles = startFakeGemLogin([1, 2].map((id) => ({ id, name: `P${id}` })));
  const { stdout } = await runCli(["run", "Open Guide", site.url, "--profile", "P2", "--profile", "1"], {
    env: profiles.env,
  });
  expect(JSON.parse(stdout).results).toMatchObject(["P2", "1"].map((profile_id) => ({ profile_id, status: "done" })));
});
