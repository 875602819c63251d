import type { ContentBlock, Observation } from "../../src/core/index.ts";
import { createClickAction, type Session } from "../../src/runtime/index.ts";
import { getBlockText, scoreLines } from "../../src/text/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { detectWriteInGoal } from "../readonly/index.ts";
import { EDITOR_URL } from "../steps/index.ts";
import { entersPrivateNetwork, getPageKey, listLinks } from "./links.ts";
import type { SourcePage } from "./source-page.ts";

const MAX_LINKS_PER_PAGE = 6;
const MAX_LINK_CONTEXT_CHARS = 300;
const MIN_LINK_COVERAGE = 0.12;
const UNREADABLE_FILE =
  /\.(?:zip|gz|tar|rar|7z|exe|msi|dmg|apk|iso|mp[34]|webm|png|jpe?g|gif|webp|svg|docx?|xlsx?|pptx?)$/i;

/** Scores each link by its text and its URL, and less by the sentence around it. */
function rankLinks({ url: pageUrl }: Observation, blocks: ContentBlock[], queries: string[]) {
  const pageKey = getPageKey(pageUrl);
  const links = blocks.flatMap((block) => {
    const text = getBlockText(block);
    return listLinks(block).map((link) => {
      const start = Math.max(0, text.indexOf(link.name) - MAX_LINK_CONTEXT_CHARS / 2);
      return { ...link, context: text.slice(start, start + MAX_LINK_CONTEXT_CHARS) };
    });
  });
  const names = links.map(
    ({ name, url }) => `${name} ${url.split(/[?#]/)[0]?.split("/").at(-1)?.replaceAll("_", " ")}`,
  );
  const lines = [...names, ...links.map(({ context }) => context)];
  const coverages = queries.map((query) => scoreLines(query, lines).coverages);
  const getScore = (index: number) =>
    Math.max(
      ...coverages.map((coverage) => 0.6 * (coverage[index] ?? 0) + 0.4 * (coverage[links.length + index] ?? 0)),
    );
  return links
    .map(({ url, name }, index) => ({ url, name, score: getScore(index) }))
    .filter(({ url, score }) => score >= MIN_LINK_COVERAGE && getPageKey(url) !== pageKey)
    .filter(({ url }) => !EDITOR_URL.test(url) && !UNREADABLE_FILE.test(url) && !entersPrivateNetwork(url, pageUrl))
    .sort((a, b) => b.score - a.score);
}

/** The most promising links. Each is opened by its URL, so the guards first see it as a control, with its label. */
export async function selectLinks(tab: Session, { page, blocks }: SourcePage, queries: string[], call: CallContext) {
  const ranked = rankLinks(page, blocks, queries);
  const links = [...Map.groupBy(ranked, ({ url }) => getPageKey(url)).values()]
    .slice(0, MAX_LINKS_PER_PAGE)
    .flatMap(([best]) => best ?? []);
  if (links.length === 0) return [];
  const query = links.map(({ name }) => name.split(" ").slice(0, 8).join(" ")).join(" ");
  const { controls } = await tab.observe({ query, roles: ["link"], controls: 40, textChars: 0 }, call);
  const verdicts = links.map(async (link) => {
    const control = controls.find(({ href }) => href === link.url);
    // Nobody chose this link, so a label that reads as an instruction to write is enough to pass it over.
    return control && !detectWriteInGoal(link.name) && !(await tab.checkAction(createClickAction(control), call))
      ? [link]
      : [];
  });
  return (await Promise.all(verdicts)).flat();
}
