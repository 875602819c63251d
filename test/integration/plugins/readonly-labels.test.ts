import { expect, test } from "bun:test";
import { createSharedFixture, getElementNames } from "../../support/bridge.ts";

const { openPage } = await createSharedFixture();

const createButtons = (labels) =>
  labels.map((label) => `<button onclick="document.title = 'Pressed'">${label}</button>`).join("");

test("zero-width characters, <wbr> and Thai spelling variants do not hide a write label", async () => {
  const kindsByLabel = {
    "แสดง&#8203;ความ&#8203;คิดเห็น": "comment",
    "ถูก<wbr>ใจ": "like",
    "เพิ่ม<wbr>ลง<wbr>ใน<wbr>รถ<wbr>เข็น": "cart",
    "ติด ตาม": "follow",
    "&#3648;&#3648;ชร์": "share",
    "ช&#3661;าระเงิน": "pay",
    "Li<wbr>ke": "like",
    "Fol&#8205;low": "follow",
    "Add&#8203;to&#8203;cart": "cart",
    "De<wbr>lete<wbr>post": "delete",
  };
  await using tab = await openPage(createButtons(Object.keys(kindsByLabel)));
  const kinds = [];
  for (const { ref } of tab.first.elements) kinds.push((await tab.act({ action: "click", ref })).kind);
  expect(kinds).toEqual(Object.values(kindsByLabel));
  expect((await tab.read()).title).not.toBe("Pressed");
});

test("a read label with word breaks is reported without them, and is matched in any spelling", async () => {
  await using tab = await openPage(createButtons(["ดู&#8203;ข่าว<wbr>น้ำท่วม", "หน้า ๒", "Hash<wbr>Map"]));
  expect(getElementNames(tab.first)).toEqual(["ดูข่าวน้ำท่วม", "หน้า ๒", "HashMap"]);
  for (const name of ["ดูข่าวน\u0e4d\u0e49าท่วม", "หน้า 2", "HashMap"]) expect((await tab.click(name)).ok).toBe(true);
});
