import { describe, expect, test } from "bun:test";
import { isAbsolute } from "node:path";
import { createSharedFixture, createTimeoutEnv, runCli, toLocalPath } from "../../support/bridge.ts";
import {
  createGrowingList,
  createLayout,
  createPagedRoute,
  createRange,
  createRecyclingFeed,
  createResult,
} from "../../support/lists.ts";
import { createHtmlResponse } from "../../support/site.ts";
import { LIBRARIES } from "../../support/widgets.ts";

const { bridge, site } = await createSharedFixture({
  env: createTimeoutEnv({ graceMs: 150, renderMs: 300 }),
  directory: LIBRARIES,
});
const { session_id } = await bridge.open(`${site.url}/`);
let routeCount = 0;

async function collect(route, input = {}) {
  const path = `/list${++routeCount}`;
  site.routes[path] = route;
  const reply = await bridge.call("jev_collect", { url: site.url + path, session_id, max_bytes: 500_000, ...input });
  return Object.assign(reply, { path });
}

const getColumn = ({ columns, rows }, name) => rows.map((row) => row[columns.indexOf(name)]);
const listTitles = (count) => createRange(count).map((number) => `Result ${number}`);
const listPageNumbers = ({ path }) => site.getRequests(path).map(({ search }) => Number(search.slice(6) || 1));

describe("pages", () => {
  test("numbered pages load once each and at most three at once, and their rows are paged and exported", async () => {
    let [activeCount, maxActiveCount] = [0, 0];
    const respond = async () => {
      maxActiveCount = Math.max(maxActiveCount, ++activeCount);
      await Bun.sleep(50);
      activeCount--;
    };
    const input = { session_id: undefined, max_bytes: 2000, export: "jsonl" };
    const reply = await collect(createPagedRoute({ pageCount: 7, respond }), input);
    expect(reply).toMatchObject({ status: "done", stop_reason: "end", row_count: 35, page_count: 7 });
    expect(reply.columns).toEqual(["text", "title", "url", "source_url"]);
    expect(reply.bytes).toBeLessThanOrEqual(2000);
    const rest = await bridge.call("jev_tasks", { cursor: reply.cursor });
    expect([...getColumn(reply, "title"), ...getColumn(rest, "title")]).toEqual(listTitles(35));
    expect(getColumn(rest, "source_url").at(-1)).toEndWith("?page=7");
    expect(isAbsolute(toLocalPath(reply.file))).toBe(true);
    expect((await Bun.file(toLocalPath(reply.file)).text()).trim().split("\n")).toHaveLength(35);
    expect(listPageNumbers(reply).sort()).toEqual(createRange(7));
    expect(maxActiveCount).toBeLessThanOrEqual(3);
    expect(reply.session_id).toBeUndefined();
  });

  test.each([
    [{ max_items: 7 }, "max_items", 7],
    [{ max_pages: 2 }, "max_pages", 10],
  ])("%j stops without loading a further page", async (input, stop_reason, row_count) => {
    const reply = await collect(createPagedRoute({ pageCount: 9 }), input);
    expect(reply).toMatchObject({ status: "done", stop_reason, row_count });
    expect(listPageNumbers(reply)).toEqual([1, 2]);
  });

  test("a login page stops the task with its rows, and jev_continue continues there", async () => {
    let isSignedIn = false;
    const login = '<h1>Sign in to continue</h1><form><input name="user"><input type="password"></form>';
    const reply = await collect(
      createPagedRoute({ pageCount: 3, respond: (page) => (page === 3 && !isSignedIn ? login : undefined) }),
    );
    expect(reply).toMatchObject({ status: "blocked", stop_reason: "blocked", kind: "login", row_count: 10 });
    isSignedIn = true;
    const resumed = await bridge.call("jev_continue", { task_id: reply.task_id });
    expect(resumed.stop_reason).toBe("end");
    expect(getColumn(resumed, "title")).toEqual(listTitles(15));
  });

  test("a page is loaded again after its Retry-After, and a record that moved to it is not repeated", async () => {
    const requestTimes = [];
    const respond = (page) =>
      page === 2 && requestTimes.push(Date.now()) === 1
        ? createHtmlResponse("Slow down", { status: 429, headers: { "retry-after": "1" } })
        : undefined;
    const renderItem = (number) => createResult(number > 5 ? number - 1 : number);
    const reply = await collect(createPagedRoute({ pageCount: 2, renderItem, respond }));
    expect(getColumn(reply, "title")).toEqual(listTitles(9));
    expect(requestTimes[1] - requestTimes[0]).toBeGreaterThanOrEqual(990);
  });

  test("a script's pager replaces a table in place, and equal rows are kept", async () => {
    const reply = await collect(
      `<table><thead><tr><th rowspan="2">สาขา<th colspan="2">ยอดขาย<tr><th>Q1<th>Q2<tbody id="rows"></table>
      <button id="next">ถัดไป</button><script>
      let page = 0;
      (next.onclick = () => {
        next.disabled = ++page === 3;
        rows.innerHTML = '<tr><td rowspan="2">B' + page + '<td>1<td>2<tr><td>1<td>2<tr><td>-<td colspan="2">0';
      })();
      </script>`,
      { type: "table" },
    );
    expect(reply.columns).toEqual(["สาขา", "ยอดขาย / Q1", "ยอดขาย / Q2", "source_url"]);
    const expected = createRange(3).flatMap((page) => [`B${page},1,2`, `B${page},1,2`, "-,0,0"]);
    expect(reply.rows.map((row) => row.slice(0, 3).join())).toEqual(expected);
    expect(reply).toMatchObject({ stop_reason: "end", page_count: 3 });
  });
});

describe("feeds", () => {
  test.each([false, true])(
    "a recycling feed with runs of equal posts is complete (in a panel: %p)",
    async (isInPanel) => {
      const getText = (number) => (number % 50 > 20 ? "Same here" : `Post ${number}`);
      const reply = await collect(createRecyclingFeed({ count: 90, getText: `${getText}`, isInPanel }));
      expect(getColumn(reply, "text")).toEqual(createRange(90).map((number) => `Ann\n${getText(number)}`));
      expect(reply.stop_reason).toBe("end");
    },
  );

  test.each(["", "Xem thêm"])("a growing list is complete (button: %p)", async (buttonLabel) => {
    site.routes["/data"] = () => Bun.sleep(30).then(() => Response.json([]));
    const banner =
      '<div class="cookie-notice" style="position: fixed; inset: 0">We use cookies <button onclick="parentNode.remove()">Reject all</button></div>';
    const list = createGrowingList({ count: 100, batchSize: 25, buttonLabel, load: 'fetch("/data")' });
    const reply = await collect(list + banner);
    expect(getColumn(reply, "title")).toEqual(listTitles(100));
    expect(reply).toMatchObject({ stop_reason: "end", page_count: 1 });
  });

  test("a feed whose request is rate limited has not ended", async () => {
    site.routes["/limited"] = () => new Response("", { status: 429 });
    const reply = await collect(
      createGrowingList({ count: 50, batchSize: 25, load: 'fetch("/limited").then((response) => response.json())' }),
    );
    expect(reply).toMatchObject({ stop_reason: "blocked", kind: "rate_limit", row_count: 25 });
  });

  test("truncated posts are expanded, and nothing else is pressed", async () => {
    const createPost = (
      number,
    ) => `<article><a href="/user/${number}">สมชาย ${number}</a> · <span>${number} ม.ค. 2567</span>
      <p>โพสต์ที่ ${number} <span role="button" onclick="this.replaceWith('ส่วนที่เหลือ')">… ดูเพิ่มเติม</span></p>
      <button onclick="fetch('/like', { method: 'POST' })">ถูกใจ</button></article>`;
    const reply = await collect(createLayout(createRange(3).map(createPost).join("")));
    expect(reply.columns).toEqual(["text", "author", "published", "published_iso", "source_url"]);
    expect(reply.rows.map((row) => row.slice(0, 4))).toEqual(
      createRange(3).map((day) => [
        `สมชาย ${day} · ${day} ม.ค. 2567\nโพสต์ที่ ${day} ส่วนที่เหลือ`,
        `สมชาย ${day}`,
        `${day} ม.ค. 2567`,
        `2024-01-0${day}`,
      ]),
    );
    expect(site.getRequests("/like")).toEqual([]);
  });
});

const repeat = (count, render) => createRange(count).map(render).join("");

test.each([
  [
    "a title and a detail element",
    `<dl>${repeat(3, (n) => `<dt><a href="/${n}">T${n}</a><dd>About ${n}`)}</dl>`,
    ["T1\nAbout 1", "T2\nAbout 2", "T3\nAbout 3"],
  ],
  [
    "cards in rows",
    repeat(
      2,
      (row) => `<div class="row">${repeat(2, (n) => `<div class="card"><h4>Card</h4><p>${row}-${n}</p></div>`)}</div>`,
    ),
    ["Card\n1-1", "Card\n1-2", "Card\n2-1", "Card\n2-2"],
  ],
  [
    "nested replies",
    `<ul>${repeat(2, (n) => `<li class="comment"><h4>Ann</h4><p>Q${n}</p><ul><li class="comment"><h4>Bob</h4><p>A${n}</p></ul>`)}</ul>`,
    ["Ann\nQ1", "Bob\nA1", "Ann\nQ2", "Bob\nA2"],
  ],
  [
    "a single result",
    `<div class="results">${createResult(1)}</div>`,
    ["Result 1\nThe summary of result 1, in one sentence."],
  ],
])("the records of %s are found", async (_, html, expected) => {
  expect(getColumn(await collect(createLayout(html)), "text")).toEqual(expected);
});

test("a virtual grid gives the rows and columns that it has not rendered", async () => {
  const reply = await collect(
    `<script src="/ag-grid-community/dist/ag-grid-community.min.js"></script><div id="grid" style="height: 500px"></div><script>
    const fields = [..."abcdefghij"];
    agGrid.createGrid(grid, {
      columnDefs: fields.map((field) => ({ field, pinned: field === "a" })),
      rowData: Array.from({ length: 26 }, (_, index) => Object.fromEntries(fields.map((field) => [field, field + (index + 1)]))),
    });</script>`,
    { type: "table" },
  );
  expect(reply.columns).toEqual([..."ABCDEFGHIJ", "source_url"]);
  expect(reply.rows.map((row) => row.slice(0, -1))).toEqual(
    createRange(26).map((number) => [..."abcdefghij"].map((field) => field + number)),
  );
});

test("products get their fields from each product's own page", async () => {
  const renderItem = (number) =>
    `<div class="card"><h3><a href="/tea/${number}">Green tea ${number}</a></h3><p>฿${number}90</p></div>`;
  for (const number of createRange(4))
    site.routes[`/tea/${number}`] = `<h1>Green tea ${number}</h1><dl><dt>Origin<dd>Farm ${number}</dl>
      <script type="application/ld+json">{"@type": "Product", "brand": {"name": "Brand ${number}"}}</script>`;
  const input = { type: "products", fields: ["origin", "brand", "weight"], follow_links: true };
  const reply = await collect(createPagedRoute({ pageCount: 2, pageSize: 2, renderItem }), input);
  expect(getColumn(reply, "amount")).toEqual([190, 290, 390, 490]);
  expect(reply.rows.map((row) => row.slice(-4, -1))).toEqual(
    createRange(4).map((number) => [`Farm ${number}`, `Brand ${number}`, null]),
  );
});

test("a page without a list is not done, and bad arguments are named", async () => {
  expect(await collect(createLayout("<p>Nothing matched your search.</p>"))).toMatchObject({
    status: "escalated",
    row_count: 0,
  });
  expect((await bridge.call("jev_collect", {})).error).toContain("url is missing");
  expect((await collect("", { follow_links: true })).error).toContain("follow_links needs fields");
  expect((await bridge.call("jev_collect", { url: `${site.url}/missing`, session_id })).error).toContain("HTTP 404");
});

test("the command prints every row", async () => {
  site.routes["/command"] = createPagedRoute({ pageCount: 1, pageSize: 150 });
  const { stdout, code } = await runCli(["collect", `${site.url}/command`, "--max-items", "120"]);
  expect(getColumn(JSON.parse(stdout), "title")).toEqual(listTitles(120));
  expect(code).toBe(0);
});
