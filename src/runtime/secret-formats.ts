/** Finds secrets that a page prints: API tokens, 2FA seeds and card numbers. Each pattern is linear in the text. */
import { isLikelyGenerated } from "./secret-names.ts";
import type { TextRange } from "./secret-values.ts";

/** The part of Secretlint's rule interface that its scanners use. */
interface SecretlintRule {
  meta: { type: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: TextRange }): void },
    options: object,
  ): { file(source: { content: string }): void };
}

const MIN_SECRET_CHARS = 13;
const MAX_TOKEN_CHARS = 2000;
const MAX_LABEL_DISTANCE = 160;
const MAX_IDENTIFIER_LABEL_DISTANCE = 40;

/** Every secret has one of these, and most lines have none. */
const CANDIDATE = /[\w+-]{16}|\d{4}\D?\d{4}|[A-Za-z][2-7]|[2-7][A-Za-z]/g;
const TOKEN_RUN = /(?<![\w.-])[\w.-]{16,}/g;
const VENDOR_PREFIX =
  /(?:^|[.-])(?:[A-Za-z]\w{1,9}[_.-][\w.-]{0,40}?[A-Za-z\d]{16}|dapi|(?:glpat|figd|dckr|hv[sbr])[_.-])/;
/** Formats that Secretlint's preset lacks: AWS key ids, Google, Meta, Telegram, webhooks, PyPI and `sk-` keys. */
const OTHER_TOKEN_FORMAT =
  /(?<![\w-])(?:A[KS]IA[A-Z\d]{16}|AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30,}|EAA[A-Za-z\d]{60,}|(?:bot)?\d{8,10}:AA[\w-]{33}|whsec_\w{24,}|pypi-AgE[\w-]{50,}|sk-(?:(?:ant|proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z\d]{32,}))(?![\w-])|(?<=hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]{30,}/g;
const PRIVATE_KEY =
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----\s{0,4})[A-Za-z\d+/=][A-Za-z\d+/=\s\\]{40,}/g;

/** A value that is not part of a URL, a path or a file name. */
const STANDALONE_VALUE = /(?<=^|[\s"'`:=>(：*])[\w+-][\w+/-]{19,}={0,2}(?![\w+/-]|\.\w)/g;
const TOKEN_LABEL =
  /\b(?:(?:new|your|api|access|auth|personal|bot|refresh)[ _-]tokens?|(?:api|secret|access|private)[ _-]?keys?|(?:client|app|api|webhook|signing)[ _-]?secret)\b|(?:token|secret)["']? ?[:=]|โทเ[คก]็?น|คีย์ลับ|mã (?:truy cập|thông báo)|kh(?:óa|oá) (?:api|bí mật)|令牌|密钥|密鑰/gi;
const PUBLIC_VALUE_LABEL = /\b(?:commit|sha\d*|md5|hash|checksum|digest|fingerprint|revision|parent|public|id)\b/i;

const BASE32_VALUE =
  /(?<=^|[\s"'`:=>(：*])(?:[A-Z2-7]{16,}|[a-z2-7]{16,}|[A-Z2-7]{4}(?:[ -][A-Z2-7]{4}){3,}|[a-z2-7]{4}(?:[ -][a-z2-7]{4}){3,})(?![\w/-]|\.\w)/g;
const SEED_LABEL =
  /\b(?:2fa|mfa|t?otp|two[- ](?:factor|step)|2-step|authenticator|secret|seed|(?:setup|this|the) key|manual(?:ly)?|qr code)\b|\bkey:|สอง(?:ขั้นตอน|ปัจจัย|ชั้น)|คีย์|รหัสลับ|xác (?:thực|minh)|bí mật|密钥|密鑰|验证器|两步|双重/i;

/** Not part of a URL, a decimal number or a longer sequence of groups. */
const CARD_NUMBER =
  /(?<![\w/=%+-]|\d\.)(?:\d{13,19}|(?<!\b\d{4} )\d{4}([ \u00a0-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?! \d{4}\b))(?![\w/-]|\.\d)/g;
const CARD_LABEL =
  /\b(?:cards?|visa|master ?card|amex|jcb|unionpay|credit|debit|pan|paid with)\b|บัตร|thẻ|卡|カード|카드|karte|tarjeta|cart(?:e|ão)/gi;
const IDENTIFIER_LABEL =
  /\b(?:orders?|tracking|parcel|shipment|invoice|receipt|ref(?:erence)?|transaction|booking|ticket|serial|imei|isbn|ean|gtin|upc|barcode|sku|item|product|model|part|id|uid)\b|คำสั่งซื้อ|ออเดอร์|พัสดุ|อ้างอิง|สินค้า|đơn|sản phẩm|giao dịch|订单|单号|编号|货号/gi;

let scanWithSecretlint: ((content: string) => TextRange[]) | undefined;

/** Calls the rules directly: Secretlint's engine is asynchronous, and obeys disabling comments in the scanned text. */
function loadSecretlint(): (content: string) => TextRange[] {
  const { rules }: { rules: SecretlintRule[] } = require("@secretlint/secretlint-rule-preset-recommend");
  const ranges: TextRange[] = [];
  const context = { createTranslator: () => () => {}, report: ({ range }: { range: TextRange }) => ranges.push(range) };
  const scanners = rules.filter(({ meta }) => meta.type === "scanner").map((rule) => rule.create(context, {}));
  return (content) => {
    for (const scanner of scanners) scanner.file({ content });
    return ranges.splice(0);
  };
}

/** A substring and its offset in the whole text. */
interface Span {
  index: number;
  value: string;
}

function findCandidateLines(text: string): Span[] {
  const lines: Span[] = [];
  CANDIDATE.lastIndex = 0;
  while (CANDIDATE.test(text)) {
    const index = text.lastIndexOf("\n", CANDIDATE.lastIndex - 1) + 1;
    const lineEnd = text.indexOf("\n", CANDIDATE.lastIndex);
    CANDIDATE.lastIndex = lineEnd < 0 ? text.length : lineEnd;
    lines.push({ index, value: text.slice(index, CANDIDATE.lastIndex) });
  }
  return lines;
}

function findSpans(lines: Span[], pattern: RegExp): Span[] {
  const spans: Span[] = [];
  // `matchAll` would copy the pattern for each line.
  for (const line of lines)
    for (let match = pattern.exec(line.value); match; match = pattern.exec(line.value))
      spans.push({ index: line.index + match.index, value: match[0] });
  return spans;
}

const toRange = ({ index, value }: Span): TextRange => [index, index + value.length];
const getPrecedingText = (text: string, index: number, maxChars: number) =>
  text.slice(Math.max(0, index - maxChars), index);
const findLastMatch = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].at(-1);

function* findVendorTokens(text: string, lines: Span[]): Generator<TextRange> {
  for (const { index, value } of findSpans(lines, TOKEN_RUN)) {
    const candidate = value.slice(0, MAX_TOKEN_CHARS);
    if (!VENDOR_PREFIX.test(candidate)) continue;
    scanWithSecretlint ??= loadSecretlint();
    for (const [start, end] of scanWithSecretlint(candidate)) yield [index + start, index + end];
  }
  yield* findSpans(lines, OTHER_TOKEN_FORMAT).map(toRange);
  if (text.includes("PRIVATE KEY")) yield* findSpans([{ index: 0, value: text }], PRIVATE_KEY).map(toRange);
}

/** A token without a vendor prefix looks like a commit hash, so only the label before it identifies it. */
function isLabeledToken(text: string, { index, value }: Span): boolean {
  if (!isLikelyGenerated(value)) return false;
  const precedingText = getPrecedingText(text, index, MAX_LABEL_DISTANCE);
  // A parameter's name decides for its value.
  if (/[?&][\w.-]+=$/.test(precedingText)) return false;
  const label = findLastMatch(precedingText, TOKEN_LABEL);
  return label !== undefined && !PUBLIC_VALUE_LABEL.test(precedingText.slice(label.index));
}

function isTotpSeed(text: string, { index, value }: Span): boolean {
  const seed = value.replace(/[ -]/g, "");
  // Words and numbers use the same characters. A seed mixes letters with digits, or is one long upper-case run.
  const mixedCount = value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0;
  if (mixedCount === 0 && !/^(?:[A-Z]{16}|[A-Z]{26}|[A-Z]{32})$/.test(value)) return false;
  const precedingText = getPrecedingText(text, index, MAX_LABEL_DISTANCE);
  if (SEED_LABEL.test(precedingText)) return true;
  const hasSeedForm = seed.length >= 26 && mixedCount >= 2 && /[G-Z]/.test(seed);
  return hasSeedForm && !/\S[:=]$/.test(precedingText);
}

/** One in ten order numbers passes the Luhn check, so the nearest label decides. */
function* findCardNumbers(text: string, lines: Span[]): Generator<TextRange> {
  let hasOnlyIdentifierLabels: boolean | undefined;
  for (const span of findSpans(lines, CARD_NUMBER)) {
    const { index, value } = span;
    const validator: typeof import("card-validator") = require("card-validator");
    const { isValid, card } = validator.number(value, { luhnValidateUnionPay: true });
    if (!isValid) continue;
    const precedingText = getPrecedingText(text, index, MAX_IDENTIFIER_LABEL_DISTANCE);
    const [cardOffset = -1, identifierOffset = -1] = [CARD_LABEL, IDENTIFIER_LABEL].map(
      (pattern) => findLastMatch(precedingText, pattern)?.index,
    );
    // A label that already has its own number, as in "Order 123", does not describe this one.
    const isIdentifier = identifierOffset > cardOffset && !/\d/.test(precedingText.slice(identifierOffset));
    if (isIdentifier) continue;
    // In a list or a table, the label is a distant heading.
    hasOnlyIdentifierLabels ??= text.search(IDENTIFIER_LABEL) >= 0 && text.search(CARD_LABEL) < 0;
    const hasUsualForm = value.length <= 16 && value.length >= 15 && card?.type !== "maestro";
    if (cardOffset >= 0 || /\D/.test(value) || (hasUsualForm && !hasOnlyIdentifierLabels)) yield toRange(span);
  }
}

export interface PrintedSecrets {
  ranges: TextRange[];
  /** Values that only their label identifies. A later excerpt may contain them without it. */
  labeledValues: string[];
}

export function findPrintedSecrets(text: string): PrintedSecrets | undefined {
  const lines = text.length < MIN_SECRET_CHARS ? [] : findCandidateLines(text);
  if (lines.length === 0) return undefined;
  const labeledSpans = [
    ...findSpans(lines, STANDALONE_VALUE).filter((span) => isLabeledToken(text, span)),
    ...findSpans(lines, BASE32_VALUE).filter((span) => isTotpSeed(text, span)),
  ];
  return {
    ranges: [...findVendorTokens(text, lines), ...findCardNumbers(text, lines), ...labeledSpans.map(toRange)],
    labeledValues: labeledSpans.map(({ value }) => value).filter(({ length }) => length <= MAX_TOKEN_CHARS),
  };
}
