import { expect, test } from "bun:test";
import { parseDisplays } from "../../plugins/phone/displays.ts";
import { parseHierarchy } from "../../plugins/phone/hierarchy.ts";
import { parseKey } from "../../plugins/phone/keys.ts";
import { Screen } from "../../plugins/phone/screen.ts";
import { RefRegistry } from "../../plugins/phone/screen-elements.ts";
import { encodeScreenshot } from "../../plugins/phone/screenshot-encoder.ts";

const parseScreen = (nodesXml, refRegistry = new RefRegistry()) =>
  new Screen(
    `<hierarchy><node package="com.example.app" bounds="[0,0][100,200]">${nodesXml}</node></hierarchy>`,
    refRegistry,
  );

test.each([
  ["BACK", "Back"],
  ["KEYCODE_DPAD_UP", "ArrowUp"],
  ["ArrowUp", "ArrowUp"],
  ["66", "Enter"],
  ["recents", "AppSwitch"],
])("the key %s is parsed as %s", (input, expected) => {
  expect(parseKey(input)).toBe(expected);
});

test.each(["POWER", "26", "constructor"])("the key %s is rejected", (input) => {
  expect(() => parseKey(input)).toThrow("There is no phone key");
});

test.each([
  ['text="site.example/a"', "https://site.example/a"],
  ['text="http://site.example/"', "http://site.example/"],
  ['text="site.example" focused="true"', "android-app://com.example.app"],
  ['text="Search or type URL"', "android-app://com.example.app"],
  ['text="chrome://settings"', "android-app://com.example.app"],
])("an address bar with %s gives the URL %s", (attributes, expected) => {
  expect(parseScreen(`<node resource-id="app:id/url_bar" bounds="[0,0][100,20]" ${attributes}/>`).url).toBe(expected);
});

test("a control keeps its ref when it moves, and a different control gets a new ref", () => {
  const refRegistry = new RefRegistry();
  const getRef = (text, top) =>
    parseScreen(`<node text="${text}" clickable="true" bounds="[0,${top}][100,${top + 20}]"/>`, refRegistry).elements[0]
      .ref;
  expect([getRef("Next", 0), getRef("Next", 50), getRef("Buy", 0)]).toEqual(["e1", "e1", "e2"]);
});

test("encodeScreenshot rejects data that is not an image", async () => {
  await expect(encodeScreenshot(Buffer.from("Permission denied"))).rejects.toThrow();
});

test("without viewports, the active display is the physical one that is powered on", () => {
  const output = `DisplayDeviceInfo{"Cast": uniqueId="virtual:cast", state ON}
    DisplayDeviceInfo{"Inner": uniqueId="local:11", modes [{id=1}], state OFF}
    DisplayDeviceInfo{"Outer": uniqueId="local:22", modes [{id=1}], state ON}`;
  expect(parseDisplays(output)).toEqual({ count: 2, activeId: "22" });
});

test("the windows of other displays are left out of a hierarchy", () => {
  const xml = '<hierarchy><node text="Cover" display-id="1"/><node text="Main" display-id="0"/></hierarchy>';
  expect(parseHierarchy(xml).nodes.map(({ label }) => label)).toEqual(["Main"]);
});
