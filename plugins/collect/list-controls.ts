/** The controls that expand a record, or show more of a list. */
import type { Control } from "../../src/core/index.ts";
import { MASK } from "../../src/runtime/index.ts";
import { addUnaccentedVariants, createExactPattern, normalizeText } from "../../src/text/index.ts";
import { removeFragment } from "../../src/util/index.ts";
import { isLoadMoreControl, selectNextPageControl } from "../steps/index.ts";
import { isLoadingText } from "./list-reader.ts";
import type { ListRecord, ListView } from "./list-view.ts";
import type { PlacedControl } from "./records/list-page.ts";

const EXPANDER_LABEL = createExactPattern(
  "(?:(?:see|show|read|view) )?more|(?:see|show|read|view) (?:the )?(?:full|whole|entire) (?:text|post|review|comment)|continue reading|expand(?: text)?",
  "(?:ดู|อ่าน|แสดง)?เพิ่มเติม|อ่านต่อ",
  addUnaccentedVariants("(?:xem|đọc|hiển thị) (?:thêm|tiếp)"),
  "展开(?:全文)?|查看更多|もっと見る|더 ?보기|ver m[aá]i?s|voir plus|mehr anzeigen|lihat selengkapnya",
);
const PAGE_LABEL_PATTERN = /^(?:(?:go to )?page |หน้า ?|trang )?\d+$|\blast\b|^(?:»|>>)$|สุดท้าย|cuối/i;

interface Advance {
  control: Control;
  isLoadMore: boolean;
}

const advancesByView = new WeakMap<ListView, Advance | undefined>();

/** Whether a click on the control loads another document. */
export const isLinkToOtherPage = ({ href }: Control, pageUrl: string): boolean =>
  href !== undefined && /^https?:/.test(href) && removeFragment(href) !== removeFragment(pageUrl);

/** A link whose URL has a masked secret, such as a session id, can only be clicked. */
export const getLoadableUrl = (control: Control, pageUrl: string): string | undefined =>
  control.href && isLinkToOtherPage(control, pageUrl) && !control.href.includes(MASK)
    ? removeFragment(control.href)
    : undefined;

/** The control that shows the rest of a truncated record in place. */
export function findExpander({ listPage, page }: ListView, { range }: ListRecord): Control | undefined {
  const hasEllipsis = () => range && listPage.listBlocks(range).some(({ text }) => /…|\.\.\./.test(text));
  const isExpander = (control: Control) =>
    EXPANDER_LABEL.test(normalizeText(control.name).replace(/^[….\s]+|[….\s›»>]+$/g, "")) &&
    !control.expanded &&
    !control.disabled &&
    !isLinkToOtherPage(control, page.url) &&
    // "More" is also the label of a record's menu.
    (!/^(?:more|เพิ่มเติม)$/i.test(control.name) || hasEllipsis()) &&
    !/aria-haspopup|menu|dropdown|ellipsis|kebab|options|actions/i.test(control.traits.hints);
  return range && listPage.listControls(range).find(isExpander);
}

/** A thread in a forum's index has its own page links, and a post has its own "Show more". */
function listOuterControls({ listPage, ranges }: ListView): PlacedControl[] {
  const innerControls = new Set(ranges.flatMap((range) => listPage.listControls(range)));
  const lastRange = ranges.at(-1);
  // A pager may be the list's last child, or its table's last row.
  const isPagerRow =
    lastRange &&
    listPage.listBlocks(lastRange).every(({ text }) => text.length < 40) &&
    ranges.length > 2 &&
    listPage.listControls(lastRange).length !== listPage.listControls(ranges[0] ?? lastRange).length;
  const lastControls = new Set(isPagerRow ? listPage.listControls(lastRange) : []);
  return listPage.controls.filter((control) => !innerControls.has(control) || lastControls.has(control));
}

/** The control that shows the list's next page, or its next records. */
export const findAdvanceControl = (view: ListView): Advance | undefined =>
  advancesByView.getOrInsertComputed(view, selectAdvanceControl);

function selectAdvanceControl(view: ListView): Advance | undefined {
  const listEnd = view.ranges.reduce((end, range) => Math.max(end, range.start), 0);
  const controls = listOuterControls(view).filter(
    (control) =>
      !isLoadMoreControl(control) || (control.section.end > listEnd && control.traits.region !== "complementary"),
  );
  const control = selectNextPageControl(controls, view.page.url, { isAfterList: true });
  return control && { control, isLoadMore: isLoadMoreControl(control) };
}

export const listPagerUrls = (view: ListView): string[] =>
  listOuterControls(view).flatMap(({ name, href }) => (href && PAGE_LABEL_PATTERN.test(name) ? href : []));

/** Whether a line such as "Loading…" follows the list. */
export function hasLoadingText({ listPage, ranges, hasPlaceholders }: ListView): boolean {
  const listEnd = ranges.reduce((end, range) => Math.max(end, range.end), 0);
  return hasPlaceholders || listPage.outline.blocks.slice(listEnd, listEnd + 3).some(({ text }) => isLoadingText(text));
}

/** Whether the list reserves space, or counts rows, beyond its last rendered record. */
export function hasUnrenderedRecords({ ranges, hasPlaceholders }: ListView): boolean {
  const last = ranges.at(-1)?.section;
  if (hasPlaceholders || !last?.layout) return hasPlaceholders;
  const listEnd = ranges.reduce((end, range) => Math.max(end, range.end), 0);
  const { top, height, position } = last.layout;
  for (let list = last.parent, depth = 0; list?.layout && depth < 3; list = list.parent, depth++) {
    if (position && (list.layout.rowCount ?? 0) > position) return true;
    const hasOtherContent = list.end > listEnd || /^(?:html|body|main)$/.test(list.tag);
    if (!hasOtherContent && list.layout.top + list.layout.height - top > height * 2 + 800) return true;
  }
  return false;
}
