import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { definePlugin } from "../../src/runtime/index.ts";
import { chromium } from "../chromium/index.ts";
import { readonly } from "../readonly/index.ts";
import { createNavigateTool } from "./navigate-tool.ts";
import { createProductsTool, readProducts } from "./products/tool.ts";
import { runTarget } from "./run-target.ts";
import { createSessionTools } from "./session-tools.ts";

export type { NavigateResult } from "./navigate-reply.ts";
export type { NavigateOptions } from "./navigate-tool.ts";

const Origin = v.pipe(
  v.string(),
  v.check(
    (origin) => /^https?:\/\/[^/*?#@]+\/?$/i.test(origin) && URL.canParse(origin),
    "must be one exact origin, such as https://example.com",
  ),
  v.transform((origin) => new URL(origin).origin),
);

export const browse = definePlugin({
  name: "browse",
  config: v.strictObject({
    password_origin: v.optional(Origin),
    handoff_dir: v.optional(v.string(), "~/.jev-browser/handoff"),
    record: v.optional(v.string()),
  }),
  variables: { password_origin: ["JEV_BROWSER_PASSWORD_ORIGIN"], handoff_dir: ["JEV_BROWSER_HANDOFF_DIR"] },
  runTarget,
  needs: { chromium, readonly },
  setup(host, { password_origin, handoff_dir, record }, needs) {
    if (password_origin) needs.readonly.signInOrigins.add(password_origin);
    const handoffDirectory = /^~[/\\]/.test(handoff_dir) ? join(homedir(), handoff_dir.slice(2)) : resolve(handoff_dir);
    const credentialSources = { env: host.env, handoffDirectory, passwordOrigin: password_origin };
    const tools = () => [
      createNavigateTool(host, needs.chromium.prepared, credentialSources, record),
      ...createSessionTools(host),
      createProductsTool(host),
    ];
    return { tools, formats: { products: readProducts } };
  },
});
