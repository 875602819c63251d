import { expect, test } from "bun:test";
import { findNextPageAction } from "../../plugins/steps/index.ts";

const SITE_URL = "https://shop.invalid/list";
const createLink = (name, search, { hints = "", ancestorLabels = "", ...fields } = {}) => ({
  role: "link",
  name,
  href: SITE_URL + search,
  traits: { hints, ancestorLabels },
  ...fields,
});
const IN_PAGER = { ancestorLabels: "pagination" };

test.each([
  ["a label", "", [createLink("ถัดไป »", "?x=1")], "ถัดไป »"],
  ["a number", "?page=2", [createLink("1", "?page=1"), createLink("3", "?page=3"), createLink("4", "?page=4")], "3"],
  ["the single arrow", "", [createLink("»", "?x=9", IN_PAGER), createLink("›", "?x=2", IN_PAGER)], "›"],
  ["a Vietnamese label", "", [createLink("Trang trước", "?x=0"), createLink("Trang sau", "?x=2")], "Trang sau"],
  ["the number after a gap", "", ["1", "2", "4", "5"].map((name) => createLink(name, `-${name}`, IN_PAGER)), "4"],
  ["no next article", "", [createLink("Next post Tea", "/tea", { hints: "next" })], undefined],
  ["no disabled item", "", [createLink("Next", "#", { ancestorLabels: "page-item disabled pagination" })], undefined],
  ["no carousel button", "", [createLink("Next", "#", { ancestorLabels: "hero-carousel" })], undefined],
  ["no headline", "", [createLink("Next steps for tea growers", "/tea")], undefined],
  [
    "nothing on the last page",
    "",
    [createLink("2", "#", IN_PAGER), createLink("Next", "#", { disabled: true })],
    undefined,
  ],
])("the next-page finder returns %s", async (_, search, controls, expectedName) => {
  const action = await findNextPageAction(async () => ({
    controls,
    total: { controls: controls.length },
    url: SITE_URL + search,
  }));
  expect(action?.control.name).toBe(expectedName);
});
