/** Groups a page's elements by their markup, and describes the structure of any range of its blocks. */
import { getHintWords, type MeasuredBlock, type Section } from "../../browser/index.ts";
import { findDateText } from "./dates.ts";
import { type ListPage, listMarks, type RecordRange } from "./list-page.ts";

const MAX_CLASS_KEYS = 4;
const MAX_FEATURE_BLOCKS = 60;
const MAX_DATE_LINE_CHARS = 160;
const MAX_MENU_LABEL_CHARS = 30;
const LANDMARK_PATTERN = /^(?:nav|navigation|aside|complementary|contentinfo|banner|menu|menubar|tablist|select)$/;
const PERIPHERAL_HINT_PATTERN =
  /\b(?:nav|navbar|navigation|menu|breadcrumbs?|pagination|pager|footer|sidebar|related\w*|similar\w*|recommend\w*|popular|trending|facets?|filters|cookies?|consent|carousel|tabs|toolbar|tools)\b/;
const FORM_TAG_PATTERN = /^(?:label|button|legend|option)$/;

/** How likely a list in each kind of region is the page's main list. */
export const REGION_WEIGHTS = { content: 1, peripheralHint: 0.25, peripheralLandmark: 0.1 };

interface SectionInfo {
  /** The tag, and the role or first class. */
  shape: string;
  path: string;
  regionWeight: number;
  isInContent: boolean;
  isInDialog: boolean;
  isInForm: boolean;
  isFormLabel: boolean;
}

/** Ids and state classes differ between records, and usually have digits or come last. */
const listClasses = (hints: string) => hints.split(/\s+/).filter((word) => word && !/\d{2}|\d$/.test(word));

function getOwnWeight(section: Section, isInContent: boolean, pageChars: number): number {
  const name = section.role ?? section.tag;
  if (LANDMARK_PATTERN.test(name) || (!isInContent && /^(?:header|footer)$/.test(name)))
    return REGION_WEIGHTS.peripheralLandmark;
  // A class such as `sidebar-left` on a wrapper of the whole page describes its layout.
  const isWrapper = section.chars > pageChars * 0.7;
  const isPeripheral = !isWrapper && section.hints && PERIPHERAL_HINT_PATTERN.test(getHintWords(section));
  return isPeripheral ? REGION_WEIGHTS.peripheralHint : REGION_WEIGHTS.content;
}

export class PageStructure {
  /** The elements that share a class or role (`class …`), or a position in the tree (`path …`). */
  readonly groups = new Map<string, Section[]>();
  private readonly infos = new Map<Section | undefined, SectionInfo>();
  private readonly blockFeatures = new Map<MeasuredBlock, string[]>();
  private readonly rangeFeatures = new Map<Section, Map<number, Set<string>>>();

  constructor(readonly page: ListPage) {
    for (const section of page.outline.sections) if (section.end > 0) this.addSection(section);
  }

  getInfo(section: Section | undefined): SectionInfo | undefined {
    return this.infos.get(section);
  }

  /** The characters of a range. Menu entries count for less, and the labels of a form for nothing. */
  countChars({ start, end }: RecordRange): number {
    let sum = 0;
    for (const { chars, linkRatio, section } of this.page.outline.blocks.slice(start, end))
      if (!this.infos.get(section)?.isFormLabel)
        sum += linkRatio > 0.8 && chars < MAX_MENU_LABEL_CHARS ? chars * 0.3 : chars;
    return sum;
  }

  /** The shapes of the elements inside a range, and the kinds of its content. */
  getFeatures(range: RecordRange): Set<string> {
    const { section, start, end } = range;
    const cache = this.rangeFeatures.getOrInsertComputed(section, () => new Map());
    return cache.getOrInsertComputed(start === section.start ? end : -end, () => {
      const features = new Set([section.tag]);
      const visited = new Set<Section | undefined>([section, section.parent, undefined]);
      const blocks = this.page.outline.blocks.slice(start, Math.min(end, start + MAX_FEATURE_BLOCKS));
      if (blocks.length > 1) features.add("lines");
      for (const block of blocks) {
        for (const feature of this.getBlockFeatures(block)) features.add(feature);
        for (let inner: Section | undefined = block.section; inner && !visited.has(inner); inner = inner.parent) {
          visited.add(inner);
          features.add(this.infos.get(inner)?.shape ?? "");
        }
      }
      return features;
    });
  }

  private addSection(section: Section): void {
    const { tag, role } = section;
    const parent = this.infos.get(section.parent);
    const classes = listClasses(section.hints);
    const isMain = (role ?? tag) === "main";
    const ownWeight = getOwnWeight(section, parent?.isInContent ?? false, this.page.outline.root.chars);
    const path = `${parent?.path ?? ""}/${tag}`;
    this.infos.set(section, {
      shape: `${tag}.${role ?? classes[0] ?? ""}`,
      path,
      regionWeight: isMain ? REGION_WEIGHTS.content : Math.min(parent?.regionWeight ?? 1, ownWeight),
      isInContent: isMain || parent?.isInContent || /^(?:article|section|li)$/.test(tag),
      isInDialog: parent?.isInDialog || (role ?? tag) === "dialog",
      // Some frameworks wrap the whole page in a form.
      isInForm: parent?.isInForm || (tag === "form" && section.chars < this.page.outline.root.chars * 0.6),
      isFormLabel: parent?.isFormLabel || (FORM_TAG_PATTERN.test(tag) && section.end - section.start === 1),
    });
    if (section.chars === 0) return;
    const names = [...classes.slice(0, MAX_CLASS_KEYS), ...(role || tag === "article" ? [`[${role ?? ""}]`] : [])];
    for (const key of new Set([`path ${path} ${parent?.shape}`, ...names.map((name) => `class ${tag}.${name}`)]))
      this.groups.getOrInsertComputed(key, () => []).push(section);
  }

  private getBlockFeatures(measured: MeasuredBlock): string[] {
    return this.blockFeatures.getOrInsertComputed(measured, () => {
      const { block, text, linkRatio, section, index } = measured;
      const hasDate =
        listMarks(measured, "date").length > 0 || (text.length <= MAX_DATE_LINE_CHARS && findDateText(text));
      const features = [...(hasDate ? ["date"] : []), ...(linkRatio > 0 ? ["link"] : [])];
      if (block.type !== "row" || block.isHeader) return features;
      // A row is one block, so only its spans show its structure.
      const spanHints = this.page
        .listSpanHints({ section, start: index, end: index + 1 })
        .filter((hints) => hints !== section.hints);
      return [
        ...features,
        "lines",
        "cells",
        `cells ${block.cells.length}`,
        ...spanHints.map((hints) => `span.${listClasses(hints)[0]}`),
      ];
    });
  }
}
