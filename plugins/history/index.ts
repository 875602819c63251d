import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { definePlugin, type Finding } from "../../src/runtime/index.ts";
import { HistoryDatabase } from "./database.ts";
import { SqliteTaskStore } from "./store.ts";

const createLimitSchema = (max: number) => v.pipe(v.number(), v.gtValue(0), v.maxValue(max));

export const history = definePlugin({
  name: "history",
  config: v.strictObject({
    retention_days: v.optional(createLimitSchema(36_500), 14),
    max_megabytes: v.optional(createLimitSchema(1_000_000), 500),
  }),
  setup(host, retention) {
    const database = new HistoryDatabase(join(host.home, "history.sqlite"));
    const taskStore = new SqliteTaskStore(database, retention);
    return {
      taskStore,
      async check(): Promise<Finding[]> {
        // A query would create the file.
        const [row] = existsSync(database.path)
          ? database.use(() => database.query("SELECT count(*) AS count FROM tasks"))
          : [];
        return [{ level: "ok", subject: "History", detail: `${row?.count ?? 0} tasks are stored in ${database.path}` }];
      },
      close: async () => taskStore.close(),
    };
  },
});
