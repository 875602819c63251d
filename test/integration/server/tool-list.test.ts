import { expect, test } from "bun:test";
import { connectBridge } from "../../support/bridge.ts";

test("the tool list is flat, typed, short and within hosts' limits", async () => {
  await using bridge = await connectBridge();
  const { tools } = await bridge.client.listTools();
  const assertTyped = (schema, path) => {
    expect(typeof schema.type, path).toBe("string");
    if (schema.type === "array") assertTyped(schema.items, `${path}[]`);
    for (const [name, propertySchema] of Object.entries(schema.properties ?? {}))
      assertTyped(propertySchema, `${path}.${name}`);
  };
  for (const { name, title, inputSchema } of tools) {
    expect(title, name).toMatch(/^[A-Z][\w ]+$/);
    expect([name.length <= 35, inputSchema.type]).toEqual([true, "object"]);
    assertTyped(inputSchema, name);
  }
  expect(tools.length).toBeLessThanOrEqual(43);
  expect(JSON.stringify(tools)).not.toMatch(/"(?:\$ref|anyOf|oneOf|allOf|if|propertyNames|outputSchema)"/);
});
