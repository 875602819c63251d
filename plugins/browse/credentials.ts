import { lstat, readFile, realpath, unlink } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { createTextSchema, withDescription } from "../../src/runtime/index.ts";
import { type CallContext, Failure, ignoreError, quoteText } from "../../src/util/index.ts";

const MAX_SECRET_BYTES = 16_384;

const CookieOptions = {
  name: v.pipe(
    createTextSchema(200),
    v.check((name) => /^[!#-'*+\-.\w^`|~]+$/.test(name), "is not a valid cookie name"),
  ),
  domain: v.optional(createTextSchema(253)),
  path: v.optional(createTextSchema(1000)),
  secure: v.optional(v.boolean()),
  httpOnly: v.optional(v.boolean()),
  sameSite: v.optional(v.picklist(["Strict", "Lax", "None"])),
};

export const CredentialFields = {
  password_file: v.optional(
    withDescription(createTextSchema(4096), "A 0600 file in the handoff directory; deleted once read."),
  ),
  password_env: v.optional(withDescription(createTextSchema(200), "A variable named JEV_PASSWORD_…")),
  cookie_file: v.optional(
    v.pipe(v.array(v.object({ ...CookieOptions, file: createTextSchema(4096) })), v.maxLength(50)),
  ),
  cookie_env: v.optional(
    withDescription(
      v.pipe(v.array(v.object({ ...CookieOptions, env: createTextSchema(200) })), v.maxLength(50)),
      "Variables named JEV_COOKIE_…",
    ),
  ),
};
type CredentialReferences = v.InferOutput<v.ObjectSchema<typeof CredentialFields, undefined>>;

export interface CredentialSources {
  env: Record<string, string | undefined>;
  handoffDirectory: string;
  passwordOrigin: string | undefined;
}

const createCredentialFailure = (message: string, hint: string) =>
  new Failure("invalid_settings", `${message} Nothing was opened.`, { hint });

/** `prefix` prevents callers from reading other variables. Its error omits `name`, which may be a secret. */
function readSecretVariable(name: string, prefix: string, { env }: CredentialSources): string {
  if (!name.startsWith(prefix))
    throw createCredentialFailure(
      `The variable name must begin with ${prefix}.`,
      "Pass the name of a variable, never the secret.",
    );
  const value = env[name];
  if (!value)
    throw createCredentialFailure(`The variable ${quoteText(name)} is not set.`, "Set it in the bridge's environment.");
  return value;
}

/** Returns the absolute path. Accepts only a private regular file directly in the handoff directory. */
async function resolveHandoffFile(
  path: string,
  { handoffDirectory }: CredentialSources,
  call: CallContext,
): Promise<string> {
  const hint = `Create the file directly in ${handoffDirectory} (mode 0700), as a file of mode 0600.`;
  const file = resolve(handoffDirectory, path);
  const [realDirectory, realParent] = await Promise.all(
    [handoffDirectory, dirname(file)].map((directory) =>
      realpath(directory).catch(ignoreError("resolve handoff path", call)),
    ),
  );
  if (!realDirectory || realDirectory !== realParent)
    throw createCredentialFailure("The secret file is not in the handoff directory.", hint);
  const [fileStats, directoryStats] = await Promise.all([
    lstat(file).catch(ignoreError("stat secret file", call)),
    lstat(realDirectory),
  ]);
  if (!fileStats?.isFile() || fileStats.nlink > 1)
    throw createCredentialFailure("The secret file is missing, or is a link. A file is deleted once it is read.", hint);
  // Windows has no POSIX modes; the directory's ACL protects the file there.
  if (process.platform !== "win32" && (fileStats.mode | directoryStats.mode) & 0o077)
    throw createCredentialFailure("Other users can read the secret file or its directory.", hint);
  if (fileStats.size === 0 || fileStats.size > MAX_SECRET_BYTES)
    throw createCredentialFailure(
      `The secret file has ${fileStats.size} bytes; expected 1 to ${MAX_SECRET_BYTES}.`,
      hint,
    );
  return file;
}

/** Resolves references to their values. Files are deleted only after every reference is validated. */
export async function resolveCredentials(
  references: CredentialReferences,
  startUrl: string,
  sources: CredentialSources,
  call: CallContext,
) {
  const { password_file, password_env, cookie_file = [], cookie_env = [] } = references;
  if ((password_file && password_env) || (cookie_file.length > 0 && cookie_env.length > 0)) {
    throw createCredentialFailure(
      "password_file excludes password_env, and cookie_file excludes cookie_env.",
      "Pass only one of each pair.",
    );
  }
  if ((password_file || password_env) && !sources.passwordOrigin) {
    throw createCredentialFailure(
      "A password was passed, but browse.password_origin is not set.",
      "Set JEV_BROWSER_PASSWORD_ORIGIN, such as https://example.com.",
    );
  }
  const cookieReferences = [...cookie_file, ...cookie_env];
  const parsedStartUrl = new URL(startUrl);
  if (new Set(cookieReferences.map(({ name }) => name)).size < cookieReferences.length)
    throw createCredentialFailure("Two cookies have the same name.", "Pass each name once.");
  const crossSiteCookie = cookieReferences.find(
    ({ domain }) => domain && !`.${parsedStartUrl.hostname}`.endsWith(`.${domain.replace(/^\./, "").toLowerCase()}`),
  );
  if (crossSiteCookie)
    throw createCredentialFailure(
      `The cookie ${quoteText(crossSiteCookie.name)} has domain=${crossSiteCookie.domain}, which does not match start_url.`,
      "Omit domain, or pass a start_url on that domain.",
    );
  const cookieVariableValues = cookie_env.map(({ env }) => readSecretVariable(env, "JEV_COOKIE_", sources));
  const passwordVariableValue = password_env && readSecretVariable(password_env, "JEV_PASSWORD_", sources);

  const paths = [...cookie_file.map(({ file }) => file), ...(password_file ? [password_file] : [])];
  const files = await Promise.all(paths.map((path) => resolveHandoffFile(path, sources, call)));
  const fileContents = await Promise.all(
    files.map(async (file) => new TextDecoder().decode(await readFile(file)).replace(/\r?\n$/, "")),
  );
  const cookieValues = cookieVariableValues.length > 0 ? cookieVariableValues : fileContents;
  const invalidCookie = cookieReferences.find((_, index) => /[;\p{Cc}]/u.test(cookieValues[index] ?? ""));
  if (invalidCookie)
    throw createCredentialFailure(
      `The value of the cookie ${quoteText(invalidCookie.name)} contains a semicolon or a control character.`,
      "Pass only the cookie value, without attributes.",
    );
  await Promise.all([...new Set(files)].map((file) => unlink(file)));

  const cookies = cookieReferences.map(
    (
      { name, domain, path = "/", secure = parsedStartUrl.protocol === "https:", httpOnly = true, sameSite = "Lax" },
      index,
    ) => ({
      name,
      value: cookieValues[index] ?? "",
      ...(domain ? { domain } : { url: parsedStartUrl.origin }),
      path,
      secure,
      httpOnly,
      sameSite,
    }),
  );
  return { cookies, password: password_file ? fileContents.at(-1) : passwordVariableValue || undefined };
}
