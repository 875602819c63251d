import QuickLRU from "quick-lru";
import type { Observation } from "../core/index.ts";
import { truncateText } from "../text/index.ts";
import { fitItems, fitLastItems, fitText, getRemainingBytes, scaleTextBytes } from "../util/index.ts";

const MAX_PAGES = 50;
const MAX_LINKS = 300;
/** How much of a page's text a task observes. */
export const OBSERVED_TEXT_CHARS = 3000;
const MAX_TEXT_CHARS = 4000;
/** A shorter page is shown whole, so it keeps its order. */
const MAX_UNRANKED_BYTES = 400;
const MAX_WORD_CHARS = 60;
const MAX_URL_CHARS = 2000;
/** For the keys of a summary, and its `left_out`. */
const SUMMARY_OVERHEAD_BYTES = 80;
/** A web page or a native application's screen, as opposed to a browser's internal page. */
const CONTENT_URL = /^(?:https?|\w+-app):/;

interface Visit {
  url: string;
  title: string;
  text: string;
}

/** Evidence as it is stored. */
export interface EvidenceRecord {
  pages: Visit[];
  links: { url: string; text: string }[];
}

export const EMPTY_EVIDENCE: EvidenceRecord = { pages: [], links: [] };

/** Replaces the last word, which may be incomplete, with an ellipsis. */
function markTruncated(text: string): string {
  const tail = text.slice(-MAX_WORD_CHARS);
  const { index = 0 } =
    new Intl.Segmenter(undefined, { granularity: "word" }).segment(tail).containing(tail.length - 1) ?? {};
  return `${index > 0 ? text.slice(0, index - tail.length) : text}…`;
}

/** The passages that match the objective, then the page's other lines, so that any prefix has the best passages. */
function orderByRelevance({ text: observedText, passages, total }: Observation): string {
  const isWhole = observedText.length >= total.textChars;
  // Redaction also makes the text shorter than its total.
  const text = isWhole || total.textChars <= OBSERVED_TEXT_CHARS ? observedText : markTruncated(observedText);
  if (!passages || (isWhole && Buffer.byteLength(text) <= MAX_UNRANKED_BYTES)) return text;
  const passageLines = new Set(passages.split("\n"));
  // An empty line marks each gap, as it does between passages.
  const remainder = text.split("\n").map((line) => (passageLines.has(line) ? "" : line));
  const ordered = `${passages}\n\n${remainder.join("\n")}`.replace(/\n{3,}/g, "\n\n").trimEnd();
  return ordered.length > MAX_TEXT_CHARS ? markTruncated(truncateText(ordered, MAX_TEXT_CHARS - 1)) : ordered;
}

/** The pages that a task observed, for the caller to check and cite. It is never sent to a model. */
export class Evidence {
  private readonly visitsByKey = new QuickLRU<string, Visit>({ maxSize: MAX_PAGES });
  private linkNamesByUrl = new Map<string, string>();

  private get visits(): Visit[] {
    return [...this.visitsByKey.values()].slice(-MAX_PAGES);
  }

  private get links() {
    return [...this.linkNamesByUrl].map(([url, text]) => ({ url, text }));
  }

  add(page: Observation): void {
    const { url, title, heading, controls } = page;
    if (!CONTENT_URL.test(url)) return;
    // An application's screens share one URL.
    const key = url.startsWith("http") ? url : `${url} ${heading}`;
    // `set` alone would keep the position of an existing entry.
    this.visitsByKey.delete(key);
    this.visitsByKey.set(key, {
      url: truncateText(url, MAX_URL_CHARS),
      title: truncateText(title, 200),
      text: orderByRelevance(page),
    });

    // The newest page's links come first, so that they survive truncation.
    const links = new Map<string, string>();
    const pageLinks = controls.flatMap(({ href = "", name }) => (/^https?:/.test(href) ? [[href, name] as const] : []));
    for (const [href, name] of [...pageLinks, ...this.linkNamesByUrl])
      if (links.size < MAX_LINKS && href.length <= MAX_URL_CHARS && !links.get(href)) links.set(href, name);
    this.linkNamesByUrl = links;
  }

  /** Every page, then every link. */
  listRecords(): object[] {
    return [...this.visits, ...this.links];
  }

  toRecord(): EvidenceRecord {
    return { pages: this.visits, links: this.links };
  }
}

/** Fills `bytes` in order of priority: page URLs, the last page's text, links. */
export function summarizeEvidence(evidence: EvidenceRecord, bytes: number) {
  const visits = evidence.pages;
  const pages = fitLastItems(
    visits.map((visit) => ({ ...visit, text: "" })),
    bytes * 0.6,
  );
  const textBytes = getRemainingBytes(bytes, pages, SUMMARY_OVERHEAD_BYTES);
  pages.forEach((page, index) => {
    const share = index === pages.length - 1 ? 0.4 : 0.15 / pages.length;
    const text = visits.at(index - pages.length)?.text ?? "";
    page.text = fitText(text, scaleTextBytes(text, textBytes * share));
  });
  const links = fitItems(evidence.links, getRemainingBytes(bytes, pages, SUMMARY_OVERHEAD_BYTES));
  const left_out = { pages: visits.length - pages.length, links: evidence.links.length - links.length };
  return { pages, links, ...(left_out.pages + left_out.links > 0 ? { left_out } : {}) };
}
