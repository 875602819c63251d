/** Times a search and five sources beside Playwright MCP. The argument is the number of rounds. */
import { createPageHtml, startSite } from "../../test/support/site.ts";
import { installPeers, SUBJECTS } from "./peers.ts";
import { SampleTable } from "./samples.ts";
import { createInstances, runInterleaved } from "./steps.ts";

const LATENCY_MS = 100;
const SOURCE_COUNT = 5;
const PARAGRAPH_COUNT = 40;
const LINK_COUNT = 60;
const QUESTION = "How much does the ferry to Koh Tao cost?";

const getAnswer = (index: number) => `With operator ${index}, the ferry to Koh Tao costs ${500 + index * 50} baht.`;
const repeatHtml = (count: number, render) => Array.from({ length: count }, (_, index) => render(index)).join("");

function renderSource(index: number): string {
  const menu = repeatHtml(LINK_COUNT, (number) => `<a href=/topic/${number}>Topic ${number}</a> `);
  const paragraphs = repeatHtml(PARAGRAPH_COUNT, (number) => {
    const text = `Section ${number} of guide ${index} describes the harbour, its market and its guest houses. `;
    return `<p>${text.repeat(4)}${number === 30 ? getAnswer(index) : ""}</p>`;
  });
  return `<nav>${menu}</nav><article><h1>Guide ${index}</h1>${paragraphs}</article>`;
}

/** Each page has a style sheet, so it takes two round trips. Nothing is cached. */
const startSlowSite = (renderBody) =>
  startSite({
    async "*"({ url }) {
      await Bun.sleep(LATENCY_MS);
      if (url.pathname === "/style.css")
        return new Response("p { margin: 1em }", { headers: { "content-type": "text/css" } });
      return createPageHtml(`<link rel=stylesheet href=/style.css>${renderBody(url)}`, url.pathname);
    },
  });

await using resources = new AsyncDisposableStack();
const sites = Array.from({ length: SOURCE_COUNT }, () =>
  resources.use(startSlowSite(({ pathname }) => renderSource(Number(pathname.slice(1))))),
);
let urls: string[] = [];
const engine = resources.use(
  startSlowSite(
    () => `<main>${urls.map((url, index) => `<h3><a href=${url}>Koh Tao ferry ${index}</a></h3>`).join("")}</main>`,
  ),
);

const [bridge, ...peers] = SUBJECTS.slice(0, 3);
const subjects = [
  {
    ...bridge,
    env: () => ({ JEV_BRIDGE_SEARCH_URL: `${engine.url}/search?q={query}` }),
    createDriver: ({ call }) => ({ research: () => call("jev_research", { question: QUESTION }) }),
  },
  // The peer's host is assumed to choose the right results, and to take no time.
  ...peers.map((peer) => ({
    ...peer,
    createDriver(server) {
      const { navigate, read } = peer.createDriver(server);
      async function research() {
        let text = "";
        for (const url of [`${engine.url}/search?q=${encodeURIComponent(QUESTION)}`, ...urls])
          text += (await navigate(url)) + (await read());
        return text;
      }
      return { research };
    },
  })),
];

const samples = new SampleTable();
const replyBytes = new Map();
const createScenario = (name: string, getSite) => async (driver, _browser, measure) => {
  urls = sites.map((_, index) => `${getSite(index).url}/${index}`);
  const text = await measure(name, driver.research);
  const missingUrl = urls.find((_, index) => !text.includes(getAnswer(index)));
  if (missingUrl) throw new Error(`The reply lacks the answer of ${missingUrl}: ${text.slice(0, 500)}`);
  replyBytes.set(driver, Buffer.byteLength(text));
};

installPeers();
const scenarios = [
  createScenario("Five sources on five origins, ms", (index) => sites[index]),
  createScenario("Five sources on one origin, ms", () => sites[0]),
];
await runInterleaved(
  await createInstances(subjects, resources),
  scenarios,
  Number(process.argv[2] ?? 7),
  samples,
  resources,
);
console.log(samples.formatTable(subjects.map(({ name }) => name)));
console.log(`Bytes of the replies, in the same order: ${[...replyBytes.values()].join(", ")}`);
