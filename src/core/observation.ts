import type { ReplyBudget } from "../util/index.ts";

/** An interactive element. */
export interface Control {
  ref: string;
  role: string;
  name: string;
  /** Nearby text, set when `name` is not unique. */
  context?: string;
  href?: string;
  /** Set when it differs from `name`. */
  placeholder?: string;
  value?: string;
  options?: string[];
  checked?: boolean | "mixed";
  pressed?: boolean;
  selected?: boolean;
  expanded?: boolean;
  disabled?: boolean;
  readonly?: boolean;
  /** The order of the column that the control is the header of. */
  sort?: "ascending" | "descending" | "other";
  /** The name of the highlighted option of a combobox, list or grid, which Enter would choose. */
  active?: string;
  /** It is the current page, step or date of its set. */
  current?: boolean;
  traits: ControlTraits;
}

/** Properties that guards and deciders use, and that replies omit. */
export interface ControlTraits {
  /** The nearest landmark's role: `main`, `navigation`, `search`, `dialog`… */
  region?: string;
  /** Words from the markup of the control and its icon: id, class, field name, placeholder. */
  hints: string;
  /** The name with U+200B for each zero-width space or `<wbr>`. Set only if one of them may separate two words. */
  nameWithBreaks?: string;
  /** Labels and markup words of the groups that contain the control. */
  ancestorLabels: string;
  field?: "line" | "multiline" | "secret" | "file";
  isAddressBar?: boolean;
  /** On a native surface, what the screen around the control asks. */
  prompt?: ScreenPrompt;
  /** A slider whose value can be assigned. */
  isNativeRange?: boolean;
  /** A native date or time field, which takes only ISO 8601. `isMonthFirst` is the order in which it shows a date. */
  picker?: { type: string; isMonthFirst: boolean };
  /** Labelled descendants that receive the same touch event. */
  parts?: Control[];
  /** For a secret field, the origin of its own document, which in a frame differs from the page's. */
  origin?: string;
  /** For a field, the names of the adjacent buttons. */
  adjacentButtons?: string[];
  /** The link's query parameters that a large share of the page's links have. */
  commonParameters?: string[];
  form?: Form;
  /** Activating the control submits its form. */
  submits?: boolean;
  /** The control is a heading or the first link of a list item, as search results are. */
  isListLead?: boolean;
  /** Equal for links that have the same position in the rows of one list. */
  seriesKey?: string;
}

export interface ScreenPrompt {
  /** The first lines of static text in the control's own group and in its window. */
  headings: string[];
  /** The static text of both. */
  lines: string[];
}

export interface Form {
  method: string;
  action: string;
  /** The name of the default button. */
  submitName: string;
  /** The kinds of the visible text fields. */
  fields: NonNullable<ControlTraits["field"]>[];
}

/** Selects the part of a page to return. Ranking against `query` precedes truncation. */
export interface ObserveOptions {
  query?: string;
  /** Keep only controls with one of these roles. */
  roles?: string[];
  /** Ignore the viewport and dialogs when ordering text and controls. */
  inDocumentOrder?: boolean;
  /** Drop controls that score far below the best match. */
  closeMatchesOnly?: boolean;
  /** Append the controls that do not match, and return the page's text instead of the matching passages. */
  includeNonMatching?: boolean;
  /** On a native surface: include plain text nodes, and each node's attributes. */
  includeAllNodes?: boolean;
  /** In a browser: elements whose text equals `query` become controls. `clickable` requires a listener on an ancestor. */
  textTargets?: "clickable" | "all";
  /** In a browser: return only the tabs, headers and menus that would show a hidden control whose text equals `query`. */
  togglesOf?: "exact" | "folded";
  /** Sets `Observation.nextUrl`. */
  includeNextUrl?: boolean;
  /** The controls are only for a reply, so `traits` may be left empty. */
  omitTraits?: boolean;
  /** Controls that cannot fit in this budget may be omitted. */
  replyBudget?: ReplyBudget;
  /** The maximum number of controls. */
  controls: number;
  controlOffset?: number;
  /** The maximum length of `text`. */
  textChars: number;
  textOffset?: number;
}

export type ObservePage = (options: ObserveOptions) => Promise<Observation>;

export interface Observation {
  url: string;
  title: string;
  /** The heading of the URL fragment's target, else the page's first heading. */
  heading: string;
  /** As the page states them. `published` is usually an ISO 8601 date. A diff has neither. */
  author?: string;
  published?: string;
  text: string;
  /** With `includeNonMatching`: the passages of the whole page that match `query`, best first. */
  passages?: string;
  controls: Control[];
  /** The sizes before truncation. */
  total: { controls: number; textChars: number };
  /** Equal for two observations of an unchanged page. May be empty with `omitTraits` or `controls: 0`. */
  fingerprint: string;
  httpStatus?: number;
  /** The `Retry-After` header of the response. */
  retryAfter?: string;
  /** The media type of a document that is not a page: a PDF, CSV, JSON or plain text. */
  contentType?: string;
  /**
   * The content has not arrived yet: the document is in transfer, or the page is blank or shows a loading indicator in
   * its place. A hanging subresource does not set it. A `wait` action without `text` or `seconds` waits for it to clear.
   */
  isLoading?: boolean;
  /** Data that an action or the document requested is outstanding, so the page may change. `wait` awaits it too. */
  hasPendingRequests?: boolean;
  /** The document is waiting for scripts, which may add controls. */
  hasPendingScripts?: boolean;
  /** The page is an error from the browser, a proxy or a server (5xx). A blocker can be one too, and takes precedence. */
  loadError?: LoadError;
  /** The vertical scroll offset and the page height, in pixels. */
  scroll?: { y: number; height: number };
  /** The destination of the page's `rel=next` link, which need not be rendered. */
  nextUrl?: string;
  /** URLs of the visible frames. */
  frames: string[];
  /** Other events to report: a dialog, a new tab, an unread frame. */
  notes: string[];
  /** The entries of `notes` that report something that a guard stopped. */
  guardNotes?: string[];
  /** A guard's classification of the page, set when it is not the expected content. */
  appraisal?: { page_state: string; hint: string };
}

export interface LoadError {
  source: "network" | "proxy" | "site";
  /** A sentence that names the cause. */
  reason: string;
}

export interface PageError {
  type: "console_error" | "console_warning" | "page_error" | "request_failed";
  text: string;
  page: string;
}

export interface Image {
  base64: string;
  mimeType: string;
  width: number;
  height: number;
  /** The coordinate space of points, where it differs from the image size. */
  screen?: { width: number; height: number };
}

/** `markup` is for extractors: HTML that keeps the page's structured data and marks text styles. */
export type RenderFormat = "text" | "markdown" | "html" | "aria" | "markup";

/** A rendering that is not the whole page. */
export interface Rendering {
  content: string;
  /** They name what `content` omits. */
  notes: string[];
}

export type PageMetadata = Pick<Observation, "title" | "author" | "published">;
