import { expect, test } from "bun:test";
import { findElement, getElementNames } from "../../support/bridge.ts";
import { LIBRARIES } from "../../support/widgets.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

const { openPage, openIsolatedPage } = await createPooledFixture({ directory: LIBRARIES });
const JQUERY_UI = `<link rel=stylesheet href=/jquery-ui/dist/themes/base/jquery-ui.css>
  <script src=/jquery/dist/jquery.js></script><script src=/jquery-ui/dist/jquery-ui.js></script>`;
const getValue = async (reply, name) => findElement(await reply, name).value;

test("a combobox and a mask that inspect each key receive real key events", async () => {
  await using tab = await openPage(`<label>Town <input id=q role=combobox></label><ul id=l role=listbox></ul>
    <label>Date <input id=m></label><label>City <input onkeydown=""></label>
    <script>let keys = "", digits = "";
    q.onkeyup = (e) => { if (e.key.length == 1) l.innerHTML = "<li role=option>" + (keys += e.key) + "n" };
    m.onkeypress = (e) => { e.preventDefault(); if (/\\d/.test(e.key)) digits += e.key; m.value = digits.replace(/^(..)(..)/, "$1/$2/") };
    m.oninput = () => m.value = digits</script>`);
  expect(getElementNames(await tab.type("Town", "Na"))).toContain("Nan");
  expect(await getValue(tab.type("Date", "04032027"), "Date")).toBe("04/03/2027");
  for (const text of [
    "กรุงเทพฯ น้ำที่",
    "Hà Nội".normalize("NFD"),
    "Đà Nẵng 北京 👩‍👩‍👧",
    `a+b "<&'\\%(.`,
    "x".repeat(200),
  ])
    expect(await getValue(tab.type("City", text), "City")).toBe(text);
});

test("an inline completion is accepted, and the active option is reported", async () => {
  await using tab = await openPage(`<input id=q aria-label=State role=combobox aria-autocomplete=both>
    <ul role=listbox><li role=option id=o1>Nebraska<li role=option id=o2>Nevada</ul>
    <script>q.onkeyup = ({ key }) => {
      if (key == "ArrowDown") return q.setAttribute("aria-activedescendant", "o2");
      const { length } = q.value;
      q.value = "Nebraska"; q.setSelectionRange(length, 8); q.setAttribute("aria-activedescendant", "o1");
    }</script>`);
  const reply = await tab.type("State", "Ne");
  expect([findElement(reply, "State").active, reply.notes]).toEqual([
    "Nebraska",
    [expect.stringContaining("completed")],
  ]);
  expect(findElement(await tab.act({ action: "press", key: "ArrowDown" }), "State").active).toBe("Nevada");
});

test("a mask that adds its listener on focus gets the text again, key by key", async () => {
  await using tab = await openPage(`<input id=m aria-label=Time>
    <script>m.onfocus = () => { m.onbeforeinput = (e) => !(e.data?.length > 1) }</script>`);
  expect(await getValue(tab.type("Time", "0930"), "Time")).toBe("0930");
});

test("keys are canceled once the page moves the focus out of the field", async () => {
  await using tab = await openPage(`<input aria-label=Code oninput="blur()" onkeyup="">${OUTPUT_HTML}
    <script>document.onkeydown = (e) => { if (e.target == document.body) out.textContent = "Shortcut" }</script>`);
  expect((await tab.type("Code", "all")).code).toBe("not_operable");
  expect((await tab.read()).text).not.toContain("Shortcut");
});

test("typing sets a slider that moves only by dragging, and rejects values that it lacks", async () => {
  await using tab = await openPage(`<div id=t style="position:relative;width:400px;height:8px;margin:30px">
    <div id=h role=slider aria-label="Top price" aria-valuemin=0 aria-valuemax=1000 aria-valuenow=1000
      style="position:absolute;left:390px;top:-6px;width:20px;height:20px"></div></div>${OUTPUT_HTML}
    <script>let isDown; h.onpointerdown = () => isDown = 1; onpointerup = () => isDown = 0;
    onpointermove = (e) => {
      if (!isDown) return;
      const x = Math.max(0, Math.min(400, e.clientX - t.offsetLeft));
      h.style.left = x - 10 + "px"; h.ariaValueNow = Math.round(x / 20) * 50; out.textContent = "Up to " + h.ariaValueNow;
    }</script>`);
  expect((await tab.type("Top price", "350")).text).toBe("Up to 350");
  expect((await tab.type("Top price", "2,000")).error).toContain("from 0 to 1000");
  expect((await tab.type("Top price", "610")).error).toContain('it holds "600"');
});

test("typing sets a keyboard slider, a spin button with named values, and a slider without ARIA", async () => {
  await using tab =
    await openPage(`${JQUERY_UI}<section><div id=plain style="width:150px;margin:20px"></div><div id=shown>0</div></section>
    <div id=heat role=slider tabindex=0 aria-label=Heat aria-valuenow=20 aria-orientation=vertical>°C</div>
    <div id=month role=spinbutton tabindex=0 aria-label=Month aria-valuenow=2 aria-valuetext=March>Month</div>
    <script>$(plain).slider({ min: -200, max: 200, slide: (_, ui) => void (shown.textContent = ui.value) });
    const getStep = ({ key }) => ({ ArrowUp: 1, ArrowDown: -1 })[key] ?? 0;
    heat.onkeydown = (e) => heat.ariaValueNow = +heat.ariaValueNow + getStep(e) / 2;
    month.onkeydown = (e) => {
      month.ariaValueNow = Math.max(0, Math.min(3, +month.ariaValueNow + getStep(e)));
      month.ariaValueText = ["January", "February", "March", "April"][month.ariaValueNow];
    }</script>`);
  expect(await getValue(tab.type("Heat", "27.5"), "Heat")).toBe("27.5");
  expect(await getValue(tab.type("Month", "january"), "Month")).toBe("January");
  expect((await tab.act({ action: "type", ref: tab.first.elements[0].ref, text: "-137" })).text).toBe("-137");
});

test("rows and cells that share one listener are controls, and the parts of one control are not", async () => {
  await using tab =
    await openPage(`<div id=lines><div data-k=1>Northern line</div><div data-k=2>Southern line</div></div>
    <div id=popup role=grid><div role=row><div role=gridcell>Leek</div><div role=gridcell>Vegetable</div></div></div>
    <table id=days><tr><td>13<td>14<td>15</table>
    <div onclick="" style="cursor:pointer"><div>Green tea</div><div>From Nan</div></div>${OUTPUT_HTML}
    <script>for (const container of [lines, popup, days])
      container.addEventListener("click", (e) => out.textContent = "Chose " + e.target.textContent)</script>`);
  const rowNames = ["Northern line", "Southern line", "Leek", "Vegetable", "13", "14", "15"];
  expect(getElementNames(tab.first)).toEqual([...rowNames, "Green tea From Nan"]);
  for (const name of ["Northern line", "Leek", "15"]) expect((await tab.click(name)).text).toBe(`Chose ${name}`);
});

test("options with one label are ambiguous, and are told apart by their groups", async () => {
  await using tab =
    await openPage(`<label>Size <select id=z><option>Any<option value=10>5<option value=5>10</select></label>
    <label>District <select id=s><option>Any<optgroup label=Nan><option value=nan>Mueang</optgroup>
    <optgroup label=Tak><option value=tak>Mueang</optgroup></select></label>${OUTPUT_HTML}
    <div role=listbox aria-label=Town>${["Nan", "Tak"].map((group) => `<div role=group aria-label=${group}><p role=option>Ban Mai</div>`).join("")}</div>
    <script>onchange = () => out.textContent = z.selectedOptions[0].text + " " + s.value</script>`);
  const select = (name, option) => tab.act({ action: "select", name, option });
  expect(findElement(tab.first, "District").options).toEqual(["Any", "Mueang (Nan)", "Mueang (Tak)"]);
  for (const reply of [await select("District", "Mueang"), await select("Town", "Ban Mai")])
    expect(reply).toMatchObject({ code: "ambiguous", candidates: [{ context: "Nan" }, { context: "Tak" }] });
  expect((await select("District", "Mueang (Tak)")).text).toBe("Any tak");
  expect((await select("District", "Nan > Mueang")).text).toBe("Any nan");
  expect((await select("Size", "10")).text).toBe("10 nan");
});

test("a column's sort order is reported on its header's control", async () => {
  await using tab = await openPage(`<table><tr><th aria-sort=ascending>Name
    <th id=h aria-sort=none><button onclick="h.ariaSort = 'descending'; t.prepend(t.lastChild)">Price</button>
    <tbody id=t><tr><td>Tea<td>5<tr><td>Mug<td>9</table>`);
  expect(tab.first.elements).toMatchObject([{ name: "Name", sort: "ascending" }, { name: "Price" }]);
  expect(await tab.click("Price")).toMatchObject({
    changed: true,
    text: expect.stringMatching(/Mug.*9\nTea.*5/),
    elements: [{ name: "Price", sort: "descending" }],
  });
});

const TALL_CONTENT = '<div style="height:3000px">Terms</div>';
test.each([
  [
    "a modal dialog",
    `<dialog id=box style="height:60px;width:80px">${TALL_CONTENT}</dialog><script>box.showModal()</script>`,
    "box",
  ],
  [
    "a dialog without controls",
    `<div role=dialog style="position:fixed;inset:40%"><div id=box style="height:100%;overflow:auto">${TALL_CONTENT}</div></div>`,
    "box",
  ],
  [
    "a drawer",
    `<div style="position:fixed;inset:0"></div><div id=box role=dialog style="position:fixed;inset:0 0 0 95%;overflow:auto">${TALL_CONTENT}</div>`,
    "box",
  ],
  [
    "an overlay without a role",
    `<div style="position:fixed;inset:0"><div id=box style="margin:30vh 40%;height:40vh;overflow:auto">${TALL_CONTENT}</div></div>`,
    "box",
  ],
  ["a cookie banner", '<div role=dialog style="position:fixed;inset:90% 0 0">Cookies</div>', "page"],
  ["a dialog that fits", "<dialog id=box>Short</dialog><script>box.showModal()</script>", "Test"],
])("with %s open, a scroll moves the right container", async (_, dialogHtml, expectedTitle) => {
  await using tab = await openPage(`<div style="height:5000px">Page</div>${dialogHtml}
    <script>addEventListener("scroll", (e) => document.title = e.target.id ?? "page", true)</script>`);
  expect((await tab.act({ action: "scroll" })).title).toBe(expectedTitle);
});

test.each([
  ["in a second new tab", `<a href=/opened target=_blank onclick="window.open('/advert')">Full report</a>`],
  ["in the same tab", `<a href=/opened onclick="window.open('/advert')">Full report</a>`],
  [
    "while its tab loads the advert",
    `<a href=/opened onclick="window.open(href); location = '/advert'; return false">Full report</a>`,
  ],
  ["through a redirect", `<a href=/out target=_blank onmousedown="window.open('/advert')">Full report</a>`],
])("a link that opens an advert, and its own page %s, is followed to its own page", async (_, body) => {
  await using tab = await openIsolatedPage(body, {
    "/opened": "<h1>Report</h1>",
    "/advert": "<h1>Advert</h1>",
    "/out": () => Response.redirect("/opened"),
  });
  expect(await tab.click("Full report")).toMatchObject({ text: "Report", url: expect.stringMatching(/opened$/) });
  if (body.includes("_blank")) expect((await tab.act({ action: "back" })).text).toBe("Full report");
});

test("each handle of a range without ARIA is matched with its number", async () => {
  await using tab =
    await openPage(`${JQUERY_UI}<div id=range style="width:300px;margin:20px"></div><p>Price: <b id=shown>10 to 90</b></p>
    <script>$(range).slider({ range: true, values: [10, 90], slide: (_, ui) => void (shown.textContent = ui.values.join(" to ")) })</script>`);
  expect((await tab.act({ action: "type", ref: tab.first.elements[1].ref, text: "45" })).text).toBe("Price: 10 to 45");
});

test("a scroll of a disabled field does not wait for it to be enabled", async () => {
  await using tab = await openPage(`<textarea aria-label=Terms rows=2 disabled>${"line\n".repeat(30)}</textarea>`);
  const reply = await tab.act({ action: "scroll", name: "Terms", direction: "bottom" });
  expect([reply.changed, reply.notes]).toEqual([true, undefined]);
});
