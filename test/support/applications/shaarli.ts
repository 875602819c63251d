import { createHmac } from "node:crypto";
import { ARTICLES } from "./content.ts";
import { installDebianPackages } from "./install.ts";
import { defineLauncher, fetchOk } from "./server.ts";
import { PASSWORD, signInWithForm, USERNAME } from "./sign-in.ts";
import { readFiles } from "./state.ts";

const API_SECRET = "seed-secret";

function createApiToken() {
  const encodeJson = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const payload = `${encodeJson({ typ: "JWT", alg: "HS512" })}.${encodeJson({ iat: Math.floor(Date.now() / 1000) })}`;
  return `${payload}.${createHmac("sha512", API_SECRET).update(payload).digest("base64url")}`;
}

/** A bookmark manager. Several of its writes are GET requests with an anti-forgery token. */
export const startShaarli = defineLauncher(async ({ url, resolvePath, run, writeFiles, startPhpServer }) => {
  await installDebianPackages("shaarli", "php-cli");
  // Debian's package has absolute paths to its code, data and caches.
  await run(["cp", "-r", "/usr/share/shaarli", "site"]);
  // The static manual is larger than the application, and would take most of a crawl.
  await run(["rm", "-r", "site/doc"]);
  const relocation = `s#/usr/share/shaarli#${resolvePath("site")}#g; s#/var/(lib|cache)/shaarli#${resolvePath()}#g`;
  await run(["find", "site", "-type", "f", "-name", "*.php", "-exec", "sed", "-i", "-E", relocation, "{}", "+"]);
  const config = {
    credentials: { login: USERNAME, salt: "salt", hash: Bun.SHA1.hash(`${PASSWORD}${USERNAME}salt`, "hex") },
    general: { title: "Travel bookmarks", timezone: "UTC", links_per_page: 10, retrieve_description: false },
    api: { enabled: true, secret: API_SECRET },
    updates: { check_updates: false },
    thumbnails: { mode: "none" },
  };
  await run(["mkdir", "tmp", "cache", "pagecache"]);
  writeFiles({ "data/config.json.php": `<?php /*\n${JSON.stringify(config)}\n*/ ?>` });
  await startPhpServer(resolvePath("site"));
  for (const { id, slug, title, text, topic, region } of ARTICLES)
    await fetchOk(`${url}/api/v1/links`, {
      headers: { authorization: `Bearer ${createApiToken()}` },
      json: {
        url: `https://travel.invalid/${slug}`,
        title,
        description: text,
        tags: [topic, region],
        private: id % 3 === 0,
      },
    });
  return {
    entryPaths: ["/", "/admin/tools", "/tags/list", "/daily"],
    searchText: "river",
    signIn: (browser) =>
      signInWithForm(browser, {
        url: `${url}/login`,
        fields: { "#login-form [name=login]": USERNAME, "#login-form [name=password]": PASSWORD },
        readySelector: "a[href*=logout]",
      }),
    readState: () => readFiles(resolvePath("data"), "{config.json,datastore}.php"),
  };
});
