import { afterAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { startChromium } from "../../support/chromium.ts";
import { createEdits, findCacheMismatch } from "../../support/random-edits.ts";
import { startSite } from "../../support/site.ts";

/** A longer search: `CACHE_PROPERTY_RUNS=200 CACHE_PROPERTY_SEED=7 bun test cache-property`. */
const { CACHE_PROPERTY_RUNS = 1, CACHE_PROPERTY_SEED = 20_270_108 } = process.env;
const EDIT_NAMES = Object.keys(createEdits(0));

const STYLES = `.hidden{display:none} .compact .price{display:none} .marked + .row .price{visibility:hidden}
  body:has(#filter:checked) .dear{visibility:hidden} .row:nth-child(9n) button{opacity:0} .price:empty + label{display:none}
  .row:focus-within .price::before{content:"-"} .row:has(:checked) a{font-size:0} #filter:focus ~ * .dear .price{font-size:0}
  input:not(:placeholder-shown) ~ b{color:transparent} :target a{visibility:hidden}`;

const renderCells = (n) => [
  `<a href=/p/${n}>Item ${n}</a>`,
  `<span class=price>${n % 7} baht</span><label>Note ${n % 20} <input placeholder=x><b>empty</b></label>`,
  `<input type=checkbox id=c${n}><label for=c${n}>Compare</label> <button>Open</button>`,
];
const renderRows = (tag, separator, count = 36) =>
  Array.from(
    { length: count },
    (_, n) =>
      `<${tag} id=r${n} class="row ${n % 3 ? "" : "dear"}">${separator}${renderCells(n).join(separator)}</${tag}>`,
  ).join("");
const LAYOUTS = {
  "an ordered list": `<main><ol>${renderRows("li", " ")}</ol></main>`,
  "a table": `<table><tr><th>Name<th><button>Price</button><th>More${renderRows("tr", "<td>")}</table>`,
  "a flex column": `<div style="display:flex;flex-direction:column">${renderRows("div", " ")}</div>`,
  "a cross-origin style sheet": `<div>${renderRows("div", " ")}</div>`,
};

const bundle = await Bun.build({
  entrypoints: [`${import.meta.dir}/../../support/page-engine-entry.ts`],
  format: "iife",
});
const script = await bundle.outputs[0].text();
const site = startSite({
  "/engine.js": () => new Response(script, { headers: { "content-type": "text/javascript; charset=utf-8" } }),
  "/styles.css": () => new Response(STYLES, { headers: { "content-type": "text/css" } }),
});
const browser = await startChromium();
afterAll(async () => {
  await browser.stop();
  site[Symbol.dispose]();
});

let pageCount = 0;
async function runEdits(layout, editGroups) {
  const path = `/edits/${++pageCount}/`;
  const origin = layout.includes("cross-origin") ? site.crossSiteUrl : "";
  site.routes[path] = `<link rel=stylesheet href=${origin}/styles.css><style id=editable></style><header>Shop</header>
    <input type=checkbox id=filter aria-label=Cheap>${LAYOUTS[layout]}<p popover>Tip</p>
    <div onclick=""><div data-key=1>North</div><div data-key=2>South</div></div>${"<script src=/engine.js></script>".repeat(2)}`;
  const [tab] = await browser.tabs();
  await browser.send(tab, "Page.navigate", { url: site.url + path });
  await browser.waitUntilLoaded(path);
  const expression = `(${findCacheMismatch})(${JSON.stringify(editGroups)}, ${createEdits})`;
  const { result, exceptionDetails } = await browser.send(tab, "Runtime.evaluate", { expression, returnByValue: true });
  expect(exceptionDetails).toBeUndefined();
  return result.value;
}

/** Every kind of edit occurs in each run. A shadow root disables most of the cache, so it is attached late. */
const editGroups = fc
  .tuple(
    fc.shuffledSubarray(EDIT_NAMES, { minLength: EDIT_NAMES.length }),
    fc.array(fc.nat(999), { minLength: 40, maxLength: 40 }),
  )
  .map(([names, indexes]) =>
    [...names.filter((name) => !name.endsWith("Shadow")), "attachShadow", "editShadow", ...names.slice(0, 3)].map(
      (name, step) => [[name, indexes[step]], ...(indexes[step] % 4 ? [] : [[names.at(-step % 9), indexes[step] / 4]])],
    ),
  );

test.each(Object.keys(LAYOUTS).entries().toArray())(
  "layout %d, %s: after random DOM and style edits, cached reads and diffs equal those of a full traversal",
  async (layoutIndex, layout) => {
    let totalCacheHits = 0;
    const property = fc.asyncProperty(editGroups, async (groups) => {
      const { mismatch, cacheHitCount } = await runEdits(layout, groups);
      expect(mismatch).toBeUndefined();
      totalCacheHits += cacheHitCount;
    });
    const seed = Number(CACHE_PROPERTY_SEED) + layoutIndex;
    await fc.assert(property, { seed, numRuns: Number(CACHE_PROPERTY_RUNS), endOnFailure: true });
    expect(totalCacheHits).toBeGreaterThan(0);
  },
);
