import type {
  ContentBlock,
  ContentContainer,
  InlineMark,
  InlineText,
  PageContent,
  PageMetadata,
} from "../../../src/core/index.ts";
import { truncateText } from "../../../src/text/index.ts";
import { getByline } from "./byline.ts";
import { collapseWhitespace, getParent } from "./flat-tree.ts";
import { getFrameKey } from "./frames.ts";
import { getImageUrl } from "./graphics.ts";
import type { ElementMark } from "./line-builder.ts";
import type { LineDetail, Snapshot } from "./snapshot.ts";
import { getTagInfo } from "./tags.ts";

const MAX_HINT_CHARS = 200;
const MAX_ALT_CHARS = 300;
/** An inline element counts as a line's container if it holds this fraction of the line. */
const MIN_LINE_SHARE = 0.9;

/** One document's content. The bridge inserts each child frame's content before the block at `blockIndex`. */
export interface FrameContent extends PageContent {
  frames: { key: number; blockIndex: number; container: number }[];
  metadata: PageMetadata;
}

/** The structure that an element and its ancestors give to the lines inside it. */
interface Scope {
  container: number;
  headingLevel: number;
  listDepth: number;
  listItem: Element | undefined;
  pre: Element | undefined;
  quoteDepth: number;
}

const ROOT_SCOPE: Scope = {
  container: -1,
  headingLevel: 0,
  listDepth: 0,
  listItem: undefined,
  pre: undefined,
  quoteDepth: 0,
};

function resolveMark({ element, ...mark }: ElementMark): InlineMark[] {
  if (mark.type !== "link" && mark.type !== "date") return [mark];
  const attribute = element.getAttribute(mark.type === "link" ? "href" : "datetime");
  if (mark.type === "date") return [{ ...mark, value: attribute ?? undefined }];
  const url = attribute === null ? undefined : URL.parse(attribute, document.baseURI)?.href;
  return url && !/^(?:data|javascript):/.test(url) ? [{ ...mark, value: url }] : [];
}

const toInlineText = (text: string, marks: ElementMark[] | undefined): InlineText =>
  marks ? { text, marks: marks.flatMap(resolveMark) } : { text };

function getHeadingLevel(element: Element, role: string | undefined): number {
  const tagLevel = getTagInfo(element.localName).isHeading ? Number(element.localName[1]) : 0;
  return role === "heading" ? Number(element.getAttribute("aria-level")) || tagLevel || 2 : tagLevel;
}

const getCodeLanguage = (pre: Element) =>
  /\blang(?:uage)?-([\w+#]+)/.exec(`${pre.className} ${pre.firstElementChild?.getAttribute("class")}`)?.[1];

export class BlockBuilder {
  readonly blocks: ContentBlock[] = [];
  readonly containers: ContentContainer[] = [];
  readonly frames: FrameContent["frames"] = [];
  /** In the order of `containers`. */
  readonly scopes = new Map<Element, Scope>();
  private readonly inlineTextLengths = new Map<Element, number>();
  private readonly startedListItems = new Set<Element>();
  private lastPre: Element | undefined;

  addLine(text: string, owner: Element, { marks, marker, cells, followsBlankLine }: LineDetail = {}): void {
    const scope = this.getScope(cells ? owner : this.findLineElement(owner, text.length));
    const { container, headingLevel, listItem, pre } = scope;
    const context = { container, quoteDepth: scope.quoteDepth || undefined };
    const previous = this.blocks.at(-1);
    if (cells && cells.length > 1) {
      const table = this.getScope(owner.closest('table,[role$="grid"],[role="table"]') ?? getParent(owner)).container;
      const isHeader = !owner.querySelector(':scope > :not(th,[role="columnheader"],:empty)') || undefined;
      const inlineCells = cells.map((cell) => toInlineText(cell.text, cell.marks));
      this.blocks.push({ type: "row", cells: inlineCells, isHeader, table, ...context });
    } else if (pre && pre === this.lastPre && previous?.type === "code")
      previous.text += followsBlankLine ? `\n\n${text}` : `\n${text}`;
    else if (pre) this.blocks.push({ type: "code", text, language: getCodeLanguage(pre), ...context });
    else {
      const content = { ...toInlineText(cells?.[0]?.text ?? text, cells?.[0]?.marks ?? marks), ...context };
      if (headingLevel) this.blocks.push({ type: "heading", level: headingLevel, ...content });
      else if (marker || (listItem && !this.startedListItems.has(listItem)))
        this.blocks.push({
          type: "item",
          depth: Math.max(0, scope.listDepth - 1),
          marker: marker || undefined,
          ...content,
        });
      else this.blocks.push({ type: "paragraph", ...content });
    }
    if (listItem) this.startedListItems.add(listItem);
    this.lastPre = pre;
  }

  addEmbed(element: Element): void {
    const { container } = this.getScope(element);
    if (!(element instanceof HTMLImageElement)) {
      this.frames.push({ key: getFrameKey(element), blockIndex: this.blocks.length, container });
      return;
    }
    const url = getImageUrl(element);
    const text = truncateText(collapseWhitespace(element.alt), MAX_ALT_CHARS);
    if (url) this.blocks.push({ type: "image", text, url, container });
  }

  /** The innermost element that holds the whole line which starts in `owner`. */
  private findLineElement(owner: Element, lineLength: number): Element {
    let element = owner;
    for (let parent = getParent(element); parent; parent = getParent(element)) {
      const { isPhrase, markType } = getTagInfo(element.localName);
      if (!isPhrase && !markType) break;
      const textLength = this.inlineTextLengths.get(element) ?? element.textContent.length;
      this.inlineTextLengths.set(element, textLength);
      if (textLength >= lineLength * MIN_LINE_SHARE) break;
      element = parent;
    }
    return element;
  }

  private getScope(element: Element | null): Scope {
    if (!element) return ROOT_SCOPE;
    const cached = this.scopes.get(element);
    if (cached) return cached;
    const parent = this.getScope(getParent(element));
    const tag = element.localName;
    const role = element.getAttribute("role") ?? undefined;
    const hints = ["id", "class", "itemprop"].flatMap((name) => element.getAttribute(name) || []).join(" ");
    const isListItem = tag === "li" || role === "listitem";
    const scope = {
      container: this.containers.length,
      headingLevel: parent.headingLevel || getHeadingLevel(element, role),
      listDepth: parent.listDepth + Number(isListItem),
      listItem: isListItem ? element : parent.listItem,
      pre: parent.pre ?? (tag === "pre" ? element : undefined),
      quoteDepth: parent.quoteDepth + Number(tag === "blockquote"),
    };
    this.containers.push({ parent: parent.container, tag, role, hints: truncateText(hints, MAX_HINT_CHARS) });
    this.scopes.set(element, scope);
    return scope;
  }
}

/** Adds their structure to the snapshot's lines. No text is read from the page again. */
export function buildBlocks(snapshot: Snapshot, firstLine = 0): BlockBuilder {
  const { lines, lineOwners, lineDetails, embeds, embedLines } = snapshot;
  const builder = new BlockBuilder();
  let embedIndex = embedLines.findLastIndex((line) => line < firstLine) + 1;
  for (let index = firstLine; index <= lines.length; index++) {
    const [line, owner, detail] = [lines[index], lineOwners[index], lineDetails[index]];
    // An image between two rows would split their table, so it waits for the table's end.
    const isInsideTable = detail?.cells && lineDetails[index - 1]?.cells;
    for (let embed = embeds[embedIndex]; embed && !isInsideTable; embed = embeds[++embedIndex]) {
      if ((embedLines[embedIndex] ?? 0) > index) break;
      builder.addEmbed(embed);
    }
    if (line !== undefined && owner) builder.addLine(line, owner, detail);
  }
  return builder;
}

export function getFrameContent(snapshot: Snapshot): FrameContent {
  const { blocks, containers, frames } = buildBlocks(snapshot);
  return { blocks, containers, frames, metadata: { title: document.title, ...getByline(snapshot) } };
}
