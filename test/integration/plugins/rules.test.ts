import { afterAll, expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { createSharedFixture } from "../../support/bridge.ts";

// A profile's tasks reuse one tab, which is cheaper than a new session per task.
const gemLogin = startFakeGemLogin();
const { bridge, site } = await createSharedFixture({ env: gemLogin.env });
afterAll(() => gemLogin[Symbol.asyncDispose]());

const PRODUCTS = ["Blue mug", "Red mug", "Tea kettle", "หูฟังไร้สาย", "Nồi cơm điện", "无线耳机"];
const HEADER = `<header><a href=/>Home</a> <a href=/deals>Deals</a> <a href=/contact>Contact us</a> <a href=/ship>การจัดส่ง</a> <a href=/about>Giới thiệu</a> <a href=/help>帮助中心</a>
  <form action=/find><input name=q placeholder="Search products"><button>Go</button></form></header>`;
const renderCard = (name) =>
  `<div class=card><h3><a href="/item?name=${name}">${name}</a></h3><p>฿100</p><a href="/specs?name=${name}">Details</a></div>`;
Object.assign(site.routes, {
  "/": ({ url }) =>
    `${HEADER}<main><h1>Shop</h1>${(url.search ? PRODUCTS.slice(3) : PRODUCTS.slice(0, 3)).map(renderCard).join("")}<a href="/?page=2">Next</a></main>`,
  "/find": ({ url }) => {
    const matches = PRODUCTS.filter((name) => name.toLowerCase().includes(url.searchParams.get("q").toLowerCase()));
    return `${HEADER}<main><h1>Results</h1><div class=ad><a href=/ad>Sponsored: ${url.searchParams.get("q")}</a></div>${matches.map(renderCard).join("") || "No results found."}</main>`;
  },
  "/trains": `<form action=/times><label>From <input name=from></label><label>To <input name=to></label><label>Passengers <input name=n type=number></label>
    <label>Class <select name=class><option>Any<option>First<option>Second<option>ชั้นนอน<option>Giường nằm</select></label>
    <label><input type=checkbox name=direct>Direct only</label><label><input type=checkbox name=flex checked>Flexible dates</label>
    <fieldset><legend>Trip</legend><label><input type=radio name=trip value=one checked>One way</label><label><input type=radio name=trip value=back>Return</label></fieldset>
    <label>ชื่อ <input name=th></label><label>Họ tên <input name=vi></label><label>城市 <input name=zh></label><button>Show trains</button></form>`,
  "/strict": `<form onsubmit="event.preventDefault(); out.textContent = 'Error: the date is required'"><input aria-label=City><button>Check</button></form><p id=out></p><button>Dead</button><a href=/gone>Gone</a>`,
  "/gone": () => new Response("Gone", { status: 404 }),
  "*": ({ url }) =>
    `${HEADER}<main><h1>${url.searchParams.get("name") ?? url.pathname}</h1><a href=/reviews>Reviews (12)</a></main>`,
});

async function runTask(startPath, objective, values) {
  const input = { profile_ids: [1], objective, start_url: site.url + startPath, values };
  return (await bridge.call("jev_gemlogin_task", input)).results[0];
}

test.each([
  ["Search for mug and open the second result", "/item?name=Red mug"],
  ["search mug, then click on the last one", "/item?name=Red mug"],
  ['Use the search box to find "kettle" and open it', "/item?name=Tea kettle"],
  ["Type kettle into the search box and press Enter", "/find?q=kettle"],
  ["Search this shop for mug and open Red mug", "/item?name=Red mug"],
  ["Look for the tea kettle and read its reviews", "/reviews"],
  ["Click Details for Red mug", "/specs?name=Red mug"],
  ["Open the details of the third product", "/specs?name=Tea kettle"],
  ["Click the second Details link", "/specs?name=Red mug"],
  ["Navigate to the contact page", "/contact"],
  ["Go to the next page", "/?page=2"],
  ["1. Open Deals\n2. Go back\n3. Open Blue mug", "/item?name=Blue mug"],
  ["ช่วยค้นหาหูฟังแล้วเปิดสินค้าชิ้นแรกให้หน่อย", "/item?name=หูฟังไร้สาย"],
  ["ไปที่หน้าการจัดส่ง", "/ship"],
  ["Tìm nồi cơm và nhấp vào sản phẩm đầu tiên", "/item?name=Nồi cơm điện"],
  ["Hãy vào trang giới thiệu", "/about"],
  ["请搜索耳机，然后打开第一个商品", "/item?name=无线耳机"],
  ["进入帮助中心页面", "/help"],
])("navigates: %s", async (goal, expectedPath) => {
  const { status, url, summary } = await runTask("/", goal);
  const path = decodeURIComponent(url.slice(site.url.length).replaceAll("+", " "));
  expect([status, path], summary).toEqual(["done", expectedPath]);
});

test.each([
  ["Enter Hue in From and Da Nang in To, then submit", { from: "Hue", to: "Da Nang" }],
  ['Fill From with "St. Paul." and click Show trains', { from: "St. Paul." }],
  [
    "Set passengers to 3, choose First class, tick Direct only, untick Flexible dates and submit the form",
    { n: "3", class: "First", direct: "on", flex: undefined },
  ],
  ["Select Return, pick Second from the Class dropdown, then press Show trains", { trip: "back", class: "Second" }],
  ["Check Flexible dates and submit", { flex: "on" }],
  ["กรอกชื่อว่า สมชาย เลือกชั้นนอน แล้วกดปุ่ม Show trains", { th: "สมชาย", class: "ชั้นนอน" }],
  ["Nhập Nguyễn Văn An vào ô Họ tên, chọn Giường nằm rồi gửi", { vi: "Nguyễn Văn An", class: "Giường nằm" }],
  ["在城市中输入北京，勾选Direct only，然后提交", { zh: "北京", direct: "on" }],
  [
    "Fill in the form and submit it",
    { from: "A", class: "First", direct: "on", trip: "back" },
    { from: "A", Class: "first", "Direct only": "true", Trip: "Return" },
  ],
])("submits the form: %s", async (goal, expectedFields, values = undefined) => {
  const { status, url, summary } = await runTask("/trains", goal, values);
  expect(status, summary).toBe("done");
  const { searchParams } = new URL(url);
  for (const [name, expected] of Object.entries(expectedFields))
    expect(searchParams.get(name) ?? undefined, name).toBe(expected);
});

test.each([
  ["/", "Click Details"],
  ["/", "Open the cheapest mug"],
  ["/", "Search for sofa and open the first result"],
  ["/", "Search for mug and open the fifth result"],
  ["/", "Open Blue mug and tell me its weight"],
  ["/", "Open Green mug"],
  ["/", "Click Details for Green mug"],
  ["/trains", "Choose Third class and submit"],
  ["/strict", "Enter Hue in City and click Check"],
  ["/strict", "Click Dead"],
  ["/strict", "Open Gone"],
])("escalates on %s: %s", async (startPath, goal) => {
  expect((await runTask(startPath, goal)).status).toBe("escalated");
});
