import type { Control } from "./observation.ts";

/** A half-open range of an `InlineText`, in UTF-16 offsets. Marks nest, and never overlap partially. */
export interface InlineMark {
  type: "link" | "image" | "date" | "code" | "strong" | "emphasis";
  start: number;
  end: number;
  /** The absolute URL of a link or image; the machine-readable value of a date. */
  value?: string;
}

/** `text` is complete without the marks: it spells out raised text (`10^6`) and struck text (`~~$20~~`). */
export interface InlineText {
  text: string;
  marks?: InlineMark[];
}

interface BlockContext {
  /** The texts of the headings above the block, outermost first. Set by `addHeadingPaths`. */
  headingPath?: string[];
  /** The number of enclosing quotations. */
  quoteDepth?: number;
  /** An index into `PageContent.containers`. */
  container?: number;
  /** The block is outside the main content. Set only with `ContentOptions.markBoilerplate`. */
  isBoilerplate?: boolean;
}

/** One line of a page or document. Text and Markdown are both rendered from these. */
export type ContentBlock = BlockContext &
  (
    | (InlineText & { type: "paragraph" })
    | (InlineText & { type: "heading"; level: number })
    /** `depth` is 0 in an outermost list. The text of an ordered item starts with its `marker`, such as `3.` */
    | (InlineText & { type: "item"; depth: number; marker?: string })
    /** Preformatted text, which may have several lines. */
    | { type: "code"; text: string; language?: string }
    /** Has one cell per column: a spanning cell is repeated. Adjacent rows with the same `table` form a table. */
    | { type: "row"; cells: InlineText[]; isHeader?: boolean; table?: number }
    /** `text` is the alternative text. Only Markdown shows images. */
    | { type: "image"; text: string; url: string }
  );

/** An element that contains blocks. A parent precedes its children. */
export interface ContentContainer {
  /** An index into `PageContent.containers`; -1 for the root. */
  parent: number;
  tag: string;
  role?: string;
  /** The element's id, class and `itemprop`. */
  hints: string;
  /** Set only with `ContentOptions.list`. */
  layout?: ContainerLayout;
}

/** The identity and position of a container's element. */
export interface ContainerLayout {
  /** Stays the same while the element exists. A `scroll` action takes it as `anchor`. */
  nodeId: number;
  /** In pixels. In a browser they are relative to the scrolled content, so scrolling does not change them. */
  top: number;
  left: number;
  height: number;
  /** The total scroll offset of its ancestors. */
  scrollTop?: number;
  /** `aria-rowindex` or `aria-posinset`. */
  position?: number;
  /** The cells of a row that is not one block, or that states its columns. `column` is zero-based. */
  cells?: { column: number; span: number; text: string }[];
  /** The row has column headers. */
  isHeader?: boolean;
  /** `hints` starts with an id. */
  hasId?: boolean;
  /** A grid's `aria-rowcount` and `aria-colcount`. */
  rowCount?: number;
  columnCount?: number;
  /** It touches that edge of a native list's viewport, so part of it may be missing. */
  isClippedAtStart?: boolean;
  isClippedAtEnd?: boolean;
}

/** A short element whose markup may name its text, such as `<span class="author">`. */
export interface ContentSpan {
  /** The index of the nearest container. */
  container: number;
  hints: string;
  text: string;
  /** Its `datetime`, `content` or `title`. */
  value?: string;
}

export interface ListOptions {
  /** A node of the last read. If it is still rendered, the content before it is omitted. */
  from?: number;
  /** Adds `ContainerLayout.cells`. */
  withCells?: boolean;
}

export interface ContentOptions {
  markBoilerplate?: boolean;
  /** Adds layouts, spans and controls. */
  list?: ListOptions;
}

export interface PageContent {
  blocks: ContentBlock[];
  containers: ContentContainer[];
  /** These two are set only with `ContentOptions.list`. The controls are those with short labels. */
  spans?: ContentSpan[];
  controls?: (Control & { container: number })[];
}
