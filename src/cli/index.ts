import type { PluginHost } from "../runtime/index.ts";
import { loadHttp, serveStdio } from "../server/index.ts";
import { suggestSpelling } from "../text/index.ts";
import { loadHost } from "../tools/index.ts";
import { BACKGROUND_CALL, Failure, finishesWithin, quoteText } from "../util/index.ts";
import { helpText, parseFlags, peekFlags, usageFailure } from "./flags.ts";
import { planRun, run } from "./run.ts";
import { type Library, readSources, settingsFrom } from "./settings.ts";

/** With the time that it takes to notice a lost host, this stays under 2 s. */
const CLOSE_MS = 1600;
const COMMANDS = ["run", "doctor", "setup"];

let host: PluginHost | undefined;

async function exit(code: number): Promise<never> {
  if (host)
    await finishesWithin(
      host.close().catch(() => {}),
      CLOSE_MS,
      BACKGROUND_CALL,
    );
  process.exit(code);
}

async function command(given: string[], library: Library, version: string): Promise<number> {
  // The Playwright proxy parts its own flags from the stock ones with `--`.
  const args = given.includes("run") ? given : given.filter((argument) => argument !== "--");
  const early = peekFlags(args);
  if (early.help || early.version) {
    console.log(early.help ? helpText(library.builtIn) : version);
    return 0;
  }
  // Standard output belongs to the protocol or the result, whatever a library or a plugin logs.
  console.log = console.info = console.debug = console.error;
  const sources = await readSources(early, library);
  const { values: flags, positionals } = parseFlags(args, sources.available);
  const [name, ...rest] = positionals;
  if (name !== undefined && !COMMANDS.includes(name))
    throw usageFailure(`There is no command ${quoteText(name)}.${suggestSpelling(name, COMMANDS)}`);
  const { settings, http } = settingsFrom(name === "run" ? { ...flags, profile: undefined } : flags, sources);
  const plan = name === "run" ? await planRun(rest, flags, settings) : undefined;
  host = loadHost(sources.available, settings);
  if (http.auth_token) host.secrets.add(http.auth_token, true);
  if (plan) return run(host, plan, flags);
  if (name === "doctor") return (await import("./doctor.ts")).doctor(host, version, sources.config.path);
  if (name === "setup") return (await import("./setup.ts")).setup(rest, flags, settings.env);
  if (http.transport === "stdio") return serveStdio(host, version).then(() => 0);
  console.error(`jev-bridge ${version} serves MCP at ${(await loadHttp()).serveHttp(host, version, http)}`);
  return new Promise(() => {});
}

function report(error: unknown): Failure {
  const failure = Failure.from(error);
  const text = `jev-bridge: ${failure.message} ${failure.hint ?? ""}`;
  console.error(host?.secrets.redact(text) ?? text);
  return failure;
}

export async function main(args: string[], library: Library, version: string): Promise<never> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.once(signal, () => exit(args.includes("run") ? 130 : 0));
  // One session's stray failure must not end the others.
  process.on("unhandledRejection", report);
  return exit(
    await command(args, library, version).catch((error) => (report(error).code === "invalid_settings" ? 2 : 1)),
  );
}
