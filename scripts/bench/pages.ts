import { createHtmlResponse, respondAfter, startSite } from "../../test/support/site.ts";

export const CONTROL_COUNTS = [8, 200, 5000];
export const RESPONSE_DELAY_MS = 300;
/** Added to each response of a real page. */
export const LATENCY_MS = 100;

const repeatRow = (count, renderRow) => Array.from({ length: count }, (_, index) => renderRow(index)).join("");

/** Page layouts: the four target controls, then rows of two controls each. */
const SHAPES = {
  shop: (targetControls, rowCount) =>
    `${targetControls}<ul>${repeatRow(rowCount, (index) => `<li><a href=/item/${index}>Product ${index}</a> <span>฿${100 + index}</span> <button>Details</button></li>`)}</ul>`,
  form: (targetControls, rowCount) =>
    targetControls +
    repeatRow(
      rowCount,
      (index) => `<div><label>Field ${index} <input name=f${index}></label> <button>Check</button></div>`,
    ),
  // As frameworks do, it listens for every click at its root.
  app: (targetControls, rowCount) =>
    `<div id=root>${targetControls}<table>${repeatRow(rowCount, (index) => `<tr class=row><td><input type=checkbox aria-label="แถว ${index}"><td><a href=/item/${index}><b>สินค้า ${index}</b></a><td>${index} ฿`)}</table></div>
    <script>root.addEventListener("click", () => {})</script>`,
};

const TARGET_CONTROLS = `<h1>Shop</h1><label>Nickname <input id=field></label>
  <button onclick="out.textContent = 'Counted once'">Count</button>
  <button onclick="fetch('/late').then((r) => r.text()).then((t) => { out.textContent = t })">Fetch</button>
  <a href=/arrival>Onward</a><p id=out></p>`;

const renderShopPage = (controlCount, shape = "shop") => SHAPES[shape](TARGET_CONTROLS, (controlCount - 4) / 2);

/** The controls that a task clicks in order. The first does not navigate. */
export const TASK_CONTROLS = ["Count", "Second stop", "Third stop", "Last stop"];

function renderTaskPage({ url }) {
  const stage = Number(url.searchParams.get("stage"));
  const next = TASK_CONTROLS[stage + 1] ? `<a href="?stage=${stage + 1}">${TASK_CONTROLS[stage + 1]}</a>` : "The end";
  return renderShopPage(Number(url.pathname.split("/")[2])).replace("<a href=/arrival>Onward</a>", next);
}

const PIXEL_GIF = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
const CONTENT_TYPES = { js: "text/javascript", css: "text/css", gif: "image/gif" };
const ASSET_TAGS = [
  (index) => `<script async src=/asset/${index}.js></script>`,
  (index) => `<link rel=stylesheet href=/asset/${index}.css>`,
  ...Array(3).fill((index) => `<img src=/asset/${index}.gif>`),
];

/** `assetDelayMs` delays the response to each sub-resource. */
export const startBenchmarkSite = (assetDelayMs = 0, shape = "shop") =>
  startSite({
    ...Object.fromEntries(
      CONTROL_COUNTS.map((controlCount) => [`/shop/${controlCount}`, renderShopPage(controlCount, shape)]),
    ),
    ...Object.fromEntries(CONTROL_COUNTS.map((controlCount) => [`/trail/${controlCount}`, renderTaskPage])),
    "/arrival": "<h1>Arrived</h1><a href=/>Arrived home</a>",
    "/late": respondAfter(RESPONSE_DELAY_MS, "Fetched late"),
    "/heavy": () =>
      createHtmlResponse(
        `<h1>Heavy</h1>${Array.from({ length: 100 }, (_, index) => ASSET_TAGS[index % ASSET_TAGS.length](index)).join("")}`,
      ),
    "*": async ({ url }) => {
      if (assetDelayMs) await Bun.sleep(assetDelayMs);
      const type = CONTENT_TYPES[url.pathname.split(".").at(-1)];
      const body = type === CONTENT_TYPES.gif ? PIXEL_GIF : "/* empty */";
      return new Response(body, { headers: { "content-type": type ?? "text/plain", "cache-control": "no-store" } });
    },
  });
