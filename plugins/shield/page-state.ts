import type { Blocker, Control, Observation, ObservePage } from "../../src/core/index.ts";
import { createContainsPattern } from "../../src/text/index.ts";
import { detectBlocker } from "../blockers/index.ts";

/** For each page state: the criterion sent to Jev, and the hint returned to the agent. */
export const PAGE_STATES = {
  expected: ["Ordinary content, ready to read and use", "The page is ready."],
  login_wall: ["A sign-in form stands in place of the content", "A person has to sign in to access the content."],
  captcha: ["A captcha or a check for robots", "A person has to pass this check. Do not try to solve it."],
  consent_popup: ["A cookie or consent notice covers the page", "Answer the cookie notice, then read the page again."],
  error: ["An error page: not found, denied or failed", "This is an error page. Check the URL, or go back."],
  rate_limited: [
    "The site says that there were too many requests",
    "The site is limiting requests. Wait before the next request.",
  ],
  empty_or_js_only: [
    "Blank, or still waiting for its scripts",
    "Nothing has rendered yet. Wait, then read the page again.",
  ],
  paywall: ["The content is for subscribers", "The content is for subscribers. Look for another source."],
  unknown: ["None of the others fits", "The page's state is unclear. Read it before acting."],
} as const;

export type PageState = keyof typeof PAGE_STATES;

const STATE_BY_BLOCKER: Record<Blocker["kind"], PageState> = {
  login: "login_wall",
  captcha: "captcha",
  rate_limit: "rate_limited",
  paywall: "paywall",
  access_denied: "error",
};
const MAX_CONSENT_PAGE_CONTROLS = 6;
const COOKIE_PATTERN = /cookie|คุกกี้/i;
let consentButtonPattern: RegExp | undefined;

export const getStateHint = (state: PageState): string => PAGE_STATES[state][1];

export async function detectPageState(page: Observation, observePage: ObservePage): Promise<PageState> {
  const { controls, total, text, httpStatus = 200, url } = page;
  if (!url.startsWith("http")) return "expected";
  // Most pages contain a sign-in link; a second observation is needed only if a form may be present.
  const canHaveLoginForm =
    controls.some(({ role }) => role === "textbox") || controls.length < Math.min(total.controls, 30);
  const blocker = await detectBlocker(page, "", async (options) =>
    canHaveLoginForm ? observePage(options) : { ...page, controls: [] },
  );
  if (blocker) return STATE_BY_BLOCKER[blocker.kind];
  if (httpStatus >= 400) return "error";
  if (total.controls === 0 && (total.textChars === 0 || (total.textChars < 200 && /javascript/i.test(text))))
    return "empty_or_js_only";
  if (!COOKIE_PATTERN.test(text)) return "expected";
  consentButtonPattern ??= createContainsPattern(
    "accept|agree|allow all|reject all",
    "ยอมรับ",
    "chấp nhận|đồng ý",
    "接受|同意",
  );
  const isConsentButton = ({ role, name }: Control) => role === "button" && consentButtonPattern?.test(name);
  if (!controls.some(isConsentButton)) return "expected";
  // A banner outside a dialog does not block the content.
  const buttonObservation =
    total.controls <= MAX_CONSENT_PAGE_CONTROLS
      ? undefined
      : await observePage({ roles: ["button"], controls: 10, textChars: 0 });
  const isBlocking =
    buttonObservation?.controls.some((button) => isConsentButton(button) && button.traits.region === "dialog") ?? true;
  return isBlocking ? "consent_popup" : "expected";
}
