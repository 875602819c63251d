/** A click can open an advert as well as the link's own page, in either order and in either tab. */
import type { Control } from "../../../src/core/index.ts";
import { type CallContext, finishesWithin, removeFragment, TIMEOUTS } from "../../../src/util/index.ts";
import type { Tab } from "../tab.ts";

/** The action that opened the popups. */
export interface PopupCause {
  control: Control | undefined;
  /** The opener's URL before the action. */
  url: string;
  hasOpenerNavigated: boolean;
}

const removeQuery = (url = "") => url.replace(/[?#].*/s, "");

function getLinkUrl({ control, url }: PopupCause): string | undefined {
  const linkUrl = removeFragment(control?.href);
  return /^https?:/.test(linkUrl) && !control?.href?.endsWith("#") && linkUrl !== removeFragment(url)
    ? linkUrl
    : undefined;
}

/** The entry of `openedUrls` that the control leads to. Without a link, an entry on the opener's origin is preferred. */
function findOwnUrl(openedUrls: string[], cause: PopupCause): string | undefined {
  const linkUrl = getLinkUrl(cause);
  if (!linkUrl)
    return openedUrls.length > 1
      ? openedUrls.find((url) => url.startsWith(`${URL.parse(cause.url)?.origin}/`))
      : undefined;
  return (
    openedUrls.find((url) => removeFragment(url) === linkUrl) ??
    openedUrls.find((url) => removeQuery(url) === removeQuery(linkUrl))
  );
}

const takePopups = async (tab: Tab) =>
  (await Promise.all(tab.popups.attachments.splice(0))).filter((popup) => popup !== undefined);

/** `ownPopup` is undefined if there are no popups, or if the link's page opened in `tab` itself. */
export async function selectPopup(
  tab: Tab,
  cause: PopupCause | undefined,
  call: CallContext,
): Promise<{ popups: Tab[]; ownPopup?: Tab; hasReplacedAdvert?: boolean }> {
  const popups = await takePopups(tab);
  const openedUrls = tab.popups.openedUrls.splice(0);
  const [firstPopup] = popups;
  if (!firstPopup || !cause) return { popups, ownPopup: firstPopup };
  const openedUrl = findOwnUrl(openedUrls, cause);
  const ownUrl = openedUrl ?? getLinkUrl(cause);
  if (!ownUrl || (openedUrl && openedUrls.length === 1)) return { popups, ownPopup: firstPopup };
  if (!openedUrl && cause.hasOpenerNavigated) return { popups };

  const deadline = performance.now() + TIMEOUTS.effectMs;
  const findOwnPopup = () => popups.find(({ firstRequestUrl }) => firstRequestUrl === removeFragment(ownUrl));
  while (!findOwnPopup() && popups.some(({ firstRequestUrl }) => !firstRequestUrl) && performance.now() < deadline) {
    await finishesWithin(tab.waitForEvent(), TIMEOUTS.frameMs, call);
    popups.push(...(await takePopups(tab)));
  }
  const ownPopup = findOwnPopup();
  if (ownPopup) return { popups, ownPopup };
  // The popup blocker allows one window for each click, and the advert was first. Its tab loads the link instead.
  const { navigation, channel } = firstPopup;
  await finishesWithin(
    channel.sendIgnoringErrors("Page.navigate", { url: ownUrl, referrer: cause.url }),
    TIMEOUTS.loadMs,
    call,
  );
  navigation.markPending(TIMEOUTS.pollMs);
  firstPopup.context.eventLog.addNote("The click opened another page, which was replaced by the link's own.");
  return { popups, ownPopup: firstPopup, hasReplacedAdvert: true };
}
