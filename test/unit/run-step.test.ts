import { expect, test } from "bun:test";

const MODULE_URL = import.meta.resolve("../../scripts/run-step.mjs");

async function runStepUnderNode(command) {
  const source = `import { runStep } from "${MODULE_URL}"; console.log(await runStep("Installing", ${JSON.stringify(command)}, 10));`;
  const { stdout, stderr } = await Bun.$`node --input-type=module -e ${source}`.quiet();
  return [String(stdout).trim(), String(stderr)];
}

test("a silent installation step reports progress", async () => {
  expect(await runStepUnderNode(["node", "-e", "setTimeout(() => {}, 100)"])).toEqual([
    "true",
    expect.stringMatching(/^Installing\.\.\.\n(?:.*running for \d+ s\n)+.*finished in \d+ s\n$/),
  ]);
});

test.each([[["node", "-e", "process.exit(3)"]], [["/no/such/program"]]])("the step %j fails", async (command) => {
  expect(await runStepUnderNode(command)).toEqual(["false", expect.stringContaining("failed after")]);
});
