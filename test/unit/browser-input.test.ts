import { expect, test } from "bun:test";
import { createBulkInput, createCharacterInput, createKeyEvents } from "../../plugins/browser/actions/keys.ts";
import { parseInputCommand } from "../../plugins/browser/cdp/proxy.ts";

const FOCUSED = { focused: true };

test.each([
  ["Enter", { type: "keyDown", key: "Enter", text: "\r", windowsVirtualKeyCode: 13 }],
  ["esc", { type: "rawKeyDown", key: "Escape", text: undefined }],
  ["down", { key: "ArrowDown", windowsVirtualKeyCode: 40 }],
  [" ", { key: " ", code: "Space", text: " " }],
  ["7", { code: "Digit7", text: "7" }],
  ["+", { key: "+", code: "Equal", text: "+" }],
  ["Shift+A", { modifiers: 8, code: "KeyA", text: "A" }],
  ["Control+Shift+a", { type: "rawKeyDown", modifiers: 10, text: undefined }],
])("createKeyEvents(%j)", (combination, expected) => {
  expect(createKeyEvents(combination)).toMatchObject([expected, { type: "keyUp" }]);
});

test.each([
  ["N", [{ type: "keyDown", modifiers: 8, text: "N", windowsVirtualKeyCode: 78 }, { type: "keyUp" }]],
  ["(", [{ modifiers: 8, code: "Digit9", text: "(" }, { type: "keyUp" }]],
  [".", [{ modifiers: 0, windowsVirtualKeyCode: 190 }, { type: "keyUp" }]],
  ["ำ", [{ key: "ำ", text: "ำ" }, { type: "keyUp" }]],
  ["\n", ["\n"]],
  ["🙂", ["🙂"]],
])("createCharacterInput(%j)", (character, expected) => {
  expect(createCharacterInput(character)).toMatchObject(expected);
});

test.each([
  ["tea", "a"],
  ["tea\n", "Unidentified"],
  ["🙂", "Unidentified"],
])("createBulkInput(%j) inserts the text between events of the key %j", (text, key) => {
  expect(createBulkInput(text)).toMatchObject([{ type: "rawKeyDown", key }, text, { type: "keyUp", key }]);
});

test.each(["", "Hyper", "Hyper+a", "ab"])("createKeyEvents(%j) throws", (combination) => {
  expect(() => createKeyEvents(combination)).toThrow(`key=${JSON.stringify(combination)}`);
});

test.each([
  ["insertText", { text: "a" }, { action: "type", target: FOCUSED, text: "a" }],
  ["dispatchMouseEvent", { type: "mousePressed", x: 1, y: 2 }, { action: "click", target: { x: 1, y: 2 } }],
  ["dispatchMouseEvent", { type: "mouseMoved", x: 1, y: 2 }, undefined],
  [
    "dispatchKeyEvent",
    { type: "keyDown", key: "v", modifiers: 10 },
    { action: "press", target: FOCUSED, key: "Control+Shift+v" },
  ],
  ["dispatchKeyEvent", { type: "keyDown", key: "Shift", modifiers: 8 }, undefined],
  ["dispatchKeyEvent", { type: "keyUp", key: "a" }, undefined],
])("parseInputCommand for Input.%s %j", (method, params, expected) => {
  expect(parseInputCommand({ id: 1, method: `Input.${method}`, params })).toEqual(expected);
});
