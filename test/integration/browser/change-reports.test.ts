import { expect, test } from "bun:test";
import { waitUntil } from "../../support/site.ts";
import { createPooledFixture } from "./fixture.ts";

const { openPage } = await createPooledFixture();

test.each([
  ["in the click handler", "update()"],
  ["from a timer", "setTimeout(update, 20)"],
])("a timetable whose times all change %s is reported", async (_, handler) => {
  await using tab = await openPage(`<table><tbody id=t><tr><td>08:15<td>09:55<tr><td>09:40<td>11:20</table>
    <button onclick="${handler}">Later</button>
    <script>const update = () => t.innerHTML = '<tr><td>13:05<td>14:45<tr><td>16:30<td>18:10'</script>`);
  expect(await tab.click("Later")).toMatchObject({ changed: true, text: expect.stringMatching(/13:05.*14:45\n16:30/) });
});

test.each([
  ["in the click handler", "add(100)"],
  ["from a timer", "setTimeout(add, 30, 100)"],
  ["after a request", "fetch('/count').then(() => add(100))"],
])("a count that has recently updated itself is reported when it changes %s", async (_, handler) => {
  await using tab = await openPage(`<p id=count>0</p><button onclick="${handler}">More</button>
    <script>const add = (step) => document.title = count.textContent = +count.textContent + step;
    onhashchange = () => { const id = setInterval(() => add(1) > 2 && clearInterval(id), 40) }</script>`);
  await tab.go(`${tab.first.url}#start`);
  await waitUntil(async () => (await tab.read()).title === "3");
  expect(await tab.click("More")).toMatchObject({ changed: true, text: "103" });
});

test("a change in the same line as a clock is reported", async () => {
  await using tab = await openPage(`<p><span id=clock></span> Seats: <b id=seats>4</b></p>
    <button onclick="seats.textContent = 5">More</button>
    <script>setInterval(() => clock.textContent = new Date().toISOString(), 20)</script>`);
  await waitUntil(async () => (await tab.read()).text.includes("Z"));
  expect((await tab.click("More")).text).toEndWith("Seats: 5");
});

test("reordered rows are reported in their new order", async () => {
  await using tab = await openPage(`<button onclick="list.append(...[...list.children].reverse())">Reverse</button>
    <div id=list><p>Nan<p>Tak<p>Yala</div>`);
  expect(await tab.click("Reverse")).toMatchObject({ changed: true, text: "Yala\nTak\nNan" });
});

test("a label that follows the pointer at a steady rate is not taken for a ticker", async () => {
  await using tab = await openPage(`<button style="width:400px">Handle</button><p id=label>At 0</p>
    <script>let position = 0; onpointermove = (e) => {
      if (e.x > 300) position = Math.round(e.x);
      requestAnimationFrame(() => label.textContent = "At " + position);
    }</script>`);
  for (const dx of [200, 300])
    expect((await tab.act({ action: "drag", x: 200, y: 18, dx })).text).toBe(`At ${200 + dx}`);
});
