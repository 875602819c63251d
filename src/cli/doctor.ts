import { homedir, release } from "node:os";
import type { Finding, PluginHost } from "../runtime/index.ts";
import { AbsentSystemFailure, BACKGROUND_CALL, Failure, TIMEOUTS, withDeadline } from "../util/index.ts";

/** Runs each plugin's checks, and prints what a bug report needs. Returns the exit code. */
export async function runDoctor(host: PluginHost, version: string, configPath: string | undefined): Promise<number> {
  const createTimeoutFailure = () =>
    new Failure("timeout", `Its checks timed out after ${TIMEOUTS.commandMs / 1000} s.`);
  const absentPlugins = new Set<string>();
  const reports = [...host.checks].map(([check, plugin]) =>
    withDeadline(BACKGROUND_CALL, TIMEOUTS.commandMs, createTimeoutFailure, check).catch((error): Finding[] => {
      const { message, hint } = Failure.from(error);
      if (!(error instanceof AbsentSystemFailure))
        return [{ level: "fail", subject: plugin, detail: message, fix: hint }];
      absentPlugins.add(plugin);
      return [{ level: "note", subject: plugin, detail: `${message} If you do not use it, that is fine.`, fix: hint }];
    }),
  );
  const findings = (await Promise.all(reports)).flat();
  // Each system is optional, but no task can run without any.
  if (host.drivers.length > 0 && host.drivers.every(({ name }) => absentPlugins.has(name))) {
    const fix = `Set up at least one of: ${[...absentPlugins].join(", ")}.`;
    findings.push({ level: "fail", subject: "Drivers", detail: "none of their systems is available", fix });
  }
  const failedCount = findings.filter(({ level }) => level === "fail").length;
  const lines = [
    `jev-bridge ${version} on ${process.platform} ${release()} ${process.arch}`,
    `Configuration: ${configPath ?? "no jev-bridge.toml"}`,
    `Home directory: ${host.home}`,
    `Plugins: ${host.plugins.join(", ")}`,
    "",
    ...findings.flatMap(({ level, subject, detail, fix }) => [
      `${(level === "fail" ? "FAIL" : level).padEnd(6)}${subject}: ${detail}`,
      ...(fix ? [`      To fix: ${fix}`] : []),
    ]),
    "",
    failedCount > 0
      ? `${failedCount} failed. A plugin that you do not use can be left out with --plugins.`
      : "Nothing failed.",
  ];
  const report = host.secrets.redact(lines.join("\n"));
  // The path of the home directory contains the user's name.
  await Bun.write(Bun.stdout, `${homedir().length > 1 ? report.replaceAll(homedir(), "~") : report}\n`);
  return Number(failedCount > 0);
}
