import { ARTICLES } from "./content.ts";
import { installDebianPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { signInWithForm } from "./sign-in.ts";
import { readFiles } from "./state.ts";

/** `setLowPriority` would move the server out of the process group that disposal stops. */
const DISABLED_OPTIONS =
  "globalAnnounceEnabled localAnnounceEnabled relaysEnabled natEnabled crashReportingEnabled startBrowser setLowPriority";

/** It has no listen address, no discovery and no remote device, so it contacts no peer. */
const createConfig = (port, directories) => `<configuration version="36">
${directories.map(([name, path]) => `<folder id="${name}" label="${name}" path="${path}" fsWatcherEnabled="false"/>`).join("\n")}
<gui enabled="true" tls="false"><address>127.0.0.1:${port}</address></gui>
<options>
<listenAddress></listenAddress><urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH>
${DISABLED_OPTIONS.replace(/\w+/g, "<$&>false</$&>")}
</options>
</configuration>`;

/** A single-page application with a JSON API and long polling, without accounts. */
export const startSyncthing = defineLauncher(async ({ url, port, resolvePath, writeFiles, startServer }) => {
  await installDebianPackages("syncthing");
  const topics = [...new Set(ARTICLES.map(({ topic }) => topic))];
  writeFiles({
    "home/config.xml": createConfig(
      port,
      topics.map((topic) => [topic, resolvePath("files", topic)]),
    ),
    ...Object.fromEntries(ARTICLES.map(({ topic, slug, text }) => [`files/${topic}/${slug}.txt`, text])),
  });
  await startServer(["syncthing", "serve", "--no-browser", "--no-restart", `--home=${resolvePath("home")}`]);
  return {
    entryPaths: ["/"],
    searchText: "river",
    readyText: "museum",
    signIn: (browser) => signInWithForm(browser, { url, readySelector: "#folder-0" }),
    readState: () => ({ ...readFiles(resolvePath("home"), "config.xml"), ...readFiles(resolvePath("files")) }),
  };
});
