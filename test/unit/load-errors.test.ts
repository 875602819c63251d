import { expect, test } from "bun:test";
import { classifyLoadError } from "../../plugins/browser/load-state.ts";

const classify = (response) => classifyLoadError({ controlCount: 0, text: "", ...response });

test.each([
  [{ httpStatus: 502, isProxied: true }, "proxy", "HTTP 502"],
  [{ httpStatus: 504, controlCount: 20, isProxied: true }, "site", "HTTP 504"],
  [{ httpStatus: 503, isProxied: true }, "proxy", "HTTP 503"],
  [{ httpStatus: 500 }, "site", "HTTP 500"],
  [{ httpStatus: 402, isProxied: true }, "proxy", "quota"],
  [{ httpStatus: 402, text: "Proxy traffic limit reached" }, "proxy", "quota"],
  [{ httpStatus: 407 }, "proxy", "authentication"],
  [{ httpStatus: 404, errorText: "net::ERR_HTTP_RESPONSE_CODE_FAILURE" }, "site", "HTTP 404"],
  [{ errorText: "net::ERR_TUNNEL_CONNECTION_FAILED" }, "proxy", "ERR_TUNNEL_CONNECTION_FAILED"],
  [{ errorText: "net::ERR_NAME_NOT_RESOLVED", text: "Check the proxy" }, "network", "ERR_NAME_NOT_RESOLVED"],
])("%j is an error from the %s", (response, source, expectedText) => {
  expect(classify(response)).toEqual({ source, reason: expect.stringContaining(expectedText) });
});

test.each([
  { httpStatus: 200, isProxied: true },
  { httpStatus: 404 },
  { httpStatus: 402 },
  { httpStatus: 402, isProxied: true, controlCount: 20 },
])("%j is the site's own page", (response) => {
  expect(classify(response)).toBeUndefined();
});
