import { listUpstreamTools } from "./upstream-adapter.ts";

/** Runs at build time, so that listing the tools does not load Playwright. */
export const getListingsJson = async (): Promise<string> => JSON.stringify(await listUpstreamTools(["vision", "pdf"]));
