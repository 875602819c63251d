import { expect, test } from "bun:test";
import { findElement, getElementNames } from "../../support/bridge.ts";
import { waitUntil } from "../../support/site.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

const { openPage, openIsolatedPage, site } = await createPooledFixture();

test("a click on a covered control fails, names the overlay, and sends no event", async () => {
  await using tab = await openPage(`<button onclick="fetch('/under')">Under</button>
    <div id=consent onclick="fetch('/cover')" style="position:fixed;inset:0;background:#eee">We value your privacy</div>`);
  const reply = await tab.click("Under");
  expect(reply).toMatchObject({ code: "covered", covered_by: 'div#consent "We value your privacy"' });
  expect([...site.getRequests("/under"), ...site.getRequests("/cover")]).toEqual([]);
});

test("a control below the viewport is scrolled clear of a fixed header and clicked", async () => {
  await using tab =
    await openPage(`<header style="position:fixed;top:0;height:45vh;width:100%;background:#ddd">Top</header>
    <div style="height:3000px"></div><button onclick="out.textContent='hit'">Far</button>${OUTPUT_HTML}<div style="height:3000px"></div>`);
  expect((await tab.click("Far")).text).toBe("hit");
});

test("an overlay that appears on mouseover receives no click", async () => {
  await using tab = await openPage(`<button onmouseover="overlay.hidden=false">Target</button>
    <button id=overlay hidden onclick="fetch('/overlay')" style="position:fixed;inset:0;width:100%">Overlay</button>`);
  expect((await tab.click("Target")).code).toBe("covered");
  expect(site.getRequests("/overlay")).toEqual([]);
});

test("a ref is stale after its control's row, name or document changes", async () => {
  await using tab = await openPage(
    `<ul id=list><li>Apple <button onclick="fetch('/row')">Open</button><li>Pear <button onclick="fetch('/row')">Open</button></ul>
    <button id=renamed onclick="fetch('/row')">Preview</button>
    <button onclick="const [a, b] = [...list.children].map(li => li.firstChild); [a.data, b.data] = [b.data, a.data]; renamed.textContent = 'Other'">Shuffle</button>`,
    { "/next": "<button>Open</button>" },
  );
  const [apple, , preview] = tab.first.elements;
  await tab.click("Shuffle");
  for (const { ref } of [apple, preview]) expect((await tab.act({ action: "click", ref })).code).toBe("stale");
  await tab.go(`${site.url}/next`);
  expect((await tab.act({ action: "click", ref: apple.ref })).code).toBe("stale");
  expect(site.getRequests("/row")).toEqual([]);
});

test("a ref stays valid across clock updates and animations", async () => {
  await using tab =
    await openPage(`<p id=clock></p><button style="animation:a 1s infinite" onclick="out.textContent='hit'">Go</button>${OUTPUT_HTML}
    <style>@keyframes a{to{color:red}}</style><script>var tickCount = document.title = 0; setInterval(() => { clock.textContent = 'Tick ' + performance.now(); document.title = ++tickCount }, 30)</script>`);
  await waitUntil(async () => Number((await tab.read({ format: "text" })).title) >= Number(tab.first.title) + 5);
  expect((await tab.act({ action: "click", ref: findElement(tab.first, "Go").ref })).text).toBe("hit");
});

test("a click without effect reports changed=false, and a disabled control fails", async () => {
  await using tab = await openPage("<button>Idle</button><button disabled>Off</button>");
  expect(await tab.click("Idle")).toMatchObject({ ok: true, changed: false });
  expect((await tab.click("Off")).error).toContain("disabled");
});

test("typed text replaces the value exactly, in any writing system", async () => {
  await using tab = await openPage(
    `<input aria-label=City value=old><textarea aria-label=Address></textarea><div contenteditable role=searchbox aria-label=Formula>old</div>`,
  );
  for (const text of ["กรุงเทพฯ น้ำ", "Hà Nội", "北京 🙂", `"<b>&'\\`])
    expect(findElement(await tab.type("City", text), "City").value).toBe(text);
  expect(findElement(await tab.type("City", ""), "City").value).toBeUndefined();
  expect(findElement(await tab.type("Address", "a\nb"), "Address").value).toBe("a\nb");
  expect(findElement(await tab.type("Formula", "x + y"), "Formula").value).toBe("x + y");
});

test("a truncated value fails without submitting, and a reformatted value produces a note", async () => {
  await using tab = await openPage(
    `<form action=/sent><input aria-label=Code maxlength=3></form><input aria-label=Phone oninput="value = value.replace(/(\\d{3})(\\d)/, '$1-$2')">`,
  );
  expect((await tab.type("Code", "12345", true)).error).toContain('it holds "123"');
  expect(site.getRequests("/sent")).toEqual([]);
  expect((await tab.type("Phone", "0812345")).notes.join()).toContain("081-2345");
});

test("date, range, custom-styled checkbox and select values can be set", async () => {
  await using tab = await openPage(`<input type=date aria-label=From><input type=range aria-label=Level max=10>
    <input type=checkbox id=c style="display:none"><label for=c>Styled</label>
    <select aria-label=Province onchange="out.textContent='chose ' + value"><option>–<option value=cm>เชียงใหม่</select>${OUTPUT_HTML}`);
  const reply = await tab.act(
    { action: "type", name: "From", text: "2026-12-31" },
    { action: "type", name: "Level", text: "7" },
    { action: "click", name: "Styled" },
    { action: "select", name: "Province", text: "เชียงใหม่" },
  );
  expect(reply.elements.map(({ value, checked }) => value ?? checked)).toEqual(["2026-12-31", "7", true, "เชียงใหม่"]);
  expect(reply.text).toBe("chose cm");
  expect((await tab.act({ action: "select", name: "Province", text: "Phuket" })).error).toContain('"เชียงใหม่"');
});

test("a step sequence stops at the first failure", async () => {
  await using tab = await openPage(
    `<button onclick="fetch('/one')">One</button><button onclick="fetch('/two')">Two</button>`,
  );
  const reply = await tab.act(...["One", "Missing", "Two"].map((name) => ({ action: "click", name })));
  expect(reply).toMatchObject({ code: "not_found", failed_step: 2 });
  expect([site.getRequests("/one").length, site.getRequests("/two").length]).toEqual([1, 0]);
});

test("hover opens a CSS-only menu", async () => {
  await using tab = await openPage(
    `<style>li ul{display:none} li:hover ul{display:block}</style><ul><li><a href=#>Products</a><ul><li><a href=/mugs>Mugs</a></ul></ul>`,
    { "/mugs": "<h1>All mugs</h1>" },
  );
  expect(getElementNames(await tab.act({ action: "hover", name: "Products" }))).toEqual(["Mugs"]);
  expect((await tab.click("Mugs")).text).toBe("All mugs");
});

test("key events reach the focused control, and Escape closes a dialog", async () => {
  await using tab = await openPage(
    `<button onclick="box.showModal()">Show</button><button>Behind</button><dialog id=box>Hello <button>Inside</button></dialog>`,
  );
  expect(getElementNames(await tab.act({ action: "press", name: "Show", key: "Enter" }))).toEqual(["Inside"]);
  expect((await tab.click("Behind")).isError).toBe(true);
  expect((await tab.act({ action: "press", key: "Escape" })).removed_text).toContain("Hello");
  expect((await tab.act({ action: "press", key: "Shift+Hyper" })).isError).toBe(true);
});

test("scroll moves the main scroll container and returns lazily loaded content", async () => {
  await using tab = await openPage(
    `<body style="margin:0;overflow:hidden"><main id=feed style="height:100vh;overflow:auto"><div style="height:1000px">Start</div><p id=end>End</p></main>
    <script>new IntersectionObserver(async ([e], o) => { if (e.isIntersecting) { o.disconnect(); feed.append(await (await fetch('/feed')).text()) } }).observe(end)</script>`,
    { "/feed": () => new Response("Loaded later") },
  );
  expect((await tab.act({ action: "scroll" })).text).toContain("Loaded later");
  await tab.act({ action: "scroll", direction: "bottom" });
  expect((await tab.act({ action: "scroll" })).notes.join()).toContain("nothing further down");
});

test("back returns to the previous history entry, including a same-document one", async () => {
  await using tab = await openIsolatedPage(
    `<h1 id=h>List</h1><a href=/item>Item</a><button onclick="history.pushState(0,'','?two'); h.textContent='Two'">Route</button>
    <script>onpopstate = () => h.textContent = 'List'</script>`,
    { "/item": "<h1>Item page</h1>" },
  );
  await tab.click("Item");
  expect((await tab.act({ action: "back" })).text).toContain("List");
  expect((await tab.click("Route")).url).toEndWith("?two");
  expect(await tab.act({ action: "back" })).toMatchObject({ text: "List", url: tab.first.url });
  expect((await tab.act({ action: "back" })).code).toBe("not_found");
});

test("a click can target coordinates", async () => {
  await using tab = await openPage(
    `<canvas width=300 height=300 style="position:absolute;left:0;top:0" onmousedown="out.textContent = event.x + ',' + event.y"></canvas>${OUTPUT_HTML}`,
  );
  expect((await tab.act({ action: "click", x: 120, y: 80 })).text).toBe("120,80");
});

test("a click on a link avoids a button nested in it", async () => {
  await using tab = await openPage(
    `<a href=/card style="display:block;width:300px;height:100px;position:relative">Card
    <button onclick="event.preventDefault(); fetch('/inner')" style="position:absolute;left:100px;top:20px;width:100px;height:60px">Zoom</button></a>`,
    { "/card": "Card page" },
  );
  expect((await tab.click("Card Zoom", "link")).text).toBe("Card page");
  expect(site.getRequests("/inner")).toEqual([]);
});
