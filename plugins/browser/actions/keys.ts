import type { Protocol } from "devtools-protocol";
import { Failure, quoteText } from "../../../src/util/index.ts";

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};
const KEY_ALIASES: Record<string, string> = { esc: "escape", return: "enter", del: "delete", " ": "space" };
const KEY_TEXT: Record<string, string> = { Enter: "\r", Space: " " };
const SHIFT_BIT = 8;
const MODIFIER_BITS: Record<string, number> = { alt: 1, control: 2, ctrl: 2, meta: 4, cmd: 4, shift: SHIFT_BIT };

/** The US layout: the unshifted and the shifted character, `code`, and `keyCode`. */
const SYMBOL_KEYS = [
  [";:", "Semicolon", 186],
  ["=+", "Equal", 187],
  [",<", "Comma", 188],
  ["-_", "Minus", 189],
  [".>", "Period", 190],
  ["/?", "Slash", 191],
  ["`~", "Backquote", 192],
  ["[{", "BracketLeft", 219],
  ["\\|", "Backslash", 220],
  ["]}", "BracketRight", 221],
  ["'\"", "Quote", 222],
  ...[...")!@#$%^&*("].map((symbol, digit) => [`${digit}${symbol}`, `Digit${digit}`, 48 + digit] as const),
  ...[..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((key) => [key.toLowerCase() + key, `Key${key}`, key.charCodeAt(0)] as const),
] as const;

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;
/** A key event, or text to insert. */
export type KeyboardInput = KeyEvent | string;

const findSymbolKey = (character: string) => SYMBOL_KEYS.find(([characters]) => characters.includes(character));

/** The down and up events for a combination such as `Enter`, `a` or `Shift+Tab`. */
export function createKeyEvents(combination: string): KeyEvent[] {
  const modifierNames = combination.split(/\+(?=.)/);
  const key = modifierNames.pop() ?? "";
  const lowerKey = KEY_ALIASES[key.toLowerCase()] ?? key.toLowerCase();
  const namedKey = Object.keys(KEY_CODES).find((name) => [lowerKey, `arrow${lowerKey}`].includes(name.toLowerCase()));
  const modifierBits = modifierNames.map((name) => MODIFIER_BITS[name.toLowerCase()]);
  if ((!namedKey && [...key].length !== 1) || modifierBits.includes(undefined)) {
    throw new Failure("invalid_arguments", `Unknown key: key=${quoteText(combination)}. Nothing was done.`, {
      hint: `Use one character or one of ${Object.keys(KEY_CODES).join(", ")}, optionally after Shift+, Control+, Alt+ or Meta+.`,
    });
  }
  const modifiers = modifierBits.reduce<number>((mask, bit = 0) => mask | bit, 0);
  const text = modifiers & ~SHIFT_BIT ? undefined : namedKey ? KEY_TEXT[namedKey] : key;
  const [, code = "", keyCode = 0] = findSymbolKey(key) ?? [];
  const event = {
    modifiers,
    key: namedKey === "Space" ? " " : (namedKey ?? key),
    code: namedKey ?? code,
    windowsVirtualKeyCode: namedKey ? KEY_CODES[namedKey] : keyCode,
  };
  return [
    { ...event, type: text ? "keyDown" : "rawKeyDown", text },
    { ...event, type: "keyUp" },
  ];
}

/** Enter may send a message and Tab moves the focus, so control characters are inserted, as are emoji. */
export function createCharacterInput(character: string): KeyboardInput[] {
  if (character.length > 1 || /[\p{Cc}\p{Cs}]/u.test(character)) return [character];
  return createKeyEvents(findSymbolKey(character)?.[0][1] === character ? `Shift+${character}` : character);
}

/** Inserts `text` at once, between the key events of its last character. */
export function createBulkInput(text: string): KeyboardInput[] {
  const [keyEvent] = createCharacterInput(text.slice(-1));
  const key = typeof keyEvent === "object" ? { ...keyEvent, text: undefined } : { key: "Unidentified" };
  return [{ ...key, type: "rawKeyDown" }, text, { ...key, type: "keyUp" }];
}
