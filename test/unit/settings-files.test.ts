import { expect, test } from "bun:test";
import { join } from "node:path";
import { readConfig } from "../../src/cli/config-file.ts";
import { readEnv } from "../../src/cli/env-file.ts";
import { createTempDirectory } from "../support/temp-directory.ts";

async function readFixture(content, read) {
  using directory = createTempDirectory();
  const path = join(directory.path, "settings");
  await Bun.write(path, content);
  return await read(path);
}
const parseEnvFile = (content) => readFixture(content, (path) => readEnv(path, ["FILE_PATH", "FILE_NEXT"]));
const parseConfigFile = (content) => readFixture(content, (path) => readConfig(path, {}));

test.each(["C:\\users\\nguyen", "C:\\new\\run\\", "\\\\server\\ข้อมูล\\n", "C:\\Program Files\\Nguyễn\\$x"])(
  "the path %s in an env file is literal, however it is quoted",
  async (path) => {
    for (const quote of ['"', "'", ""])
      for (const lineEnd of ["\n", "\r\n", " # comment\n"])
        expect(await parseEnvFile(`FILE_PATH=${quote}${path}${quote}${lineEnd}FILE_NEXT="1"`)).toMatchObject({
          FILE_PATH: path,
          FILE_NEXT: "1",
        });
  },
);

test.each(['FILE_PATH="C:\\a\nOTHER="1"', 'FILE_PATH="C:\\a', "FILE_PATH=“C:\\a”"])(
  "%j is rejected for its quotes",
  (text) =>
    expect(parseEnvFile(text)).rejects.toThrow(/line 1: the value of FILE_PATH needs a straight quotation mark/),
);

test.each(['"C:\\temp\\new"', '".\\bin"', '"tools\\first.exe"', '"\\\\nas\\files"'])(
  "the TOML path %s is rejected",
  (value) =>
    expect(parseConfigFile(`[chromium]\nbrowser = ${value}`)).rejects.toThrow(/chromium\.browser.*single quotes/),
);

test.each([
  ["[a]\nb =\u00a01", /line 2.*no-break/],
  ["[a]\nb = “c”", /line 2.*straight quotation/],
  ["```toml\n[a]\n```", /line 1.*backticks/],
])("the pasted TOML %j is rejected with its cause", (text, message) =>
  expect(parseConfigFile(text)).rejects.toThrow(message),
);

test("escaped backslashes, literal strings and multi-line text are accepted in TOML", async () => {
  const { tables } = await parseConfigFile(`[own]\na = "C:\\\\temp"\nb = 'C:\\new'\nc = "One\\nTwo"`);
  expect(tables.own).toEqual({ a: "C:\\temp", b: "C:\\new", c: "One\nTwo" });
});

test.each([
  ["windows-874", Buffer.from("\nFILE_PATH='\xa2\xe9\xcd\xc1\xd9\xc5'", "latin1"), 2],
  ["windows-1258", Buffer.from("\n\nFILE_PATH='Nguy\xea\xden'", "latin1"), 3],
  ["UTF-16 without a byte-order mark", Buffer.from("FILE_PATH='a'", "utf16le"), 1],
])("a file in %s is rejected with its line", async (_, bytes, lineNumber) => {
  for (const parse of [parseEnvFile, parseConfigFile])
    await expect(parse(bytes)).rejects.toMatchObject({
      message: expect.stringContaining(`line ${lineNumber} is not valid UTF-8`),
      hint: expect.stringContaining("Save the file as UTF-8"),
    });
});

test("each of Notepad's Unicode encodings is read", async () => {
  const text = "\ufeffFILE_PATH=ข้อมูล\r\n";
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()])
    expect((await parseEnvFile(bytes)).FILE_PATH).toBe("ข้อมูล");
});
