import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { connectBridge, createTempDirectory, runCli } from "../../support/bridge.ts";
import { getUnusedUrl } from "../../support/site.ts";

const getStatus = async (options) => {
  await using bridge = await connectBridge(options);
  return await bridge.call("jev_gemlogin_status");
};

test("plugins are selected by file or flag, and load their dependencies", async () => {
  const config = 'plugins = ["GemLogin"]';
  expect((await getStatus({ config })).plugins).toEqual(["readonly", "gemlogin"]);
  expect((await getStatus({ config, args: ["--plugins", "gemlogin, browse"] })).plugins).toEqual([
    "readonly",
    "chromium",
    "gemlogin",
    "browse",
  ]);
});

test("variables override the env file, which overrides the configuration file", async () => {
  using directory = createTempDirectory();
  const [configUrl, envFileUrl, variableUrl] = [getUnusedUrl(), getUnusedUrl(), getUnusedUrl()];
  const path = join(directory.path, "bridge.env");
  await Bun.write(path, `\ufeffGEMLOGIN_BASE="${envFileUrl}"\r\n# comment\r\n`);
  const config = `\ufeff[gemlogin]\r\nbase = "${configUrl}"\r\n`;
  const resolveBase = async (GEMLOGIN_BASE, args) =>
    (await getStatus({ config, args, env: { GEMLOGIN_BASE } })).gemlogin_base;
  expect([
    await resolveBase("", []),
    await resolveBase("", ["--env-file", path]),
    await resolveBase(variableUrl, ["--env-file", path]),
  ]).toEqual([configUrl, envFileUrl, variableUrl]);
});

test.each([
  ['plugins = ["gemlogn"]', /no plugin named "gemlogn". Did you mean gemlogin\?.*Valid plugins: .*gemlogin/],
  ["[gemlogin]\nbsae = 'x'", /bsae is not a known name. Did you mean base\?/],
  ["[playwright]\nhedless = true", /hedless is not a known name. Did you mean headless\?/],
  ["[shield]\nmode = 'anotate'", /mode.*Did you mean annotate\?/],
  ["[jev]\nplugins = ['rules']", /plugins line goes above/],
  ["plugin = ['rules']", /plugin stands outside any table.*Did you mean plugins\?/],
  ["[htpp]\nport = 1", /Did you mean http\?/],
  ['\n[chromium]\nbrowser = "C:\\Users\\me"', /line 3.*single quotes/],
  ['plugins = ["missing.ts"]', /missing\.ts does not exist/],
  ["[gemlogin]\nmax_parallel = 0", /max_parallel/],
  ["[readonly.allow]\n'https://a.example' = ['anything']", /allow.*"like"/],
  ["plugins = [", /jev-bridge\.toml/],
])("an invalid configuration fails startup: %j", async (text, message) => {
  using directory = createTempDirectory();
  await Bun.write(join(directory.path, "jev-bridge.toml"), text);
  expect(await runCli(["--config", join(directory.path, "jev-bridge.toml")])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test.each([
  ["OTHER_PROGRAM=1\nTYPESAFE_APIKEY=Secret-1", /line 2: TYPESAFE_APIKEY .*Did you mean TYPESAFE_API_KEY\?/],
  ["typesafe_api_key=Secret-1", /Did you mean TYPESAFE_API_KEY\?/],
  ["set TYPESAFE_API_KEY=Secret-1", /line 1: write it as TYPESAFE_API_KEY=value/],
  ["TYPESAFE_API_KEY Secret-1", /line 1: write it as/],
])("an invalid env file fails startup without printing the value: %j", async (text, message) => {
  using directory = createTempDirectory();
  await Bun.write(join(directory.path, "keys.env"), text);
  const { code, stderr } = await runCli(["--env-file", join(directory.path, "keys.env")]);
  expect([code, stderr, stderr.includes("Secret-1")]).toEqual([2, expect.stringMatching(message), false]);
});

test("UTF-16 files from Notepad are read, and a .toml.txt file is reported", async () => {
  using directory = createTempDirectory();
  const [config, envFile, base] = [
    join(directory.path, "jev-bridge.toml"),
    join(directory.path, "keys.env"),
    getUnusedUrl(),
  ];
  await Bun.write(`${config}.txt`, "");
  expect(await runCli([], { env: { JEV_BRIDGE_HOME: directory.path } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Notepad"),
  });
  await Bun.write(config, Buffer.from('\ufeff# ตั้งค่า\r\nplugins = ["gemlogin"]\r\n', "utf16le"));
  await Bun.write(envFile, Buffer.from(`\ufeffGEMLOGIN_BASE=${base}\r\n`, "utf16le"));
  expect(
    await getStatus({ args: ["--config", config, "--env-file", envFile], env: { GEMLOGIN_BASE: "" } }),
  ).toMatchObject({
    plugins: ["readonly", "gemlogin"],
    gemlogin_base: base,
  });
});

test("nothing in the working directory is read or run", async () => {
  using directory = createTempDirectory();
  const files = {
    "jev-bridge.toml": "broken [",
    ".env": "JEV_PROVIDER=broken",
    "bunfig.toml": 'preload = ["./x.js"]',
    "x.js": "require('fs').writeFileSync('ran', '')",
  };
  for (const [name, text] of Object.entries(files)) await Bun.write(join(directory.path, name), text);
  expect((await runCli([], { cwd: directory.path })).code).toBe(0);
  expect(existsSync(join(directory.path, "ran"))).toBe(false);
});
