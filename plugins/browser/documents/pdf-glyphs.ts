/** Reads the positioned characters of a PDF page. PDFium's own text repeats and reorders Thai marks. */
import type { Pdfium } from "./pdfium.ts";

const FORM_OBJECT_TYPE = 5;
const MAX_FORM_DEPTH = 16;
const MAX_MARK_DISPLACEMENT = 6;
/** PDFium replaces a hyphen at the end of a line with one of these. */
const HYPHEN_CODES = [0x2, 0xfffe];

/** Coordinates are in points, along and across the direction of the text. */
export interface Glyph {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
  /** What PDFium inferred between this glyph and the previous one. */
  inferredBreak?: "word" | "line";
  /** The box may cover only the first part of `text`. */
  isPartialBox?: boolean;
  /** The position of the glyph's object in the content stream. */
  objectIndex: number;
}

interface TextObject {
  index: number;
  size: number;
  cosine: number;
  sine: number;
  /** The handle of the `ActualText` span that replaces its characters, or 0. */
  span: number;
}

function indexObjects({ api }: Pdfium, page: number): Map<number, number> {
  const indexes = new Map<number, number>();
  const addObject = (object: number, depth: number) => {
    indexes.set(object, indexes.size);
    if (depth > MAX_FORM_DEPTH || api.FPDFPageObj_GetType(object) !== FORM_OBJECT_TYPE) return;
    const childCount = api.FPDFFormObj_CountObjects(object);
    for (let index = 0; index < childCount; index++) addObject(api.FPDFFormObj_GetObject(object, index), depth + 1);
  };
  const objectCount = api.FPDFPage_CountObjects(page);
  for (let index = 0; index < objectCount; index++) addObject(api.FPDFPage_GetObject(page, index), 0);
  return indexes;
}

const hasActualText = ({ api }: Pdfium, mark: number) =>
  api.FPDFPageObjMark_GetParamValueType(mark, "ActualText") !== 0;

/** Returns the marked-content item that gives `object` a replacement text, or 0. Several objects can share it. */
function findSpan(pdfium: Pdfium, object: number): number {
  const { api } = pdfium;
  for (let index = api.FPDFPageObj_CountMarks(object) - 1; index >= 0; index--) {
    const mark = api.FPDFPageObj_GetMark(object, index);
    if (hasActualText(pdfium, mark)) return mark;
  }
  return 0;
}

function describeObject(
  pdfium: Pdfium,
  textPage: number,
  charIndex: number,
  object: number,
  index: number,
): TextObject {
  pdfium.api.FPDFText_GetMatrix(textPage, charIndex, pdfium.scratch);
  const [a = 1, b = 0, c = 0, d = 1] = pdfium.readFloats(4);
  const scale = Math.hypot(a, b) || 1;
  const size = Math.abs(pdfium.api.FPDFText_GetFontSize(textPage, charIndex) * Math.hypot(c, d));
  return { index, size, cosine: a / scale, sine: b / scale, span: findSpan(pdfium, object) };
}

function measureGlyph(pdfium: Pdfium, textPage: number, charIndex: number, { cosine, sine, size }: TextObject) {
  const { api, scratch } = pdfium;
  api.FPDFText_GetLooseCharBox(textPage, charIndex, scratch);
  const [left = 0, top = 0, right = 0, bottom = 0] = pdfium.readFloats(4);
  api.FPDFText_GetCharOrigin(textPage, charIndex, scratch, scratch + 8);
  const [x = 0, y = 0] = pdfium.readDoubles(2);
  const [start, end] = [left * cosine + bottom * sine, right * cosine + top * sine];
  return {
    left: Math.min(start, end),
    right: Math.max(start, end),
    baseline: y * cosine - x * sine,
    // A Type 3 font has its scale in the font itself.
    size: size > 2 ? size : Math.abs(top - bottom),
  };
}

/** PDFium sorts a line's objects by position, which moves a mark behind the next letter. */
function insertGlyph(glyphs: Glyph[], glyph: Glyph): void {
  let index = glyphs.length;
  const minIndex = /^[\p{Mn}\uf701-\uf71a]/u.test(glyph.text) ? index - MAX_MARK_DISPLACEMENT : index;
  while (index > minIndex && (glyphs[index - 1]?.objectIndex ?? -1) > glyph.objectIndex) index--;
  glyphs.splice(index, 0, glyph);
}

export function readGlyphs(pdfium: Pdfium, page: number): Glyph[] {
  const { api } = pdfium;
  const textPage = api.FPDFText_LoadPage(page);
  const charCount = api.FPDFText_CountChars(textPage);
  const objectIndexes = indexObjects(pdfium, page);
  const objects = new Map<number, TextObject>();
  /** PDFium repeats a span's text for several of its objects. Only the first one counts. */
  const firstObjectBySpan = new Map<number, TextObject>();
  const glyphs: Glyph[] = [];
  let inferredBreak: Glyph["inferredBreak"];
  for (let charIndex = 0; charIndex < charCount; charIndex++) {
    const code = api.FPDFText_GetUnicode(textPage, charIndex);
    if (api.FPDFText_IsGenerated(textPage, charIndex) === 1) {
      inferredBreak = code === 0x20 ? (inferredBreak ?? "word") : "line";
      continue;
    }
    const object = objects.getOrInsertComputed(api.FPDFText_GetTextObject(textPage, charIndex), (handle) =>
      describeObject(pdfium, textPage, charIndex, handle, objectIndexes.get(handle) ?? 0),
    );
    if (object.span && firstObjectBySpan.getOrInsert(object.span, object) !== object) continue;
    const isUnmapped =
      code === 0 || code > 0x10ffff || (!object.span && api.FPDFText_HasUnicodeMapError(textPage, charIndex) === 1);
    const isHyphen = HYPHEN_CODES.includes(code) && !isUnmapped;
    const text = isUnmapped ? "\ufffd" : isHyphen ? "-" : String.fromCodePoint(code);
    const box = measureGlyph(pdfium, textPage, charIndex, object);
    insertGlyph(glyphs, { text, ...box, inferredBreak, isPartialBox: object.span !== 0, objectIndex: object.index });
    inferredBreak = isHyphen ? "line" : undefined;
  }
  api.FPDFText_ClosePage(textPage);
  return glyphs;
}
