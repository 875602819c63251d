import { afterAll, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { createIsolatedEnv, createTempDirectory } from "../support/bridge.ts";
import { readPdfFixture, respondWithFile, THAI_SENTENCE } from "../support/documents.ts";
import { startSite } from "../support/site.ts";

const ROOT = resolve(import.meta.dir, "../..");
const site = startSite({
  "/": "<a href=/guide>Guide</a>",
  "/guide": "<h1>The guide</h1>",
  "/a.pdf": respondWithFile(readPdfFixture("report"), "application/pdf", "a.pdf"),
});
const project = createTempDirectory();
mkdirSync(join(project.path, "node_modules"));
symlinkSync(ROOT, join(project.path, "node_modules/jev-bridge"));
afterAll(() => [site, project].map((resource) => resource[Symbol.dispose]()));

await Bun.write(
  join(project.path, "use.mjs"),
  `import { navigate } from "jev-bridge";
  const steps = [];
  const result = await navigate({ task: "Open Guide", start_url: "${site.url}", format: "markdown" }, { onProgress: (step) => steps.push(step) });
  const errorCode = await navigate({ task: "Open Guide", start_url: "file:///" }).catch((error) => error.code);
  console.log(JSON.stringify([result.status, result.page.content, result.screenshot[0], steps.length, errorCode]));`,
);

test.each([
  ["Bun", process.execPath],
  ["Node", "node"],
])("under %s, a program runs a task through the library and exits", async (_, runtime) => {
  const child = Bun.spawn([runtime, "use.mjs"], { cwd: project.path, env: createIsolatedEnv(project.path) });
  expect(JSON.parse(await child.stdout.text())).toEqual(["done", "# The guide", 0xff, 2, "invalid_arguments"]);
  expect(await child.exited).toBe(0);
});

test("under Node, the library reads a PDF", async () => {
  const source = `import { createBridge } from "jev-bridge";
    const bridge = createBridge();
    const { data } = await bridge.call("jev_act", { steps: [{ action: "navigate", url: "${site.url}/a.pdf" }] });
    console.log(data.text);
    await bridge.close();`;
  const child = Bun.spawn(["node", "--input-type=module", "--eval", source], {
    cwd: project.path,
    env: createIsolatedEnv(project.path),
  });
  expect(await child.stdout.text()).toContain(THAI_SENTENCE);
});

test("the type declarations reject a wrong argument and a wrong result type", async () => {
  await Bun.write(
    join(project.path, "typed.mts"),
    `import { navigate } from "jev-bridge";
    const result = await navigate({ task: "a", start_url: "b", format: "pdf" });
    const cost: string = result.usage.est_cost_usd;`,
  );
  const tsc = Bun.spawn(
    [
      join(ROOT, "node_modules/.bin/tsc"),
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "typed.mts",
    ],
    { cwd: project.path },
  );
  expect((await tsc.stdout.text()).match(/^typed.mts\(\d+/gm)).toEqual(["typed.mts(2", "typed.mts(3"]);
});
