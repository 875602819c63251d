import * as v from "valibot";
import { createIntegerSchema, type Flag, Id, type PluginHost } from "../../src/runtime/index.ts";
import { suggestSpelling } from "../../src/text/index.ts";
import { Failure, TIMEOUTS } from "../../src/util/index.ts";

const createEnumSchema = <const T extends string[]>(options: T, message?: string) =>
  v.pipe(v.string(), v.toLowerCase(), v.picklist(options, message));
const OptionalString = v.optional(v.pipe(v.string(), v.minLength(1, "must not be empty")));
const OptionalBoolean = v.optional(v.boolean());

export const PlaywrightSettings = v.pipe(
  v.strictObject({
    profile: v.optional(Id),
    browser: v.optional(
      createEnumSchema(
        ["chrome", "chromium", "msedge"],
        "must be chrome, chromium or msedge, since only those can be guarded",
      ),
    ),
    executable_path: OptionalString,
    headless: OptionalBoolean,
    viewport_size: v.optional(
      v.pipe(
        v.string(),
        v.regex(/^[1-9]\d{0,4} *[x,] *[1-9]\d{0,4}$/i, "must be a size like 1280x720"),
        v.transform((size) => {
          const [width = 0, height = 0] = size.split(/[x,]/i).map(Number);
          return { width, height };
        }),
      ),
    ),
    isolated: OptionalBoolean,
    user_data_dir: OptionalString,
    output_dir: OptionalString,
    caps: v.optional(v.pipe(v.string(), v.regex(/^(?:(?:vision|pdf) *,? *)*$/, "may contain only vision and pdf")), ""),
    user_agent: OptionalString,
    proxy_server: OptionalString,
    proxy_bypass: OptionalString,
    ignore_https_errors: OptionalBoolean,
    no_sandbox: OptionalBoolean,
    allow_unrestricted_file_access: OptionalBoolean,
    snapshot_mode: v.optional(createEnumSchema(["full", "none"])),
    image_responses: v.optional(createEnumSchema(["allow", "omit"])),
    codegen: v.optional(createEnumSchema(["typescript", "python", "java", "csharp", "none"])),
    console_level: v.optional(createEnumSchema(["error", "warning", "info", "debug"])),
    test_id_attribute: OptionalString,
    timeout_action: v.optional(createIntegerSchema(100, 50_000), 5000),
    // MCP hosts drop a call at about 60 s.
    timeout_navigation: v.optional(createIntegerSchema(100, 600_000), 50_000),
  }),
  v.check(
    ({ isolated, user_data_dir }) => !isolated || !user_data_dir,
    "isolated and user_data_dir are mutually exclusive",
  ),
);
export type PlaywrightSettings = v.InferOutput<typeof PlaywrightSettings>;

/** The supported upstream flags, each with its `--help` placeholder and description. */
const UPSTREAM_FLAGS: Record<string, [value: string | undefined, help: string]> = {
  browser: ["NAME", "chrome, chromium or msedge (the first that is installed)"],
  "executable-path": ["FILE", "The browser's executable"],
  headless: [undefined, "Run without a window"],
  "viewport-size": ["WxH", "The size of pages (1280x720 when headless)"],
  isolated: [undefined, "Keep no cookies after the browser closes"],
  "user-data-dir": ["DIR", "The browser's profile (playwright-profile in JEV_BRIDGE_HOME)"],
  "output-dir": ["DIR", "Snapshots, screenshots and downloads (playwright-output in JEV_BRIDGE_HOME)"],
  caps: ["LIST", "Additional tools: vision, pdf"],
  "user-agent": ["TEXT", "The User-Agent header"],
  "proxy-server": ["URL", "A proxy for the browser"],
  "proxy-bypass": ["LIST", "Hosts that skip the proxy"],
  "ignore-https-errors": [undefined, "Open sites with an invalid certificate"],
  "no-sandbox": [undefined, "Turn the browser's sandbox off"],
  "allow-unrestricted-file-access": [undefined, "Upload files from outside the working directory"],
  "snapshot-mode": ["MODE", "full, or none for no snapshot after actions"],
  "image-responses": ["MODE", "allow or omit"],
  codegen: ["LANG", "typescript, python, java, csharp or none"],
  "console-level": ["LEVEL", "error, warning, info or debug"],
  "test-id-attribute": ["NAME", "The attribute of test ids (data-testid)"],
  "timeout-action": ["MS", "The action timeout (5000)"],
  "timeout-navigation": ["MS", "The navigation timeout (50000)"],
};

const toConfigKey = (flag: string) => flag.replaceAll("-", "_");

export const FLAGS: Record<string, Flag> = {
  "jev-mode": {
    sets: "shield.mode",
    value: "MODE",
    help: "off, annotate, gate or all; enables this plugin",
    chooses: true,
  },
  profile: { sets: "playwright.profile", value: "ID", help: "Work on a GemLogin profile, read-only" },
  ...Object.fromEntries(
    Object.entries(UPSTREAM_FLAGS).map(([flag, [value, help]]) => [
      flag,
      { sets: `playwright.${toConfigKey(flag)}`, value, help },
    ]),
  ),
};

export const VARIABLES = {
  profile: ["JEV_BRIDGE_PROFILE"],
  ...Object.fromEntries(
    Object.keys(UPSTREAM_FLAGS).map((flag) => [
      toConfigKey(flag),
      [`PLAYWRIGHT_MCP_${toConfigKey(flag).toUpperCase()}`],
    ]),
  ),
};

/** Ignoring an unsupported upstream variable, such as its origin allowlist, would be unsafe. */
export function rejectUnsupportedVariables(env: PluginHost["env"]): void {
  const supportedNames = Object.values(VARIABLES).flat();
  const unsupportedName = Object.keys(env).find(
    (name) => name.startsWith("PLAYWRIGHT_MCP_") && !supportedNames.includes(name),
  );
  if (!unsupportedName) return;
  throw new Failure(
    "invalid_settings",
    `${unsupportedName} is not supported.${suggestSpelling(unsupportedName, supportedNames, 2)}`,
    {
      hint: "Remove it. Set origin lists under [readonly], and a running browser with --cdp-endpoint.",
    },
  );
}

/** Converts `settings` to the upstream server's configuration. */
export const createUpstreamConfig = (settings: PlaywrightSettings, outputDir: string) => ({
  capabilities: settings.caps.split(/[ ,]+/),
  outputDir,
  filePaths: "absolute",
  webmcp: false,
  allowUnrestrictedFileAccess: settings.allow_unrestricted_file_access,
  snapshot: { mode: settings.snapshot_mode },
  imageResponses: settings.image_responses,
  codegen: settings.codegen,
  console: { level: settings.console_level },
  testIdAttribute: settings.test_id_attribute,
  timeouts: { action: settings.timeout_action, navigation: settings.timeout_navigation, expect: TIMEOUTS.busyMs },
});
