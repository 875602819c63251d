import { addUnaccentedVariants, createPrefixPattern, joinAlternatives } from "./patterns.ts";
import { findWordMatches } from "./words.ts";

const QUOTED =
  /"([^"]*)"|“([^”]*)”|「([^」]*)」|『([^』]*)』|«([^»]*)»|《([^》]*)》|`([^`]*)`|(?<![A-Za-z\d])['‘](.+?)['’](?![A-Za-z\d])/g;
const FIRST_PLACEHOLDER_CODE = 0xe000;
export const QUOTE_PLACEHOLDER = /[\ue000-\uefff]/g;

const SEQUENCE_WORD = joinAlternatives(
  "(?:and )?(?:then|after that|afterwards|from there|finally)",
  "(?:และ|หลัง)?จากนั้น|แล้ว(?:ก็|จึง|ค่อย)?|ต่อด้วย",
  "(?:và )?(?:sau đó|rồi|(?<=(?:^|[,.] ?|và ))(?:tiếp theo|cuối cùng))(?= \\S)",
  "然后|接着|之后",
);
const DEFINITE_BOUNDARY = new RegExp(
  `[;；。\\n→]| -?> |(?<!\\b(?:\\d+|[a-z]|vs|mrs?|dr|no|st))[.!] (?=\\S)|(?:[,，] ?)?${SEQUENCE_WORD}[,，]?`,
  "giu",
);
/** Without accents these are also words of other languages, such as "ROI". */
const UNACCENTED_SEQUENCE_WORD = /,? (?:va )?(?:sau do|roi|(?<=, |va )(?:tiep theo|cuoi cung))(?= \S)/g;
const VIETNAMESE_START = createPrefixPattern(
  addUnaccentedVariants(
    "hãy|vui lòng|làm ơn|giúp|tìm|tra cứu|mở|vào|đi|đến|tới|chuyển|truy cập|xem|đọc|nhập|điền|bấm|nhấn|chọn|tích|đánh dấu|bỏ|cuộn|sắp xếp|lọc|đăng|đóng|đặt|đổi|quay lại|gửi|thích|mua|thêm|xóa|viết|bình luận|chia sẻ|theo dõi",
  ),
);
const POSSIBLE_BOUNDARY = new RegExp(
  `(?:[,，、] ?)?${joinAlternatives("and|và|va|roi|sau do|และ|并且?|再")} ?|[,，、] ?| (?=[\\u0e00-\\u0e7f]|(?:hit|press|click) submit\\W*$)`,
  "giu",
);
const POLITE_PREFIX = createPrefixPattern(
  "please|kindly|now|first(?:ly)?(?=,| [a-z]+ )|next(?=,)|also|just|and|(?:can|could|would) you|i (?:want|need|would like)(?: you)? to|help me(?: to)?|try to|go and|\\d+[.)](?= )",
  "ช่วย|กรุณา|โปรด|ให้|ลอง",
  addUnaccentedVariants("hãy|vui lòng|làm ơn|giúp (?:tôi|mình)"),
  "请|帮我|先",
);
const POLITE_SUFFIX =
  /(?:\bplease|\bfor me|(?<=\bsubmit\W?) (?:when|once) (?:you are |you're )?(?:done|finished)|ให้(?:หน่อย|ที|ด้วย)|หน่อย|นะครับ|นะคะ|นะ|ครับ|ค่ะ|คะ|giúp (?:tôi|mình)|nhé|吧)$/iu;

export const SEARCH_VERBS = [
  "(?:do|run|perform) a search(?: for| on)?|use (?:the )?(?:\\p{L}+ )?search(?: box| bar| field)? to (?:find|look up|look for|search for)|search(?: (?:on |in |within )?(?:(?:the|this) (?:\\S+ ){1,3}?|(?:my|our) \\S+ |(?:\\S+ )?(?:docs|documentation|site|wiki|issues|tickets|bookmarks|posts|pages|articles|files|messages|records) )?for)?|look ?up|google",
  "ค้นหา(?:คำว่า)?|ค้น(?:คำว่า)?|เสิร์ช",
  addUnaccentedVariants("tìm kiếm(?: từ khóa)?|tra cứu"),
  "搜索|搜一下|搜寻|查询|搜尋",
];

const SUBJECT_WITH_CATEGORY =
  /^the (.+) (?:module|package|function|class|page|article)$|^(?:info(?:rmation)? (?:about|on) |(?:ข้อมูล|เรื่อง)?(?:เกี่ยวกับ|คำว่า) ?|t[ừu] kh[óo]a |th[ôo]ng tin v[ềe] |โมดูล|มอดูล|ฟังก์ชัน|m[ôo][- ]?[đd]un |module |hàm |th[ưu] vi[ệe]n )(.+)$|^(.+?)(?:模块|函数)$/iu;

/** Removes a category word: "the json module" becomes "json". */
export const extractSearchSubject = (phrase: string): string =>
  SUBJECT_WITH_CATEGORY.exec(phrase)?.slice(1).find(Boolean) ?? phrase;

function stripPoliteness(clause: string): string {
  const text = clause.replace(/^[\s,，]+|[\s,，.。!！]+$/g, "");
  const [prefix] = findWordMatches(text, POLITE_PREFIX);
  if (prefix) return stripPoliteness(text.slice(prefix[0].length));
  const [suffix] = findWordMatches(text, POLITE_SUFFIX);
  return suffix ? stripPoliteness(text.slice(0, suffix.index)) : text;
}

function splitAtWords(text: string, separator: RegExp): string[] {
  const matches = findWordMatches(text, separator);
  const starts = [0, ...matches.map((match) => match.index + match[0].length)];
  return starts.map((start, index) => text.slice(start, matches[index]?.index));
}

/** A goal with each quotation replaced by a placeholder character, so that quoted words are never parsed. */
export class GoalText {
  readonly quotes: string[] = [];
  readonly masked: string;
  /** Only then are words without accents read as Vietnamese. */
  readonly isVietnamese: boolean;

  constructor(goal: string) {
    this.masked = goal
      .replace(QUOTE_PLACEHOLDER, "")
      .replace(QUOTED, (_, ...groups: (string | undefined)[]) => {
        this.quotes.push(groups.find((group) => group !== undefined) ?? "");
        return String.fromCharCode(FIRST_PLACEHOLDER_CODE + this.quotes.length - 1);
      })
      .normalize("NFC")
      .replace(/[^\S\n]+/g, " ");
    this.isVietnamese = VIETNAMESE_START.test(this.masked.replace(/^[^\p{L}]+/u, ""));
  }

  /** Replaces the placeholders with the original quotations. */
  restore(text: string): string {
    return text
      .trim()
      .replace(
        QUOTE_PLACEHOLDER,
        (placeholder) => this.quotes[placeholder.charCodeAt(0) - FIRST_PLACEHOLDER_CODE] ?? "",
      );
  }

  /** "And" and commas also occur inside names, so they end a clause only where `startsClause` is true. */
  splitClauses(startsClause: (rest: string, clauseSoFar: string) => boolean): string[] {
    const isUnaccented = this.isVietnamese && !/[\u00c0-\u1ef9](?<![\u0e00-\u0e7f])/.test(this.masked);
    const text = isUnaccented ? this.masked.replace(UNACCENTED_SEQUENCE_WORD, ";") : this.masked;
    return splitAtWords(text, DEFINITE_BOUNDARY).flatMap((sentence) => {
      const clauses: string[] = [];
      let start = 0;
      for (const { index, 0: separator } of findWordMatches(sentence, POSSIBLE_BOUNDARY)) {
        if (/\b(?:ROI|VA)\b/.test(separator) && !this.isVietnamese) continue;
        const rest = sentence.slice(index + separator.length, index + separator.length + 200);
        if (!startsClause(stripPoliteness(rest), sentence.slice(start, index))) continue;
        clauses.push(sentence.slice(start, index));
        start = index + separator.length;
      }
      return [...clauses, sentence.slice(start)].map(stripPoliteness).filter(Boolean);
    });
  }
}
