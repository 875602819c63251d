import type { RenderableBlock, RenderableRow, RenderableText } from "./blocks.ts";

type Mark = NonNullable<RenderableText["marks"]>[number];

/** Only the characters that would start markup where they stand, so that most text is unchanged. */
const INLINE_SYNTAX_PATTERN =
  /[`*]|\\(?=[!-/:-@[-`{-~]|$)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\](?=\()|<(?=[a-z/!?])|&(?=#?\w+;)/giu;
const BLOCK_SYNTAX_PATTERN = /^(?:#{1,6} |[-+] |>|[-=]+$|~~~)/;
const WORD_CHARACTER_PATTERN = /[\p{L}\p{M}\p{N}]/u;
const EMPHASIS_DELIMITERS: Record<string, string> = { strong: "**", emphasis: "*" };

const escapeText = (text: string) => text.replace(INLINE_SYNTAX_PATTERN, "\\$&");

const escapeUrl = (url: string) => url.replace(/[ ()<>]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);

/** Parentheses are valid in a destination if they are balanced, as in many wiki URLs. */
const formatUrl = (url: string) => (/^[^ ()<>]*(?:\([^ ()<>]*\)[^ ()<>]*)*$/.test(url) ? url : escapeUrl(url));

function formatLink(label: string, url: string): string {
  const isBalanced = !/[[\]]/.test(label.replace(/\[[^[\]]*\]/g, ""));
  return `[${isBalanced ? label : label.replace(/(?<!\\)[[\]]/g, "\\$&")}](${formatUrl(url)})`;
}

/** A run of backticks that is longer than any in `code`. */
function createFence(code: string, minLength: number): string {
  return "`".repeat((code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), minLength));
}

function formatMark({ type, start, end, value }: Mark, content: string, text: string): string {
  if (value && type === "link") return formatLink(content, value);
  if (value && type === "image") return `!${formatLink(content, value)}`;
  if (type === "code") {
    const code = text.slice(start, end);
    const [fence, padding] = [createFence(code, 1), code.includes("`") ? " " : ""];
    return fence + padding + code + padding + fence;
  }
  // Delimiters inside a word or number would split it.
  const adjacentText = (text[start - 1] ?? "") + (text[end] ?? "");
  const isInsideToken = WORD_CHARACTER_PATTERN.test(adjacentText) || /^[.,]\d/.test(text.slice(end, end + 2));
  const delimiter = isInsideToken || !WORD_CHARACTER_PATTERN.test(content) ? "" : (EMPHASIS_DELIMITERS[type] ?? "");
  return delimiter + content + delimiter;
}

function renderInline({ text, marks = [] }: RenderableText): string {
  const sortedMarks = marks.toSorted((a, b) => a.start - b.start || b.end - a.end);
  let markIndex = 0;
  const renderRange = (start: number, end: number): string => {
    let [output, offset] = ["", start];
    for (let mark = sortedMarks[markIndex]; mark && mark.start < end; mark = sortedMarks[markIndex]) {
      markIndex++;
      if (mark.start < offset || mark.end > end) continue;
      output += escapeText(text.slice(offset, mark.start)) + formatMark(mark, renderRange(mark.start, mark.end), text);
      offset = mark.end;
    }
    return output + escapeText(text.slice(offset, end));
  };
  return renderRange(0, text.length);
}

/** Markdown requires a header row, so the first row serves as one. */
function renderTable(rows: RenderableRow[]): string {
  const columnCount = rows.reduce((count, { cells }) => Math.max(count, cells.length), 0);
  const formatRow = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const renderCell = (cell: RenderableText) => renderInline(cell).replaceAll("|", "\\|").replace(/\r?\n/g, "<br>");
  const [header = [], ...body] = rows.map(({ cells }) => cells.map(renderCell));
  const paddedHeader = Array.from({ length: columnCount }, (_, index) => header[index] ?? "");
  return [paddedHeader, paddedHeader.map(() => "---"), ...body].map(formatRow).join("\n");
}

function renderBlock(block: Exclude<RenderableBlock, RenderableRow>): string {
  const { type, text, level = 1, depth = 0, marker = "" } = block;
  if (type === "heading") return `${"#".repeat(Math.min(6, level))} ${renderInline(block)}`;
  if (type === "image") return `!${formatLink(escapeText(text), block.url ?? "")}`;
  if (type === "code") {
    const fence = createFence(text, 3);
    return `${fence}${block.language ?? ""}\n${text}\n${fence}`;
  }
  const content = renderInline(block).replace(BLOCK_SYNTAX_PATTERN, "\\$&");
  if (type === "paragraph") return content;
  // Markdown has only decimal markers; any other stays in the text of a bullet.
  return "    ".repeat(depth) + (/^\d+[.)]$/.test(marker) ? content : `- ${content}`);
}

export function renderMarkdown(blocks: RenderableBlock[]): string {
  let markdown = "";
  let previous: RenderableBlock | undefined;
  let rows: RenderableRow[] = [];
  /** An item may be at most one level below the previous one: a deeper indent would start a code block. */
  let maxDepth = 0;
  blocks.forEach((block, index) => {
    let content: string;
    if (block.type === "row") {
      rows.push(block);
      const next = blocks[index + 1];
      if (next?.type === "row" && next.table === block.table) return;
      content = renderTable(rows);
      rows = [];
      maxDepth = 0;
    } else {
      const depth = Math.min(block.depth ?? 0, maxDepth);
      content = renderBlock(depth === (block.depth ?? 0) ? block : { ...block, depth });
      maxDepth = block.type === "item" ? depth + 1 : 0;
    }
    if (previous) markdown += previous.type === "item" && block.type === "item" ? "\n" : "\n\n";
    markdown += block.quoteDepth ? content.replace(/^/gm, "> ".repeat(block.quoteDepth)) : content;
    previous = block;
  });
  return markdown;
}
