import {
  createContainsPattern,
  createPrefixPattern,
  extractSearchSubject,
  findWordMatches,
  type GoalText,
  QUOTE_PLACEHOLDER,
  splitWords,
} from "../../src/text/index.ts";

const MAX_QUERY_WORDS = 7;
/** Thai and Vietnamese words are often two segments long. */
const MAX_QUERY_SYLLABLES = 12;

/** Starts a condition that a search field does not evaluate, or a further instruction. */
const QUALIFIER = new RegExp(
  `${
    createContainsPattern(
      "(?:under|over|below|above|between|within|around|from|for|up to|at|with)(?= (?:an? |the )?(?:\\p{Sc}|\\d(?!\\d{3}\\b(?! ?(?:baht|dollars|usd|thb|vnd|euros?)))))|(?:under|below|above|over|between)(?= \\d)|(?:\\p{L}+ )?than|at (?:least|most)",
      "(?<=\\S )(?:that|which|whose|who|where|when|if|so|but|using|via|by using|to (?:find|see|get|check|learn|view|know|identify|locate|compare)|in order|only|excluding|except|without|including|with(?= (?:an?|the|at|no|free|more|less) )|(?:in|on|from|within|during|under|at|across|over|for|near|by)(?= (?:the|this|these|that|my|your|its|their|each|every|last|next|past|me|stock|sale)\\b))",
      "(?<=\\S )(?:sort(?:ed|ing)?|filter(?:ed|ing) |ordered|ranked|priced|rated|published|posted|released|updated|located|listed|available|related|containing|mentioning|offering|featuring|costing|having|departing|arriving|starting|between)|(?:focused|dedicated|featured)(?= (?:on|to|in)|$)",
      "(?:ที่)?(?:มี)?(?:ราคา)?(?:ไม่เกิน|ต่ำกว่า|สูงกว่า|น้อยกว่า|มากกว่า|ถูกกว่า|แพงกว่า|ระหว่าง(?= ?\\d)|ตั้งแต่)|(?:ราคา|งบ)(?= ?\\d)|(?<=\\S ?)(?:ที่(?!พัก|นอน|ดิน|เที่ยว|จอด|นั่ง|อยู่|ว่าการ)|ซึ่ง|เพื่อ|โดย|แต่|เฉพาะ|ยกเว้น|พร้อม(?=บอก|ทั้ง|ราคา)|ว่า)|(?:ราคา)?(?:ถูก|แพง|ดี|ต่ำ|สูง|ใหม่)(?:ที่)?สุด",
      "(?:có )?(?:giá )?(?:dưới|trên|từ|khoảng|không quá|duoi|tren|(?:rẻ|thấp|cao|ít|nhiều) hơn)(?= ?\\d)|(?<=\\S )(?:mà|để|nhưng|có(?= (?:giá|đánh giá))|(?:có )?(?:giá )?(?!thống|duy|hợp|chủ)\\p{L}+ (?:nhất|nhat))",
      "\\d+元?以[下上内]|[低高少多]于|最(?!新)",
    ).source
  }|[,，:(?<>=]|(?<=\\S )[\\ue000-\\uefff]`,
  "giu",
);
const CONJUNCTION = new RegExp(createContainsPattern("and|or", "และ|หรือ", "và|va|hoặc", "并且?").source, "giu");
/** The phrase describes what to look for, and is not itself a query. */
const DESCRIPTION = createPrefixPattern(
  "(?:the )?(?:cheapest|lowest|highest|best|top|most|least|first|last|newest|latest|oldest|nearest|closest|current|\\p{L}+-rated)|all|any|every|each|some|several|me|my|your|its?|them|their|this|these|through|within|using|by|on|in|at|whether|what|which|who|when|where|why|how (?:many|much)|(?:the )?(?:price|number|list|name|total)s? of|an? (?:specific|particular|list)|(?:two|three|four|five|ten|\\d{1,2})(?= \\p{L}+s\\b)",
  "(?:find|search|list|show|get|give|describe|provide|extract|tell|compare|locate|identify|check)(?= (?:an?|the|all|my|me|each|for) )|featuring|detailing|containing|regarding",
  "ว่า|ทุก|ให้",
  "xem|tất cả|các|những",
);
const QUESTION_OR_TOTAL = createContainsPattern("อะไร|เท่าไ[หร]+่?|กี่|ไหน|ไหม|ทั้งหมด", "bao nhiêu|nào|gì", "什么|多少|哪");
const NEWS_QUERY =
  /^(?:the )?(?:latest|recent|today's) news (?:about|on) (.+)$|^(?:the )?(?:latest|recent) (.+) news$|^ข่าว ?(.+?) ?(?:ล่าสุด|วันนี้)$|^tin(?: tức)? (?:về )?(.+) (?:mới nhất|hôm nay)$/iu;

export interface ParsedQuery {
  /** The texts to type, in order of preference. Empty if no part of the phrase is certainly a query. */
  queries: string[];
  /** The words that the queries do not cover. */
  remainder?: string;
  /** A conjunction may be part of the query, or start another instruction. */
  isAmbiguous?: boolean;
}

/** In "Gone with the Wind" and "Pride and Prejudice", the function words belong to a name. */
const isInsideName = (phrase: string, { index, 0: word }: RegExpExecArray) =>
  /^\p{L}/u.test(word) &&
  /\p{Lu}\S* $/u.test(phrase.slice(0, index)) &&
  /^ (?:the )?\p{Lu}\p{Ll}/u.test(phrase.slice(index + word.length));

/** Whether `phrase` is a short noun phrase, as opposed to a description or an instruction. */
export function isLiteralText(phrase: string): boolean {
  const maxWords = /^[ -~]*$/.test(phrase) ? MAX_QUERY_WORDS : MAX_QUERY_SYLLABLES;
  const isName = /^\p{Lu}\S* \p{Lu}/u.test(phrase);
  const isDescription = findWordMatches(phrase, DESCRIPTION).length > 0 && !isName;
  return (
    phrase !== "" &&
    splitWords(phrase).length <= maxWords &&
    !isDescription &&
    !findWordMatches(phrase, QUESTION_OR_TOTAL)[0]
  );
}

/** Divides the object of a search verb into the text to type and the words that no search satisfies. */
export function parseSearchQuery(phrase: string, goalText: GoalText): ParsedQuery {
  const quoteIndex = phrase.search(QUOTE_PLACEHOLDER);
  if (quoteIndex >= 0) {
    const prefix = phrase
      .slice(0, quoteIndex)
      .replace(
        /^(?:the |an? )?(?:exact )?(?:key ?words?|terms?|query|phrase|word|text|product|item)\b|^(?:the|an?) $|^(?:คำว่า|từ khóa|关键词)/iu,
        "",
      );
    const suffix = phrase.slice(quoteIndex + 1).replace(/^\W*(?:module|page|article)?$/i, "");
    const hasOtherWords = splitWords(`${prefix} ${suffix}`).length > 0 || suffix.search(QUOTE_PLACEHOLDER) >= 0;
    const remainder = hasOtherWords ? goalText.restore(prefix.trim() ? phrase : suffix) : undefined;
    return { queries: [goalText.restore(phrase.charAt(quoteIndex))].filter(Boolean), remainder };
  }
  const topic = NEWS_QUERY.exec(phrase)?.slice(1).find(Boolean);
  const topicQuery = topic ? parseSearchQuery(topic, goalText) : undefined;
  if (topicQuery?.queries[0] && !topicQuery.remainder)
    return { ...topicQuery, queries: [phrase.replace(/^the /i, ""), ...topicQuery.queries] };

  const conjunctions = findWordMatches(phrase, CONJUNCTION).filter((match) => !isInsideName(phrase, match));
  // One word after "and" is a noun far more often than it is a whole instruction.
  const clauseStarts = conjunctions.filter(
    ({ index, 0: word }) => splitWords(phrase.slice(index + word.length)).length > 1,
  );
  const qualifiers = findWordMatches(phrase, QUALIFIER).filter((match) => !isInsideName(phrase, match));
  const end = Math.min(phrase.length, ...[...qualifiers, ...clauseStarts].map(({ index }) => index));
  const query = extractSearchSubject(phrase.slice(0, end).trim())
    .trim()
    .replace(/^(?:an?|the) (?=\p{Ll})/u, "");
  if (!isLiteralText(query)) return { queries: [] };
  const remainder = phrase.slice(end).replace(/^[\s,，:]+/, "") || undefined;
  return { queries: [query], remainder, isAmbiguous: conjunctions.some(({ index }) => index <= end) || undefined };
}
