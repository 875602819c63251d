import { expect, test } from "bun:test";
import { startFakeGemLogin } from "../../fakes/gemlogin.ts";
import { startFakeJev } from "../../fakes/jev.ts";
import { connectBridge } from "../../support/bridge.ts";
import { createPagedRoute, createRange } from "../../support/lists.ts";
import { startSite } from "../../support/site.ts";
import { createPhoneFixture } from "./phone-fixture.ts";

const { bridge: phoneBridge, connectPhone } = await createPhoneFixture();

test("each profile has its rows, and Jev chooses a field among a record's own texts", async () => {
  const renderItem = (number) => `<div class="job"><h3>Engineer ${number}</h3><p>Firm ${number} · Hanoi</p></div>`;
  using site = startSite({ "/": createPagedRoute({ pageCount: 2, pageSize: 2, renderItem }) });
  using jev = startFakeJev(() => ({ field1: /^s\d+ Firm \d$/ }));
  await using gemLogin = startFakeGemLogin([
    { id: 1, name: "One" },
    { id: 2, name: "Two" },
  ]);
  await using bridge = await connectBridge({ env: { ...gemLogin.env, ...jev.env } });
  let reply = await bridge.call("jev_collect", {
    url: site.url,
    profile_ids: ["1", "2"],
    fields: ["employer", "salary"],
  });
  while (reply.status === "running") reply = await bridge.call("jev_continue", { task_id: reply.task_id });
  expect(reply).toMatchObject({ status: "done", stop_reason: "end", row_count: 8, page_count: 4 });
  expect(reply.columns).toEqual(["profile_id", "text", "title", "employer", "salary", "source_url"]);
  for (const profileId of ["1", "2"]) {
    const values = reply.rows.filter(([id]) => id === profileId).map((row) => row.slice(3, 5));
    expect(values).toEqual(createRange(4).map((number) => [`Firm ${number}`, null]));
  }
});

test.each([150, 500])(
  "a phone's list is whole, although the screen clips its rows of %d pixels a line",
  async (lineHeight) => {
    const [listTop, listBottom] = [200, 2200];
    const posts = createRange(7).map((number) => [`Author ${number}`, `Post ${number}`, number % 3 ? "Like" : "Share"]);
    const renderNode = (attributes, top, bottom, children = "") =>
      bottom <= listTop || top >= listBottom
        ? ""
        : `<node package="app" class="View" ${attributes} bounds="[0,${top}][1080,${bottom}]">${children}</node>`;
    const screen = {
      get xml() {
        const swipeCount = phone.commands.filter((command) => `${command}`.includes("swipe")).length;
        const offset = Math.min(swipeCount * 1000, posts.length * 3 * lineHeight - (listBottom - listTop));
        const rows = posts.map((lines, index) => {
          const getTop = (line) => listTop - offset + (index * 3 + line) * lineHeight;
          return renderNode(
            "",
            getTop(0),
            getTop(3),
            lines.map((text, line) => renderNode(`text="${text}"`, getTop(line), getTop(line + 1))).join(""),
          );
        });
        return `<hierarchy>${renderNode("", 0, 2400, renderNode('scrollable="true"', listTop, listBottom, rows.join("")))}</hierarchy>`;
      },
    };
    using phone = await connectPhone(screen, { agent: "atx" });
    const reply = await phoneBridge.call("jev_collect", { device_id: phone.serial });
    expect(reply.rows.map(([text]) => text)).toEqual(posts.map((lines) => lines.join("\n")));
    expect([reply.stop_reason, phone.taps]).toEqual(["end", []]);
  },
);
