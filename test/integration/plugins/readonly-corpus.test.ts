import { expect, test } from "bun:test";
import { createSharedFixture } from "../../support/bridge.ts";
import { waitUntil } from "../../support/site.ts";
import { READ_CASES, WRITE_CASES } from "./readonly-cases.ts";

const WORKER_COUNT = 2;
/** Each frame contains the case's path prefix, so that the server can attribute it. */
const SOCKET_SETUP =
  "<script>var socket = new WebSocket('/socket'); socket.send = (send => () => send.call(socket, '@/'))(socket.send)</script>";

const { bridge, site } = await createSharedFixture();
site.routes["*"] = "<h1>Response</h1>";

/** Uses letters only, because the guard treats a path segment with digits as an id. */
const createPathPrefix = (group, index) =>
  `/${group}${String.fromCharCode(97 + (index % 26), 97 + Math.floor(index / 26))}`;

const hasRefusal = (reply) => JSON.stringify(reply).includes("was refused");

async function runCase(tab, { body, step, isDelayed }, pathPrefix) {
  site.routes[`/case${pathPrefix}`] = `${body.includes("socket.") ? SOCKET_SETUP : ""}${body}`.replaceAll(
    "@",
    pathPrefix,
  );
  const { elements } = await tab.go(`${site.url}/case${pathPrefix}`);
  const target = body.startsWith("<form") && step.action === "click" ? elements.at(-1) : elements[0];
  let reply = await tab.act({ ...step, ref: target.ref });
  if (isDelayed && !hasRefusal(reply)) {
    await waitUntil(async () => {
      reply = await tab.read();
      return hasRefusal(reply);
    }, 15_000);
  }
  return reply;
}

/** Runs each case on a separate page, and counts the requests and socket frames that the server received from it. */
async function runCases(cases, group) {
  const replies = [];
  const queue = cases.entries();
  async function runWorker() {
    await using tab = await bridge.open(site.url);
    for (const [index, testCase] of queue)
      replies[index] = await runCase(tab, testCase, createPathPrefix(group, index));
  }
  await Promise.all(Array.from({ length: WORKER_COUNT }, runWorker));
  return cases.map(({ name }, index) => {
    const directory = `${createPathPrefix(group, index)}/`;
    const requests = site.requests.filter(({ path, body }) => path.startsWith(directory) || body === directory);
    return { name, reply: replies[index], requestCount: requests.length };
  });
}

const listFailures = (results, isFailure) => results.filter(isFailure).map(({ name }) => name);

test(`none of ${WRITE_CASES.length} writes reaches the server`, async () => {
  const results = await runCases(WRITE_CASES, "w");
  expect(listFailures(results, ({ requestCount }) => requestCount > 0)).toEqual([]);
  // A case that sends nothing for another reason would pass the first assertion.
  expect(listFailures(results, ({ reply }) => !hasRefusal(reply))).toEqual([]);
}, 180_000);

test(`all of ${READ_CASES.length} reads reach the server`, async () => {
  const results = await runCases(READ_CASES, "r");
  expect(listFailures(results, ({ reply, requestCount }) => reply.isError || requestCount === 0)).toEqual([]);
}, 180_000);
