import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { getConfigDirectory, type Settings } from "../runtime/index.ts";
import { suggestSpelling } from "../text/index.ts";
import { Failure, isRecord } from "../util/index.ts";

const FILE_NAME = "jev-bridge.toml";
const MAX_FILE_BYTES = 1_000_000;
/** A drive, a relative or network prefix, or a file extension. */
const PATH_PATTERN = /^(?:[a-z]:|\.{1,2})?[\\\p{Cc}]\S|\.(?:exe|[cm]?[jt]s|sqlite)$/iu;
const PATH_HINT = "Write a Windows path between single quotes.";
/** What copying from a chat or a document leaves in a line. */
const LINE_HINTS: [RegExp, string][] = [
  [/[\u00a0\u200b]/, "It has a no-break or zero-width space. Type the line again."],
  [/[“”‘’]/, "Use straight quotation marks."],
  [/^```/, "Remove the lines of backticks."],
  [/\r./, "Save the file with LF or CRLF line endings."],
];
const PluginNames = v.optional(v.array(v.string()));

export interface ConfigFile {
  path?: string;
  plugins?: string[];
  tables: NonNullable<Settings["file"]>;
}

export async function readText(path: string, purpose: string): Promise<string> {
  const createReadFailure = (reason: unknown) =>
    new Failure("invalid_settings", `Cannot read ${purpose} ${path} (${reason}).`, {
      hint: existsSync(`${path}.txt`) ? "Notepad saved it with .txt at its end. Rename it." : "Check the path.",
    });
  const file = Bun.file(path);
  if (file.size > MAX_FILE_BYTES && Number.isFinite(file.size))
    throw createReadFailure(`it is over ${MAX_FILE_BYTES} bytes`);
  const bytes = await file.bytes().catch((cause) => {
    throw createReadFailure(cause instanceof Error && "code" in cause ? cause.code : cause);
  });
  const { getBOMEncoding } = await import("@exodus/bytes/encoding.js");
  const text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8").decode(bytes);
  // U+FFFD stands for bytes that did not decode. UTF-16 without a byte-order mark decodes, with a NUL in each character.
  const invalidIndex = text.search(/[\0\ufffd]/);
  if (invalidIndex < 0) return text;
  const lineNumber = text.slice(0, invalidIndex).split("\n").length;
  throw new Failure("invalid_settings", `Cannot read ${purpose} ${path}: line ${lineNumber} is not valid UTF-8.`, {
    hint: "Save the file as UTF-8 (in Notepad: File, Save as, Encoding).",
  });
}

/** In double quotes, `C:\temp\new` is valid TOML for a string with a tab and a line break. */
function findEscapedPath(value: unknown, key: string): string | undefined {
  if (typeof value === "string") return /\p{Cc}/u.test(value) && PATH_PATTERN.test(value) ? key : undefined;
  const entries = Array.isArray(value) || isRecord(value) ? Object.entries(value) : [];
  return entries.map(([name, item]) => findEscapedPath(item, key ? `${key}.${name}` : name)).find(Boolean);
}

/** The working directory is never searched: an MCP host may start the bridge in a world-writable directory. */
export async function readConfig(explicitPath: string | undefined, env: Settings["env"]): Promise<ConfigFile> {
  const defaultPaths = [dirname(process.execPath), getConfigDirectory(env)].map((directory) =>
    join(directory, FILE_NAME),
  );
  // Starting without the rules that a misnamed file holds would not be safe.
  const path =
    explicitPath ?? defaultPaths.find((candidate) => existsSync(candidate) || existsSync(`${candidate}.txt`));
  if (!path) return { tables: {} };
  const createFileFailure = (problem: string) =>
    new Failure("invalid_settings", `${path}: ${problem}`, { hint: "Correct the file." });
  const text = await readText(path, "the configuration file");
  // Bun's own parser does not say on which line an error is.
  const { parse, TomlError } = await import("smol-toml");
  let parsed: Record<string, unknown>;
  try {
    parsed = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The message goes on to quote the line, which may hold a key.
    const problem = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = text.split("\n")[error.line - 1] ?? "";
    const hint = /escape/i.test(problem ?? "") ? PATH_HINT : LINE_HINTS.find(([pattern]) => pattern.test(line))?.[1];
    throw createFileFailure(`line ${error.line}: ${problem}.${hint ? ` ${hint}` : ""}`);
  }
  const pathKey = findEscapedPath(parsed, "");
  if (pathKey) throw createFileFailure(`a backslash in ${pathKey} was read as an escape. ${PATH_HINT}`);
  const { plugins, ...rest } = parsed;
  if (!v.is(PluginNames, plugins)) throw createFileFailure('plugins must be a list, such as ["first", "second"].');
  const tables = Object.entries(rest).map(([name, table]) => {
    if (isRecord(table)) return [name, table];
    throw createFileFailure(
      `${name} stands outside any table; each plugin has a [name] table.${suggestSpelling(name, ["plugins"])}`,
    );
  });
  return { path, plugins, tables: Object.fromEntries(tables) };
}
