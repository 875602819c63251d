/** These checks only parse URLs: no case causes a connection or a DNS lookup. */
import { expect, test } from "bun:test";
import { ControlPlaneFilter, isLinkLocal } from "../../plugins/readonly/control-plane-filter.ts";
import { checkOrigin, matchesOrigin, toSocketPattern } from "../../plugins/readonly/origins.ts";
import { getUnusedUrl } from "../support/site.ts";

const port = Number(new URL(getUnusedUrl()).port);
const filter = new ControlPlaneFilter(() => [{ label: "the test API", hostname: "127.0.0.1", port }]);

test.each([
  "127.0.0.1",
  "LOCALHOST.",
  "a.localhost",
  "127.1",
  "2130706433",
  "0x7f.0.0.1",
  "0177.0.0.1",
  "0.0.0.0",
  "[::1]",
  "[::ffff:127.0.0.1]",
  "x@127.0.0.1",
  "①②⑦.0.0.1",
])("host %s is refused on a control plane's port, and allowed on another port", async (host) => {
  expect(await filter.checkUrl(new URL(`http://${host}:${port}/`))).toMatchObject({ kind: "control_plane" });
  expect(await filter.checkUrl(new URL(`http://${host}:${port - 1}/`))).toBeUndefined();
});

test.each([
  ["169.254.169.254", true],
  ["2852039166", true],
  ["0xa9.0xfe.1.1", true],
  ["[fe80::1]", true],
  ["[::ffff:169.254.0.1]", true],
  ["metadata.google.internal.", true],
  ["169.253.1.1", false],
  ["127.0.0.1", false],
  ["example.com", false],
  ["[2001:db8::1]", false],
])("isLinkLocal(%s) is %p", (host, expected) => {
  expect(isLinkLocal(new URL(`http://${host}/`).hostname)).toBe(expected);
});

test.each([
  ["shop.example", "http://shop.example:8080/", true],
  ["shop.example", "https://shop.example./", true],
  ["shop.example", "https://www.shop.example/", false],
  ["https://shop.example", "https://shop.example/a", true],
  ["https://shop.example", "http://shop.example/", false],
  ["https://shop.example", "https://shop.example:8443/", false],
  ["https://shop.example:*", "https://shop.example:8443/", true],
  ["*.shop.example", "https://www.shop.example/", true],
  ["*.shop.example", "https://myshop.example/", false],
])("matchesOrigin(%s, %s) is %p", (pattern, url, expected) => {
  expect(matchesOrigin(pattern, new URL(url))).toBe(expected);
});

test.each([
  [[], [], undefined],
  [["a.example"], [], undefined],
  [[], ["b.example"], undefined],
  [["b.example"], [], "not in allow_origins"],
  [[], ["a.example"], "in block_origins"],
  [["a.example"], ["a.example"], "in block_origins"],
])("a.example with allow_origins=%j and block_origins=%j has violation %p", (allowOrigins, blockOrigins, expected) => {
  const refusal = checkOrigin(new URL("https://a.example/"), allowOrigins, blockOrigins);
  expect(refusal?.reason).toEqual(expected && expect.stringContaining(`is ${expected}`));
});

test.each([1010, 1011, 1256, 5037, 7912, 9008, 9222])(
  "default port %d is refused without being configured",
  async (defaultPort) => {
    expect(await filter.checkUrl(new URL(`http://localhost:${defaultPort}/`))).toMatchObject({ kind: "control_plane" });
    expect(filter.getSocketPatterns()).toContain(`ws{s}?://*:${defaultPort}/*`);
  },
);

test.each([
  ["shop.example", "ws://shop.example:8080/live", true],
  ["shop.example", "wss://www.shop.example/", false],
  ["https://shop.example", "wss://shop.example/live?a=1", true],
  ["https://shop.example", "ws://shop.example/", false],
  ["https://shop.example", "wss://shop.example:8443/", false],
  ["*.shop.example", "wss://shop.example/", true],
  ["*.shop.example", "wss://a.b.shop.example/", true],
  ["*.shop.example", "wss://myshop.example/", false],
])("the socket pattern of %s matches %s: %p", (pattern, url, expected) => {
  expect(new URLPattern(toSocketPattern(pattern)).test(url)).toBe(expected);
});
