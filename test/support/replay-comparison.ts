import { startFakeGemLogin } from "../fakes/gemlogin.ts";
import { startFakeJev } from "../fakes/jev.ts";
import { connectBridge } from "./bridge.ts";
import { startSite } from "./site.ts";

export const GOAL = "What are the opening hours?";
export const WITHOUT_REPLAY = ["--plugins", "gemlogin,rules,jev"];

/** The fake GemLogin gives each profile a user agent that ends in its id. */
export const getProfileId = (request) => Number(request.headers.get("user-agent").split("/").at(-1));

/** Every page greets its profile by name, and every fourth profile gets another layout. */
export function startHelpSite() {
  const createPage =
    (defaultBody, alternateBody = defaultBody) =>
    ({ request }) => {
      const id = getProfileId(request);
      return `<p>Hello, Person${id}</p>${id % 4 === 0 ? alternateBody : defaultBody}`;
    };
  return startSite({
    "/": createPage(
      "<h1>Home</h1><a href=/shop>Shop</a> <a href=/help>Help</a>",
      "<h1>Welcome</h1><p>A new look</p><a href=/help>Support centre</a> <a href=/shop>Store</a> <a href=/shop>Deals</a>",
    ),
    "/help": createPage("<h1>Help</h1><a href=/shop>Returns</a> <a href=/visit>Visit us</a>"),
    "/visit": createPage("<h1>Visit</h1><p>Opening hours: nine to five</p>"),
  });
}

export const startHelpSiteJev = (options) =>
  startFakeJev(
    ({ state }) =>
      state.page.text.includes("nine to five")
        ? { action: "done", goal_done: 0.99 }
        : { action: /"(?:Help|Support centre|Visit us)"/ },
    options,
  );

/** Runs one goal on real Chromium profiles, with replay and without. */
export async function runReplayComparison(profileCount) {
  using site = startHelpSite();
  const ids = Array.from({ length: profileCount }, (_, index) => index + 1);
  await using profiles = startFakeGemLogin(ids.map((id) => ({ id, name: `P${id}` })));
  for (const id of ids) await profiles.open(id);
  const runGoal = async (args) => {
    using jev = startHelpSiteJev({ delayMs: 160 });
    await using bridge = await connectBridge({ env: { ...profiles.env, ...jev.env }, args });
    let reply = await bridge.call("jev_gemlogin_task", { profile_ids: ids, objective: GOAL, start_url: site.url });
    while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
    const readPage = ({ session_id }) => bridge.session(session_id).read();
    const pages = await Promise.all(reply.results.map(readPage));
    const memoryMb = Number(Bun.spawnSync(["ps", "-o", "rss=", "-p", String(bridge.pid)]).stdout.toString()) / 1024;
    return {
      calls: jev.requests.length,
      bytes: reply.bytes,
      memoryMb,
      results: reply.results.map(({ status }, index) => [status, pages[index].text]),
    };
  };
  return { without: await runGoal(WITHOUT_REPLAY), within: await runGoal([]) };
}
