import type { ScreenPrompt } from "../../src/core/index.ts";
import { truncateText } from "../../src/text/index.ts";
import { isControl, isEditable } from "./controls.ts";
import { hasArea, type ViewNode } from "./hierarchy.ts";

const MAX_LINES = 24;
const MAX_LINE_CHARS = 200;
const HEADING_COUNT = 2;

/** Collects the static text around a screen's controls. Each view is visited once. */
export class PromptReader {
  private readonly linesByNode = new Map<ViewNode, string[]>();

  /** A sheet or an in-app dialog shares its window with the screen behind it, so the control's own group comes first. */
  getPrompt(node: ViewNode): ScreenPrompt {
    const groups: string[][] = [];
    for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) {
      const lines = this.getLines(ancestor);
      if (lines.length > 0) groups.push(lines);
    }
    const [groupLines = [], windowLines = []] = [groups.find(({ length }) => length > 1) ?? groups[0], groups.at(-1)];
    const nearestLines = groups[0] ?? [];
    return {
      headings: [...new Set([nearestLines, groupLines, windowLines].flatMap((lines) => lines.slice(0, HEADING_COUNT)))],
      lines: [...new Set([...nearestLines, ...groupLines, ...windowLines])],
    };
  }

  private getLines(node: ViewNode): string[] {
    const cached = this.linesByNode.get(node);
    if (cached) return cached;
    const ownLines = node.label && hasArea(node) && !isEditable(node) ? [truncateText(node.label, MAX_LINE_CHARS)] : [];
    const lines = [...ownLines, ...node.children.flatMap((child) => this.getLines(child))].slice(0, MAX_LINES);
    // A control with one label is a button. One with more is a row or a card, whose text is part of the prompt.
    const staticLines = isControl(node) && lines.length === 1 ? [] : lines;
    this.linesByNode.set(node, staticLines);
    return staticLines;
  }
}
