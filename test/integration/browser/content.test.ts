import { expect, test } from "bun:test";
import { createHtmlResponse, startSite } from "../../support/site.ts";
import { CONTENT_CASES } from "./content-cases.ts";
import { createPooledFixture } from "./fixture.ts";

const { openPage, site, bridge } = await createPooledFixture();

test.each(Object.entries(CONTENT_CASES))("every format shows %s as the page does", async (_, cases) => {
  await using tab = await openPage(`<main>${cases.map(([html]) => `<div>${html}</div>`).join("")}</main>`);
  const { text } = await tab.read({ format: "text" });
  expect(tab.first.text).toBe(text);
  const findMissing = (output, expectedParts) => expectedParts.filter((part) => !output.includes(part));
  const expectedLines = cases.map(([, expected]) => `\n${expected}\n`);
  expect(findMissing(`\n${text}\n`, expectedLines), text).toEqual([]);
  const markdown = (await tab.read({ format: "markdown" })).text;
  const expectedMarkdown = cases.map(([, expectedText, expected = expectedText]) => expected);
  expect(findMissing(markdown, expectedMarkdown), markdown).toEqual([]);
});

test("generated text from a cross-origin style sheet and from a shadow root is read", async () => {
  using cdn = startSite({
    "/a.css": () => new Response('.down::before{content:"-"}', { headers: { "content-type": "text/css" } }),
  });
  await using tab = await openPage(`<link rel=stylesheet href=${cdn.url}/a.css><p><b>1%</b> <b class=down>2%</b>
    <div><template shadowrootmode=open><style>b::after{content:" kg"}</style><b>3</b></template></div>`);
  expect(tab.first.text).toBe("1% -2%\n3 kg");
});

test("text that fades in on scrolling is read, and other hidden text below the viewport gets a note", async () => {
  await using tab = await openPage(`<style>.r{opacity:0;transition:opacity .2s;height:900px}.on{opacity:1}</style>
    <div class="r on">Garden room</div><div class=r><p>River room<p style=opacity:0>Tooltip</div><div class=r>Roof suite</div>`);
  expect((await tab.read({ format: "markdown" })).text).toBe("Garden room\n\nRiver room\n\nRoof suite");
  site.routes["/transparent"] = "<p style=height:2000px>Shown<p style=opacity:0>Transparent";
  expect(await tab.go(`${site.url}/transparent`)).toMatchObject({
    text: "Shown",
    notes: [expect.stringContaining("appear on scrolling")],
  });
});

const createProse = (subject, count = 3) =>
  `<p>The ${subject} was described at length, and the people who live nearby were asked what they thought of it.`.repeat(
    count,
  );
const SITE_HEADER = "<header><a href=/>Home</a></header><nav><a href=/a>Section</a></nav>";
const DATE_META = "<meta property=article:published_time content=2026-11-03T08:00:00+07:00>";
const createPost = (name, text) =>
  `<div class=entry><div class=author>${name}, 3 May 2026</div><div class=text>${text}</div></div>`;

test.each([
  [
    "an article, without its surroundings",
    `${DATE_META}${SITE_HEADER}<h1>Dam opens</h1><div class=story>${createProse("dam")}<div class=share-bar>Share this</div>
      <h2>Next steps</h2>${createProse("gate")}</div><div id=comments>${createProse("remark", 9)}</div><footer>Legal</footer>`,
    ["# Dam opens", "The dam", "## Next steps", "The gate"],
    { Section: "navigation", "Share this": "promotions", remark: "comments", Legal: "footer" },
  ],
  [
    "the replies under an undated post",
    `<h1>Which pump?</h1><div class=post><b>Member A</b><div class=content>${createProse("well", 6)}</div></div>
      <div class=replies><div class=comment><b>Member B</b><p>Get a submersible one.</div><div class=comment><b>Member C</b><p>Agreed.</div></div>`,
    ["Member A", "The well", "Member B", "submersible", "Agreed."],
    {},
  ],
  [
    "every post of a dated thread",
    `${DATE_META}${SITE_HEADER}<h1>Which pump?</h1>${createPost("Ann", createProse("well", 20))}
      ${createPost("Bo", createProse("motor", 1))}${createPost("Cy", "Thanks!")}`,
    ["Ann, 3 May", "The well", "Bo, 3 May", "The motor", "Thanks!"],
    { Section: "navigation" },
  ],
  [
    "a price outside the main landmark",
    `${SITE_HEADER}<main><h1>Kettle</h1>${createProse("kettle", 8)}</main><aside><p>฿450<p>In stock</aside>`,
    ["The kettle", "฿450", "In stock"],
    { Section: "navigation" },
  ],
  [
    "the titles of a listing",
    `<h1>Results</h1>${["dam", "well", "gate"].map((name) => `<article><a href=/${name}>About ${name}</a>${createProse(name, 1)}</article>`).join("")}`,
    ["[About dam]", "The dam", "[About gate]"],
    {},
  ],
  [
    "reference sections whose ids resemble boilerplate",
    `<main><h1>Manual</h1>${createProse("library")}<section id=date-objects><h2>Dates</h2>${createProse("date")}
      <pre><span class=comment># A long comment</span></pre><ul><li><a href=/x>See also</a></ul></section></main>`,
    ["## Dates", "The date", "# A long comment", "[See also]"],
    {},
  ],
])("Markdown keeps %s, and names what it omits", async (_, html, expectedParts, regionsByOmittedText) => {
  await using tab = await openPage(html);
  const { text, notes = [] } = await tab.read({ format: "markdown" });
  for (const part of expectedParts) expect(text).toContain(part);
  for (const [omittedText, region] of Object.entries(regionsByOmittedText)) {
    expect(text).not.toContain(omittedText);
    expect(notes.join()).toContain(region);
  }
  expect(notes.length > 0).toBe(Object.keys(regionsByOmittedText).length > 0);
});

test.each([
  [
    "a meta tag and a byline",
    `${DATE_META}<h1>Dam</h1><div class=byline>By the river desk, <time datetime=2026-11-04>2 days ago</time></div>`,
    { author: "the river desk", published: "2026-11-03T08:00:00+07:00" },
  ],
  [
    "JSON-LD",
    `<script type=application/ld+json>{"@graph":[{"@type":"NewsArticle","datePublished":"2026-01-02","author":[{"@id":"#a"},{"name":"Bo"}]},
      {"@id":"#a","name":"Ann"}]}</script><p>Text`,
    { author: "Ann, Bo", published: "2026-01-02" },
  ],
  [
    "the line under the headline",
    "<article><h1>เขื่อน</h1><p>โดย <a rel=author href=/a>สมชาย</a> <time datetime=2026-03-04>เมื่อวาน</time></article>",
    { author: "สมชาย", published: "2026-03-04" },
  ],
  [
    "nowhere, when they belong to an item of a list",
    "<h1>News</h1><article><p class=author>Ann</p><time datetime=2026-03-04>Today</time></article>",
    {},
  ],
])("the author and date come from %s", async (_, html, expected) => {
  await using tab = await openPage(html);
  for (const { author, published } of [tab.first, await tab.read({ format: "markdown" })])
    expect({ author, published }).toEqual(expected);
});

test("jev_navigate reports the author, the date and the omissions", async () => {
  site.routes["/article"] =
    `${DATE_META}<meta name=author content=Ann>${SITE_HEADER}<h1>Dam</h1><div>${createProse("dam")}</div>`;
  const reply = await bridge.call("jev_navigate", {
    task: "Read the page",
    start_url: `${site.url}/article`,
    format: "markdown",
    screenshot: "none",
  });
  expect(reply).toMatchObject({
    author: "Ann",
    published: "2026-11-03T08:00:00+07:00",
    notes: [expect.stringContaining("navigation")],
  });
});

test("Markdown has frames in their position, the URLs of lazy images, and no secret in escaped form", async () => {
  await using tab = await openPage(
    `<p>Before</p><iframe src=/frame></iframe><img data-src=/real.jpg src=data:, alt="The dam at dawn" width=300 height=200>
      <input type=password value="tr0ub*dor_3"><p>After <b>tr0ub*</b>dor_3`,
    { "/frame": () => createHtmlResponse("<h2>Inside</h2>") },
  );
  expect((await tab.read({ format: "markdown" })).text).toBe(
    `Before\n\n## Inside\n\n![The dam at dawn](${site.url}/real.jpg)\n\nAfter [redacted]`,
  );
});

test("replies are well-formed, and cursors cut between grapheme clusters", async () => {
  await using tab = await openPage(`<p id=o></p><script>o.textContent = "\\ud83d x" + "น้ำที่ก็👩‍👧".repeat(150)</script>`);
  expect(tab.first.text.isWellFormed()).toBe(true);
  const formats = ["text", "markdown", "controls"];
  for (let offset = 0; offset < 12; offset++) {
    const max_bytes = 2000 + offset * 3;
    const parts = [await tab.read({ format: formats[offset % 3], max_bytes })];
    while (parts.at(-1).cursor) parts.push(await tab.read({ cursor: parts.at(-1).cursor, max_bytes }));
    expect(parts.map(({ text }) => text).join("")).toBe(`\ufffd x${"น้ำที่ก็👩‍👧".repeat(150)}`);
    for (const { text } of parts.slice(1)) expect(text).toMatch(/^(?:[นทก]|👩)/u);
  }
});
