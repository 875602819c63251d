import { Failure, quoteText } from "../../src/util/index.ts";

/** Android key codes, by the key names that guards use. Keys that call, paste or power off are omitted. */
export const KEY_CODES = {
  Home: 3,
  Back: 4,
  ArrowUp: 19,
  ArrowDown: 20,
  ArrowLeft: 21,
  ArrowRight: 22,
  VolumeUp: 24,
  VolumeDown: 25,
  Tab: 61,
  Space: 62,
  Enter: 66,
  Backspace: 67,
  Menu: 82,
  PageUp: 92,
  PageDown: 93,
  Escape: 111,
  End: 123,
  AppSwitch: 187,
  Wakeup: 224,
};
type Key = keyof typeof KEY_CODES;
const KEY_ALIASES: Record<string, Key> = {
  del: "Backspace",
  delete: "Backspace",
  recent: "AppSwitch",
  recents: "AppSwitch",
  dpadcenter: "Enter",
  return: "Enter",
  esc: "Escape",
};

const isKey = (name: string): name is Key => Object.hasOwn(KEY_CODES, name);
const KEYS = Object.keys(KEY_CODES).filter(isKey);

/** Accepts a key name, an Android constant or a key code: `ArrowUp`, `BACK`, `KEYCODE_DPAD_UP`, `4`. */
export function parseKey(input: string): Key {
  const normalized = input.toLowerCase().replace(/^keycode_|[_ -]/g, "");
  const key =
    KEY_ALIASES[normalized] ??
    KEYS.find((name) =>
      [name.toLowerCase(), name.toLowerCase().replace("arrow", "dpad"), `${KEY_CODES[name]}`].includes(normalized),
    );
  // An inherited property such as `constructor` is not a key.
  if (typeof key === "string") return key;
  throw new Failure("invalid_arguments", `There is no phone key ${quoteText(input)}. Nothing was done.`, {
    hint: `Use one of ${KEYS.join(", ")}.`,
  });
}
