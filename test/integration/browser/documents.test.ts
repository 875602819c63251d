import { expect, test } from "bun:test";
import { connectBridge, createSharedFixture, createTimeoutEnv } from "../../support/bridge.ts";
import { createSlowPdf, readPdfFixture, respondWithFile, THAI_SENTENCE } from "../../support/documents.ts";
import { createHtmlResponse, waitUntil } from "../../support/site.ts";

const { bridge, site, openPage } = await createSharedFixture();
const tab = await openPage("<h1>Start</h1>");
const PDF = "application/pdf";
const REPORT = readPdfFixture("report");
const CSV = "สินค้า,ราคา\nข้าวหอม,120\n";
const CSV_TEXT = "สินค้า | ราคา\nข้าวหอม | 120";
const SESSION_COOKIE = "sid=a1b2c3d4e5f6a7b8";
let pageCount = 0;

/** Opens a page that sets the session cookie. */
async function goToPage(body) {
  const path = `/start${++pageCount}`;
  site.routes[path] = () => createHtmlResponse(body, { headers: { "set-cookie": `${SESSION_COOKIE}; HttpOnly` } });
  await tab.go(site.url + path);
  return site.url + path;
}

const requireCookie = (route) => (context) =>
  context.request.headers.get("cookie") === SESSION_COOKIE ? route(context) : new Response("Sign in", { status: 403 });

test.each([
  ["an inline PDF", "/annual.pdf", "", respondWithFile(REPORT, PDF), PDF],
  ["an inline PDF at a plain URL", "/a", "", respondWithFile(REPORT, PDF), PDF],
  ["an inline PDF in a new tab", "/b.pdf", "target=_blank", respondWithFile(REPORT, PDF), PDF],
  [
    "an attached PDF of a generic type",
    "/download",
    "",
    respondWithFile(REPORT, "application/octet-stream", "a.pdf"),
    PDF,
  ],
  ["a CSV at a plain URL", "/c", "", respondWithFile(CSV, "text/csv"), "text/csv"],
  ["an attached CSV in a new tab", "/d", "target=_blank", respondWithFile(CSV, "text/csv", "d.csv"), "text/csv"],
  ["a link with a download attribute", "/e.csv", "download", respondWithFile(CSV, "text/csv"), "text/csv"],
  ["a plain URL with a download attribute", "/f", "download", respondWithFile(REPORT, PDF), PDF],
])(
  "a click returns the text of %s, with the page's cookies, and back returns to the page",
  async (_, path, attributes, route, content_type) => {
    site.routes[path] = requireCookie(route);
    const pageUrl = await goToPage(`<a href=${path} ${attributes}>Annual report</a>`);
    const text = expect.stringContaining(content_type === PDF ? THAI_SENTENCE : CSV_TEXT);
    const reply = await tab.click("Annual report");
    expect(reply).toMatchObject({ url: site.url + path, content_type, text, navigated: true });
    expect(JSON.stringify(reply)).not.toMatch(/\bwait\b|loading/i);
    expect(await tab.read({ format: "text" })).toMatchObject({ content_type, text });
    expect(await tab.act({ action: "back" })).toMatchObject({ url: pageUrl, text: "Annual report" });
  },
);

test("a file behind a redirect is requested once, and the page stays usable", async () => {
  site.routes["/export"] = () => Response.redirect("/once");
  site.routes["/once"] = respondWithFile(CSV, "text/csv", "prices.csv");
  await goToPage("<a href=/export>Prices</a><button onclick=\"this.after('Shown')\">More</button>");
  expect(await tab.click("Prices")).toMatchObject({ title: "prices.csv", text: CSV_TEXT });
  expect((await tab.read({ format: "markdown" })).text).toBe("| สินค้า | ราคา |\n| --- | --- |\n| ข้าวหอม | 120 |");
  expect((await tab.read({ format: "screenshot" })).code).toBe("not_operable");
  expect(site.getRequests("/once")).toHaveLength(1);
  expect((await tab.click("More")).text).toContain("Shown");
});

test("a file that the page generates is read", async () => {
  await goToPage(`<button id=button>Prices</button><script>button.onclick = () => {
    const href = URL.createObjectURL(new Blob([${JSON.stringify(CSV)}]));
    Object.assign(document.createElement("a"), { href, download: "a.csv" }).click();
  }</script>`);
  expect(await tab.click("Prices")).toMatchObject({ content_type: "text/csv", text: CSV_TEXT });
});

test.each([
  ["application/json", '{"name":"ข้าว","id":12345678901234567890}'],
  ["text/plain", `${THAI_SENTENCE}\n\n  indented`],
])("navigate returns %s that declares no charset", async (content_type, text) => {
  site.routes[`/${content_type}`] = respondWithFile(Buffer.from(text), content_type);
  expect(await tab.go(`${site.url}/${content_type}`)).toMatchObject({ content_type, text, elements: [] });
});

test("a document that echoes a cookie is redacted", async () => {
  await goToPage("Start");
  site.routes["/echo.csv"] = ({ request }) => respondWithFile(`cookie,${request.headers.get("cookie")}`, "text/csv")();
  const { text } = await tab.go(`${site.url}/echo.csv`);
  expect([text.startsWith("cookie | sid="), text.includes(SESSION_COOKIE)]).toEqual([true, false]);
});

test("cursors return a long document completely, and a query returns its matches", async () => {
  const rows = Array.from({ length: 1500 }, (_, index) => [`item${index}`, index]);
  site.routes["/long.csv"] = respondWithFile(rows.join("\n"), "text/csv");
  let reply = await tab.go(`${site.url}/long.csv`);
  let { text } = reply;
  while (reply.cursor) {
    reply = await tab.read({ cursor: reply.cursor });
    text += reply.text;
  }
  expect(text).toBe(rows.map((row) => row.join(" | ")).join("\n"));
  site.routes["/query.pdf"] = respondWithFile(REPORT, PDF, "query.pdf");
  await tab.go(`${site.url}/query.pdf`);
  expect((await tab.read({ query: "northern pier" })).text).toStartWith("Page 2 of 3\nThe ferry");
});

const createEndlessBody = () =>
  new ReadableStream({ pull: (controller) => controller.enqueue(Buffer.alloc(1 << 20, 32)) });

test.each([
  ["scanned", () => readPdfFixture("scanned"), "no text layer"],
  ["encrypted", () => readPdfFixture("encrypted"), "encrypted"],
  ["broken", () => REPORT.subarray(0, 600), "damaged"],
  ["endless", createEndlessBody, "size limit of 64 MB"],
])("a PDF that is %s gets a note with its URL", async (name, createBody, reason) => {
  site.routes[`/${name}.pdf`] = () => respondWithFile(createBody(), PDF)();
  const url = `${site.url}/${name}.pdf`;
  const { text, notes } = await tab.go(url);
  expect(text).toBe("");
  expect(notes[0]).toContain(url);
  expect(notes[0]).toContain(reason);
});

test("a page that embeds a PDF names it", async () => {
  site.routes["/embedded.pdf"] = respondWithFile(REPORT, PDF);
  site.routes["/embedding"] = "<h1>Reports</h1><iframe src=/embedded.pdf></iframe>";
  const { notes = [] } = await tab.go(`${site.url}/embedding`);
  // The frame's response may arrive after the reply.
  await waitUntil(async () => {
    notes.push(...((await tab.read()).notes ?? []));
    return notes.some((note) => note.includes("embeds a PDF"));
  });
  expect(notes.join()).toContain(`navigate to ${site.url}/embedded.pdf`);
});

test("a task that ends on a PDF returns its text", async () => {
  site.routes["/task.pdf"] = respondWithFile(REPORT, PDF);
  site.routes["/task"] = "<a href=/task.pdf>Annual report</a>";
  const input = { start_url: `${site.url}/task`, task: 'Click "Annual report"', screenshot: "none" };
  expect(await bridge.call("jev_navigate", input)).toMatchObject({
    status: "done",
    content_type: PDF,
    page: { content: expect.stringContaining(THAI_SENTENCE) },
  });
});

test("a PDF page that takes too long is skipped, and delays no other session", async () => {
  Object.assign(site.routes, {
    "/slow.pdf": respondWithFile(createSlowPdf("Second page"), PDF),
    "/other": "<h1>Other</h1>",
  });
  await using client = await connectBridge({ env: createTimeoutEnv({ requestMs: 3000 }) });
  await using otherTab = await client.open(`${site.url}/other`);
  let isParsing = true;
  const opening = client.open(`${site.url}/slow.pdf`).finally(() => {
    isParsing = false;
  });
  for (; isParsing; await Bun.sleep(200)) expect((await otherTab.read()).text).toBe("Other");
  const { first } = await opening;
  expect(first).toMatchObject({
    text: "Page 2 of 2\nSecond page",
    notes: [expect.stringContaining("(1): each takes more than 3 s to parse")],
  });
});
