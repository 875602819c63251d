import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Plugin } from "../runtime/index.ts";
import { Failure, isRecord } from "../util/index.ts";

export const isPluginFile = (name: string): boolean => /\.[cm]?[jt]s$/i.test(name.trim());

const isPlugin = (value: unknown): value is Plugin =>
  isRecord(value) && typeof value.name === "string" && typeof value.setup === "function";

/** Loads the user's plugin files. They may import `jev-bridge` and `valibot` without installing either. */
export async function loadPluginFiles(paths: string[], library: object): Promise<Plugin[]> {
  if (paths.length === 0) return [];
  const modules = { "jev-bridge": library, valibot: await import("valibot") };
  Bun.plugin({
    name: "jev-bridge",
    setup(build) {
      for (const [name, module] of Object.entries(modules))
        build.module(name, () => ({ exports: { ...module }, loader: "object" }));
    },
  });
  const loadFile = async (path: string) => {
    const createLoadFailure = (problem: string) =>
      new Failure("invalid_settings", `The plugin ${path} ${problem}.`, {
        hint: "Such a file has `export default definePlugin({ name, setup })`.",
      });
    if (!existsSync(path)) throw createLoadFailure("does not exist");
    const exported = await import(pathToFileURL(path).href).catch((error) => {
      const [first] = error instanceof AggregateError ? error.errors : [error];
      throw createLoadFailure(
        `did not load${first?.position ? ` (line ${first.position.line})` : ""}: ${first?.message ?? first}`,
      );
    });
    const plugins = isPlugin(exported.default) ? [exported.default] : Object.values(exported).filter(isPlugin);
    if (plugins.length === 0) throw createLoadFailure("exports no plugin");
    return plugins;
  };
  return (await Promise.all(paths.map(loadFile))).flat();
}
