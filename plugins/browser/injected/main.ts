import { api, type PageApi } from "./api.ts";
import { setRefPrefix } from "./controls.ts";

/** Both are parameters of the wrapper function in which this bundle runs. */
declare const exposeApi: (entryPoints: Record<string, unknown> | undefined) => void;
declare const refPrefix: string;

export type PageCall = [method: keyof PageApi, ...args: unknown[]];

const methods: PageApi = {
  ...api,
  // A user's tab outlives many sessions, and must not retain one copy of the script per session.
  dispose() {
    api.dispose();
    exposeApi(undefined);
  },
};

/** Runs calls in order. The input and output are JSON strings, which CDP transfers faster than objects. */
async function runBatch(callsJson: string): Promise<string> {
  const results: { value: unknown }[] = [];
  for (const [method, ...jsonArgs] of JSON.parse(callsJson) as PageCall[]) {
    // JSON encodes an undefined argument as null.
    const args = jsonArgs.map((arg) => arg ?? undefined);
    results.push({ value: await Reflect.apply(methods[method], undefined, args) });
  }
  return JSON.stringify(results);
}

const entryPoints = { ...methods, runBatch };
export type EntryPoint = keyof typeof entryPoints;

setRefPrefix(refPrefix);
exposeApi(entryPoints);
