import type { Control, Observation, ObservePage, ResolvedAction } from "../../src/core/index.ts";
import { createClickAction, createNavigateAction, MASK } from "../../src/runtime/index.ts";
import {
  addUnaccentedVariants,
  createContainsPattern,
  createExactPattern,
  normalizeText,
  splitIdentifier,
} from "../../src/text/index.ts";
import { removeFragment } from "../../src/util/index.ts";

const MAX_CONTROLS = 2000;
const MIN_SCORE = 3;
const MAX_LABEL_CHARS = 40;
const NEXT_WORDS = [
  "next",
  "ถัดไป|ต่อไป",
  addUnaccentedVariants("tiếp theo|kế tiếp|trang (?:sau|tiếp|kế)"),
  "下一?[页頁]|[后後]一?[页頁]|次へ|次の|다음|siguientes?|seguintes?|pr[óo]xim[ao]s?|suivante?s?|weiter|nächste[nr]?|vorwärts|successiv[aoei]|avanti|volgende|nästa|neste|næste|seuraava|następn[ay]|dalej|další|ďalšia|következő|următoare?a?|sonraki|ileri|επόμενη|след(?:ующ\\p{L}+)?|далее|дальше|впер[её]д|наступна|далі|berikut(?:nya)?|selanjutnya|seterusnya|التالي[ة]?|הבא|بعدی|अगला",
].join("|");
const PAGE_WORDS =
  "pages?|p[aá]gina|seite|sida|strona|sayfa|halaman|страница|сторінка|ページ|페이지|الصفحة|หน้า|trang|results|posts|entries|items|products";
const NEXT_LABEL = createExactPattern(
  `(?:go to |ไป(?:ที่|ยัง)?|đến )?(?:the )?(?:(?:${PAGE_WORDS}) ?)?(?:${NEXT_WORDS})(?: ?(?:\\d+件?|${PAGE_WORDS})へ?){0,2}`,
  "older(?: \\p{L}+)?|ältere(?: \\p{L}+)?|(?:entradas|articles|postagens) (?:más |plus |mais )?(?:antigu?[ao]s|anciens)|(?:โพสต์|บทความ|เรื่อง)?(?:ที่)?เก่ากว่า",
  addUnaccentedVariants("sau|tiếp|kế|(?:bài (?:viết |đăng )?)?cũ hơn"),
);
const NEXT_WORD = createContainsPattern(NEXT_WORDS);
const MORE_LABEL = createExactPattern(
  "load (?:\\d+ )?(?:more|older|next)(?: \\p{L}+){0,2}(?: \\d+)?|show (?:\\d+ )?more(?: \\p{L}+){0,2}|(?:(?:see|view) )?more (?:results|posts|items|products|stories|articles|comments|reviews)",
  "(?:โหลด|แสดง)\\p{L}[\\p{L}\\p{M}]*เพิ่ม(?:เติม)?|(?:โหลด|แสดง)เพิ่ม(?:เติม)?",
  addUnaccentedVariants("(?:tải|hiển thị) thêm(?: [\\p{L}\\d]+){0,3}"),
  "加载更多|もっと見る|더 ?보기|(?:mehr|weitere)(?: \\p{L}+)? (?:laden|anzeigen)|(?:cargar|carregar|mostrar) m[aá]i?s|(?:charger|afficher) plus|показать ещ[её]|muat lebih banyak",
);
/** These also expand one post or open a section, so they count only directly after a list. */
const AMBIGUOUS_MORE_LABEL = createExactPattern(
  "(?:(?:see|view) (?:\\d+ )?)?more(?: \\p{L}+){0,2}",
  "(?:ดู[\\p{L}\\p{M}]*)?เพิ่มเติม",
  addUnaccentedVariants("xem thêm(?: [\\p{L}\\d]+){0,3}"),
  "查看更多|更多|ver m[aá]i?s|voir plus|lihat (?:lebih banyak|lainnya)",
);
const OTHER_PAGE_LABEL = createContainsPattern(
  "prev(?:ious)?|last|first|newer|back",
  "ก่อนหน้า|สุดท้าย|หน้าแรก",
  "trước|cuối|đầu",
  "上一|[末尾首][页頁]|前へ|最後|letzte|derni[eè]re?|[uú]ltim[ao]|последняя",
);
/** These lead to another document, not to more of this list. */
const OTHER_DOCUMENT_LABEL = createContainsPattern(
  "(?:next|older) (?:post|article|story|entry|topic|thread|product|item|photo|image|video|slide|month|year|week|day|step)",
  "(?:บทความ|โพสต์|เรื่อง|ข่าว|กระทู้)(?:ถัดไป|ต่อไป)",
  "bài (?:viết )?(?:tiếp|kế|sau)",
);
const PAGER_MARKUP =
  /\b(?:\w*pagina\w*|\w*pager|\w*paging|\w*pagenav\w*|page (?:numbers?|links?|item|nav\w*|list|bar)|pages|phan trang)\b/;
const OTHER_WIDGET_MARKUP =
  /\b(?:carousel|\w*slides?|\w*slider|slideshow|swiper|slick|owl|bx|flex (?:direction|next)|lightbox|calendar|datepicker|month|player|wizard|instagram|post navigation)\b/;
const PAGE_NUMBER =
  /(?:[?&;](?:p|pg|pn|\w*page[ds]?|pagina|seite|trang|page_?(?:no|nr|num\w*|index))=|[/_-](?:page|pagina|seite|trang|p)[/_-]?)(\d{1,5})(?![\d-])/i;
/** WordPress numbers its posts so. */
const POST_ID = /\/\?p=\d+$/;
const OFFSET = /[?&;](?:\w*offset|start\w*|from|skip|first)=(\d+)/i;

const getWords = ({ name }: Control) =>
  normalizeText(name)
    .replace(/[^\p{L}\p{M}\p{N} ]/gu, " ")
    .replace(/ +/g, " ")
    .trim();
const getLabelNumber = (control: Control) =>
  Number(/^(?:(?:go to )?(?:page|หน้า(?:ที่)?|trang) ?)?(\d{1,5})$/.exec(getWords(control))?.[1]);
const getUrlNumber = (url: string) => Number(PAGE_NUMBER.exec(url)?.[1]);
const isLink = ({ href = "" }: Control, pageUrl: string) =>
  /^https?:/.test(href) && removeFragment(href) !== removeFragment(pageUrl);

/** Whether the control adds records to the list, instead of replacing them. */
export const isLoadMoreControl = (control: Control): boolean =>
  control.name.length <= MAX_LABEL_CHARS &&
  (MORE_LABEL.test(getWords(control)) || AMBIGUOUS_MORE_LABEL.test(getWords(control)));

/** Runs of adjacent controls whose labels are increasing numbers. */
function listNumberRuns(controls: Control[]): Control[][] {
  const runs: Control[][] = [];
  let previous = { number: Infinity, index: 0 };
  for (const [index, control] of controls.entries()) {
    const number = control.traits.field || control.name.length > MAX_LABEL_CHARS ? Number.NaN : getLabelNumber(control);
    if (Number.isNaN(number)) continue;
    if (number > previous.number && index - previous.index <= 2) runs.at(-1)?.push(control);
    else runs.push([control]);
    previous = { number, index };
  }
  return runs;
}

/** The number of the current page: marked in the pager, missing from its links, or stated by the URL. */
function findCurrentNumber(run: Control[], pageUrl: string): number | undefined {
  const isMarked = ({ selected, pressed, current, disabled, href, traits }: Control) =>
    current ||
    selected ||
    pressed ||
    disabled ||
    href === removeFragment(pageUrl) ||
    /(?<!not )\b(?:active|current\w*|selected)\b/.test(
      splitIdentifier(`${traits.hints} ${traits.ancestorLabels.split(" ", 2).join(" ")}`),
    );
  const marked = run.filter(isMarked);
  if (marked[0] && marked.length === 1) return getLabelNumber(marked[0]);
  const numbers = run.map(getLabelNumber);
  const gap = numbers.find((number, index) => numbers[index + 1] === number + 2);
  // A page may have the pagers of several lists, and its URL has the number of one.
  const getPrefix = (url: string) => url.slice(0, PAGE_NUMBER.exec(url)?.index).replace(/[?&;].*/, "");
  const isOwnPager = run.some(
    (control) => !isLink(control, pageUrl) || getPrefix(control.href ?? "") === getPrefix(pageUrl),
  );
  const urlNumber = isOwnPager ? getUrlNumber(pageUrl) : Number.NaN;
  if (gap !== undefined && !(numbers.includes(urlNumber + 1) && !numbers.includes(urlNumber))) return gap + 1;
  if (numbers[0] === 2 && !(urlNumber > 1)) return 1;
  if (urlNumber > 0) return urlNumber;
  // Without a URL that tells, "2" of an unmarked pager may be an earlier page.
  return numbers[0] === 1 &&
    run.every((control) => isLink(control, pageUrl)) &&
    !OFFSET.test(pageUrl) &&
    numbers.length > 2 &&
    run.some(({ href = "" }) => removeFragment(href).startsWith(removeFragment(pageUrl)))
    ? 1
    : undefined;
}

/** Scores the controls that have the number of the next page. */
function scoreNumbers(controls: Control[], pageUrl: string): Map<Control, number> {
  const scores = new Map<Control, number>();
  for (const run of listNumberRuns(controls)) {
    const current = findCurrentNumber(run, pageUrl);
    const next = run.find((control) => current !== undefined && getLabelNumber(control) === current + 1);
    if (next) scores.set(next, run.length > 1 ? 2.5 : 1.5);
  }
  return scores;
}

interface ScoreContext {
  pageUrl: string;
  numberScores: Map<Control, number>;
  /** The destinations of the controls that have the next page's number. */
  numberedUrls: Set<string | undefined>;
  isAfterList: boolean;
}

function scoreControl(control: Control, { pageUrl, numberScores, numberedUrls, isAfterList }: ScoreContext): number {
  const { name, href = "", disabled, traits } = control;
  if (disabled || traits.field || name.length > MAX_LABEL_CHARS * 2) return 0;
  const [label, words, hints] = [normalizeText(name), getWords(control), splitIdentifier(traits.hints)];
  const hasNextHint =
    /\bnext(?:page|link|btn)?\b/.test(hints) ||
    (!words &&
      /\b(?:(?:chevron|arrow|angle|caret)(?: circle| square| alt)* (?:right|forward)|right arrow)\b/.test(hints));
  const labelScores = [
    NEXT_LABEL.test(words) && 4,
    MORE_LABEL.test(words) && 3,
    /^[›>→❯▶▸►⟩〉]$/.test(label) && 2,
    // A double arrow may lead to the last page.
    /^(?:»|>>|››|≫)$/.test(label) && 1.5,
    numberScores.get(control),
    AMBIGUOUS_MORE_LABEL.test(words) &&
      (isAfterList && !isLink(control, pageUrl)
        ? 3
        : POST_ID.test(href) || /#/.test(href)
          ? 0
          : getUrlNumber(href) <= 2
            ? 2
            : 1),
    words.length <= MAX_LABEL_CHARS && NEXT_WORD.test(words) && 1.5,
  ];
  const labelScore = labelScores.find(Boolean) || 0;
  if (!labelScore && !hasNextHint) return 0;
  const markup = `${hints} ${splitIdentifier(traits.ancestorLabels)}`;
  const isInPager = PAGER_MARKUP.test(markup);
  const isExcluded =
    /\b(?:disabled|inactive)\b/.test(`${hints} ${splitIdentifier(traits.ancestorLabels.split(" ", 3).join(" "))}`) ||
    OTHER_PAGE_LABEL.test(words) ||
    (OTHER_DOCUMENT_LABEL.test(words) && (!PAGE_NUMBER.test(href) || POST_ID.test(href))) ||
    (!words && /\b(?:last|prev\w*)\b/.test(hints)) ||
    (OTHER_WIDGET_MARKUP.test(markup) && !(isLink(control, pageUrl) && PAGE_NUMBER.test(href))) ||
    (href === removeFragment(pageUrl) && !isInPager && labelScore < 3);
  if (isExcluded) return 0;
  const hasNextUrl =
    getUrlNumber(href) === (getUrlNumber(pageUrl) || 1) + 1 ||
    Number(OFFSET.exec(href)?.[1]) > Number(OFFSET.exec(pageUrl)?.[1] ?? 0);
  const isConfirmed = isLink(control, pageUrl) && numberedUrls.has(href) && !numberScores.has(control);
  const urlScore = hasNextUrl || isConfirmed ? 2 : PAGE_NUMBER.test(href) && !/^(?:»|>>)$/.test(label) ? 1 : 0;
  return labelScore + (hasNextHint ? 2 : 0) + (isInPager ? 1.5 : 0) + urlScore;
}

/** `controls` are in document order. `isAfterList` if the caller has removed the controls of the list's own records. */
export function selectNextPageControl<T extends Control>(
  controls: T[],
  pageUrl: string,
  { isAfterList = false } = {},
): T | undefined {
  // On the last page of a pager that does not change the URL, a number would lead back.
  const isLastPage = controls.some(
    (control) =>
      control.disabled &&
      NEXT_LABEL.test(getWords(control)) &&
      !OTHER_WIDGET_MARKUP.test(splitIdentifier(control.traits.ancestorLabels)),
  );
  const numberScores = isLastPage ? new Map<Control, number>() : scoreNumbers(controls, pageUrl);
  const context = {
    pageUrl,
    numberScores,
    numberedUrls: new Set(numberScores.keys().map(({ href }) => href)),
    isAfterList,
  };
  const [best] = controls
    .map((control) => ({ control, score: scoreControl(control, context) }))
    .sort((a, b) => b.score - a.score);
  return best && best.score >= MIN_SCORE ? best.control : undefined;
}

/** The page's `rel=next` URL, if it is a later page. A blog declares its next post in the same way. */
export function getDeclaredNextUrl({ nextUrl = "", url }: Pick<Observation, "nextUrl" | "url">): string | undefined {
  const isPaged =
    (PAGE_NUMBER.test(nextUrl) && getUrlNumber(nextUrl) !== getUrlNumber(url)) ||
    Number(OFFSET.exec(nextUrl)?.[1]) > Number(OFFSET.exec(url)?.[1] ?? 0);
  return isPaged && /^https?:/.test(nextUrl) && !POST_ID.test(nextUrl) && !nextUrl.includes(MASK) ? nextUrl : undefined;
}

/** Returns the action that shows the next page of a list, or undefined on the last page. */
export async function findNextPageAction(observePage: ObservePage): Promise<ResolvedAction | undefined> {
  const options = { inDocumentOrder: true, includeNextUrl: true, controls: MAX_CONTROLS, textChars: 0 };
  const page = await observePage(options);
  // The pager of a long list is among the page's last controls.
  const controlOffset = Math.max(MAX_CONTROLS, page.total.controls - MAX_CONTROLS);
  const lastControls =
    page.total.controls > MAX_CONTROLS ? (await observePage({ ...options, controlOffset })).controls : [];
  const control = selectNextPageControl([...page.controls, ...lastControls], page.url);
  const url = getDeclaredNextUrl(page);
  return control ? createClickAction(control) : url ? createNavigateAction(url) : undefined;
}
