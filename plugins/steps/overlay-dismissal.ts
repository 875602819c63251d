import type { Control, StepContext, TraceEntry } from "../../src/core/index.ts";
import { splitIdentifier } from "../../src/text/index.ts";
import { ACCEPT_LABEL, CLOSE_LABEL, COOKIE_NOTICE, REJECT_LABEL } from "./patterns.ts";

/** Returns the button that closes the overlay that covered the step's control. Only a cookie notice may be accepted. */
export async function findDismissControl(
  { outcome }: Pick<TraceEntry, "outcome">,
  { observePage }: Pick<StepContext, "observePage">,
): Promise<Control | undefined> {
  const { controls } = await observePage({ roles: ["button"], controls: 40, textChars: 0 });
  const overlayButtons = controls.filter(
    ({ name, traits }) =>
      traits.region === "dialog" ||
      (name && outcome.includes(name)) ||
      /cookie|consent|modal|popup|overlay/i.test(traits.ancestorLabels),
  );
  const overlayText = `${outcome} ${splitIdentifier(overlayButtons[0]?.traits.ancestorLabels ?? "")}`;
  // The label that consents to the least is first.
  const labelPatterns = COOKIE_NOTICE.test(overlayText) ? [REJECT_LABEL, CLOSE_LABEL, ACCEPT_LABEL] : [CLOSE_LABEL];
  return labelPatterns.map((pattern) => overlayButtons.find(({ name }) => pattern.test(name))).find(Boolean);
}
