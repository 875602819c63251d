import type { RunArguments, RunTarget } from "../../src/runtime/index.ts";

/** Tools take secrets only by reference, so each file on the command line becomes a variable. */
async function loadSecretFiles({ settings, getValues, getPairs, readSecretFile }: RunArguments) {
  const loadVariable = async (variable: string, path: string) => {
    settings.env[variable] = await readSecretFile(path);
    return variable;
  };
  const [passwordFile] = getValues("password-file");
  const password_env = passwordFile && (await loadVariable("JEV_PASSWORD_FROM_FLAG", passwordFile));
  const cookies = getPairs("cookie-file", "=@").map(async ([name, path], index) => ({
    name,
    env: await loadVariable(`JEV_COOKIE_FROM_FLAG_${index}`, path),
  }));
  return { password_env, cookie_env: cookies.length > 0 ? await Promise.all(cookies) : undefined };
}

export const runTarget: RunTarget = {
  tool: "jev_navigate",
  flags: {
    format: { value: "FORMAT", help: "text (default), markdown, html or aria" },
    "max-chars": { value: "N", help: "Limit on the final page's content" },
    "no-typing": { help: "Type into no field" },
    screenshot: { value: "FILE", help: "Save a JPEG of the final page" },
    "no-screenshot": { help: "Take none, even with --screenshot" },
    record: { value: "FILE", help: "Save a video (.webm or .mp4)" },
    "password-file": { value: "FILE", help: "Sign in with this password; - reads it from stdin" },
    "password-origin": { value: "ORIGIN", help: "The only origin that gets the password" },
    "cookie-file": { value: "NAME=@FILE", multiple: true, help: "Start with this cookie; repeatable" },
  },
  async createInput(args) {
    const { goal, settings, hasFlag, getValues } = args;
    const browse = { record: getValues("record")[0], password_origin: getValues("password-origin")[0] };
    settings.flags = { ...settings.flags, browse };
    return {
      ...(await loadSecretFiles(args)),
      task: goal,
      format: getValues("format")[0],
      max_chars: getValues("max-chars")[0],
      allow_typing: !hasFlag("no-typing"),
      screenshot: hasFlag("screenshot") && !hasFlag("no-screenshot") ? "final" : "none",
    };
  },
};
