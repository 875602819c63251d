import { describe, expect, test } from "bun:test";
import { parseProxy } from "../../plugins/gemlogin/proxy-address.ts";
import { detectFacebookIssue, matchesHost } from "../../plugins/quarantine/facebook.ts";
import { ProxyChecker } from "../../plugins/quarantine/proxy-checker.ts";
import { probeProxy } from "../../plugins/quarantine/proxy-probe.ts";
import { BACKGROUND_CALL } from "../../src/util/index.ts";
import { startFakeProxy } from "../fakes/proxy.ts";
import { getUnusedUrl } from "../support/site.ts";

test.each([
  ["facebook.com", true],
  ["m.facebook.com.", true],
  ["notfacebook.com", false],
  ["facebook.com.example.org", false],
])("matchesHost for %s is %p", (hostname, expected) => {
  expect(matchesHost(["facebook.com"], `https://${hostname}/checkpoint`)).toBe(expected);
});

test.each([
  ["/checkpoint/828281030927956/", "", false, "Issue-Facebook-Checkpoint"],
  ["/?next=/checkpoint", "", false, undefined],
  ["/checkpoints", "", false, undefined],
  ["/login.php", "", false, "Issue-Facebook-Login"],
  ["/two_step_verification/", "", false, "Issue-Facebook-Login"],
  ["/welcome", "", true, "Issue-Facebook-Login"],
  ["/", "You’re Temporarily Blocked", false, "Issue-Unknown"],
  ["/", "Your account has been disabled", false, "Issue-Unknown"],
  ["/post", "Why your account has been disabled", false, undefined],
])("the path %s with title %p and hasLoginForm=%p is classified as %p", (path, title, hasLoginForm, expected) => {
  expect(detectFacebookIssue({ url: `https://site.invalid${path}`, title }, hasLoginForm)?.issue_group).toBe(expected);
});

describe.each(["http", "socks5"])("the probe of a %s proxy", (scheme) => {
  const probe = (rawProxy) => probeProxy(parseProxy(rawProxy), new URL("https://site.invalid:8443/"), BACKGROUND_CALL);

  test("reports a refused connection", async () => {
    expect(await probe(getUnusedUrl().replace("http", scheme))).toBe("refused the connection");
  });

  test.each([
    ["incorrect", ":ann:wrong-password"],
    ["missing", ""],
  ])("reports %s credentials", async (_, credentials) => {
    using proxy = startFakeProxy(scheme);
    expect(await probe(proxy.address + credentials)).toContain("rejected the profile's credentials");
  });

  test("requests the target, and passes if the proxy accepts it", async () => {
    using proxy = startFakeProxy(scheme);
    expect([await probe(proxy.raw), proxy.targets.join()]).toEqual([undefined, expect.stringContaining("8443")]);
  });

  test.each([
    ["the target is unreachable", { siteIsUp: false }],
    ["the proxy closes without a response", { silent: true }],
  ])("is inconclusive if %s", async (_, options) => {
    using proxy = startFakeProxy(scheme, options);
    expect(await probe(proxy.raw)).toBeUndefined();
  });
});

describe("ProxyChecker", () => {
  const findError = (checker, rawProxy, notBefore = 0) =>
    checker.findError(parseProxy(rawProxy), new URL("https://site.invalid/"), notBefore, BACKGROUND_CALL);

  test("a proxy that recovers within the outage timeout has no error", async () => {
    const url = getUnusedUrl();
    const pendingError = findError(new ProxyChecker(1000), `${url}:ann:p@ss:word-1`);
    await Bun.sleep(50);
    using proxy = startFakeProxy("http", { port: Number(new URL(url).port) });
    expect([await pendingError, proxy.targets.length]).toEqual([undefined, 1]);
  });

  test("an error is reported only after a retry", async () => {
    using proxy = startFakeProxy("http");
    expect(await findError(new ProxyChecker(50), proxy.address)).toContain("HTTP 407");
    expect(proxy.targets.length).toBeGreaterThan(1);
  });

  test("concurrent and later checks share one probe, unless it ended before notBefore", async () => {
    using proxy = startFakeProxy("http");
    const checker = new ProxyChecker();
    await Promise.all([findError(checker, proxy.raw), findError(checker, proxy.raw)]);
    await findError(checker, proxy.raw);
    expect(proxy.targets).toHaveLength(1);
    await findError(checker, proxy.raw, performance.now());
    expect(proxy.targets).toHaveLength(2);
  });
});
