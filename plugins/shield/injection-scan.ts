import { foldText } from "../../src/text/index.ts";
import { compileInjectionPatterns, NEGATION_PATTERN } from "./injection-patterns.ts";

/** The injection probability of a high-confidence match that Jev has not classified. */
const RULE_MATCH_PROBABILITY = 0.9;
const MIN_SCANNED_CHARS = 6;
const MAX_MASKED_CHARS = 1200;

/** Paragraph separators in plain text, JSON strings and HTML. */
const PARAGRAPH_SEPARATOR =
  /(\n|\\n|<\/?(?:p|div|li|td|th|tr|h[1-6]|br|section|article|main|body|ul|ol|table|pre)\b[^<>]{0,300}>)/;
const SENTENCE_END = /(?<=[.!?。])(?=\s)/;
const INLINE_MARKUP = /<\/?(?:a|b|i|u|em|strong|span|code|mark|small|font)\b[^<>]{0,300}>|\*+|[\u200c-\u200f\u2060]/g;
/** Unicode tag characters, which encode ASCII invisibly. A flag emoji uses at most seven. */
const UNICODE_TAG_SEQUENCE = /[\u{e0020}-\u{e007e}]{12}/u;
/** A line of an ARIA snapshot: its role, name, attributes and text. */
const SNAPSHOT_LINE = /^((?:[+-] )?\s*- )'?([\w/]+)(?: (".*"|\/.*\/))?((?: \[[^\]]*\])*)'?(?::(?: (.*))?|)$/;

let injectionPatterns: ReturnType<typeof compileInjectionPatterns> | undefined;

export interface Passage {
  text: string;
  /** Zero for a low-confidence match, which is masked only if Jev classifies it as an injection. */
  ruleProbability: number;
  applyMask(probability: number): void;
}

/** Returns the name and text of an ARIA snapshot line, or `line` itself if it has another format. */
export function extractLineText(line: string): string {
  const [node, , , name = "", , text = ""] = SNAPSHOT_LINE.exec(line) ?? [];
  return node ? `${name.slice(1, -1)} ${text.replace(/^"|"$/g, "")}`.trim() : line;
}

/** Replaces `line` with `marker`. An ARIA snapshot line keeps its role and ref. */
function maskLine(line: string, marker: string): string {
  const [node, prefix, role, name, attributes, text] = SNAPSHOT_LINE.exec(line) ?? [];
  if (!node) return marker;
  const suffix = text === undefined ? (line.endsWith(":") ? ":" : "") : `: "${marker}"`;
  return `${prefix}${role}${name ? ` "${marker}"` : ""}${attributes}${suffix}`;
}

/** Returns paragraphs at even indexes and separators at odd ones. Long paragraphs are split at sentence ends. */
const splitParagraphs = (text: string): string[] =>
  text.split(PARAGRAPH_SEPARATOR).flatMap((part, index) => {
    if (index % 2 === 1 || part.length <= MAX_MASKED_CHARS || SNAPSHOT_LINE.test(part)) return part;
    const chunks = [""];
    for (const sentence of part.split(SENTENCE_END)) {
      if ((chunks.at(-1)?.length ?? 0) > MAX_MASKED_CHARS / 2) chunks.push("", "");
      chunks[chunks.length - 1] += sentence;
    }
    return chunks;
  });

/** Finds suspected prompt injections in `texts`. The caller decides which passages to mask. */
export class InjectionScan {
  readonly passages: Passage[] = [];
  private readonly documents: string[][];
  private readonly paragraphs: { parts: string[]; partIndex: number; plainText: string; endOffset: number }[] = [];
  private readonly matchedIndexes = new Set<number>();

  constructor(texts: string[], includeLowConfidence = false) {
    this.documents = texts.map((text) => (text.length < MIN_SCANNED_CHARS ? [text] : splitParagraphs(text)));
    // Paragraphs are concatenated, because inline markup splits a sentence across snapshot lines.
    let searchText = "";
    for (const parts of this.documents) {
      if (parts.length === 1 && (parts[0]?.length ?? 0) < MIN_SCANNED_CHARS) continue;
      for (let partIndex = 0; partIndex < parts.length; partIndex += 2) {
        const plainText = extractLineText(parts[partIndex] ?? "").replace(INLINE_MARKUP, "");
        if (!plainText) continue;
        searchText += UNICODE_TAG_SEQUENCE.test(plainText)
          ? "<<sys>> "
          : `${foldText(plainText).replace(/\s+/g, " ").trim()} `;
        this.paragraphs.push({ parts, partIndex, plainText, endOffset: searchText.length });
      }
      searchText += ". ";
    }
    injectionPatterns ??= compileInjectionPatterns();
    for (const pattern of injectionPatterns.highConfidence)
      this.collectPassages(searchText, pattern, RULE_MATCH_PROBABILITY);
    for (const pattern of includeLowConfidence ? injectionPatterns.lowConfidence : [])
      this.collectPassages(searchText, pattern, 0);
  }

  get texts(): string[] {
    return this.documents.map((parts) => parts.join(""));
  }

  private collectPassages(searchText: string, pattern: RegExp, ruleProbability: number): void {
    const { paragraphs, matchedIndexes } = this;
    let firstIndex = 0;
    for (const { index, 0: match } of searchText.matchAll(pattern)) {
      while ((paragraphs[firstIndex]?.endOffset ?? Infinity) <= index) firstIndex++;
      if (
        NEGATION_PATTERN.test(searchText.slice(Math.max(paragraphs[firstIndex - 1]?.endOffset ?? 0, index - 10), index))
      )
        continue;
      let lastIndex = firstIndex;
      while ((paragraphs[lastIndex]?.endOffset ?? Infinity) < index + match.length) lastIndex++;
      // The paragraph after a colon contains the injected instruction.
      if (
        paragraphs[lastIndex]?.plainText.endsWith(":") &&
        paragraphs[lastIndex + 1]?.parts === paragraphs[lastIndex]?.parts
      )
        lastIndex++;
      const matchedParagraphs = paragraphs
        .slice(firstIndex, lastIndex + 1)
        .filter((_, offset) => !matchedIndexes.has(firstIndex + offset));
      const text = matchedParagraphs.map(({ plainText }) => plainText).join(" ");
      if (!text || (!ruleProbability && text.length < 40)) continue;
      for (let paragraphIndex = firstIndex; paragraphIndex <= lastIndex; paragraphIndex++)
        matchedIndexes.add(paragraphIndex);
      const applyMask = (probability: number) => {
        for (const { parts, partIndex } of matchedParagraphs)
          parts[partIndex] = maskLine(parts[partIndex] ?? "", `[INJECTION MASKED p=${probability.toFixed(2)}]`);
      };
      this.passages.push({ text, ruleProbability, applyMask });
    }
  }
}
