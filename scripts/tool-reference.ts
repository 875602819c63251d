/** Generates docs/tools.md from the tools' input schemas. */
import { builtIn } from "../plugins/index.ts";
import { loadHost } from "../src/tools/index.ts";

const INTRODUCTION =
  "`npm run docs` generates this page from the tools' schemas. [Replies](replies.md) describes what they return. [The upstream Playwright tools](playwright.md) have their own page.";
const TABLE_HEADER = ["", "| Argument | Type | Default | Notes |", "|---|---|---|---|"];

function formatType(schema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  if (schema.type === "array") return `list of ${formatType(schema.items)}`;
  const range = schema.maximum === undefined ? "" : ` ${schema.minimum}–${schema.maximum}`;
  return schema.type === "object" && !schema.properties ? "map" : `${schema.type}${range}`;
}

function formatDefault(value: unknown): string {
  if (value === undefined) return "";
  return `\`${typeof value === "string" && value !== "" ? value : JSON.stringify(value)}\``;
}

function formatRows(schema, prefix = ""): string[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const defaultCell = schema.required?.includes(name) ? "required" : formatDefault(field.default);
    const row = `| \`${prefix}${name}\` | ${formatType(field)} | ${defaultCell} | ${field.description ?? ""} |`;
    return [row, ...(field.items ? formatRows(field.items, `${name}[].`) : [])];
  });
}

export function generateToolReference(): string {
  const sections = loadHost(builtIn, { env: {} }).tools.map(({ name, description, inputSchema }) => {
    const rows = formatRows(inputSchema);
    return [`## ${name}`, "", description, ...(rows.length > 0 ? [...TABLE_HEADER, ...rows] : [])].join("\n");
  });
  return `${["# Tools", INTRODUCTION, ...sections].join("\n\n")}\n`;
}

if (import.meta.main) await Bun.write("docs/tools.md", generateToolReference());
