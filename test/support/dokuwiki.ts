import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getUnusedUrl, waitUntil } from "./site.ts";
import { createTempDirectory } from "./temp-directory.ts";

const PACKAGE_DIRECTORY = "/usr/share/dokuwiki";

const PAGES = {
  start:
    "====== Travel wiki ======\n  * [[hanoi|Hanoi]]\n  * [[chiang_mai|เชียงใหม่]]\n  * [[food|Street food]]\n  * [[syntax|Formatting Syntax]]\n  * [[unwritten|Unwritten page]]\n\n{{map.gif}}",
  hanoi:
    "====== Hanoi ======\nThe old quarter lies north of the lake. See [[food|Street food]] and [[trains|Night trains]].",
  chiang_mai: "====== เชียงใหม่ ======\nเมือง ภาคเหนือ มี ดอยสุเทพ และ [[food|อาหารริมทาง]]",
  food: "====== Street food ======\nNoodles, mango and sticky rice.\n===== Prices =====\nA bowl costs little.",
  trains: "====== Night trains ======\nSleeper berths run to the mountains.",
  syntax: "====== Formatting Syntax ======\nUse two stars for bold.",
};

/** A real DokuWiki on a temporary copy of Debian's package. The user `admin` has every permission. */
export async function startDokuWiki(language = "en") {
  const directory = createTempDirectory("bridge-wiki-");
  const root = join(directory.path, "wiki");
  const resolvePath = (...parts) => join(root, ...parts);
  // Debian installs it in three directories joined by symlinks. The files that only root can read are not needed.
  Bun.spawnSync(["cp", "-rL", PACKAGE_DIRECTORY, root]);
  Bun.spawnSync(["cp", "-rL", "/etc/dokuwiki", resolvePath("conf")]);
  for (const name of "pages media attic media_attic meta media_meta cache index locks log tmp".split(" "))
    mkdirSync(resolvePath("data", name), { recursive: true });
  const files = {
    "inc/preload.php": "<?php",
    "conf/local.php": `<?php $conf = ['savedir' => './data', 'title' => 'Wiki', 'lang' => '${language}', 'useacl' => 1, 'superuser' => 'admin',
      'useheading' => 1, 'updatecheck' => 0, 'dnslookups' => 0, 'license' => ''] + $conf;`,
    "conf/plugins.local.php": "<?php $plugins['extension'] = $plugins['popularity'] = 0;",
    "conf/acl.auth.php": "* @ALL 1\n* @user 16\n",
    "conf/users.auth.php": `admin:${Bun.MD5.hash("wiki-password", "hex")}:Admin:admin@wiki.invalid:admin,user\nbob:${Bun.MD5.hash("x", "hex")}:Bob:bob@wiki.invalid:user\n`,
    "data/media/map.gif": Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64"),
    ...Object.fromEntries(Object.entries(PAGES).map(([id, text]) => [`data/pages/${id}.txt`, text])),
  };
  for (const [path, content] of Object.entries(files)) writeFileSync(resolvePath(path), content);
  Bun.spawnSync(["php", "bin/indexer.php", "-q"], { cwd: root });

  const url = getUnusedUrl();
  const env = { PATH: process.env.PATH, PHP_CLI_SERVER_WORKERS: "3" };
  const flags = [
    "-d",
    `session.save_path=${resolvePath("data/tmp")}`,
    "-d",
    "opcache.enable_cli=1",
    "-d",
    "sendmail_path=true",
  ];
  const server = spawn("php", [...flags, "-S", new URL(url).host], { cwd: root, env, stdio: "ignore", detached: true });
  await waitUntil(() =>
    fetch(`${url}/doku.php`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  return {
    url,
    /** The pages, media, users and settings, by path. */
    contents: () =>
      Object.fromEntries(
        ["conf", "data/pages", "data/media"]
          .flatMap((directory) => [...new Bun.Glob(`${directory}/**`).scanSync(root)])
          .filter((path) => statSync(resolvePath(path)).isFile())
          .map((path) => [path, readFileSync(resolvePath(path), "latin1")]),
      ),
    /** Signs in through the login form, in the first tab of `browser`. */
    async signIn(browser) {
      const [tab] = await browser.tabs();
      await browser.send(tab, "Page.navigate", { url: `${url}/doku.php?do=login` });
      await waitUntil(() => browser.evaluate(tab, "!!document.querySelector('#dw__login [name=p]')"));
      await browser.evaluate(
        tab,
        "dw__login.u.value = 'admin'; dw__login.p.value = 'wiki-password'; dw__login.submit()",
      );
      await waitUntil(() => browser.evaluate(tab, "!!document.querySelector('.action.logout')"));
    },
    [Symbol.dispose]() {
      process.kill(-server.pid, "SIGKILL");
      directory[Symbol.dispose]();
    },
  };
}
