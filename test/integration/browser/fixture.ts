import { createSharedFixture } from "../../support/bridge.ts";

export const OUTPUT_HTML = "<p id=out></p>";

/**
 * One bridge and one site per test file. `openPage` and `openUrl` navigate a pooled session, which costs much less than
 * creating one, and disposal returns it to the pool. `openIsolatedPage` creates a session, and disposal closes it.
 * At most `poolSize` concurrent tests hold a pooled session.
 */
export async function createPooledFixture({ poolSize = 1, ...options } = {}) {
  const { bridge, site, openPage: openIsolatedPage } = await createSharedFixture(options);
  /** An undefined entry is a slot whose session has not been created yet. */
  const idleSessionIds = Array.from({ length: poolSize });
  const waiters = [];
  let pageCount = 0;

  async function openUrl(url) {
    const idleId = idleSessionIds.length > 0 ? idleSessionIds.pop() : await new Promise((wake) => waiters.push(wake));
    const first = await bridge.call("jev_act", { session_id: idleId, steps: [{ action: "navigate", url }] });
    const sessionId = idleId ?? first.session_id;
    return {
      ...bridge.session(sessionId),
      first,
      async [Symbol.asyncDispose]() {
        if (waiters.length > 0) waiters.shift()(sessionId);
        else idleSessionIds.push(sessionId);
      },
    };
  }

  function openPage(body, routes = {}) {
    const path = `/pooled${++pageCount}`;
    Object.assign(site.routes, routes, { [path]: body });
    return openUrl(site.url + path);
  }

  return { bridge, site, openUrl, openPage, openIsolatedPage };
}
