import { existsSync } from "node:fs";
import type { Finding } from "../../src/runtime/index.ts";
import { type CallContext, finishesWithin, ignoreError, quoteText, TIMEOUTS } from "../../src/util/index.ts";
import { MIN_CHROMIUM_VERSION } from "../browser/index.ts";
import type { GemLoginApi, Profile } from "./api.ts";
import type { ProfileBrowsers } from "./profile-browsers.ts";

/** The last version without `Network.emulateNetworkConditionsByRule`. */
const LAST_VERSION_WITHOUT_SOCKET_RULES = 141;
const MAX_NAMED_PROFILES = 5;

const parseVersion = ({ browser_version }: Profile) => Number(/\d+/.exec(browser_version ?? "")?.[0]) || undefined;

function createVersionFinding(subject: string, prefix: string, version: number | undefined): Finding {
  if (version === undefined) return { level: "note", subject, detail: `${prefix} an unknown Chromium version` };
  const detail = `${prefix} Chromium ${version}`;
  if (version > LAST_VERSION_WITHOUT_SOCKET_RULES)
    return { level: "ok", subject, detail: `${detail}, where every guard applies` };
  const limit =
    version < MIN_CHROMIUM_VERSION
      ? `which the bridge cannot use: the minimum is ${MIN_CHROMIUM_VERSION}`
      : "which cannot hold WebSocket frames or block a page's WebSocket to a control port";
  const fix = `Select a browser version above ${LAST_VERSION_WITHOUT_SOCKET_RULES} in GemLogin Desktop.`;
  return { level: "note", subject, detail: `${detail}, ${limit}`, fix };
}

/** Asks the browsers that a bridge has connected to, and GemLogin about the others. Neither starts a profile. */
async function findOpenVersions(api: GemLoginApi, browsers: ProfileBrowsers, profiles: Profile[], call: CallContext) {
  const versionsById = new Map<string, number | undefined>();
  // A query would create the file.
  const records = existsSync(browsers.registry.path) ? browsers.registry.listRecords() : [];
  const recordedChecks = records.map(async (record) => {
    const browser = await browsers.connectToRecorded(record, call);
    if (browser) versionsById.set(record.profileId, await browser.majorVersion);
    browser?.disconnect();
  });
  const controller = new AbortController();
  const statusCall = { ...call, signal: AbortSignal.any([call.signal, controller.signal]) };
  const checkStatus = async (profile: Profile) => {
    if (await api.isProfileRunning(profile.id, statusCall)) versionsById.getOrInsert(profile.id, parseVersion(profile));
  };
  // Older versions lack the endpoint, so the first profile is tried alone.
  const statusChecks = Promise.all(profiles.slice(0, 1).map(checkStatus))
    .then(() => Promise.all(profiles.slice(1).map(checkStatus)))
    .catch(ignoreError("check profile status", call));
  await finishesWithin(Promise.all([statusChecks, ...recordedChecks]), TIMEOUTS.requestMs, call);
  controller.abort();
  return versionsById;
}

/** The findings for `doctor`: the API, each open profile, and the other profiles by version. */
export async function checkGemLogin(
  api: GemLoginApi,
  browsers: ProfileBrowsers,
  call: CallContext,
): Promise<Finding[]> {
  await api.assertReachable(call);
  const profiles = await api.listProfiles(call);
  const versionsById = await findOpenVersions(api, browsers, profiles, call);
  const findings: Finding[] = [
    { level: "ok", subject: "GemLogin", detail: `it lists ${profiles.length} profiles at ${api.baseUrl}` },
  ];
  for (const { id, name } of profiles.filter((profile) => versionsById.has(profile.id)))
    findings.push(createVersionFinding(`Profile ${id}`, `${quoteText(name)} is open in`, versionsById.get(id)));
  for (const [version, others] of Map.groupBy(
    profiles.filter(({ id }) => !versionsById.has(id)),
    parseVersion,
  )) {
    if (version === undefined) continue;
    const ids = others
      .slice(0, MAX_NAMED_PROFILES)
      .map(({ id }) => id)
      .join(", ");
    const more = others.length > MAX_NAMED_PROFILES ? ` and ${others.length - MAX_NAMED_PROFILES} more` : "";
    findings.push(createVersionFinding("Profiles", `${ids}${more}: set to`, version));
  }
  const { path, error } = browsers.registry;
  if (error) {
    const detail = `${path} cannot be used, so bridges cannot tell which browsers the others use: ${error}`;
    findings.push({
      level: "fail",
      subject: "Browser registry",
      detail,
      fix: "Remove the file, or free some disk space.",
    });
  }
  return findings;
}
