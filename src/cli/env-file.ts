import { parseEnv } from "node:util";
import type { Settings } from "../runtime/index.ts";
import { suggestSpelling } from "../text/index.ts";
import { Failure, mapStrings } from "../util/index.ts";
import { readText } from "./config-file.ts";

/** Shorter names, such as HOST, are within one edit of other programs' variables. */
const MIN_CHECKED_NAME_CHARS = 10;

/** A backslash, unless it escapes a quotation mark inside a value. */
const LITERAL_BACKSLASH = /\\(?!["'`](?![ \t]*(?:[ \t]#.*)?$))/gm;
/** `readText` rejects this character, so it cannot be in the file. */
const BACKSLASH_PLACEHOLDER = "\ufffd";

/** `parseEnv` would read the `\n` of `"C:\users\nguyen"` as a line break, and a final `\"` as an escaped quote. */
const parseWithLiteralBackslashes = (text: string) =>
  mapStrings(parseEnv(text.replace(LITERAL_BACKSLASH, BACKSLASH_PLACEHOLDER)), (value) =>
    value.replaceAll(BACKSLASH_PLACEHOLDER, "\\"),
  );

/** Such a file may hold other programs' variables too, so only near misses of the bridge's variables are rejected. */
async function readEnvFile(path: string, knownNames: string[]): Promise<Settings["env"]> {
  const text = await readText(path, "the env file");
  const variables = parseWithLiteralBackslashes(text);
  text.split(/\r?\n/).forEach((line, index) => {
    const name = /^\s*(?:export\s+|setx?\s+|\$env:)?(\w+)\s*[=:\s]/i.exec(line)?.[1] ?? "";
    const createLineFailure = (problem: string) =>
      new Failure("invalid_settings", `${path}: line ${index + 1}: ${problem}`, { hint: "Correct the file." });
    if (knownNames.includes(name) && !(name in variables)) throw createLineFailure(`write it as ${name}=value.`);
    if (knownNames.includes(name) && /^["“”‘’]|[\r\n]/.test(variables[name] ?? ""))
      throw createLineFailure(`the value of ${name} needs a straight quotation mark (") at each end, or none.`);
    if (name.length < MIN_CHECKED_NAME_CHARS || knownNames.some((prefix) => name.startsWith(prefix))) return;
    const suggestion = suggestSpelling(name, knownNames, 2);
    if (suggestion) throw createLineFailure(`${name} is not a known variable.${suggestion}`);
  });
  return variables;
}

/** The process's variables override those of the env file. */
export async function readEnv(path: string | undefined, knownNames: string[]): Promise<Settings["env"]> {
  const fileVariables = path ? await readEnvFile(path, knownNames) : {};
  // Variable names are case-insensitive on Windows, where PATH is spelled Path.
  const listAliases = (name: string) => (process.platform === "win32" ? [name, name.toUpperCase()] : [name]);
  const processEntries = Object.entries(process.env).flatMap(([name, value]) =>
    value ? listAliases(name).map((alias) => [alias, value]) : [],
  );
  return { ...fileVariables, ...Object.fromEntries(processEntries) };
}
