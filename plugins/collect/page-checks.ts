/** Checks that throw a `CollectionStop` if a page is not the list, or has not reached the list's end. */
import type { Action, Observation, ObserveOptions } from "../../src/core/index.ts";
import { createClickAction, METADATA_ONLY, type Session } from "../../src/runtime/index.ts";
import { type CallContext, Failure, hasFailureCode } from "../../src/util/index.ts";
import { findDismissControl, isSameSite } from "../steps/index.ts";
import { CollectionStop, createBlockerStop } from "./stop.ts";

/** Enough text to recognize a login page or a captcha. */
export const BLOCKER_OPTIONS: ObserveOptions = { controls: 0, textChars: 3000 };

const FAILED_REQUEST_PATTERN = /^HTTP (429|401|403|5\d\d) ([^\s?]+)(\S*)/;
/** Other requests of a page fail without an effect on its list, such as one for a visitor's account. */
const LIST_REQUEST_PATTERN =
  /page|offset|cursor|after|before|start|from|skip|limit|more|next|feed|list|items|posts|graphql/i;
const ASSET_PATTERN = /\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|js|woff2?|mp4)$/;

async function assertNotBlocked(session: Session, page: Observation, call: CallContext): Promise<void> {
  const blocker = await session.detectBlocker(page, "", call);
  if (blocker) throw createBlockerStop(blocker, page.url);
}

/** If a banner covers the action's control, closes it and acts again. A login dialog is a blocker, and stays open. */
export async function actUnderOverlay(session: Session, action: Action, options: ObserveOptions, call: CallContext) {
  try {
    return await session.act(action, options, call);
  } catch (error) {
    if (!hasFailureCode(error, "covered")) throw error;
    await assertNotBlocked(session, await session.observe(BLOCKER_OPTIONS, call), call);
    const observePage = (other: ObserveOptions) => session.observe(other, call);
    const control = await findDismissControl({ outcome: Failure.from(error).message }, { observePage });
    if (!control) throw error;
    await session.act(createClickAction(control).action, METADATA_ONLY, call);
    return session.act(action, options, call);
  }
}

/** An error page fails the task if it is the first page. */
export async function assertReadable(
  session: Session,
  page: Observation,
  call: CallContext,
  { isFirstPage = false } = {},
): Promise<void> {
  await assertNotBlocked(session, page, call);
  const { httpStatus = 200, loadError, url } = page;
  if (httpStatus < 400 && !loadError) return;
  const cause = loadError?.reason ?? `The site answered HTTP ${httpStatus}.`;
  const message = `${url} could not be read. ${cause}`;
  if (isFirstPage) throw new Failure("navigation_failed", message, { hint: "Check the URL, or try again later." });
  throw new CollectionStop("blocked", message, { kind: "access_denied", evidence: cause });
}

/** A list may stop growing because of a blocker, or a request that failed since its last record or is still pending. */
export async function assertNotStalled(session: Session, call: CallContext): Promise<void> {
  const page = await session.observe(BLOCKER_OPTIONS, call);
  await assertNotBlocked(session, page, call);
  for (const { type, text } of session.takeErrors().errors.toReversed()) {
    const [, status, url = "", query] = (type === "request_failed" && FAILED_REQUEST_PATTERN.exec(text)) || [];
    if (!status || ASSET_PATTERN.test(url) || !isSameSite(url, page.url)) continue;
    if (status !== "429" && !LIST_REQUEST_PATTERN.test(`${URL.parse(url)?.pathname}${query}`)) continue;
    const kind = status === "429" ? "rate_limit" : status === "401" ? "login" : "access_denied";
    const message = `The list stopped growing after HTTP ${status} from ${url}.`;
    throw new CollectionStop("blocked", message, { kind, evidence: `HTTP ${status}` });
  }
  if (page.isLoading) throw new CollectionStop("timeout", `${page.url} did not finish loading.`);
}
