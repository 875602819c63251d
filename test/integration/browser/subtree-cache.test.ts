import { expect, test } from "bun:test";
import { getElementNames } from "../../support/bridge.ts";
import { waitUntil } from "../../support/site.ts";
import { createPooledFixture } from "./fixture.ts";

const { openPage, openUrl } = await createPooledFixture({ poolSize: 2 });
const renderRows = (count, renderRow) => Array.from({ length: count }, (_, n) => renderRow(n)).join("\n");

/** Runs in the page. The edits are seeded, so a second tab can replay as many as its query string specifies. */
function installEditor() {
  let [seed, count] = [7, 0];
  const getRandomIndex = (length) => {
    seed = (seed * 48271) % 2147483647;
    return seed % length;
  };
  const pickElement = (selector) => {
    const elements = document.querySelectorAll(selector);
    return elements[getRandomIndex(elements.length)];
  };
  const mutations = [
    () => pickElement(".row a").firstChild.appendData(` v${count}`),
    () => pickElement(".row").after(pickElement(".row").cloneNode(true)),
    () => pickElement(".row").remove(),
    () => pickElement(".row").before(pickElement(".row")),
    () => pickElement(".row").classList.toggle("hidden"),
    () => pickElement(".row").after(`note ${count}`),
    () => pickElement(".row button").toggleAttribute("disabled"),
    () => Object.assign(pickElement(".row input"), { value: `typed ${count}` }),
    () => pickElement(".row label").prepend("Other "),
    () => pickElement(".row").before(Object.assign(document.createElement("h2"), { textContent: `Part ${count}` })),
  ];
  globalThis.edit = () => {
    for (const _ of [1, 2]) mutations[count++ % mutations.length]();
  };
  for (let index = 0; index < Number(location.search.slice(1)); index++) globalThis.edit();
}

const renderCells = (n) => [
  `<a href=/p/${n}>Item ${n}</a>`,
  `<label>Note ${n % 50} <input></label>`,
  "<button>Open</button>",
];
const LAYOUTS = {
  "rows directly in the body": renderRows(120, (n) => `<div class=row>${renderCells(n).join(" ")}</div>`),
  "a table inside a click handler": `<div onclick=""><table>${renderRows(90, (n) => `<tr class=row><td>${renderCells(n).join("<td>")}`)}</table></div>`,
  "lines separated by br elements": `<section>${renderRows(100, (n) => `<span class=row>${renderCells(n).join(" ")}</span><br>`)}</section>`,
};

async function readFullPage(tab) {
  const { text, elements } = await tab.read({ max_bytes: 1_000_000 });
  return { text, elements: elements.map(({ ref, ...rest }) => JSON.stringify(rest)).sort() };
}

test.each(Object.entries(LAYOUTS))(
  "after edits to %s, the cached result equals that of a new document",
  async (_, body) => {
    await using tab = await openPage(
      `<style>.hidden{display:none}</style><button onclick="edit()">Edit</button>${body}<script>(${installEditor})()</script>`,
    );
    await using referenceTab = await openUrl(tab.first.url);
    for (let editCount = 1; editCount <= 5; editCount++) {
      expect((await tab.click("Edit")).changed).toBe(true);
      const cachedResult = await readFullPage(tab);
      await referenceTab.go(`${tab.first.url}?${editCount}`);
      expect(cachedResult).toEqual(await readFullPage(referenceTab));
    }
  },
);

test("a field far from its label is found by the label's new text", async () => {
  await using tab = await openPage(`<label for=far id=caption>Town</label>
    <button onclick="caption.textContent = 'Postcode'">Switch</button>
    <div>${renderRows(80, (n) => `<p><a href=/p/${n}>Item ${n}</a>`)}<input id=far></div>`);
  expect(getElementNames(await tab.read({ query: "Town" }))).toEqual(["Town"]);
  await tab.click("Switch");
  expect(getElementNames(await tab.read({ query: "Postcode" }))).toEqual(["Postcode"]);
});

test("a listener deep in a large page creates a control, and one on a list creates one per row", async () => {
  await using tab = await openPage(`<div>${renderRows(200, (n) => `<p><span id=s${n}>Word ${n}</span>`)}</div>
    <ul id=list>${renderRows(150, (n) => `<li>Entry ${n}`)}</ul>
    <script>for (const target of [s150, list]) target.addEventListener("click", () => {})</script>`);
  const names = getElementNames(await tab.read({ max_bytes: 100_000 }));
  expect(names).toEqual(["Word 150", ...Array.from({ length: 150 }, (_, n) => `Entry ${n}`)]);
});

test("a listener that an async script adds without a DOM mutation creates a control", async () => {
  await using tab = await openPage(
    `<p>${"Enough text to count as a page. ".repeat(9)}</p><div id=later>Later</div>
    <script async src=/late.js></script>`,
    {
      "/late.js": () =>
        Bun.sleep(150).then(
          () => new Response("later.onclick = () => {}", { headers: { "content-type": "text/javascript" } }),
        ),
    },
  );
  expect(getElementNames(tab.first)).toEqual(["Later"]);
});

test("a listener added on the load event creates a control", async () => {
  const imageResponse = Promise.withResolvers();
  await using tab = await openPage(
    `<div id=later>Later</div><img src=/slow.gif width=9 height=9>
    <script>onload = () => { later.onclick = () => {}; document.title = "Loaded" }</script>`,
    { "/slow.gif": () => imageResponse.promise },
  );
  expect(getElementNames(tab.first)).toEqual([]);
  imageResponse.resolve(new Response(""));
  await waitUntil(async () => (await tab.read()).title === "Loaded");
  expect(getElementNames(await tab.read())).toEqual(["Later"]);
});

test("a mutation deep in a large page and a CSS-only change are both detected", async () => {
  const rowsHtml = Array.from(
    { length: 200 },
    (_, n) => `<li><a href=/p/${n}>Product ${n}</a><span id=s${n}></span>`,
  ).join("");
  await using tab = await openPage(`<style>.tip{visibility:hidden} :checked ~ ul .tip{visibility:visible}</style>
    <button onclick="s150.textContent = ' sold out'">Refresh</button><input type=checkbox aria-label=Tips>
    <ul>${rowsHtml}<li class=tip>A tip</ul><ul>${rowsHtml.replaceAll("id=s", "id=t")}</ul>`);
  expect((await tab.click("Refresh")).text).toBe("Product 150 sold out");
  expect((await tab.click("Tips")).text).toBe("A tip");
  expect((await tab.read({ query: "Product 199" })).elements.slice(0, 2).map(({ context }) => context)).toEqual([
    expect.any(String),
    expect.any(String),
  ]);
});

test("a listener that a timer adds while a new document is sampled creates a control", async () => {
  await using tab = await openPage(
    `<div id=later>Later</div><script>setTimeout(() => { later.onclick = () => {} }, 100)</script>`,
  );
  expect(getElementNames(tab.first)).toEqual(["Later"]);
});

test("rows that a CSS-only filter hides are not returned", async () => {
  await using tab = await openPage(`<style>body:has(#filter:checked) .dear{visibility:hidden}</style>
    <label><input type=checkbox id=filter>Cheap only</label>
    <div>${renderRows(200, (n) => `<p class=${n % 2 ? "dear" : "cheap"}><a href=/i/${n}>${n % 2 ? "Dear" : "Cheap"} ${n}</a></p>`)}</div>`);
  expect((await tab.click("Cheap only")).removed_text).toStartWith("Dear 1\nDear 3");
  expect(JSON.stringify(await readFullPage(tab))).not.toContain("Dear");
});
