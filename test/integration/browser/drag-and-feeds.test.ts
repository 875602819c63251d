import { expect, test } from "bun:test";
import { LIBRARIES } from "../../support/widgets.ts";
import { createPooledFixture, OUTPUT_HTML } from "./fixture.ts";

const { openPage, site } = await createPooledFixture({ directory: LIBRARIES });

const renderDropZones = (onDrop) => `<p draggable=true ondragstart="event.dataTransfer.setData('text', 'Tea')">Tea</p>
  ${["Right column", "Delete"].map((name) => `<div style="height:80px" ondragover="return false" ondrop="${onDrop}">${name}</div>`).join("")}${OUTPUT_HTML}`;

test("a drag reorders a sortable list, and moves an element by a distance", async () => {
  await using tab =
    await openPage(`<script src=/jquery/dist/jquery.js></script><script src=/jquery-ui/dist/jquery-ui.js></script>
    <ul id=list><li>Nan<li>Tak<li>Yala<li>Trat</ul><div id=marker style="width:60px">Marker</div>${OUTPUT_HTML}
    <script>$(list).sortable(); $(marker).draggable({ stop: (_, { position }) => out.textContent = position.left + " " + position.top })</script>`);
  expect((await tab.act({ action: "drag", name: "Nan", to: "Yala" })).text).toBe("Tak\nYala\nNan");
  expect((await tab.act({ action: "drag", name: "Trat", to: "Tak" })).text).toBe("Trat\nTak\nYala\nNan");
  expect((await tab.act({ action: "drag", name: "Marker", dx: 120, dy: 30 })).text).toBe("120 30");
  expect(await tab.act({ action: "drag", name: "Marker" })).toMatchObject({ code: "invalid_arguments" });
  expect(await tab.act({ action: "drag", name: "Marker", to: "Nowhere" })).toMatchObject({ code: "not_found" });
});

test("a native drag drops its data on a zone that is named by its text", async () => {
  await using tab = await openPage(
    renderDropZones("out.textContent = 'Dropped ' + event.dataTransfer.getData('text')"),
  );
  expect((await tab.act({ action: "drag", name: "Tea", to: "Right column" })).text).toBe("Dropped Tea");
});

test("a drop on a write control is refused, and so is the write request of any other drop", async () => {
  await using tab = await openPage(renderDropZones("fetch('/board', { method: 'POST', body: 'position=2' })"));
  expect(await tab.act({ action: "drag", name: "Tea", to: "Delete" })).toMatchObject({
    code: "refused",
    kind: "delete",
  });
  expect((await tab.act({ action: "drag", name: "Tea", to: "Right column" })).code).toBe("refused");
  expect(site.getRequests("/board")).toEqual([]);
});

test("text is clicked by name only if a listener can receive the click", async () => {
  const body = `<div class=row>Northern line</div><div class=row>Southern line</div><p hidden>Eastern line</p>${OUTPUT_HTML}`;
  await using tab = await openPage(body, {
    "/delegated": `${body}<script>onclick = (e) => out.textContent = "Chose " + e.target.textContent</script>`,
  });
  expect((await tab.click("Southern line")).code).toBe("not_found");
  await tab.go(`${site.url}/delegated`);
  expect((await tab.click("Southern line")).text).toBe("Chose Southern line");
  expect((await tab.click("Eastern line")).code).toBe("not_found");
});

const FEED = `<h1>Feed</h1><div id=feed style="height:40000px;position:relative"></div><script>(onscroll = () => {
  const first = Math.floor(scrollY / 200);
  feed.innerHTML = Array.from({ length: 5 }, (_, n) => first + n).map((n) =>
    "<div style='position:absolute;top:" + n * 200 + "px'><p>Post #" + (n + 1) + "# " + "ระดับน้ำในแม่น้ำสูงขึ้น ".repeat(7) + "<p>Replies</div>").join("");
  document.title = first + 5;
})()</script>`;

test("scrolls of a recycling feed return each post once, in order, through the cursor", async () => {
  await using tab = await openPage(FEED);
  const scrolls = Array(12).fill({ action: "scroll" });
  const replies = [await tab.act({ action: "navigate", url: tab.first.url }, ...scrolls)];
  while (replies.at(-1).cursor) replies.push(await tab.read({ cursor: replies.at(-1).cursor }));
  const text = replies.map((reply) => reply.text).join("");
  const postCount = Number(replies[0].title);
  expect([postCount > 30, replies.length > 1, replies.every(({ bytes }) => bytes < 10_240)]).toEqual([
    true,
    true,
    true,
  ]);
  expect(text.match(/#\d+#|Replies|Feed/g)).toEqual([
    "Feed",
    ...Array.from({ length: postCount }, (_, n) => [`#${n + 1}#`, "Replies"]).flat(),
  ]);
  await tab.act(...scrolls.slice(0, 2));
  expect((await tab.read({ cursor: replies[0].cursor })).error).toContain("Expired cursor");
});
