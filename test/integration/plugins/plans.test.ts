import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startFakeJev } from "../../fakes/jev.ts";
import { connectBridge, createSharedFixture, createTempDirectory, createTimeoutEnv } from "../../support/bridge.ts";

const gemLogin = startFakeGemLogin();
const env = { ...gemLogin.env, ...createTimeoutEnv({ graceMs: 300 }) };
const { bridge, site } = await createSharedFixture({ env });
afterAll(() => gemLogin[Symbol.asyncDispose]());

const PRODUCTS = { "ชาไทย A": 300, "ชาไทย B": 59, "กาแฟดริป A": 500, "กาแฟดริป B": 120, "น้ำแดง 2 ลิตร": 40 };
const SEARCH_FORM = `<form><input type=search name=q aria-label=Search></form>`;
const renderList = (names) =>
  names.map((name) => `<p><a href="/item?name=${name}">${name}</a> ฿${PRODUCTS[name] ?? 9}`).join("");
const renderShop =
  (canSort) =>
  ({ url: { searchParams } }) => {
    const query = searchParams.get("q") ?? "";
    const names = Object.keys(PRODUCTS).filter((name) => name.includes(query));
    if (canSort && searchParams.get("sort")) names.sort((a, b) => PRODUCTS[a] - PRODUCTS[b]);
    return `<form><input type=search name=q value="${query}" placeholder="ค้นหาสินค้า">
    <select name=sort aria-label="เรียงตาม"><option value="">ยอดนิยม<option value=asc>ราคาต่ำไปสูง</select><button>ค้นหา</button></form>
    <main><h1>สินค้าทั้งหมด ${names.length} รายการ</h1>${renderList(names)}</main>`;
  };
Object.assign(site.routes, {
  "/shop": renderShop(true),
  "/unsortable": renderShop(false),
  "/item": ({ url }) => `<h1>${url.searchParams.get("name")}</h1><p>In stock`,
  "/constant": ({ url }) =>
    `<nav><a href=/mugs>Mugs</a></nav>${SEARCH_FORM}<main><h1>Results for ${url.searchParams.get("q")}</h1>${renderList(["Lamp", "Chair", "Desk"])}</main>`,
  "/news": ({ url }) =>
    `${SEARCH_FORM}<main>${url.searchParams.get("q")?.includes("น้ำท่วม") ? renderList(["น้ำท่วมเชียงใหม่", "เตือนน้ำท่วมภาคใต้"]) : "ข่าววันนี้"}</main>`,
  "/late": `<form onsubmit="event.preventDefault(); out.textContent = 'Loading…'; fetch('/late-results').then((r) => r.text()).then((html) => out.innerHTML = html)">
    <input type=search aria-label=Search></form><main id=out></main>`,
  "/late-results": () => Bun.sleep(1000).then(() => new Response(renderList(["Blue mug", "Red mug"]))),
  "/": `<h1>Welcome</h1><a href=/pricing>Pricing</a> <a href=/wiki?action=edit>Roadmap</a> <button>Dead</button> <a href=/item?name=นํ้าแดง>น้ำแดง 2 ลิตร</a>`,
  "/titles": ({ url }) =>
    `${SEARCH_FORM}<main>${url.searchParams.has("q") ? renderList(["Lamp", "Chair"]) : "Catalog"}</main>`,
  "/covered": `<a href=/list>Products</a><div style="position:fixed;inset:0" onclick="setTimeout(() => {}, 100)">Survey</div>`,
  "/pricing": () => Response.redirect("/"),
  "/wiki": "<h1>Creating Roadmap</h1><textarea aria-label=Text></textarea>",
  "/options": ({ url }) =>
    `<form action=/item>${["a", "b", "c", "d"].map((name) => `<label><input type=${url.searchParams.get("type")} name=name value=${name}>${name}</label>`).join("")}<button>Submit</button></form>`,
  "/list": ({ url }) => {
    const page = Number(url.searchParams.get("page") ?? 1);
    return `${SEARCH_FORM}<main>${renderList([`Mug ${page}a`, `Mug ${page}b`])}</main><nav class=pagination>${page < 2 ? '<a href="?page=2">›</a>' : ""}</nav>`;
  },
});

async function runTask(startPath, objective, steps, client = bridge) {
  const input = { profile_ids: [1], objective, steps, start_url: site.url + startPath };
  return (await client.call("jev_gemlogin_task", input)).results[0];
}

test.each([
  ["/shop", "ค้นหากาแฟดริป เรียงตามราคาต่ำไปสูง", "done", "from 120, 500"],
  ["/unsortable", "ค้นหากาแฟดริป เรียงตามราคาต่ำไปสูง", "escalated", "not sorted"],
  ["/news", "ค้นหาข่าวน้ำท่วมล่าสุด", "done", "2 results"],
  ["/constant", "Search for mug", "escalated", "do not reflect the query"],
  ["/constant", "Search for mug and open the first result", "escalated", "do not reflect the query"],
  ["/titles", "Search for stock", "done", 'the page of the first, "Lamp", matches'],
  ["/covered", "Open Products", "escalated", 'covered by div "Survey"'],
  ["/list", "Search for mug and open the third result", "done", 'through "Mug 2a"'],
  ["/late", "Search for mug", "done", "2 results"],
  ["/", "Open Pricing", "escalated", "redirected"],
  ["/", "Open Roadmap", "escalated", "creates or edits"],
  ["/", "เปิด นํ้าเเดง ๒ ลิตร", "done", "Opened"],
  ["/options?type=radio", "Select a and b and click Submit", "escalated", '"a" is not checked'],
])("on %s, %j is %s", async (startPath, goal, expectedStatus, expectedEvidence) => {
  const { status, summary } = await runTask(startPath, goal);
  expect([status, summary]).toEqual([expectedStatus, expect.stringContaining(expectedEvidence)]);
});

test("only the certain part of a goal runs, and the host's done is marked as not verified", async () => {
  const { status, plan, unhandled, url, task_id } = await runTask("/shop", "หาชาไทยที่ถูกที่สุด");
  expect([status, plan, unhandled]).toEqual(["escalated", [{ action: "search", text: "ชาไทย" }], ["ที่ถูกที่สุด"]]);
  expect(new URL(url).searchParams.get("q")).toBe("ชาไทย");
  const [result] = (await bridge.call("jev_continue", { task_id, choice: "done" })).results;
  expect(result).toMatchObject({ status: "done", summary: expect.stringContaining("not verified") });
});

test("each named box is ticked, and the returned plan is valid as steps", async () => {
  const compiled = await runTask("/options?type=checkbox", "Select a, b and c and click Submit");
  const repeated = await runTask("/options?type=checkbox", "Repeat the procedure", compiled.plan);
  for (const { status, url, summary } of [compiled, repeated])
    expect([status, new URL(url).search], summary).toEqual(["done", "?name=a&name=b&name=c"]);
});

const LIST_STEPS = [
  { action: "search", text: "mug", expect: { min_items: 2, url: "q=mug" } },
  { action: "next_page", expect: { text: "Mug 2a", absent_text: "Mug 1a" } },
  { action: "open_result", index: 2 },
];

test("steps run in a task and in jev_act without the rules, and no model is asked", async () => {
  using jev = startFakeJev();
  await using client = await connectBridge({ env: { ...env, ...jev.env }, args: ["--plugins", "gemlogin,jev"] });
  const { status, url, session_id, summary } = await runTask("/list", "Find a mug", LIST_STEPS, client);
  expect([status, url, jev.requests], summary).toEqual(["done", `${site.url}/item?name=Mug%202b`, []]);
  const reply = await client.session(session_id).act({ action: "navigate", url: `${site.url}/list` }, ...LIST_STEPS);
  expect(reply.text).toContain("Mug 2b\nIn stock");
});

test("an unmet expect escalates a task and fails jev_act, before the next step", async () => {
  const steps = [{ action: "search", text: "mug", seconds: 0, expect: { min_items: 3 } }, { action: "open_result" }];
  const { status, summary, url, session_id } = await runTask("/list", "Find a mug", steps);
  expect([status, summary, url]).toEqual([
    "escalated",
    expect.stringContaining("min_items=3"),
    `${site.url}/list?q=mug`,
  ]);
  expect(await bridge.session(session_id).act(...steps)).toMatchObject({ code: "expectation_failed", failed_step: 1 });
});

test.each([
  [{ action: "search" }, "steps.1.text"],
  [{ action: "open_result", index: 0 }, "steps.1.index"],
  [{ action: "back", expect: {} }, "steps.1.expect"],
  [{ action: "back", expect: { title: "x" } }, "steps.1.expect.title"],
])("the step %j is refused before anything runs", async (step, expectedPath) => {
  const steps = [{ action: "navigate", url: `${site.url}/unvisited` }, step];
  const inputByTool = { jev_act: { steps }, jev_browse: { url: `${site.url}/unvisited`, goal: "Read", steps } };
  for (const [tool, input] of Object.entries(inputByTool))
    expect(await bridge.call(tool, input)).toMatchObject({
      code: "invalid_arguments",
      error: expect.stringContaining(expectedPath),
    });
  expect(site.getRequests("/unvisited")).toEqual([]);
});

test("Jev decides an unknown postcondition and an ambiguous query, and cannot override a failed one", async () => {
  using jev = startFakeJev(({ state }) =>
    state.steps_taken || !state.goal.includes(" and ")
      ? { action: "done", goal_done: 0.99 }
      : { action: /^search_/, text: /"mug" into/ },
  );
  await using client = await connectBridge({ env: { ...env, ...jev.env } });
  const verified = await runTask("/constant", "Search for furniture", undefined, client);
  expect([verified.status, verified.summary, jev.requests.length]).toEqual([
    "done",
    expect.stringContaining("Jev verified"),
    1,
  ]);
  expect(Object.keys(jev.requests[0].questions.goal_done.criteria)).toEqual(["true", "false"]);
  expect((await runTask("/list", "Search for mug and tabulate", undefined, client)).url).toEndWith("?q=mug");
  expect((await runTask("/", "Open Pricing", undefined, client)).status).toBe("escalated");
});

test("a plugin's decider cannot grant done", async () => {
  using directory = createTempDirectory();
  const path = join(directory.path, "eager.ts");
  const decider = `{ name: "eager", decide: async () => ({ kind: "done", reason: "Finished." }) }`;
  await Bun.write(path, `export default { name: "eager", setup: () => ({ decider: ${decider} }) };`);
  await using client = await connectBridge({ env, args: ["--plugins", `gemlogin,rules,${path}`] });
  const { status, summary } = await runTask("/constant", "Compare the prices", undefined, client);
  expect([status, summary]).toEqual(["escalated", expect.stringContaining("eager proposed done")]);
});

test("a control that a slow module script adds is waited for", async () => {
  Object.assign(site.routes, {
    "/deferred": "<h1>Shop</h1><a href=/list>All products</a><script type=module src=/deferred.js></script>",
    "/deferred.js": async () => {
      await Bun.sleep(4000);
      const script = `document.body.insertAdjacentHTML("beforeend", "<label><input type=checkbox> Gift wrap</label>")`;
      return new Response(script, { headers: { "content-type": "text/javascript" } });
    },
  });
  const { status, summary } = await runTask("/deferred", "Tick Gift wrap");
  expect(status, summary).toBe("done");
});
