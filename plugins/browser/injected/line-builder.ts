import type { InlineMark } from "../../../src/core/index.ts";

const STRUCK_DELIMITER = "~~";

/** A mark whose value has not been read from its element yet. */
export interface ElementMark extends Pick<InlineMark, "type" | "start" | "end"> {
  element: Element;
}

/** The text of a line or table cell. */
export interface TextRun {
  text: string;
  marks: ElementMark[] | undefined;
}

interface OpenMark {
  type: InlineMark["type"] | "struck";
  element: Element;
  start: number;
}

/** Accumulates one text run. A mark that stays open continues in the next run. */
export class LineBuilder {
  text = "";
  private marks: ElementMark[] | undefined;
  private readonly openMarks: OpenMark[] = [];
  /** The number of leading `openMarks` that contain text in this run. */
  private startedCount = 0;

  /** `separator` stays outside the marks that start with `text`. */
  append(separator: string, text: string): void {
    if (this.text) this.text += separator;
    for (let mark = this.openMarks[this.startedCount]; mark; mark = this.openMarks[++this.startedCount]) {
      mark.start = this.text.length;
      if (mark.type === "struck") this.text += STRUCK_DELIMITER;
    }
    this.text += text;
  }

  /** Appends text that the marks which have not started yet must exclude. */
  appendUnmarked(text: string): void {
    this.text += text;
  }

  openMark(type: OpenMark["type"], element: Element): void {
    this.openMarks.push({ type, element, start: 0 });
  }

  closeMark(): void {
    if (this.startedCount === this.openMarks.length) this.endInnermostMark();
    this.openMarks.pop();
  }

  takeRun(): TextRun {
    while (this.startedCount > 0) this.endInnermostMark();
    const run = { text: this.text, marks: this.marks };
    this.text = "";
    this.marks = undefined;
    return run;
  }

  private endInnermostMark(): void {
    const mark = this.openMarks[--this.startedCount];
    if (!mark) return;
    const { type, element, start } = mark;
    if (type === "struck") this.text += STRUCK_DELIMITER;
    else {
      this.marks ??= [];
      this.marks.push({ type, element, start, end: this.text.length });
    }
  }
}
