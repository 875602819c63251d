/** Finds the advertisements in a page by their labels, their markup and their URLs. */
import type { ContentBlock, PageContent } from "../../src/core/index.ts";
import { createExactPattern, getBlockText, normalizeText, splitIdentifier } from "../../src/text/index.ts";
import { listLinks } from "./links.ts";

const LABEL = createExactPattern(
  "ads?|advert(?:isement)?s?|sponsored(?: (?:results?|links?|content|post|by .{1,40}))?|promoted|anzeige|annonce|anuncio",
  "โฆษณา|(?:ได้รับการ|ผู้)สนับสนุน|สปอนเซอร์",
  "quảng cáo|(?:được )?tài trợ",
  "广告|赞助|推广",
);
const LABEL_SEPARATOR = /[·•|:()[\]]| [–—-] /;
const MARKUP = /(?:^| )(?:t?ads?|advert(?:isement)?s?|adsbygoogle|sponsored)(?: |$)/;
const CLICK_TRACKER =
  /^https?:\/\/(?:[^/]+\.)?(?:googleadservices\.com|doubleclick\.net)\/|^https?:\/\/[^/]+\/(?:pagead\/)?(?:aclk|aclick|y\.js)\?/;
/** A container with more of the page's text is the list or the article that an advertisement is in. */
const MAX_TEXT_SHARE = 0.5;

/** A link's own text is no label: a menu has "Ads", and an article may be titled "Advertisement: a history". */
function hasLabel(block: ContentBlock): boolean {
  let text = getBlockText(block);
  if (block.type === "row" || block.type === "code" || text.length > 300) return false;
  const links = listLinks(block);
  for (const { name } of links) text = text.replace(name, "|");
  const parts = normalizeText(text).split(LABEL_SEPARATOR);
  return (links.length > 0 || text.length < 60) && parts.some((part) => LABEL.test(part.trim()));
}

export function findAdvertBlocks({ blocks, containers }: PageContent): Set<ContentBlock> {
  const charCounts = new Array<number>(containers.length).fill(0);
  const linkCounts = [...charCounts];
  const listAncestors = ({ container = -1 }: ContentBlock) => {
    const indexes: number[] = [];
    for (let index = container; index >= 0; index = containers[index]?.parent ?? -1) indexes.push(index);
    return indexes;
  };
  let pageChars = 0;
  for (const block of blocks) {
    const [charCount, linkCount] = [getBlockText(block).length, listLinks(block).length];
    pageChars += charCount;
    for (const index of listAncestors(block)) {
      charCounts[index] = (charCounts[index] ?? 0) + charCount;
      linkCounts[index] = (linkCounts[index] ?? 0) + linkCount;
    }
  }
  const isSmall = (index: number) => (charCounts[index] ?? 0) <= pageChars * MAX_TEXT_SHARE;
  const advertContainers = new Set(
    containers.keys().filter((index) => isSmall(index) && MARKUP.test(splitIdentifier(containers[index]?.hints ?? ""))),
  );
  const adverts = new Set(blocks.filter((block) => listLinks(block).some(({ url }) => CLICK_TRACKER.test(url))));
  for (const [blockIndex, block] of blocks.entries()) {
    if (!hasLabel(block)) continue;
    adverts.add(block);
    const container = listAncestors(block).find((index) => linkCounts[index]);
    if (container === undefined) continue;
    if (isSmall(container)) advertContainers.add(container);
    if (isSmall(container) || listLinks(block).length > 0) continue;
    // The container is shared, so the label applies only to the link next to it.
    const neighbors = [1, -1, -2].flatMap((distance) => blocks[blockIndex + distance] ?? []);
    const link = neighbors.find((other) => listLinks(other).length > 0 && listAncestors(other).includes(container));
    if (link && getBlockText(link).length < 200) adverts.add(link);
  }
  if (advertContainers.size === 0) return adverts;
  return adverts.union(new Set(blocks.filter((block) => listAncestors(block).some((i) => advertContainers.has(i)))));
}
