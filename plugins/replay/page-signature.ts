import { hash } from "node:crypto";
import type { Control, DecisionContext } from "../../src/core/index.ts";
import { describeAction } from "../../src/runtime/index.ts";
import { createContainsPattern, foldText, hasPhrase, parseQuery } from "../../src/text/index.ts";

/** A greeting and a notification count differ between profiles on the same page. */
const TOLERATED_LINE_COUNT = 2;
const TOLERATED_LINE_RATIO = 0.1;
const PRICE_TEXT = /[$€£¥฿₫₹]|\d ?(?:บาท|đ|元|usd|eur|thb|vnd)/;
const ERROR_TEXT = createContainsPattern(
  "error|fail\\p{L}*|sorry|denied|unavailable|expired|suspended|locked|not|no|cannot|empty",
  "ไม่|ผิดพลาด|หมด|ระงับ",
  "khong|loi|het",
  "错误|失败|没有|无法|不",
);
/** For a goal with a superlative, any number on the page can affect the decision. */
const SUPERLATIVE = createContainsPattern(
  "\\p{L}{3,}est|best|most|least|unread|top",
  "ที่สุด|ล่าสุด|สูงสุด|ต่ำสุด",
  "nhat",
  "最",
);

const hashValue = (value: unknown) => hash("sha1", JSON.stringify(value), "base64").slice(0, 12);

/** A decision context reduced to hashes. */
export interface PageSignature {
  /** Covers the task, its history and the significant lines. Must match exactly. */
  key: string;
  /** The other lines of the page. Must match within a tolerance. */
  otherLineHashes: Set<string>;
}

export function createPageSignature(decisionContext: DecisionContext): PageSignature {
  const { goal, context, values, allowTyping, page, history } = decisionContext;
  const goalTerms = parseQuery(goal).terms.filter((term) => term.length > 3 || /[^a-z]/.test(term));
  const hasSuperlative = SUPERLATIVE.test(foldText(goal));
  const isSignificant = (line: string) =>
    line.startsWith("dialog ") ||
    PRICE_TEXT.test(line) ||
    ERROR_TEXT.test(line) ||
    (hasSuperlative && /\d/.test(line)) ||
    goalTerms.some((term) => hasPhrase(line, term));
  const controlLines = page.controls.map(({ traits, role, name, value, checked, selected, expanded, disabled }) =>
    [traits.region === "dialog" ? "dialog" : "", role, name, value, checked, selected, expanded, disabled].join(" "),
  );
  const lines = [...page.text.split("\n"), ...controlLines].map(foldText);
  const { significant = [], other = [] } = Object.groupBy(lines, (line) =>
    isSignificant(line) ? "significant" : "other",
  );
  const steps = history.map(
    ({ resolvedAction, failure, changed }) => resolvedAction && [describeAction(resolvedAction), failure, changed],
  );
  return {
    key: hashValue([goal, context, values, allowTyping, steps, page.url, page.httpStatus, significant.sort()]),
    otherLineHashes: new Set(other.map(hashValue)),
  };
}

export function areSignaturesSimilar(cached: PageSignature, current: PageSignature): boolean {
  const lineCount = cached.otherLineHashes.size;
  // A changed line is tolerated, but a missing line could be the goal's target.
  if (cached.key !== current.key || lineCount !== current.otherLineHashes.size) return false;
  const changedLineCount = cached.otherLineHashes.difference(current.otherLineHashes).size;
  return changedLineCount <= Math.max(TOLERATED_LINE_COUNT, lineCount * TOLERATED_LINE_RATIO);
}

/** Identifies a control across pages. */
export const hashElement = ({ role, name, context }: Control): string => hashValue([role, name, context]);
