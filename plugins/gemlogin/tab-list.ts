import type { Session } from "../../src/runtime/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { type CallContext, fitItems } from "../../src/util/index.ts";
import type { ListedTab } from "../browser/index.ts";

const BYTES_PER_TAB = 450;
const MAX_LIST_BYTES = 5000;
const NOTE_BYTES = 250;
const MAX_TITLE_CHARS = 60;
const MAX_URL_CHARS = 150;

/** The share of a reply that the list and its notes may take. */
export const getTabListBytes = (tabCount: number): number =>
  Math.min(MAX_LIST_BYTES, BYTES_PER_TAB * Math.max(1, tabCount)) + (tabCount > 1 ? NOTE_BYTES : 0);

/** The title and URL of a page that the guards would not open are withheld. */
export async function formatTabList(session: Session, listedTabs: ListedTab[], bytes: number, call: CallContext) {
  const rankTab = ({ isCurrent, isFront }: ListedTab) => (isCurrent ? 0 : isFront ? 1 : 2);
  const entries = listedTabs
    .toSorted((left, right) => rankTab(left) - rankTab(right))
    .map(async ({ id, title, url, isCurrent, isFront, isBlank }) => {
      const flags = { current: isCurrent || undefined, front: isFront || undefined };
      const isReadable =
        isCurrent ||
        isBlank ||
        (url.startsWith("http") && !(await session.checkAction({ action: { action: "navigate", url } }, call)));
      if (!isReadable) return { id, title: "", url: "", withheld: true, ...flags };
      const page = session.redact({ title, url });
      return {
        id,
        title: truncateText(page.title, MAX_TITLE_CHARS),
        url: truncateText(page.url, MAX_URL_CHARS),
        ...flags,
      };
    });
  const tabs = fitItems(await Promise.all(entries), bytes - (listedTabs.length > 1 ? NOTE_BYTES : 0));
  const notes = [];
  if (listedTabs.some(({ isFront, isCurrent }) => isFront && !isCurrent))
    notes.push("This is the session's tab, and the user's front tab is another. To read that one, pass tab=\"front\".");
  if (tabs.length < listedTabs.length)
    notes.push(`tabs omits the ${listedTabs.length - tabs.length} least recently used tabs.`);
  return { tabs, notes };
}
