import {
  addUnaccentedVariants,
  createContainsPattern,
  createPrefixPattern,
  GoalText,
  normalizeCharacters,
  normalizeText,
  QUOTE_PLACEHOLDER,
  splitWords,
} from "../../src/text/index.ts";
import { quoteText } from "../../src/util/index.ts";
import { WRITE_INSTRUCTIONS } from "./goal-patterns.ts";
import { type DetectedWrite, WRITE_KINDS, type WriteKind } from "./write-kinds.ts";

const MAX_CLAUSE_CHARS = 200;

/** After one of these phrases, the rest of the clause is a topic or a prohibition, and not an instruction. */
const NON_INSTRUCTION_PREFIX = createContainsPattern(
  "how (?:to|do|can|\\S+ can)|(?:ways?|steps|instructions|options?|able|possible|need|required|allowed) to|whether|if (?:i|you|users?) can|where (?:to|i can)|guide (?:to|on)|do not|don['’]t|never|without",
  "วิธี|คู่มือ|นโยบาย|ขั้นตอน|ห้าม|อย่า(?!ง)|ไม่ต้อง",
  `${addUnaccentedVariants("cách|hướng dẫn|chính sách|làm sao|làm thế nào")}|đừng|không được`,
  "如何|怎么|怎样|不要",
);
/** The same, unless the next verb has a specific object. */
const TOPIC_PREFIX = createContainsPattern("about", "เกี่ยวกับ", "关于");
const SPECIFIC_OBJECT =
  /^\S+ (?:it|them|this|that|the|my|your)\b|\b(?:my|your)\b|^กด|นี้|นั้น|แรก|ของฉัน|ตะกร้า|รถเข็น|[这该此]/;

/** Thai also separates keywords with spaces, so within a search a space alone does not start an instruction. */
const THAI_SEARCH_CLAUSE = /ค้น|เสิร์ช|^หา|คำว่า|ข่าว|เรื่อง/;
const THAI_CONJUNCTION = /(?:และ|[,，、]) ?$/;
const THAI_QUESTION = /อะไร|อย่างไร|ยังไง|เท่าไ|ที่ไหน|เมื่อไ|ทำไม|ใคร|กี่|หรือไม่|หรือเปล่า|ดีไหม|ไหนดี/;
const THAI_LETTER = /[\u0e01-\u0e4e]/;

/** "Use the form to submit…" and "Log in to update…" request the verb after "to". */
const PURPOSE_PREFIX = /^(?:use|log ?in|sign in)\b.{0,100}?(?<!how) to (?!(?:my|your|the) )(?=(.+))/;
/** American punctuation puts a clause's comma or period inside the closing quotation mark. */
const PUNCTUATION_IN_QUOTATION = /(?<=\S)(,|\.(?=. \p{Lu}))(["”])(?= )/gu;

let patternsByKind: [WriteKind, RegExp][] | undefined;

/** Thai has no spaces between words, so a verb can also be the start of another word: จอง (book) and จองหอง (proud). */
function isWordBoundary(text: string, offset: number): boolean {
  if (!THAI_LETTER.test(text[offset - 1] ?? "") || !THAI_LETTER.test(text[offset] ?? "")) return true;
  let wordEnd = 0;
  for (const word of splitWords(text)) {
    wordEnd = text.indexOf(word, wordEnd) + word.length;
    if (wordEnd >= offset) break;
  }
  return wordEnd === offset;
}

function matchInstruction(text: string): WriteKind | undefined {
  patternsByKind ??= WRITE_KINDS.map((kind) => [kind, createPrefixPattern(...WRITE_INSTRUCTIONS[kind])]);
  return patternsByKind.find(([, pattern]) => {
    const match = pattern.exec(text);
    return match && isWordBoundary(text, match[0].length);
  })?.[0];
}

function classifyClause(clause: string): WriteKind | undefined {
  const text = normalizeText(clause.slice(0, MAX_CLAUSE_CHARS)).replace(QUOTE_PLACEHOLDER, "\ue000");
  if (THAI_QUESTION.test(text.split(/ |และ/)[0] ?? "")) return undefined;
  const purpose = PURPOSE_PREFIX.exec(text)?.[1];
  return matchInstruction(text) ?? (purpose ? matchInstruction(purpose) : undefined);
}

/** Returns the first write that a clause of `goal` requests. */
export function detectWriteInGoal(goal: string): DetectedWrite | undefined {
  const goalText = new GoalText(normalizeCharacters(goal).replace(PUNCTUATION_IN_QUOTATION, "$2$1"));
  const followsConjunction = (remainder: string) => {
    const offset = goalText.masked.lastIndexOf(remainder);
    return THAI_CONJUNCTION.test(goalText.masked.slice(Math.max(0, offset - 4), offset));
  };
  const clauses = goalText.splitClauses((remainder, precedingText) => {
    if (classifyClause(remainder) === undefined || NON_INSTRUCTION_PREFIX.test(precedingText)) return false;
    const isTopic =
      TOPIC_PREFIX.test(precedingText) || (THAI_SEARCH_CLAUSE.test(precedingText) && !followsConjunction(remainder));
    return !isTopic || SPECIFIC_OBJECT.test(normalizeText(remainder));
  });
  for (const clause of clauses) {
    const kind = classifyClause(clause);
    if (kind) return { kind, evidence: `it contains ${quoteText(goalText.restore(clause))}` };
  }
  return undefined;
}
