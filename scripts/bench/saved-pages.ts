import { readdirSync } from "node:fs";
import { join } from "node:path";
import { startSite } from "../../test/support/site.ts";

const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
};

/** Serves the html/<id>.html.gz files in `directory`. A CSP blocks their scripts and external requests. */
export function startSavedPagesSite(directory: string, latencyMs = 0) {
  const getFile = (id) => Bun.file(join(directory, "html", `${id}.html.gz`));
  const site = startSite({
    "*": async ({ url }) => {
      const [bytes] = await Promise.all([getFile(url.pathname.split("/")[2]).bytes(), Bun.sleep(latencyMs)]);
      return new Response(Bun.gunzipSync(bytes), { headers: HEADERS });
    },
  });
  const ids = readdirSync(join(directory, "html"))
    .map((name) => name.split(".")[0])
    .sort();
  return { ids, getUrl: (id) => `${site.url}/page/${id}/`, [Symbol.dispose]: site[Symbol.dispose] };
}
