import { getUnusedUrl } from "../site.ts";
import { ARTICLES } from "./content.ts";
import { installDebianPackages } from "./install.ts";
import { defineLauncher, fetchOk } from "./server.ts";
import { signInWithForm } from "./sign-in.ts";

const SESSION_HEADER = "x-transmission-session-id";
const TORRENT_FIELDS = "hashString name status queuePosition bandwidthPriority downloadDir trackers".split(" ");

/** A JSON-RPC client without accounts. Its torrents are magnet links without trackers, so it contacts no peer. */
export const startTransmission = defineLauncher(async ({ url, port, resolvePath, startServer }) => {
  await installDebianPackages("transmission-daemon");
  const peerPort = new URL(getUnusedUrl()).port;
  const flags = `-f -T -r 127.0.0.1 -i 127.0.0.1 -I ::1 -p ${port} -P ${peerPort} --no-dht --no-lpd --no-portmap --no-utp`;
  await startServer(["transmission-daemon", ...flags.split(" "), "-g", resolvePath("config"), "-w", resolvePath()]);

  const rpcUrl = `${url}/transmission/rpc`;
  async function callRpc(method, input = {}) {
    const headers = { [SESSION_HEADER]: (await fetch(rpcUrl)).headers.get(SESSION_HEADER) };
    return (await (await fetchOk(rpcUrl, { headers, json: { method, arguments: input } })).json()).arguments;
  }
  // The queue would start and stop torrents by itself.
  await callRpc("session-set", { "download-queue-enabled": false, "pex-enabled": false });
  for (const { id, slug } of ARTICLES.filter(({ id }) => id % 4 === 1))
    await callRpc("torrent-add", {
      filename: `magnet:?xt=urn:btih:${Bun.SHA1.hash(slug, "hex")}&dn=${slug}`,
      paused: id % 3 === 0,
    });

  return {
    entryPaths: ["/transmission/web/"],
    searchText: "river",
    signIn: (browser) => signInWithForm(browser, { url, readySelector: "li.torrent" }),
    async readState() {
      const { torrents } = await callRpc("torrent-get", { fields: TORRENT_FIELDS });
      const settings = Object.entries(await callRpc("session-get")).filter(
        ([key]) => !/free-space|session-id/.test(key),
      );
      const torrentEntries = torrents.map(({ status, ...torrent }) => [
        torrent.name,
        { ...torrent, isPaused: status === 0 },
      ]);
      return Object.fromEntries([...settings, ...torrentEntries].map(([key, value]) => [key, JSON.stringify(value)]));
    },
  };
});
