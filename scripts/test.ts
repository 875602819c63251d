/**
 * Runs Biome, the build (which checks the types) and the tests, and ends with one summary line.
 * Arguments go to `bun test`: a path filter such as `rules`, or `--update-timings`.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { formatSummary, parseJunitReport, type TestResult } from "./test-report.ts";

/** Per-file durations, which make the longest files start first. */
const TIMINGS_FILE = "test/timings.json";
/** Each worker runs several browser processes, so more workers than cores only add contention. */
const WORKER_COUNT = Math.min(availableParallelism(), 8);

async function runCheck(name: string, command: string[]): Promise<TestResult> {
  const exitCode = await Bun.spawn(command, { stdout: "inherit", stderr: "inherit" }).exited;
  return { name, status: exitCode === 0 ? "passed" : "failed" };
}

async function runTests(args: string[]) {
  const directory = mkdtempSync(join(tmpdir(), "bridge-report-"));
  const reportPath = join(directory, "junit.xml");
  const run = await runCheck("bun test exited with an error outside any test", [
    process.execPath,
    "test",
    "--timeout=60000",
    `--parallel=${WORKER_COUNT}`,
    `--timings=${TIMINGS_FILE}`,
    "--reporter=junit",
    `--reporter-outfile=${reportPath}`,
    ...args,
  ]);
  const report = Bun.file(reportPath);
  const results = (await report.exists()) ? parseJunitReport(await report.text()) : [];
  rmSync(directory, { recursive: true });
  const isFailureUnreported = run.status === "failed" && !results.some(({ status }) => status === "failed");
  return isFailureUnreported ? [...results, run] : results;
}

const checks = await Promise.all([
  runCheck("Biome", ["biome", "ci", "--error-on-warnings", "."]),
  runCheck("Build and type check", [process.execPath, "scripts/build.ts"]),
]);
const results = [...checks, ...(await runTests(process.argv.slice(2)))];
console.log(formatSummary(results));
process.exitCode = results.some(({ status }) => status === "failed") ? 1 : 0;
