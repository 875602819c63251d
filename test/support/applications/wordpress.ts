import { userInfo } from "node:os";
import { waitUntil } from "../site.ts";
import { ARTICLES } from "./content.ts";
import { installDebianPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { PASSWORD, signInWithForm, USERNAME } from "./sign-in.ts";

const DATABASE_TIMEOUT_MS = 60_000;
/** Excludes caches, locks, sessions, and the empty draft that WordPress creates for each view of the dashboard. */
const STATE_QUERIES = [
  "SELECT CONCAT('post/', ID), wp_posts.* FROM wp_posts WHERE post_status != 'auto-draft' AND post_type != 'wp_global_styles'",
  "SELECT CONCAT('postmeta/', post_id, meta_key), meta_value FROM wp_postmeta WHERE meta_key != '_edit_lock'",
  "SELECT CONCAT('comment/', comment_ID), wp_comments.* FROM wp_comments",
  "SELECT CONCAT('term/', term_id), wp_terms.* FROM wp_terms",
  "SELECT CONCAT('user/', ID), wp_users.* FROM wp_users",
  "SELECT CONCAT('usermeta/', user_id, meta_key), meta_value FROM wp_usermeta WHERE meta_key NOT RLIKE 'session_tokens|quick_press|community-events|user-settings'",
  "SELECT CONCAT('option/', option_name), option_value FROM wp_options WHERE option_name NOT RLIKE 'transient|_children$|^cron$|^can_compress|^rewrite_rules|^recently_|^theme_mods|^recovery_keys|_(?:key|salt)$'",
];

const createConfig = (url, socketPath) => `<?php
foreach (["DB_NAME" => "blog", "DB_USER" => "root", "DB_PASSWORD" => "", "DB_HOST" => "localhost:${socketPath}",
  "DB_CHARSET" => "utf8mb4", "WP_HOME" => "${url}", "WP_SITEURL" => "${url}", "WP_DEFAULT_THEME" => "twentytwentyone",
  "WP_HTTP_BLOCK_EXTERNAL" => true, "DISABLE_WP_CRON" => true, "DISALLOW_FILE_MODS" => true] as $name => $value) define($name, $value);
$table_prefix = "wp_";
require_once ABSPATH . "wp-settings.php";`;

const SEED_SCRIPT = `<?php
define("WP_INSTALLING", true);
function wp_new_blog_notification() {}
require "site/wp-load.php";
require ABSPATH . "wp-admin/includes/upgrade.php";
wp_install("Travel blog", "${USERNAME}", "${USERNAME}@travel.invalid", false, "", "${PASSWORD}");
update_option("show_avatars", 0);
update_option("permalink_structure", "");
foreach (json_decode(file_get_contents("articles.json")) as $article)
  wp_insert_post(["post_title" => $article->title, "post_content" => $article->text, "post_status" => "publish",
    "post_author" => 1, "tags_input" => [$article->topic]]);`;

/** A PHP form application on MariaDB. The user is its administrator. */
export const startWordPress = defineLauncher(
  async ({ url, resolvePath, run, writeFiles, spawnServer, startPhpServer }) => {
    await installDebianPackages("wordpress", "wordpress-theme-twentytwentyone", "mariadb-server", "php-cli");
    const socketPath = resolvePath("mariadb.sock");
    const runSql = (sql) => run(["mariadb", "--no-defaults", "-S", socketPath, "-NBe", sql]);
    await run(["mkdir", "database"]);
    const flags = `--no-defaults --skip-networking --skip-grant-tables --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0 --user=${userInfo().username}`;
    spawnServer([
      "/usr/sbin/mariadbd",
      ...flags.split(" "),
      `--datadir=${resolvePath("database")}`,
      `--socket=${socketPath}`,
    ]);
    await run(["cp", "-rL", "/usr/share/wordpress", "site"]);
    const createDatabase = () =>
      runSql("CREATE DATABASE blog").then(
        () => true,
        () => Bun.sleep(200),
      );
    await waitUntil(createDatabase, DATABASE_TIMEOUT_MS);
    writeFiles({
      "site/wp-config.php": createConfig(url, socketPath),
      "articles.json": JSON.stringify(ARTICLES),
      "seed.php": SEED_SCRIPT,
    });
    await run(["php", "seed.php"]);
    await startPhpServer(resolvePath("site"));
    const adminPages = ["edit.php", "edit-comments.php", "", "edit-tags.php?taxonomy=post_tag", "users.php"];
    return {
      entryPaths: [...adminPages.map((page) => `/wp-admin/${page}`), "/"],
      searchText: "river",
      signIn: (browser) =>
        signInWithForm(browser, {
          url: `${url}/wp-login.php`,
          fields: { "#user_login": USERNAME, "#user_pass": PASSWORD },
          readySelector: "#wpadminbar",
        }),
      async readState() {
        const rows = (await runSql(`USE blog; ${STATE_QUERIES.join(";")}`)).split("\n");
        return Object.fromEntries(rows.map((row) => [row.split("\t")[0], row]));
      },
    };
  },
);
