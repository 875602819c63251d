import { definePlugin } from "../../src/runtime/index.ts";
import { gemlogin } from "../gemlogin/index.ts";
import { quarantine } from "../quarantine/index.ts";
import { tasks } from "../tasks/index.ts";

export const operatorConsole = definePlugin({
  name: "console",
  needs: { tasks },
  optionalNeeds: { gemlogin, quarantine },
  setup: (host, _config, { tasks: { exporter }, ...optionalServices }) => ({
    // Loaded on demand, so that a stdio server imports neither Hono nor the client's bundle.
    web: async () => (await import("./app.ts")).createConsoleApp({ host, exporter, ...optionalServices }).fetch,
  }),
});
