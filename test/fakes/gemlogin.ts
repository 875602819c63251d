import { startChromium } from "../support/chromium.ts";

const respondWithData = (data) => Response.json({ success: true, message: "Thành công", data });
// GemLogin reports its failures with HTTP 200.
const respondWithFailure = (message) => Response.json({ success: false, message });

/**
 * GemLogin's local API, over real Chromium processes.
 * A profile may set `startUrl`, `startMs` (a start delay), `broken` (every start fails) and `address`
 * (the debugging address of a shared browser). With a `pool` from `createBrowserPool`, launches reuse processes.
 */
export function startFakeGemLogin(
  initialProfiles = [{ id: 1, name: "Main" }],
  {
    minGapMs = 0,
    maxOpen = Infinity,
    maxPerPage = 50,
    scripts = [],
    latencyMs = 0,
    pool = undefined,
    hostname = "127.0.0.1",
  } = {},
) {
  const profiles = initialProfiles.map((profile) => ({
    raw_proxy: "",
    group_id: null,
    browser_type: "chrome",
    launch: { proxy: profile.raw_proxy ?? "", userAgent: `Agent/${profile.id}` },
    ...profile,
  }));
  const browsers = new Map();
  const requests = [];
  let lastStartAt = -Infinity;
  const toApiProfile = ({ startUrl, startMs, broken, address, launch, ...profile }) => profile;
  const findProfile = (id) => profiles.find((profile) => String(profile.id) === String(id));

  async function openProfile(id) {
    const existingBrowser = await browsers.get(String(id));
    if (existingBrowser?.running()) return existingBrowser;
    const { startMs = 0, startUrl, launch } = findProfile(id);
    browsers.set(
      String(id),
      Bun.sleep(startMs).then(
        () => pool?.launch(startUrl) ?? startChromium(startUrl, [`--user-agent=${launch.userAgent}`]),
      ),
    );
    return browsers.get(String(id));
  }

  async function startProfile(id) {
    if (!findProfile(id)) return respondWithFailure("profile id not exist");
    if (performance.now() - lastStartAt < minGapMs) return respondWithFailure("Quá nhiều yêu cầu");
    lastStartAt = performance.now();
    if (findProfile(id).broken) return respondWithFailure("Cannot read properties of undefined (reading 'pid')");
    const { address, startMs = 0 } = findProfile(id);
    if (address)
      return Bun.sleep(startMs).then(() =>
        respondWithData({ success: true, profile_id: id, remote_debugging_address: address }),
      );
    if (!browsers.has(id) && browsers.size >= maxOpen) return respondWithFailure("Đã đạt giới hạn");
    return respondWithData({
      success: true,
      profile_id: id,
      remote_debugging_address: (await openProfile(id)).address,
    });
  }

  function closeProfile(id) {
    void browsers.get(id)?.then((browser) => browser.stop());
    browsers.delete(id);
    return Response.json({ success: true, message: "Closed" });
  }

  /** As in GemLogin 2.0.2, an omitted field is reset for the next launch, while reads still return the old proxy. */
  function updateProfile(id, { profile_name, group_id, raw_proxy, user_agent }) {
    const profile = findProfile(id);
    if (!profile) return Response.json({ success: false, message: "Not found" }, { status: 404 });
    Object.assign(profile, {
      name: profile_name ?? profile.name,
      group_id: group_id ?? profile.group_id,
      raw_proxy: raw_proxy ?? profile.raw_proxy,
    });
    profile.launch = {
      proxy: raw_proxy && !/@.*:\d+$/.test(raw_proxy) ? raw_proxy : "",
      userAgent: user_agent ?? `Random/${Math.random()}`,
    };
    return Response.json({ success: true, message: "Updated" });
  }

  const runs = new Map();
  function handleScriptRequest(verb, id, body) {
    if (!body.profileId) return respondWithFailure("Profile id is required");
    const key = `${id} ${body.profileId}`;
    if (verb === "check-status") return Response.json({ is_running: runs.has(key), message: "" });
    if (findProfile(body.profileId)?.broken) return respondWithFailure("Không thể mở trình duyệt");
    if (verb === "execute") runs.set(key, body);
    else runs.delete(key);
    return Response.json({ success: true, id });
  }

  async function handleRequest(request) {
    const { pathname, searchParams } = new URL(request.url);
    requests.push({ path: pathname, at: performance.now() });
    const id = pathname.split("/").at(-1);
    if (pathname === "/api/profiles") {
      const pageSize = Math.min(maxPerPage, Number(searchParams.get("per_page") ?? 50));
      const offset = (Number(searchParams.get("page") ?? 1) - 1) * pageSize;
      return respondWithData(profiles.slice(offset, offset + pageSize).map(toApiProfile));
    }
    if (pathname === "/api/groups")
      return respondWithData([
        { id: 1, name: "All" },
        { id: 7, name: "ร้านค้า" },
        { id: 9, name: "Issue-Proxy" },
      ]);
    if (pathname.startsWith("/api/profile/"))
      return respondWithData(findProfile(id) ? { ...toApiProfile(findProfile(id)), id } : {});
    if (pathname.startsWith("/api/profiles/start/")) return startProfile(id);
    if (pathname.startsWith("/api/profiles/close/")) return closeProfile(id);
    if (pathname.startsWith("/api/profiles/check-status/"))
      return respondWithData({ status: (await browsers.get(id))?.running() ? "running" : "closed" });
    if (pathname.startsWith("/api/profiles/update/")) return updateProfile(id, await request.json());
    if (pathname === "/api/scripts") return respondWithData(scripts);
    if (pathname.startsWith("/api/scripts/"))
      return handleScriptRequest(pathname.split("/")[3], id, await request.json());
    return new Response("<!doctype html><title>GemLogin</title>", { headers: { "content-type": "text/html" } });
  }

  const load = { current: 0, peak: 0 };
  const server = Bun.serve({
    hostname,
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      load.peak = Math.max(load.peak, ++load.current);
      if (latencyMs) await Bun.sleep(latencyMs);
      return handleRequest(request).finally(() => load.current--);
    },
  });
  return {
    url: server.url.origin,
    port: server.port,
    env: { GEMLOGIN_BASE: server.url.origin },
    requests,
    /** The number of concurrent requests. */
    load,
    runs,
    find: findProfile,
    /** Opens a profile as its user would, or returns the browser of an open profile. */
    open: openProfile,
    listOpenIds: () => [...browsers.keys()].map(Number).sort((left, right) => left - right),
    isOpen: async (id) => (await browsers.get(String(id)))?.running() ?? false,
    async [Symbol.asyncDispose]() {
      server.stop(true);
      await Promise.all([...browsers.values()].map(async (browser) => (await browser).stop()));
    },
  };
}

export const createProfiles = (count, getExtraFields = () => ({})) =>
  Array.from({ length: count }, (_, index) => ({ id: index + 1, name: `P${index + 1}`, ...getExtraFields(index + 1) }));
