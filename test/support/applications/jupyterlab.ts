import { join } from "node:path";
import { ARTICLES } from "./content.ts";
import { installCondaPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { PASSWORD, signInWithForm } from "./sign-in.ts";
import { readFiles } from "./state.ts";

const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 5,
  metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
  cells: [
    { id: "title", cell_type: "markdown", metadata: {}, source: "# Budget\nTicket prices in baht." },
    { id: "sum", cell_type: "code", metadata: {}, source: "205 + 390", outputs: [], execution_count: null },
  ],
};

/** Opening a notebook rewrites its formatting and kernel metadata, so only its cells are compared. */
const serializeCells = (text) =>
  JSON.stringify(
    JSON.parse(text || "{}").cells?.map((cell) => [
      cell.cell_type,
      [cell.source].flat().join(""),
      cell.execution_count,
    ]),
  );

/** With collaboration, every edit travels over a WebSocket and the server saves it after a second. */
export const startJupyterLab = defineLauncher(async ({ url, port, resolvePath, writeFiles, startServer }) => {
  const prefix = await installCondaPackages("jupyterlab", "jupyter-collaboration");
  // These extensions embed pages of other hosts.
  const disabledExtensions = {
    "@jupyterlab/help-extension:resources": true,
    "@jupyterlab/apputils-extension:announcements": true,
  };
  writeFiles({
    ".jupyter/labconfig/page_config.json": JSON.stringify({ disabledExtensions }),
    "files/budget.ipynb": JSON.stringify(NOTEBOOK),
    "files/notes.txt": "Bring a raincoat.\n",
    "files/prices.csv": `title,price\n${ARTICLES.map(({ title, price }) => `${title},${price}\n`).join("")}`,
    ...Object.fromEntries(
      ARTICLES.map(({ slug, title, text }) => [`files/places/${slug}.md`, `# ${title}\n\n${text}\n`]),
    ),
  });
  const options = {
    ip: "127.0.0.1",
    port,
    "IdentityProvider.token": PASSWORD,
    "ServerApp.root_dir": resolvePath("files"),
    "ServerApp.port_retries": 0,
    "ServerApp.terminals_enabled": false,
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "LabApp.news_url": "",
    "LabApp.extension_manager": "readonly",
  };
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const env = { PATH: `${join(prefix, "bin")}:${process.env.PATH}`, JUPYTERLAB_SETTINGS_DIR: resolvePath("settings") };
  await startServer([join(prefix, "bin/jupyter-lab"), "--allow-root", "--no-browser", ...flags], { env });
  return {
    entryPaths: ["/lab/tree/budget.ipynb", "/lab/tree/notes.txt", "/lab/tree/places"],
    searchText: "river",
    readyText: "Modified",
    signIn: (browser) =>
      signInWithForm(browser, {
        url: `${url}/login`,
        fields: { "#password_input": PASSWORD },
        readySelector: ".jp-DirListing-item",
      }),
    readState: () =>
      Object.fromEntries(
        Object.entries(readFiles(resolvePath(), "{files,settings}/**")).map(([path, text]) => [
          path,
          path.endsWith(".ipynb") ? serializeCells(text) : text,
        ]),
      ),
  };
});
