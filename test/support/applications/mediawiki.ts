import { appendFileSync } from "node:fs";
import { ARTICLES } from "./content.ts";
import { installDebianPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { PASSWORD, signInWithForm, USERNAME } from "./sign-in.ts";
import { readTables } from "./state.ts";

const ROOT = "/usr/share/mediawiki";
/** Caches, queues, logs, tables derived from page text, and timestamps of visits. */
const EXCLUDED =
  /cache|^(?:job|searchindex.*|module_deps|site_stats|log\w+|\w+links|category|page_props)$|touched|links_updated|notificationtimestamp/;

function createPages() {
  const rows = ARTICLES.map(({ thai, price }) => `|-\n| [[${thai.title}]] || ${thai.city} || ${price}`);
  return {
    สถานที่ท่องเที่ยว: `{| class="wikitable sortable"\n! สถานที่ !! จังหวัด !! ราคา\n${rows.join("\n")}\n|}`,
    ...Object.fromEntries(
      ARTICLES.map(({ thai }) => [
        thai.title,
        `${thai.text}\n\n== ดูเพิ่ม ==\n* [[สถานที่ท่องเที่ยว]]\n\n[[Category:${thai.topic}]]`,
      ]),
    ),
  };
}

/** A Thai wiki. The user is its administrator. */
export const startMediaWiki = defineLauncher(async ({ url, resolvePath, run, writeFiles, startPhpServer }) => {
  await installDebianPackages("mediawiki", "php-sqlite3", "php-cli");
  const env = { MW_CONFIG_FILE: resolvePath("LocalSettings.php") };
  const runScript = (name, ...args) => run(["php", `${ROOT}/maintenance/${name}.php`, ...args], { env });
  const options = {
    dbtype: "sqlite",
    dbname: "wiki",
    dbpath: resolvePath("data"),
    confpath: resolvePath(),
    lang: "th",
  };
  const flags = Object.entries({ ...options, server: url, pass: PASSWORD, skins: "Vector" });
  await runScript(
    "install",
    ...flags.map(([name, value]) => `--${name}=${value}`),
    "--scriptpath",
    "",
    "วิกิท่องเที่ยว",
    USERNAME,
  );
  appendFileSync(
    env.MW_CONFIG_FILE,
    `$wgPingback = $wgEnableEmail = false; $wgJobRunRate = 0; $wgCacheDirectory = "${resolvePath("cache")}";\n`,
  );
  const files = Object.fromEntries(Object.entries(createPages()).map(([title, text]) => [`pages/${title}.txt`, text]));
  writeFiles(files);
  await runScript("importTextFiles", ...Object.keys(files));
  await runScript("runJobs");
  await runScript("rebuildtextindex");
  await startPhpServer(ROOT, env);
  const titles = [
    "สถานที่ท่องเที่ยว",
    "ตลาดเชียงใหม่",
    "Special:RecentChanges",
    "Special:Preferences",
    "Special:SpecialPages",
  ];
  return {
    entryPaths: titles.map((title) => `/index.php?${new URLSearchParams({ title })}`),
    searchText: "น้ำตก",
    signIn: (browser) =>
      signInWithForm(browser, {
        url: `${url}/index.php?title=Special:UserLogin`,
        fields: { "#wpName1": USERNAME, "#wpPassword1": PASSWORD },
        readySelector: "#pt-logout",
      }),
    readState: () => readTables(resolvePath("data/wiki.sqlite"), EXCLUDED),
  };
});
