import type { Direction, ResolvedAction } from "../../../src/core/index.ts";
import { createActionabilityFailure, Failure, TIMEOUTS } from "../../../src/util/index.ts";
import { ControlInput, type InputResult } from "./control-input.ts";
import { dragControl } from "./drag.ts";
import { createKeyEvents } from "./keys.ts";
import { isValueWidget, setSliderValue } from "./slider.ts";
import { typeText } from "./typing.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

/** Sends the input of one action to a tab. */
export class InputSender extends ControlInput {
  /** A scroll action changed a scroll offset. */
  hasScrolled = false;

  async sendAction({ action, destination }: ResolvedAction): Promise<InputResult> {
    if (this.control?.disabled && action.action !== "hover" && action.action !== "scroll")
      throw createActionabilityFailure({ errorCode: "not_operable", detail: "it is disabled" }, this.control);
    switch (action.action) {
      case "navigate":
        this.tab.navigation.navigate({ url: action.url }, this.call);
        return WAIT_PROFILES.none;
      case "back":
        return this.navigateBack();
      case "click":
        if (!("x" in action.target)) return this.clickControl();
        await this.sendMouseEvents(action.target, "move", "press", "release");
        return WAIT_PROFILES.press;
      case "hover":
        await this.sendMouseEvents("x" in action.target ? action.target : await this.findPoint("hover"), "move");
        return WAIT_PROFILES.touch;
      case "type":
        return isValueWidget(this.control)
          ? setSliderValue(this, action.text)
          : typeText(this, action.text, action.submit ?? false);
      case "drag":
        return dragControl(this, action, destination);
      case "select":
        await this.findPoint("hover");
        this.unwrapResult(await this.frame.invoke(this.call, "selectOption", this.ref, action.option));
        return WAIT_PROFILES.touch;
      case "press":
        return this.pressKey(action.key, action.target !== undefined && !("focused" in action.target));
      case "scroll":
        return this.scrollPage(action.direction, action.anchor);
      case "wait":
        return WAIT_PROFILES.none;
      default:
        throw createActionabilityFailure({
          errorCode: "not_operable",
          detail: `action=${action.action} is supported only on a phone`,
        });
    }
  }

  private async clickControl(): Promise<InputResult> {
    const { control, frame, tab } = this;
    const isNativeSelect = control?.options && control.role === "combobox";
    const point = await this.findPoint(isNativeSelect ? "hover" : "click");
    if (isNativeSelect) {
      // A click would open a native popup, outside the page.
      await frame.invoke(this.call, "focusControl", this.ref);
      tab.context.eventLog.addNote("This is a select element: choose one of its options with a select step.");
      return WAIT_PROFILES.none;
    }
    await this.sendMouseEvents(point, "move", "press", "release");
    // A click on a field is complete once the field has focus.
    const profile = control?.traits.field ? WAIT_PROFILES.touch : WAIT_PROFILES.press;
    return { ...profile, verification: this.verifyClick(frame) };
  }

  private async pressKey(key: string, shouldFocus: boolean): Promise<InputResult> {
    // Rejects an invalid key before the focus moves.
    createKeyEvents(key);
    if (shouldFocus && !this.unwrapResult(await this.frame.invoke(this.call, "focusControl", this.ref)))
      throw createActionabilityFailure({ errorCode: "not_operable", detail: "it is not focusable" }, this.control);
    await this.sendKeys(key);
    return /enter|return|space/i.test(key) ? WAIT_PROFILES.press : WAIT_PROFILES.touch;
  }

  private async scrollPage(direction: Direction, anchor?: number): Promise<InputResult> {
    const { tab, call, control } = this;
    for (const frame of control ? [this.frame] : tab.mainFrame.listFrames().filter(({ isStalled }) => !isStalled)) {
      const hasScrolled = anchor
        ? await frame.invoke(call, "scrollFromNode", direction, anchor)
        : this.unwrapResult(await frame.invoke(call, "scrollPage", direction, control?.ref));
      if (hasScrolled === undefined) continue;
      if (hasScrolled === "blocked") {
        tab.context.eventLog.addNote("The open dialog does not scroll. Close it to scroll the page behind it.");
        return WAIT_PROFILES.none;
      }
      this.hasScrolled = hasScrolled;
      // Scroll events and intersection observers fire only at the next paint.
      if (hasScrolled) await this.waitForPaint([frame]);
      break;
    }
    const side = direction === "top" ? "up" : direction === "bottom" ? "down" : direction;
    if (!this.hasScrolled) tab.context.eventLog.addNote(`There is nothing further ${side}.`);
    return WAIT_PROFILES.touch;
  }

  private async navigateBack(): Promise<InputResult> {
    const { tab, call } = this;
    const { currentIndex, entries } = await tab.waitForRenderer(tab.channel.send("Page.getNavigationHistory"), call);
    const previousEntry = entries[currentIndex - 1];
    if (!previousEntry?.url.startsWith("http")) {
      throw new Failure("not_found", "This tab has no previous history entry. Nothing was done.", {
        hint: "Navigate to a URL instead.",
      });
    }
    tab.navigation.markPending(TIMEOUTS.eventMs);
    await this.waitForAcknowledgement([tab.channel.send("Page.navigateToHistoryEntry", { entryId: previousEntry.id })]);
    return WAIT_PROFILES.touch;
  }
}
