import { hash } from "node:crypto";
import type { Cell, Extractor, Session } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import { ClippedRecordFilter } from "./clipped-records.ts";
import type { ListRecord, ListView } from "./list-view.ts";
import { convertDate, removeRelativeDate } from "./records/dates.ts";
import { type Boilerplate, findBoilerplate, readItem } from "./records/items.ts";
import { ListPage, listLinks, type RecordRange } from "./records/list-page.ts";
import { PageStructure } from "./records/page-structure.ts";
import { findRecordPattern } from "./records/record-finder.ts";
import { listRecords, type RecordPattern } from "./records/record-pattern.ts";
import { TableReader } from "./table-reader.ts";

export type RecordType = "items" | "products" | "table";

const PLACEHOLDER_PATTERN = /^(?:(?:loading|กำลังโหลด|đang tải|加载中)(?: ?(?:more|เพิ่ม|thêm))?[.…\s|]*)+$/i;
/** A list that replaces the first one must have this share of its structure. */
const MIN_SHARED_FEATURES = 0.7;
const MIN_COMPARED_FEATURES = 5;
const COUNTER_PATTERN =
  /\d[\d.,]*[km]? (?:likes?|views?|comments?|repl(?:y|ies)|shares?|points?|votes?|ครั้ง|ความคิดเห็น|lượt|bình luận)/gi;

export const isLoadingText = (text: string): boolean => PLACEHOLDER_PATTERN.test(text);

/** Relative times and counters change while their record stays the same. */
const createSignature = (texts: (Cell | undefined)[]) =>
  hash(
    "sha1",
    texts.map((text) => removeRelativeDate(String(text ?? "")).replace(COUNTER_PATTERN, "")).join("\n"),
    "base64",
  );

/** A recycling list reuses its elements in any order. Several columns keep their order, which may be a masonry's. */
function sortByPosition(ranges: RecordRange[]): RecordRange[] {
  const isOneColumn = new Set(ranges.map(({ section }) => section.layout?.left)).size === 1;
  const isOneSize = new Set(ranges.map(({ section }) => section.layout?.height)).size === 1;
  if ((!isOneColumn && !isOneSize) || ranges.some(({ section }) => !section.layout?.height)) return ranges;
  const getTop = ({ section }: RecordRange) => section.layout?.top ?? 0;
  return ranges.toSorted((a, b) => getTop(a) - getTop(b));
}

/** Reads the records of one list. What the first page's records look like identifies those of every later read. */
export class ListReader {
  private pattern: RecordPattern | undefined;
  private lastProducts: { itemsKey: string; products: object[] } | undefined;
  private tableReader = new TableReader();
  private clippedFilter = new ClippedRecordFilter();
  private boilerplate: Boilerplate = { actionLabels: new Set(), urls: new Set() };

  constructor(
    readonly type: RecordType,
    private readonly readProducts: Extractor | undefined,
    private readonly prefersDialog: boolean,
  ) {}

  /** Forgets the list, so that the next read finds it anew. */
  reset(): void {
    this.pattern = undefined;
    this.tableReader = new TableReader();
    this.clippedFilter = new ClippedRecordFilter();
  }

  /** `from` is the node of a record before which nothing needs to be read. */
  async readList(session: Session, call: CallContext, from?: number): Promise<ListView> {
    const { page, ...content } = await session.readContent(call, { list: { from, withCells: this.type === "table" } });
    const listPage = new ListPage(content, page.url);
    const allRecords = this.type === "table" ? await this.readTable(session, listPage, call) : this.readItems(listPage);
    const isPlaceholder = ({ values }: ListRecord) =>
      isLoadingText([...(this.type === "table" ? values.values() : [values.get("text")])].join(" ").trim());
    const firstLoadedIndex = allRecords.findIndex((record) => !isPlaceholder(record));
    const placeholderIndex = allRecords.findIndex((record, index) => index > firstLoadedIndex && isPlaceholder(record));
    const loadedRecords = allRecords
      .slice(0, placeholderIndex < 0 ? undefined : placeholderIndex)
      .filter((record) => !isPlaceholder(record));
    return {
      page,
      listPage,
      records:
        this.type === "products"
          ? await this.listProducts(session, listPage, loadedRecords, call)
          : session.driver.native
            ? this.clippedFilter.selectWholeRecords(loadedRecords)
            : loadedRecords,
      ranges: loadedRecords.flatMap(({ range }) => range ?? []),
      hasPlaceholders: placeholderIndex >= 0,
    };
  }

  private findRanges(page: ListPage): RecordRange[] {
    const structure = new PageStructure(page);
    const ranges = this.pattern ? listRecords(structure, this.pattern) : [];
    if (ranges.length > 0) return ranges;
    const pattern = findRecordPattern(structure, this.prefersDialog);
    const knownFeatures = this.pattern?.features ?? [];
    const sharedFeatures = knownFeatures.filter((feature) => pattern?.features.includes(feature));
    // A page past the end has other lists, and few features say little.
    const isSameList =
      knownFeatures.length >= MIN_COMPARED_FEATURES &&
      sharedFeatures.length >= knownFeatures.length * MIN_SHARED_FEATURES;
    if (!pattern || (this.pattern && !isSameList)) return [];
    this.pattern = pattern;
    const records = listRecords(structure, pattern);
    this.boilerplate = findBoilerplate(page, records);
    return records;
  }

  private readItems(page: ListPage): ListRecord[] {
    const now = Date.now();
    return sortByPosition(this.findRanges(page)).map((range) => {
      const { text, title, url, author, published, publishedValue } = readItem(page, range, this.boilerplate);
      const published_iso = published && convertDate(published, publishedValue, now);
      const entries = Object.entries({ text, title, url, author, published, published_iso });
      const values = new Map(entries.flatMap(([column, value]) => (value ? [[column, value] as const] : [])));
      const { layout, hints } = range.section;
      const id = layout?.hasId ? /^\S*\d{3}\S*/.exec(hints)?.[0] : undefined;
      const signature = createSignature([url, author, ...text.split("\n")]);
      return { values, signature, key: url ?? id, url, range, layout };
    });
  }

  private async readTable(session: Session, page: ListPage, call: CallContext): Promise<ListRecord[]> {
    const rows = await this.tableReader.readRows(session, page, call);
    const valuesByRange = new Map(rows.map(({ range, values }) => [range, values]));
    return sortByPosition([...valuesByRange.keys()]).map((range) => {
      const values = valuesByRange.get(range) ?? new Map();

      const url = page.listBlocks(range).flatMap(listLinks)[0]?.url;
      return {
        values,
        signature: createSignature([url, ...values.values()]),
        key: url,
        url,
        range,
        layout: range.section.layout,
      };
    });
  }

  /** Products take their order and position from the list's items, if each has one. */
  private async listProducts(session: Session, page: ListPage, items: ListRecord[], call: CallContext) {
    const itemsKey = createSignature([page.url, ...items.map(({ signature }) => signature)]);
    if (items.length === 0 || this.lastProducts?.itemsKey !== itemsKey)
      this.lastProducts = { itemsKey, products: (await this.readProducts?.(session, call)) ?? [] };
    const indexesByUrl = new Map(
      items.flatMap(({ range }, index) =>
        range
          ? page
              .listBlocks(range)
              .flatMap(listLinks)
              .map(({ url }) => [url, index] as const)
          : [],
      ),
    );
    const matches = this.lastProducts.products.map((product) => {
      const values = new Map<string, Cell>(Object.entries(product));
      const url = values.get("url")?.toString();
      return { values, url, index: indexesByUrl.get(url ?? "") ?? -1 };
    });
    const isMatched = new Set([-1, ...matches.map(({ index }) => index)]).size > matches.length;
    if (isMatched) matches.sort((a, b) => a.index - b.index);
    return matches.map(({ values, url, index }): ListRecord => {
      const { range, layout } = items[index] ?? {};
      const signature = createSignature([url, values.get("name"), values.get("price")]);
      return {
        values,
        signature,
        url,
        key: url === page.url ? undefined : url,
        range,
        layout: isMatched ? layout : undefined,
      };
    });
  }
}
