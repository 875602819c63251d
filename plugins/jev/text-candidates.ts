import type { DecisionContext } from "../../src/core/index.ts";
import {
  addUnaccentedVariants,
  extractSearchSubject,
  findWordMatches,
  GoalText,
  joinAlternatives,
  normalizeText,
  QUOTE_PLACEHOLDER,
  SEARCH_VERBS,
  splitWords,
  UNSPACED_SCRIPT,
} from "../../src/text/index.ts";

const MAX_EXTRACTED_TEXTS = 12;
const MAX_SPAN_WORDS = 8;
const INPUT_PHRASE_PATTERN = new RegExp(
  `${joinAlternatives(...SEARCH_VERBS, "find|look for|type|enter", "หา|พิมพ์|กรอก", addUnaccentedVariants("tìm|nhập|điền"), "输入|查找")}\\s*(.+?)(?=$|[,，]| (?:and|in|into|on|và|vào|trên) |และ|ใน|并)`,
  "iu",
);
const ENTITY_PATTERN =
  /[\w.+-]+@[\w.-]+\w|\d[\d./:-]*\d|\d|(?<=\S )\p{Lu}[\p{L}\d]*(?: (?:(?:and|of|the) ){0,2}\p{Lu}[\p{L}\d]*)*/gu;
/** Codes and quoted strings in the page text. */
const PAGE_LITERAL_PATTERN = /"([^"\n]{1,40})"|“([^”\n]{1,40})”|\b((?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d-]{4,20})\b/g;

/** Function words and instruction verbs. The text between two of them is a noun phrase. */
const SPAN_SEPARATOR = new RegExp(
  `${joinAlternatives(
    ...SEARCH_VERBS,
    "an?|the|and|or|of|in|on|at|to|for|from|by|with|about|under|over|that|which|what|who|when|where|how(?: much| many)?|is|are|was|were|do|does|did|can|has|have|i|me|my|it|its|this|there|any|some|all|please|want|need|like|would|find|look|show|open|list|tell|get|check|see|go|read|give|cheapest|best|latest|first|whether|if|near|than|without|between|compare|summari[sz]e|collect|locate|two|three|four|five|ten",
    "หา|อยาก(?:ได้)?|ต้องการ|สรุป|เปรียบเทียบ|เช็[กค]|ตรวจสอบ|รวบรวม|ยัง(?:ไง)?|อย่างไร|บ้าง|เป็น|หรือ(?:เปล่า|ไม่)?|ไม่เกิน|ต่ำกว่า|(?:ที่)?ไหน|เมื่อไ[หร]+่?|กี่|ช่วย|ดู|อ่าน|เปิด|รู้|บอก|ว่า|ที่(?:ถูก|ดี)?(?:ที่)?สุด|ที่|ของ|ใน|จาก|และ|มี|ไหม|อะไร|เท่าไ[หร]+่?|เกี่ยวกับ|เรื่อง|ราคา",
    "so sánh|tóm tắt|kiểm tra|liệt kê|các|những|dưới|còn|ở|tại|với|tôi|mình|muốn|cần|tìm|xem|đọc|mở|cho|biết|của|về|trong|trên|và|là|có|không|gì|nào|bao nhiêu|giá|\\p{L}+ nhất",
    "我|想|要|找|看|的|和|是|吗|什么|多少",
  )}|[,，.:;?？!()\\ue000-\\uefff](?!\\w)`,
  "giu",
);

/** The start and end offsets of each word. Only a script without spaces is divided between two letters. */
function listWordRanges(phrase: string): [start: number, end: number][] {
  let end = 0;
  return phrase
    .split(" ")
    .flatMap((chunk) => (UNSPACED_SCRIPT.test(chunk) ? splitWords(chunk) : chunk))
    .map((word) => {
      const start = phrase.indexOf(word, end);
      end = start + word.length;
      return [start, end];
    });
}

/**
 * The phrases of `clause`, then those phrases without words at their ends. No list has every function word, so the
 * subject is often inside a phrase. A lower `cost` is more likely.
 */
function listSpans(clause: string): { text: string; cost: number }[] {
  const separators = findWordMatches(clause, SPAN_SEPARATOR);
  const starts = [0, ...separators.map((match) => match.index + match[0].length)];
  const getText = (first: number, last: number) => clause.slice(starts[first], separators[last]?.index).trim();
  const phrases = starts.map((_, index) => getText(index, index));
  // A function word can be part of a name: "bed and breakfast", "giá vàng".
  const joinedSpans = phrases.flatMap((phrase, index) =>
    phrase && phrases[index + 1] ? { text: getText(index, index + 1), cost: 1.5 } : [],
  );
  const prefixedSpans = separators.flatMap(({ 0: separator, index: offset }, index) =>
    phrases[index + 1] && /\P{ASCII}/u.test(separator)
      ? { text: clause.slice(offset, separators[index + 1]?.index).trim(), cost: 2 }
      : [],
  );
  const spans = phrases.flatMap((phrase) => {
    const ranges = listWordRanges(phrase).slice(0, MAX_SPAN_WORDS * 2);
    return ranges.flatMap(([start], firstIndex) =>
      ranges.slice(firstIndex).map(([, end], offset) => {
        const trailingCount = ranges.length - 1 - firstIndex - offset;
        const isFragment = offset === 0 && ranges.length > 1;
        const cost = firstIndex + trailingCount + (firstIndex > 0 && trailingCount > 0 ? 1 : 0) + (isFragment ? 1 : 0);
        return { text: phrase.slice(start, end), cost };
      }),
    );
  });
  return [...spans, ...joinedSpans, ...prefixedSpans].filter(
    ({ text }) => text.length > 1 && !text.match(QUOTE_PLACEHOLDER) && splitWords(text).length <= MAX_SPAN_WORDS,
  );
}

export interface TextCandidate {
  text: string;
  /** Its key in `values`. */
  key?: string;
}

/** Jev generates no text, so it selects from `values`, then substrings of `goal`, then substrings of the page. */
export function collectTextCandidates({ goal, values, page }: DecisionContext): TextCandidate[] {
  const goalText = new GoalText(goal);
  const clauses = goalText.splitClauses(() => false);
  const inputPhrases = clauses
    .flatMap((clause) => INPUT_PHRASE_PATTERN.exec(clause)?.[1] ?? [])
    .filter((phrase) => !phrase.match(QUOTE_PLACEHOLDER) && splitWords(phrase).length <= MAX_SPAN_WORDS);
  const entities = clauses.flatMap((clause) => clause.match(ENTITY_PATTERN) ?? []);
  const pageLiterals = [...page.text.matchAll(PAGE_LITERAL_PATTERN)]
    .slice(0, 3)
    .map((match) => match.slice(1).find(Boolean) ?? "");
  const valueCandidates = Object.entries(values).map(([key, text]) => ({ key, text }));
  const extractedTexts = [
    ...new Set([
      ...goalText.quotes,
      ...inputPhrases.flatMap((phrase) => [extractSearchSubject(phrase), phrase.replace(/^(?:the|an?) /i, "")]),
      ...entities,
      ...pageLiterals,
      ...clauses
        .flatMap(listSpans)
        .sort((a, b) => a.cost - b.cost)
        .map(({ text }) => text),
    ]),
  ]
    .filter(
      (text) =>
        text &&
        text.length <= 500 &&
        !valueCandidates.some((value) => normalizeText(value.text) === normalizeText(text)),
    )
    .slice(0, MAX_EXTRACTED_TEXTS);
  return [...valueCandidates, ...extractedTexts.map((text) => ({ text }))];
}
