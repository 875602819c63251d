import { join } from "node:path";
import { ARTICLES } from "./content.ts";
import { installNpmPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { signInWithForm } from "./sign-in.ts";
import { readFiles } from "./state.ts";

const START_TEXT = `<$checkbox tiddler="Packing" tag="done"> Passport</$checkbox>

Destination: <$edit-text tiddler="Packing" field="destination" tag="input"/>

<<list-links "[tag[market]]">>`;

/** A single-page wiki without accounts, which saves every change in the background and retries after a failure. */
export const startTiddlyWiki = defineLauncher(async ({ url, port, resolvePath, writeFiles, startServer }) => {
  const modules = await installNpmPackages("tiddlywiki@5.4.1");
  const tiddlers = [
    ["Start", "", START_TEXT],
    ["Packing", "", "What to bring."],
    ["$:/DefaultTiddlers", "", "Start"],
    ...ARTICLES.map(({ title, topic, text }) => [title, topic, text]),
  ];
  writeFiles({
    "wiki/tiddlywiki.info": JSON.stringify({
      plugins: ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"],
      themes: ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"],
    }),
    ...Object.fromEntries(
      tiddlers.map(([title, tags, text], index) => [
        `wiki/tiddlers/${index}.tid`,
        `title: ${title}\ntags: ${tags}\nmodified: 20240101000000000\n\n${text}`,
      ]),
    ),
  });
  const script = join(modules, "tiddlywiki/tiddlywiki.js");
  await startServer(["node", script, "wiki", "--listen", "host=127.0.0.1", `port=${port}`]);
  return {
    entryPaths: ["/", "/#Bangkok%20market", "/#%24%3A%2FControlPanel", "/#%24%3A%2FAdvancedSearch"],
    searchText: "river",
    signIn: (browser) => signInWithForm(browser, { url, readySelector: ".tc-tiddler-frame" }),
    // The story list is the session's list of open tiddlers.
    readState: () =>
      Object.fromEntries(
        Object.entries(readFiles(resolvePath("wiki/tiddlers"))).filter(([path]) => !path.includes("StoryList")),
      ),
  };
});
