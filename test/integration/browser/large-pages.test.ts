import { expect, test } from "bun:test";
import { getElementNames } from "../../support/bridge.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

const { openPage } = await createPooledFixture();

test("with 5,000 controls the reply is bounded, a query finds the last one, and cursors return all", async () => {
  const rows = Array.from(
    { length: 2500 },
    (_, n) =>
      `<li><a href=/p/${n}>สินค้าหมายเลข ${n}</a> <button onclick="out.textContent = 'row ${n}'">Details</button>`,
  );
  await using tab = await openPage(`${OUTPUT_HTML}<ul>${rows.join("")}</ul>`);
  expect(tab.first.bytes).toBeLessThan(10_240);
  expect(tab.first.left_out.elements).toBe(5000 - tab.first.elements.length);
  const [button] = (await tab.read({ query: "Details 2499" })).elements;
  expect((await tab.act({ action: "click", ref: button.ref })).text).toBe("row 2499");
  const refs = new Set();
  for (
    let reply = await tab.read({ max_bytes: 100_000 });
    ;
    reply = await tab.read({ cursor: reply.cursor, max_bytes: 100_000 })
  ) {
    for (const { ref } of reply.elements) refs.add(ref);
    if (!reply.cursor) break;
  }
  expect(refs.size).toBe(5000);
});

test("cursors return the remaining text exactly", async () => {
  const lines = Array.from({ length: 900 }, (_, n) => `บรรทัด ${n} 🙂 "quoted" \\`);
  await using tab = await openPage(lines.map((line) => `<p>${line}</p>`).join(""));
  let text = "";
  for (let reply = await tab.read({ format: "text" }); ; reply = await tab.read({ cursor: reply.cursor })) {
    expect(reply.bytes).toBeLessThan(10_240);
    text += reply.text;
    if (!reply.cursor) break;
  }
  expect(text).toBe(lines.join("\n"));
});

test("the reply is bounded for very long names, titles and URLs", async () => {
  const longText = "ก".repeat(12_000);
  await using tab =
    await openPage(`<script>document.title = '${longText}'; history.replaceState(0, '', '?' + 'x'.repeat(12000))</script>
    ${`<a href="/${longText}" aria-label="${longText}">x</a><select>${`<option>${longText.slice(0, 200)}`.repeat(310)}</select>`.repeat(2)}<p>\ud83d${longText}</p>`);
  for (const reply of [tab.first, await tab.read(), await tab.read({ format: "html" })]) {
    expect(reply.isError).toBe(false);
    expect(reply.bytes).toBeLessThan(10_240);
  }
  expect((await tab.read()).elements.length).toBeGreaterThan(1);
});

test("a page beyond the depth limit is read partially, with a note", async () => {
  await using tab = await openPage(`<button>First</button><script>let parent = document.body;
    for (let n = 0; n < 1000; n++) parent = parent.appendChild(document.createElement('div')).attachShadow({mode: 'open'}); parent.innerHTML = '<button>Deep</button>'</script>`);
  expect(getElementNames(tab.first)).toEqual(["First"]);
  expect(tab.first.notes.join()).toContain("partial");
});

test("a continuously growing document can be read", async () => {
  await using tab = await openPage(
    `<button>Still here</button><script>setInterval(() => document.body.insertAdjacentHTML('beforeend', '<p><a href=/x>more</a></p>'.repeat(20)), 10)</script>`,
  );
  expect(getElementNames(await tab.read())).toContain("Still here");
});

test("a page with 50,000 controls is not reported as frozen, and its last control can be found", async () => {
  await using tab = await openPage(
    `<ul>${Array.from({ length: 25_000 }, (_, n) => `<li><a href=/p/${n}>Product ${n}</a> <button>Details</button>`).join("")}</ul>`,
  );
  expect([tab.first.ok, tab.first.bytes < 10_240]).toEqual([true, true]);
  const reply = await tab.read({ query: "Details 24999" });
  // Under load the traversal may time out, in which case the reply must have a note.
  if (!reply.notes?.join().includes("partial"))
    expect(reply.elements[0]).toMatchObject({ name: "Details", context: "Product 24999" });
});
