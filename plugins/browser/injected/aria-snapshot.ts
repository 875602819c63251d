import { getRole } from "dom-accessibility-api";
import type { Control } from "../../../src/core/index.ts";
import { getAccessibleName } from "./accessible-name.ts";
import { describeItem } from "./controls.ts";
import { collapseWhitespace, getChildren } from "./flat-tree.ts";
import { createFramePlaceholder, MAX_SERIALIZATION_DEPTH } from "./serialization.ts";
import type { SnapshotIndex } from "./snapshot-index.ts";

const STRUCTURAL_ROLES = new Set(
  "article banner cell columnheader complementary contentinfo dialog alertdialog alert status figure form grid gridcell group heading img list listitem main menu menubar navigation region row rowheader search table tablist tabpanel toolbar tree paragraph".split(
    " ",
  ),
);
const STATE_NAMES = ["checked", "pressed", "selected", "expanded", "disabled"] as const;

const quoteValue = (text: string) => JSON.stringify(text);
const escapeYamlKey = (key: string) => (/[:#'{}`]/.test(key) ? `'${key.replaceAll("'", "''")}'` : key);

function formatKey(element: Element, role: string, name: string, control: Control | undefined): string {
  const level = role === "heading" ? ` [level=${element.getAttribute("aria-level") ?? element.localName[1]}]` : "";
  const states = STATE_NAMES.flatMap((state) =>
    control?.[state] ? [control[state] === true ? ` [${state}]` : ` [${state}=mixed]`] : [],
  );
  const ref = control ? ` [ref=${control.ref}]` : "";
  return escapeYamlKey(`${control?.role ?? role}${name && ` ${quoteValue(name)}`}${level}${states.join("")}${ref}`);
}

/** The page as an ARIA snapshot in YAML, with a ref on each control. */
export function serializeAria(page: SnapshotIndex): string {
  const { frames } = page.snapshot;
  const visitedElements = new Set(page.snapshot.visitedElements);
  const hiddenTextNodes = new Set(page.snapshot.hiddenTextNodes);
  const controls = new Map(page.controls.map((item) => [item.element, describeItem(item, page, true)]));

  /** An element without a role is flattened: it shares the text buffer of its parent. */
  function appendChildren(element: Element, indent: string, output: string[], parentBuffer?: { text: string }): void {
    const buffer = parentBuffer ?? { text: "" };
    const flushText = () => {
      const text = collapseWhitespace(buffer.text);
      if (text) output.push(`${indent}- text: ${quoteValue(text)}`);
      buffer.text = "";
    };
    for (const child of indent.length < MAX_SERIALIZATION_DEPTH ? getChildren(element) : []) {
      if (child instanceof Text && !hiddenTextNodes.has(child)) buffer.text += child.data;
      if (!(child instanceof Element) || !(controls.has(child) || visitedElements.has(child))) continue;
      const role = child.localName === "p" ? "paragraph" : (getRole(child) ?? "");
      if (controls.has(child) || STRUCTURAL_ROLES.has(role) || frames.includes(child)) {
        flushText();
        appendNode(child, role, indent, output);
      } else {
        const separator = getComputedStyle(child).display === "inline" ? "" : " ";
        buffer.text += separator;
        appendChildren(child, indent, output, buffer);
        buffer.text += separator;
      }
    }
    if (!parentBuffer) flushText();
  }

  function appendNode(element: Element, role: string, indent: string, output: string[]): void {
    const childIndent = `${indent}  `;
    if (frames.includes(element)) {
      output.push(`${indent}- iframe:`, `${childIndent}${createFramePlaceholder(element)}`);
      return;
    }
    const control = controls.get(element);
    const hasName = role === "heading" || role === "img" || element.matches("[aria-label],[aria-labelledby],fieldset");
    const name = control?.name ?? (hasName ? getAccessibleName(element) : "");
    const textPrefix = `${childIndent}- text: `;
    const allLines: string[] = [];
    if (control?.href) allLines.push(`${childIndent}- /url: ${quoteValue(control.href)}`);
    if (control?.value) allLines.push(textPrefix + quoteValue(control.value));
    if (control?.options)
      allLines.push(...control.options.map((text) => `${childIndent}- ${escapeYamlKey(`option ${quoteValue(text)}`)}`));
    else if (!control?.traits.field) appendChildren(element, childIndent, allLines);
    const childLines = allLines.filter((line) => line !== textPrefix + quoteValue(name));
    const inlineText = childLines.length === 1 ? childLines[0]?.split(textPrefix)[1] : undefined;
    const suffix = inlineText ? `: ${inlineText}` : childLines.length > 0 ? ":" : "";
    output.push(`${indent}- ${formatKey(element, role, name, control)}${suffix}`);
    if (!inlineText) for (const line of childLines) output.push(line);
  }

  const lines: string[] = [];
  appendChildren(document.documentElement, "", lines);
  return lines.join("\n");
}
