/**
 * Real applications on loopback. A launcher installs its application on demand, seeds it, and resolves to:
 * - `url`, and `entryPaths`: pages from which its features are reachable
 * - `searchText`: a word that its content contains
 * - `readyText`, if its pages render long after they load: text that shows that one has rendered
 * - `signIn(browser)`: signs in, in the first tab of a browser from `startChromium`
 * - `readState()`: the stored state, without sessions, logs, caches and view counters
 * - `[Symbol.asyncDispose]()`: stops the server and deletes its data
 */
import { startDatasette } from "./datasette.ts";
import { startDokuWiki } from "./dokuwiki.ts";
import { startGitea } from "./gitea.ts";
import { startJupyterLab } from "./jupyterlab.ts";
import { startMediaWiki } from "./mediawiki.ts";
import { startMeshCentral } from "./meshcentral.ts";
import { startShaarli } from "./shaarli.ts";
import { startSyncthing } from "./syncthing.ts";
import { startTiddlyWiki } from "./tiddlywiki.ts";
import { startTransmission } from "./transmission.ts";
import { startWordPress } from "./wordpress.ts";

export { diffStates } from "./state.ts";

export const LAUNCHERS = {
  datasette: startDatasette,
  dokuwiki: startDokuWiki,
  gitea: startGitea,
  jupyterlab: startJupyterLab,
  mediawiki: startMediaWiki,
  meshcentral: startMeshCentral,
  shaarli: startShaarli,
  syncthing: startSyncthing,
  tiddlywiki: startTiddlyWiki,
  transmission: startTransmission,
  wordpress: startWordPress,
};
