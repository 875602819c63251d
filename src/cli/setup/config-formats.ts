/** Edits of a host's configuration that keep its comments, layout and line endings. */
import { patch as patchToml } from "@decimalturn/toml-patch";
import {
  applyEdits,
  findNodeAtLocation,
  modify,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { parse as parseToml, stringify as stringifyToml, TomlError } from "smol-toml";
import { isRecord } from "../../util/index.ts";
import type { McpHost } from "./hosts.ts";
import { mergeEntry, SERVER_NAME, type ServerEntry, type Table } from "./server-entry.ts";

const BACKSLASH_HINT = " Write each backslash of a path twice.";

interface ConfigFormat {
  /** Throws an error that gives the line, and never quotes it: it may hold a key. */
  parse(text: string): unknown;
  stringify(document: Table): string;
  /** Returns `text` with the entry that `updated` has under `serversKey`. */
  edit(text: string, serversKey: string, original: Table, updated: Table): string;
}

const getLineEnding = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

function getEntry(document: Table, serversKey: string): unknown {
  const servers = document[serversKey];
  return isRecord(servers) ? servers[SERVER_NAME] : undefined;
}

/** The smallest changes that turn `original` into `updated`, so that comments inside an entry stay. */
function listChanges(original: unknown, updated: unknown, path: string[]): [string[], unknown][] {
  if (!isRecord(original) || !isRecord(updated)) return Bun.deepEquals(original, updated) ? [] : [[path, updated]];
  return Object.keys({ ...original, ...updated }).flatMap((key) =>
    listChanges(original[key], updated[key], [...path, key]),
  );
}

const JSON_FORMAT: ConfigFormat = {
  parse(text) {
    const errors: ParseError[] = [];
    const document = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors[0]) return document === undefined ? {} : document;
    const lineNumber = text.slice(0, errors[0].offset).split("\n").length;
    const problem = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Error(`line ${lineNumber}: ${problem}.${/escape|unicode/.test(problem) ? BACKSLASH_HINT : ""}`);
  },
  stringify: (document) => `${JSON.stringify(document, null, 2)}\n`,
  edit(text, serversKey, original, updated) {
    const eol = getLineEnding(text);
    const root = parseTree(text);
    if (!root) return appendText(text, JSON_FORMAT.stringify(updated));
    // An edit would go to the first of two equal keys, but hosts read the last.
    for (const [parent, key] of [
      [root, serversKey],
      [findNodeAtLocation(root, [serversKey]), SERVER_NAME],
    ] as const) {
      if (parent?.children?.filter(({ children }) => children?.[0]?.value === key)[1])
        throw new Error(`"${key}" appears twice, and the host reads only the last. Join the two.`);
    }
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { eol, insertSpaces: indent[0] === " ", tabSize: indent[0] === " " ? indent.length : 4 };
    // Inserted last, a key would come between the previous value and the comment on its line.
    const options = { formattingOptions, getInsertionIndex: () => 0 };
    return listChanges(original, updated, []).reduce(
      (edited, [path, value]) => applyEdits(edited, modify(edited, path, value, options)),
      text,
    );
  },
};

function appendText(text: string, addition: string): string {
  const separator = text.trim() === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + (separator + addition).replaceAll("\n", getLineEnding(text));
}

const TOML_FORMAT: ConfigFormat = {
  parse(text) {
    try {
      return parseToml(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const problem = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "") ?? "";
      throw new Error(`line ${error.line}: ${problem}.${/escape/i.test(problem) ? BACKSLASH_HINT : ""}`);
    }
  },
  stringify: (document) => `${stringifyToml(document).trimEnd()}\n`,
  edit(text, serversKey, original, updated) {
    const isInlineTable = new RegExp(`^\\s*["']?${serversKey}["']?\\s*=`, "m").test(text);
    // The library would add a new entry as one long line at the top of the file.
    if (getEntry(original, serversKey) === undefined && !isInlineTable)
      return appendText(
        text,
        TOML_FORMAT.stringify({ [serversKey]: { [SERVER_NAME]: getEntry(updated, serversKey) } }),
      );
    // TOML 1.0 allows no trailing comma in an inline table.
    return patchToml(text, updated, { trailingComma: false });
  },
};

const getFormat = ({ format }: McpHost) => (format === "toml" ? TOML_FORMAT : JSON_FORMAT);

export const formatConfig = (host: McpHost, entry: ServerEntry): string =>
  getFormat(host).stringify({ [host.serversKey]: { [SERVER_NAME]: mergeEntry(entry) } });

/** Returns `text` with `entry` merged in, and the entry that it had. Throws if `text` is malformed. */
export function mergeConfig(host: McpHost, text: string, entry: ServerEntry): { text: string; previousEntry: unknown } {
  const { serversKey } = host;
  const format = getFormat(host);
  const original = format.parse(text);
  if (!isRecord(original)) throw new Error("its top level is not an object.");
  const servers = original[serversKey] ?? {};
  if (!isRecord(servers)) throw new Error(`"${serversKey}" is not a table of servers by name.`);
  const previousEntry = servers[SERVER_NAME];
  const updated = { ...original, [serversKey]: { ...servers, [SERVER_NAME]: mergeEntry(entry, previousEntry) } };
  if (Bun.deepEquals(original, updated)) return { text, previousEntry };
  const edited = format.edit(text, serversKey, original, updated);
  if (!Bun.deepEquals(format.parse(edited), updated)) throw new Error("the edit would change its other settings.");
  return { text: edited, previousEntry };
}
