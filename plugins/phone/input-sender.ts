import type { Point } from "../../src/core/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { BACKGROUND_CALL, type CallContext, Failure } from "../../src/util/index.ts";
import { type AdbClient, quoteShell } from "./adb.ts";
import type { AgentClient, AgentRoute } from "./agent.ts";
import { KEY_CODES, parseKey } from "./keys.ts";

/** Input methods that accept Base64 text through a broadcast intent. */
const UNICODE_KEYBOARDS = [
  { id: "com.android.adbkeyboard/.AdbIME", action: "ADB_INPUT_B64", extra: "msg" },
  { id: "com.github.uiautomator/.AdbKeyboard", action: "ADB_KEYBOARD_INPUT_TEXT", extra: "text" },
  { id: "com.github.uiautomator/.FastInputIME", action: "ADB_INPUT_TEXT", extra: "text" },
];
const FOCUSED_FIELD_SELECTOR = { mask: 131_072, focused: true, childOrSibling: [], childOrSiblingSelector: [] };
/** Older Android versions limit the length of a shell command. */
const MAX_CHUNK_CHARS = 500;
const MAX_BACKSPACES = 1000;
/** The time that an input method needs to bind to the focused field. */
const KEYBOARD_BIND_SECONDS = "0.4";

type Keyboard = (typeof UNICODE_KEYBOARDS)[number];

const splitIntoChunks = (text: string): string[] => text.match(new RegExp(`.{1,${MAX_CHUNK_CHARS}}`, "gsu")) ?? [];

/** Sends input to a phone through ADB. */
export class InputSender {
  constructor(
    private readonly adb: AdbClient,
    private readonly serial: string,
    private readonly agent: AgentClient,
  ) {}

  sendTap({ x, y }: Point, call: CallContext) {
    return this.runCommand(quoteShell`input tap ${x} ${y}`, call);
  }

  sendSwipe(from: Point, to: Point, durationMs: number, call: CallContext) {
    return this.runCommand(quoteShell`input swipe ${from.x} ${from.y} ${to.x} ${to.y} ${durationMs}`, call);
  }

  pressKey(key: string, call: CallContext) {
    return this.runCommand(quoteShell`input keyevent ${KEY_CODES[parseKey(key)]}`, call);
  }

  openUrl(url: string, call: CallContext) {
    return this.runCommand(quoteShell`am start -a android.intent.action.VIEW -d ${new URL(url).href}`, call);
  }

  startApp(packageName: string, call: CallContext) {
    return this.runCommand(quoteShell`monkey -p ${packageName} -c android.intent.category.LAUNCHER 1`, call);
  }

  stopApp(packageName: string, call: CallContext) {
    return this.runCommand(quoteShell`am force-stop ${packageName}`, call);
  }

  /** Returns the entries of `UNICODE_KEYBOARDS` that are installed. */
  async listUnicodeKeyboards(call: CallContext): Promise<Keyboard[]> {
    const installedIds = await this.adb.runShell(this.serial, "ime list -s -a", call);
    return UNICODE_KEYBOARDS.filter(({ id }) => installedIds.includes(id));
  }

  /** Replaces the text of the focused field, which contains `oldLength` characters. */
  async replaceText(text: string, oldLength: number, route: AgentRoute | undefined, call: CallContext): Promise<void> {
    if (route && (await this.agent.callMethod(route, "setText", [FOCUSED_FIELD_SELECTOR, text], call)) === true) return;
    const isAscii = /^[ -~]*$/.test(text);
    const [keyboard] = isAscii ? [] : await this.listUnicodeKeyboards(call);
    if (!isAscii && !keyboard) {
      throw new Failure(
        "unreachable",
        `The phone ${this.serial} has no input method for non-ASCII text. Nothing was typed.`,
        {
          hint: "Install ADBKeyBoard (com.android.adbkeyboard), or open the phone once in GemPhoneFarm's screen view to start its agent.",
        },
      );
    }
    if (oldLength > 0) {
      const backspaces = ` ${KEY_CODES.Backspace}`.repeat(Math.min(oldLength, MAX_BACKSPACES));
      await this.runCommand(`input keyevent ${KEY_CODES.End}${backspaces}`, call);
    }
    if (keyboard) return this.broadcastText(text, keyboard, call);
    // `input text` decodes "%s" as a space and has no escape sequence, so a literal "%s" is split across commands.
    for (const chunk of text.split(/(?<=%)(?=s)/).flatMap(splitIntoChunks))
      await this.runCommand(quoteShell`input text ${chunk.replaceAll(" ", "%s")}`, call);
  }

  private async broadcastText(text: string, { id, action, extra }: Keyboard, call: CallContext): Promise<void> {
    const previousId = (await this.adb.runShell(this.serial, "settings get secure default_input_method", call)).trim();
    const shouldSwitch = previousId !== id;
    try {
      if (shouldSwitch)
        await this.runCommand(quoteShell`ime enable ${id} && ime set ${id} && sleep ${KEYBOARD_BIND_SECONDS}`, call);
      for (const chunk of splitIntoChunks(text)) {
        const base64 = Buffer.from(chunk).toString("base64");
        await this.runCommand(quoteShell`am broadcast -a ${action} --es ${extra} ${base64}`, call);
      }
    } finally {
      // The user's keyboard is restored even if the call was cancelled.
      if (shouldSwitch && previousId.includes("/"))
        await this.adb.runShell(this.serial, quoteShell`ime set ${previousId}`, {
          ...call,
          signal: BACKGROUND_CALL.signal,
        });
    }
  }

  /** The ADB shell protocol returns no exit code, so errors are detected in the output. */
  private async runCommand(command: string, call: CallContext): Promise<void> {
    const output = await this.adb.runShell(this.serial, command, call);
    if (/INJECT_EVENTS|SecurityException/.test(output)) {
      throw new Failure("unreachable", "The phone does not allow input over ADB. Nothing was done.", {
        hint: 'In Developer options turn on "USB debugging (Security settings)" (Xiaomi) or "Disable permission monitoring" (Oppo, Realme).',
      });
    }
    const outputWithoutEcho = output.replace(/^(?:Starting: |\s*bash arg|args?:|data=).*$/gm, "");
    const errorLine = /^.*(?:No activities found|monkey aborted|^Error|Exception).*$/m.exec(outputWithoutEcho)?.[0];
    if (errorLine) {
      throw new Failure("unreachable", `The command failed on the phone: ${truncateText(errorLine.trim(), 200)}`, {
        hint: "Check that the app is installed.",
      });
    }
  }
}
