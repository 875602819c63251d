import { expect, test } from "bun:test";
import { join } from "node:path";
import { generateToolReference } from "../../scripts/tool-reference.ts";

const ROOT = join(import.meta.dir, "../..");
const readProjectFile = (path) => Bun.file(join(ROOT, path)).text();

test("the tool reference is up to date (npm run docs)", async () => {
  const reference = generateToolReference();
  expect(await readProjectFile("docs/tools.md")).toBe(reference);
  expect(reference).not.toContain("[object Object]");
});

test("versions are pinned, and the lock file names no registry", async () => {
  const { dependencies, devDependencies } = JSON.parse(await readProjectFile("package.json"));
  expect(
    Object.values({ ...dependencies, ...devDependencies }).filter((version) => !/^\d+\.\d+\.\d+$/.test(version)),
  ).toEqual([]);
  expect(await readProjectFile("package-lock.json")).not.toContain('"resolved"');
});
