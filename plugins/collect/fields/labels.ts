/** Reads a named field from the labels and markup of a record or a page. */
import { foldText, splitIdentifier } from "../../../src/text/index.ts";
import { isRecord, parseJson } from "../../../src/util/index.ts";
import { type ListPage, listInlineTexts, type RecordRange } from "../records/list-page.ts";

const MAX_LABEL_CHARS = 40;
const PART_SEPARATOR = / [·•|] |; |\n/;
/** A label in the middle of a line ends the previous value: "Color: red Size: M". */
const NEXT_LABEL_PATTERN = /[,.]? (?:\p{Lu}[\p{L}\p{M}]*(?: \p{Ll}+)?|[\u0e01-\u0e4e]+) ?[:：] .*$/u;
const AMOUNT = "\\d(?:[\\d.,]*\\d)?";
const PRICE_PATTERN = new RegExp(
  `(?:\\p{Sc}|\\b(?:USD|EUR|THB|VND|Rp|RM)) ?${AMOUNT}|${AMOUNT} ?(?:\\p{Sc}|บาท|(?:đ|USD|EUR|THB|VND)(?!\\p{L}))`,
  "gu",
);
/** Fields that their form identifies, if a record has exactly one text of that form. */
const FORMS: [name: RegExp, value: RegExp][] = [
  [/^(?:price|ราคา|gia)$/, PRICE_PATTERN],
  [/^(?:e ?mail|อีเมล)$/, /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g],
];

/** `Release date`, `release_date` and `releaseDate` are one name. */
export const normalizeName = (name: string): string => foldText(splitIdentifier(name));

function findLabelledValue(lines: string[][], name: string): string | undefined {
  const isLabel = (text = "") => text.length <= MAX_LABEL_CHARS && normalizeName(text) === name;
  for (const [lineIndex, cells] of lines.entries()) {
    for (const [cellIndex, text] of cells.entries()) {
      if (isLabel(text)) {
        const value = cells.length > 1 ? cells[cellIndex + 1] : lines[lineIndex + 1]?.join(" ");
        if (value && !/[:：]$/.test(value)) return value;
      }
      for (const part of text.split(PART_SEPARATOR)) {
        for (const { index } of part.matchAll(/[:：]/g)) {
          const words = part
            .slice(Math.max(0, index - MAX_LABEL_CHARS), index)
            .trim()
            .split(" ");
          const labelWords = words.slice(-name.split(" ").length);
          // "Old price" is not "price", whereas the word before a later label ends another value.
          const isWholeLabel =
            labelWords.length === words.length ||
            /[:：]/.test(part.slice(0, index)) ||
            /[,.]$/.test(words.at(-labelWords.length - 1) ?? "");
          const value = part
            .slice(index + 1)
            .trim()
            .replace(NEXT_LABEL_PATTERN, "");
          if (isWholeLabel && value && isLabel(labelWords.join(" "))) return value;
        }
      }
    }
  }
  return undefined;
}

/** "12 likes" for `likes`. */
function findCountedValue(lines: string[][], name: string): string | undefined {
  const matches = lines.flat().flatMap((text) => [...text.matchAll(/(\d[\d.,]*[KkM]?) ([\p{L}\p{M}]+)/gu)]);
  const toSingular = (word: string) => word.replace(/ies$/, "y").replace(/s$/, "");
  const counted = matches.filter(([, , noun = ""]) => toSingular(normalizeName(noun)) === toSingular(name));
  return counted.length === 1 ? counted[0]?.[1] : undefined;
}

function findMarkedValue(page: ListPage, range: RecordRange, name: string): string | undefined {
  const getRank = (hints: string) => {
    const words = hints.split(/\s+/).map(normalizeName);
    if (words.includes(name) || normalizeName(hints) === name) return 2;
    return Number(
      words.some((word) => word.endsWith(` ${name}`) && !/\b(?:old|was|original|list|regular)\b/.test(word)),
    );
  };
  const [best] = page
    .listSpans(range)
    .map((span) => ({ span, rank: getRank(span.hints) }))
    .filter(({ rank, span }) => rank > 0 && normalizeName(span.text) !== name)
    .sort((a, b) => b.rank - a.rank);
  return best?.span.text;
}

/** The value of `field` in `range`: after its label, in an element named after it, or by its form. */
export function findFieldValue(
  page: ListPage,
  range: RecordRange,
  field: string,
  { isLabelRequired = false } = {},
): string | undefined {
  const name = normalizeName(field);
  const lines = page.listBlocks(range).map((block) => listInlineTexts(block).map(({ text }) => text));
  const labelledValue = findLabelledValue(lines, name);
  if (labelledValue || isLabelRequired) return labelledValue;
  const form = FORMS.find(([pattern]) => pattern.test(name))?.[1];
  const formMatches = new Set(
    form ? lines.flat().flatMap((text) => text.replace(/~~.*?~~/g, "").match(form) ?? []) : [],
  );
  return (
    findMarkedValue(page, range, name) ??
    findCountedValue(lines, name) ??
    (formMatches.size === 1 ? [...formMatches][0] : undefined)
  );
}

const OTHER_ENTITY_PATTERN = /^(?:BreadcrumbList|ItemList|WebSite|SiteNavigationElement|SearchAction)$/;
const RELATED_PROPERTY_PATTERN = /^(?:review|comment|isRelatedTo|isSimilarTo|publisher|seller|breadcrumb|isPartOf)$/;

function toText(value: unknown): string | undefined {
  if (typeof value === "string" || typeof value === "number") return String(value).trim() || undefined;
  if (Array.isArray(value)) return toText(value[0]);
  return isRecord(value) ? toText(value.name ?? value.value ?? value["@value"]) : undefined;
}

/** The shallowest JSON-LD property that is named `field`. `markup` is the page in that format. */
export function findStructuredValue(markup: string, field: string): string | undefined {
  const name = normalizeName(field);
  const scripts = markup.matchAll(/<script type="application\/ld\+json">(.*?)<\/script>/gs);
  const queue = [...scripts].map(([, json = ""]) => parseJson(json));
  for (const node of queue) {
    if (Array.isArray(node)) queue.push(...node.slice(0, 100));
    if (!isRecord(node) || Array.isArray(node) || OTHER_ENTITY_PATTERN.test(String(node["@type"]))) continue;
    if (node["@type"] === "PropertyValue" && normalizeName(String(node.name)) === name) return toText(node.value);
    for (const [key, value] of Object.entries(node)) {
      const text = [name, `${name} value`, `date ${name}`].includes(normalizeName(key)) ? toText(value) : undefined;
      if (text) return text;
      if (typeof value === "object" && !RELATED_PROPERTY_PATTERN.test(key)) queue.push(value);
    }
  }
  return undefined;
}
