import { readFileSync } from "node:fs";
import { join } from "node:path";
import { waitUntil } from "../site.ts";
import { ARTICLES } from "./content.ts";
import { installNpmPackages } from "./install.ts";
import { defineLauncher } from "./server.ts";
import { PASSWORD, signInWithForm, USERNAME } from "./sign-in.ts";
import { readFiles } from "./state.ts";

const SEED_TIMEOUT_MS = 60_000;
/** Times of sign-in and access. */
const EXCLUDED_FIELDS = /^(?:login|pastlogin|access)$/;

/** The database is an append-only log of JSON documents. Interface state (`ws`) and sign-in records are skipped. */
function readDocuments(path) {
  const state = {};
  for (const line of readFileSync(path, "utf8").split("\n").slice(0, -1)) {
    const document = JSON.parse(line, (key, value) => (EXCLUDED_FIELDS.test(key) ? undefined : value));
    if (/^(?:user|mesh|node|ugrp|nt)/.test(document._id)) state[document._id] = JSON.stringify(document);
  }
  return state;
}

/** A device manager, without devices, whose interface reads and writes over one WebSocket. */
export const startMeshCentral = defineLauncher(async ({ url, port, resolvePath, run, writeFiles, startServer }) => {
  // MeshCentral would install the second package by itself, because a proxy is set.
  const modules = await installNpmPackages("meshcentral@1.3.3", "https-proxy-agent@7.0.6");
  const settings = {
    ...{ port: Number(port), portBind: "127.0.0.1", exactPorts: true, redirPort: 0, mpsPort: 0, cert: "127.0.0.1" },
    ...{ tlsOffload: true, WANonly: true, selfUpdate: false, amtScanner: false, meshScanner: false, amtManager: false },
    ...{ noAgentUpdate: true, agentTimeStampServer: false, autoBackup: false, sessionSameSite: "lax" },
  };
  const domain = { title: "Travel devices", newAccounts: false, myServer: false, allowedOrigin: true };
  writeFiles({ "data/config.json": JSON.stringify({ settings, domains: { "": domain } }) });
  const command = [
    "node",
    join(modules, "meshcentral"),
    "--datapath",
    resolvePath("data"),
    "--filespath",
    resolvePath("files"),
  ];
  await run([...command, "--createaccount", USERNAME, "--pass", PASSWORD]);
  await run([...command, "--adminaccount", USERNAME]);
  await startServer(command);

  const readState = () => ({
    ...readDocuments(resolvePath("data/meshcentral.db")),
    ...readFiles(resolvePath(), "files/**"),
  });
  const cities = [...new Set(ARTICLES.map(({ city }) => city))];
  const messages = cities.flatMap((city) => [
    { action: "createmesh", meshname: `${city} office`, meshtype: 2 },
    { action: "adduser", username: city.replace(" ", ""), pass: PASSWORD },
  ]);
  const headers = { "x-meshauth": `${btoa(USERNAME)},${btoa(PASSWORD)}` };
  const socket = new WebSocket(`ws://127.0.0.1:${port}/control.ashx`, { headers });
  socket.addEventListener("message", () => messages.length > 0 && socket.send(JSON.stringify(messages.shift())));
  await waitUntil(() => Object.keys(readState()).length > cities.length * 2, SEED_TIMEOUT_MS).finally(() =>
    socket.close(),
  );

  return {
    entryPaths: ["/", "/?viewmode=2", "/?viewmode=4", "/?viewmode=3", "/?viewmode=5"],
    searchText: "Krabi",
    readyText: "My ",
    signIn: (browser) =>
      signInWithForm(browser, {
        url,
        fields: { "#username": USERNAME, "#password": PASSWORD },
        readySelector: "#MainMenuMyDevices",
      }),
    readState,
  };
});
