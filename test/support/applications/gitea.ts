import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { ARTICLES } from "./content.ts";
import { installCondaPackages } from "./install.ts";
import { defineLauncher, fetchOk } from "./server.ts";
import { PASSWORD, signInWithForm, USERNAME } from "./sign-in.ts";
import { readFiles, readTables } from "./state.ts";

/** Sessions, logs, derived data, read markers, and timestamps that a visit updates. */
const EXCLUDED =
  /^(?:session|auth_token|action|notice|app_state|issue_user|notification|language_stat|repo_indexer_status|repo_license)$|\.(?:updated_unix|last_login_unix|\w*size)$/;

const createConfig = (directory, port) => `WORK_PATH = ${directory}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${directory}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[actions]
ENABLED = false
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`;

async function seedRepository(url, token) {
  const post = (path, json) => fetchOk(`${url}/api/v1${path}`, { json, headers: { authorization: `token ${token}` } });
  for (const name of ["travel", "recipes"]) await post("/user/repos", { name, auto_init: true, readme: "Default" });
  const repository = `/repos/${USERNAME}/travel`;
  const topics = [...new Set(ARTICLES.map(({ topic }) => topic))];
  for (const name of topics) await post(`${repository}/labels`, { name, color: "#336699" });
  for (const title of ["Spring", "Autumn"]) await post(`${repository}/milestones`, { title });
  for (const { id, title, text, topic } of ARTICLES) {
    const issue = { title, body: text, labels: [topics.indexOf(topic) + 1], milestone: id % 3, closed: id % 8 === 0 };
    await post(`${repository}/issues`, issue);
  }
  await post(`${repository}/issues/1/comments`, { body: "The stalls close at noon." });
}

export const startGitea = defineLauncher(async ({ url, port, resolvePath, run, writeFiles, startServer }) => {
  const prefix = await installCondaPackages("gitea");
  writeFiles({ "app.ini": createConfig(resolvePath(), port) });
  // Gitea refuses to run as root, and another user cannot read root's cache directory.
  const isRoot = process.getuid() === 0;
  copyFileSync(join(prefix, "bin/gitea"), resolvePath("gitea"));
  if (isRoot) await run(["chown", "-R", "nobody", "."]);
  const userPrefix = isRoot ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : [];
  const gitea = [...userPrefix, resolvePath("gitea"), "--config", resolvePath("app.ini")];
  await run([...gitea, "migrate"]);
  const account = `--username ${USERNAME} --password ${PASSWORD} --email ${USERNAME}@travel.invalid`;
  const output = await run([...gitea, ...`admin user create --admin --access-token ${account}`.split(" ")]);
  await startServer([...gitea, "web"]);
  await seedRepository(url, /\b[0-9a-f]{40}\b/.exec(output)[0]);
  const repositoryPaths = ["/issues", "/issues/1", "/milestones", "/labels", "", "/settings"];
  return {
    entryPaths: [...repositoryPaths.map((path) => `/${USERNAME}/travel${path}`), "/", "/user/settings"],
    searchText: "river",
    signIn: (browser) =>
      signInWithForm(browser, {
        url: `${url}/user/login`,
        fields: { "#user_name": USERNAME, "#password": PASSWORD },
        readySelector: ".dashboard",
      }),
    readState: () => ({
      ...readTables(resolvePath("gitea.db"), EXCLUDED),
      ...readFiles(resolvePath("data/gitea-repositories"), "*/*/refs/**"),
    }),
  };
});
