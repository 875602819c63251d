import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve } from "node:path";
import { type CallContext, Failure, ignoreError, quoteText } from "../../src/util/index.ts";

const FILE_RETENTION_MS = 60 * 60_000;
/** Snapshots and console logs that the upstream tools write automatically. */
const AUTOMATIC_FILE_PATTERN = /^(?:page|console)-\d{4}-[\dT-]+Z\.(?:yml|log)$/;

/** The only directory that the upstream tools may write to. */
export class OutputDirectory {
  readonly path: string;
  private lastCleanupAt = -Infinity;

  constructor(
    home: string,
    private readonly configuredPath: string | undefined,
  ) {
    this.path = resolve(configuredPath ?? join(home, "playwright-output"));
  }

  /** Resolves `filename` against the directory, and refuses a path outside it. */
  resolveFile(filename: string): string {
    const filePath = resolve(this.path, filename);
    const relativePath = relative(this.path, filePath);
    if (!/^\.\.(?:$|[\\/])/.test(relativePath) && !isAbsolute(relativePath)) return filePath;
    throw new Failure("refused", `File access denied: ${quoteText(filename)} is outside ${this.path}.`, {
      hint: "Pass a filename without a directory, or start the bridge with another --output-dir.",
    });
  }

  /** Creates the directory. In the default directory, also removes expired automatic files. */
  async prepareDirectory(call: CallContext): Promise<void> {
    const now = Date.now();
    if (now - this.lastCleanupAt < FILE_RETENTION_MS) return;
    await mkdir(this.path, { recursive: true, mode: 0o700 });
    this.lastCleanupAt = now;
    const names = this.configuredPath ? [] : await readdir(this.path);
    const removeIfExpired = async (path: string) => now - (await stat(path)).mtimeMs > FILE_RETENTION_MS && rm(path);
    const paths = names.filter((name) => AUTOMATIC_FILE_PATTERN.test(name)).map((name) => join(this.path, name));
    await Promise.all(
      paths.map((path) => removeIfExpired(path).catch(ignoreError("remove expired output file", call))),
    );
  }
}
