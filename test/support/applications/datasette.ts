import { Database } from "bun:sqlite";
import { join } from "node:path";
import { ARTICLES } from "./content.ts";
import { installCondaPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { signInWithForm } from "./sign-in.ts";
import { readTables } from "./state.ts";

/** A canned query that writes, so that the instance has state to protect. */
const METADATA = {
  databases: { travel: { queries: { add_note: { sql: "INSERT INTO notes (text) VALUES (:text)", write: true } } } },
};

function createDatabase(path) {
  using database = new Database(path);
  database.run(`
    CREATE TABLE places (id INTEGER PRIMARY KEY, title TEXT, city TEXT, region TEXT, topic TEXT, price INTEGER, text TEXT);
    CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);
    CREATE VIRTUAL TABLE places_fts USING fts5 (title, text, content="places");`);
  for (const { id, title, city, region, topic, price, text } of ARTICLES)
    database.run("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, ?)", [id, title, city, region, topic, price, text]);
  database.run("INSERT INTO places_fts (places_fts) VALUES ('rebuild')");
}

export const startDatasette = defineLauncher(async ({ url, port, resolvePath, writeFiles, startServer }) => {
  const prefix = await installCondaPackages("datasette");
  createDatabase(resolvePath("travel.db"));
  writeFiles({ "metadata.json": JSON.stringify(METADATA) });
  const flags = `-h 127.0.0.1 -p ${port} -m metadata.json --setting default_page_size 20`.split(" ");
  await startServer([join(prefix, "bin/datasette"), "travel.db", ...flags]);
  return {
    entryPaths: ["/travel/places", "/travel", "/travel/add_note"],
    searchText: "river",
    signIn: (browser) => signInWithForm(browser, { url, readySelector: "a[href='/travel']" }),
    readState: () => readTables(resolvePath("travel.db"), /_fts/),
  };
});
