import { Failure, SqliteDatabase, TIMEOUTS } from "../../src/util/index.ts";
import { prepareDatabase } from "./schema.ts";

/** The connection to the history file. It opens on first use, and again after an error. */
export class HistoryDatabase extends SqliteDatabase {
  constructor(path: string) {
    super(path, prepareDatabase, TIMEOUTS.eventMs);
  }

  /** Reports any error of `operation` as a failure that names the file. */
  use<T>(operation: () => T): T {
    try {
      return operation();
    } catch (cause) {
      this.close();
      if (cause instanceof Failure) throw cause;
      const reason = cause instanceof Error ? cause.message : String(cause);
      const hint = /full|ENOSPC|I\/O/.test(reason)
        ? "Free some disk space."
        : /locked/.test(reason)
          ? "Close the program that has the file open."
          : "Repair the file or move it away, or upgrade the bridge if its format is newer.";
      throw new Failure("unreachable", `The task history ${this.path} cannot be used: ${reason}.`, { hint, cause });
    }
  }
}
