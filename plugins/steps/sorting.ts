import type {
  ActingContext,
  Control,
  Observation,
  PerformedStep,
  StepContext,
  Verification,
} from "../../src/core/index.ts";
import { createClickAction, createSelectAction, LookupFailure } from "../../src/runtime/index.ts";
import {
  createContainsPattern,
  createExactPattern,
  normalizeText,
  splitIdentifier,
  truncateText,
} from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { findSubmitAction, hasOption } from "./fields.ts";
import { containsAllTerms, extractTerms, isLabelMatch } from "./label-matching.ts";
import { extractPrices, parseNumber } from "./prices.ts";
import { findResults, listRecords, observeContent } from "./search-results.ts";

const ASCENDING = createContainsPattern(
  "(?:from )?low(?:est)?\\W+(?:to\\W+)?high(?:est)?|(?:in )?asc(?:ending)?(?: order)?|(?:lowest|cheapest|oldest|smallest)(?: first)?|a\\W+(?:to )?z",
  "(?:จาก)?(?:ต่ำ|น้อย|ถูก)(?:สุด)?\\W*?(?:ไป(?:หา)?)? ?(?:สูง|มาก|แพง)(?:สุด)?|(?:ต่ำ|ถูก|เก่า)(?:ที่)?สุด",
  "(?:từ )?th[ấa]p (?:đến|den|tới|lên|-) cao|t[ăa]ng d[ầa]n|(?:thấp|rẻ|cũ) nhất",
  "从?低到高|升序",
);
const DESCENDING = createContainsPattern(
  "(?:from )?high(?:est)?\\W+(?:to\\W+)?low(?:est)?|(?:in )?desc(?:ending)?(?: order)?|(?:highest|most expensive|largest)(?: first)?|z\\W+(?:to )?a",
  "(?:จาก)?(?:สูง|มาก|แพง)(?:สุด)?\\W*?(?:ไป(?:หา)?)? ?(?:ต่ำ|น้อย|ถูก)(?:สุด)?|(?:สูง|แพง)(?:ที่)?สุด",
  "(?:từ )?cao (?:đến|den|tới|xuống|-) th[ấa]p|gi[ảa]m d[ầa]n|(?:cao|đắt) nhất",
  "从?高到低|降序",
);
const PRICE_KEY = createContainsPattern(
  "prices?|cost|cheapest|expensive",
  "ราคา|ถูก|แพง",
  "giá(?<!đánh giá)|gia|rẻ|đắt",
  "价格",
);
const NAME_KEY = createExactPattern("name|title|alphabetical(?:ly)?", "ชื่อ", "tên", "名称");
const SORT_LABEL = createContainsPattern("sort(?:ed|ing)?|order ?by", "เรียง", "sắp xếp", "排序");
const MAX_LISTED_VALUES = 5;

interface SortOrder {
  key: string;
  /** 1 is ascending, and -1 is descending. */
  sign?: number;
  isPrice: boolean;
}

function parseOrder(label: string): SortOrder {
  const text = normalizeText(label);
  // "Highest to lowest" also contains "lowest", so the longer match decides.
  const [ascending = "", descending = ""] = [ASCENDING, DESCENDING].map((pattern) => pattern.exec(text)?.[0]);
  const direction = ascending.length > descending.length ? ascending : descending;
  const key =
    extractTerms(text.replace(direction, " ")).length > 0
      ? text
          .replace(direction, " ")
          .replace(/[,:()]/g, " ")
          .trim()
      : "";
  return { key, sign: direction ? (direction === ascending ? 1 : -1) : undefined, isPrice: PRICE_KEY.test(text) };
}

/** From 0, for a label that names another order. */
function scoreLabel(label: string, text: string): number {
  const [offered, expected] = [parseOrder(label), parseOrder(text)];
  if (offered.sign && expected.sign && offered.sign !== expected.sign) return 0;
  const extraTermCount = extractTerms(offered.key).length - extractTerms(expected.key).length;
  const hasKey = expected.isPrice
    ? offered.isPrice
    : expected.key
      ? containsAllTerms(label, expected.key)
      : offered.sign;
  if (!hasKey || extraTermCount > 3) return 0;
  return (normalizeText(label) === normalizeText(text) ? 4 : 1) + (offered.sign ? 2 : 0) + (extraTermCount > 0 ? 0 : 1);
}

const isSortControl = ({ name, role, traits }: Control) =>
  role === "columnheader" || SORT_LABEL.test(`${name} ${splitIdentifier(`${traits.hints} ${traits.ancestorLabels}`)}`);

async function findSortOption(text: string, { observePage }: StepContext) {
  const { controls } = await observePage({
    query: `${text} sort`,
    includeNonMatching: true,
    controls: 300,
    textChars: 0,
  });
  const [best] = controls
    .filter(({ traits, disabled }) => !traits.field && !disabled)
    .flatMap((control) =>
      (control.options ?? [control.name]).map((label) => ({ control, label, score: scoreLabel(label, text) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => Number(isSortControl(b.control)) - Number(isSortControl(a.control)) || b.score - a.score);
  const menu = controls.find(
    (c) => !c.options && !c.expanded && c.role !== "columnheader" && isSortControl(c) && !c.href,
  );
  return { best, menu };
}

/** The values that the page lists for `order`, in document order. Several series if a record has several prices. */
function listSeries(content: Observation, { key, isPrice }: SortOrder): (string | number)[][] {
  const lines = normalizeLines(content);
  const rows = lines.map((line) => line.split(/ ?\| ?/));
  const headerIndex = rows.findIndex(
    (cells) => cells.length > 1 && cells.some((cell) => key && isLabelMatch(cell, key, "exact")),
  );
  const header = rows[headerIndex];
  if (header) {
    const column = header.findIndex((cell) => isLabelMatch(cell, key, "exact"));
    const cells = rows.slice(headerIndex + 1).flatMap((row) => (row.length === header.length && row[column]) || []);
    const numbers = cells.map((cell) =>
      parseNumber(/^[^\p{L}\d]{0,2}?(-?[\d.,]+) ?(?:%|\p{Sc}|บาท|đ)?$/u.exec(cell)?.[1] ?? "x"),
    );
    if (!numbers.some(Number.isNaN)) return [numbers];
    // Other dates and quantities with units have no textual order.
    return cells.every((cell) => !/\d/.test(cell) || /^\d{4}-\d\d/.test(cell)) ? [cells] : [];
  }
  const records = listRecords(content, findResults(content, ""));
  if (!isPrice) return NAME_KEY.test(key) ? [records.map(({ control }) => normalizeText(control.name))] : [];
  const extractAll = (texts: string[]) => texts.map(extractPrices).filter(({ length }) => length > 0);
  const recordPrices = extractAll(records.map((record) => normalizeText(record.lines.join(" "))));
  const prices = recordPrices.length > 1 ? recordPrices : extractAll(lines);
  return [prices.map(([first = 0]) => first), prices.map((list) => Math.min(...list))];
}

const normalizeLines = ({ text }: Observation) => text.split("\n").map(normalizeText);

function isOrdered(values: (string | number)[], sign: number): boolean {
  const isOrderedBy = (compare: (a: string | number, b: string | number) => number) =>
    values.every((value, index) => index === 0 || sign * compare(value, values[index - 1] ?? value) >= 0);
  return (
    isOrderedBy((a, b) => (a === b ? 0 : a > b ? 1 : -1)) ||
    (typeof values[0] === "string" &&
      isOrderedBy((a, b) => String(a).localeCompare(String(b), "th", { numeric: true })))
  );
}

/** Whether the lines other than the control's own differ between the two pages. */
export function hasListChanged(baseline: Observation | undefined, content: Observation, label: string): boolean {
  const getList = (page: Observation) =>
    normalizeLines(page).filter(
      (line) => !SORT_LABEL.test(line) && !(line.length < 80 && line.includes(normalizeText(label))),
    );
  return baseline !== undefined && getList(baseline).join("\n") !== getList(content).join("\n");
}

export async function verifySort(text: string, context: StepContext): Promise<Verification> {
  const content = await observeContent(context);
  const order = parseOrder(text);
  const series = listSeries(content, order).filter(({ length }) => length > 1);
  const describe = (values: (string | number)[]) => truncateText(values.slice(0, MAX_LISTED_VALUES).join(", "), 120);
  const ordered = series.find((values) =>
    (order.sign ? [order.sign] : [1, -1]).some((sign) => isOrdered(values, sign)),
  );
  const hasChanged = hasListChanged(context.baseline, content, order.key || text);
  // Without a direction, a short list is often in one of the two orders by chance.
  if (ordered && (order.sign || hasChanged || ordered.length > 3 || isOrdered(ordered, 1)))
    return {
      status: "pass",
      evidence: `Sorted by ${quoteText(text)}: ${ordered.length} items, from ${describe(ordered)}.`,
    };
  if (series[0] && !ordered)
    return { status: "fail", evidence: `The list is not sorted by ${quoteText(text)}: ${describe(series[0])}.` };
  return hasChanged && context.actions.length > 0
    ? { status: "pass", evidence: `Chose the order ${quoteText(text)}, and the list changed.` }
    : { status: "unknown", evidence: `The list does not show that it is sorted by ${quoteText(text)}.` };
}

export async function performSort(requestedText: string, context: ActingContext): Promise<PerformedStep> {
  const baseline = await observeContent(context);
  let { best, menu } = await findSortOption(requestedText, context);
  if (!best && menu) {
    await context.act(createClickAction(menu));
    ({ best } = await findSortOption(requestedText, context));
  }
  if (!best) throw new LookupFailure("not_found", `No control on this page sorts by ${quoteText(requestedText)}.`);
  const { control, label } = best;
  // The option's own direction is the one to verify.
  const text = parseOrder(label).sign && control.role !== "columnheader" ? label : requestedText;
  const resolvedAction = control.options ? createSelectAction(control, label) : createClickAction(control);
  const entry = control.options && hasOption(control, label) ? undefined : await context.act(resolvedAction);
  const { isLoading, hasPendingRequests } = await context.getPage();
  const { status } = await verifySort(text, { ...context, baseline });
  const isChoice = control.options !== undefined || control.checked !== undefined;
  if (isLoading || hasPendingRequests) return { operation: { action: "sort", text }, baseline };
  if (isChoice) {
    // A list that was already in order does not show whether the choice was applied.
    const isApplied = entry?.navigated || hasListChanged(baseline, await observeContent(context), label);
    const submitAction =
      !isApplied && (status !== "pass" || control.traits.form) && (await findSubmitAction(control, context));
    if (submitAction) await context.act(submitAction);
  } else if (status === "fail" && !parseOrder(label).sign) {
    // A column header reverses the direction on the second click.
    const toggle = (await findSortOption(requestedText, context)).best?.control;
    if (toggle) await context.act(createClickAction(toggle));
  }
  return { operation: { action: "sort", text }, baseline };
}
