import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { builtIn } from "../../../plugins/index.ts";
import { loadHost, serializeReply } from "../../../src/tools/index.ts";
import { BACKGROUND_CALL } from "../../../src/util/index.ts";
import { createIsolatedEnv, createTempDirectory } from "../../support/bridge.ts";
import { getUnusedUrl } from "../../support/site.ts";
import { SEED, unicodeText } from "./property-checks.ts";

const home = createTempDirectory();
const missingPath = join(home.path, "missing");
const host = loadHost(builtIn, {
  env: createIsolatedEnv(home.path),
  file: { phone: { adb: missingPath }, chromium: { browser: missingPath }, browse: { handoff_dir: missingPath } },
});
afterAll(async () => {
  await host.close();
  home[Symbol.dispose]();
});

const stringArgument = fc.oneof(unicodeText, fc.constantFrom("1", "e1", "com.example.app", getUnusedUrl()));

/** Generates values of the schema's types, inside and outside its ranges. */
function createArbitrary(schema) {
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.type === "array") return fc.array(createArbitrary(schema.items), { maxLength: 3 });
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([key, property]) => [key, createArbitrary(property)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
  }
  if (schema.type === "object") return fc.dictionary(fc.string(), fc.oneof(unicodeText, fc.jsonValue({ maxDepth: 2 })));
  if (schema.type === "string") return stringArgument;
  return schema.type === "boolean" ? fc.boolean() : fc.oneof(fc.integer({ min: -1, max: 120 }), fc.double());
}

test("no well-typed arguments cause an internal error", async () => {
  for (const { name, inputSchema } of host.tools) {
    const property = fc.asyncProperty(createArbitrary(inputSchema), async (input) => {
      expect(serializeReply(await host.call(name, input, BACKGROUND_CALL)), name).not.toContain("Unexpected error");
    });
    await fc.assert(property, { seed: SEED, numRuns: 12 });
  }
});

test("a deeply nested or oversized argument returns invalid_arguments", async () => {
  const invalidValues = [JSON.parse(`${"[".repeat(2000)}${"]".repeat(2000)}`), "x".repeat(3_000_000)];
  for (const { name, inputSchema } of host.tools)
    for (const key of Object.keys(inputSchema.properties))
      for (const value of invalidValues) {
        const { data } = await host.call(name, { [key]: value }, BACKGROUND_CALL);
        expect(data.code, `${name}.${key}`).toBe("invalid_arguments");
      }
});

test("a non-object input or an unknown key returns invalid_arguments with a hint", async () => {
  const abortedCall = { signal: AbortSignal.abort(), progress() {} };
  const invalidInput = fc.oneof(
    fc.integer(),
    fc.array(fc.jsonValue(), { minLength: 1 }),
    fc.record({ unknown_key: fc.integer() }),
  );
  const property = fc.asyncProperty(fc.constantFrom(...host.tools), invalidInput, async ({ name }, input) => {
    const { data } = await host.call(name, input, abortedCall);
    expect(data).toMatchObject({ code: "invalid_arguments", hint: expect.any(String) });
  });
  await fc.assert(property, { seed: SEED });
});
