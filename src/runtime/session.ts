import type {
  Action,
  ActionResult,
  Blocker,
  ContentOptions,
  Control,
  Driver,
  Guard,
  GuardScope,
  Image,
  Observation,
  ObserveOptions,
  PageContent,
  Refusal,
  RenderFormat,
  ResolvedAction,
  SecretStore,
  Surface,
  Target,
} from "../core/index.ts";
import { decodeLinkUrls } from "../text/index.ts";
import {
  addLogFields,
  type CallContext,
  Failure,
  hasFailureCode,
  logDuration,
  Queue,
  throwIfAborted,
} from "../util/index.ts";
import { getActionLogFields } from "./actions.ts";
import { findControlByName, getEquivalentRoles } from "./element-lookup.ts";
import { findRefusal, logVerdict, RefusalFailure, RequestRefusalFailure } from "./guard-chain.ts";
import type { TaskState } from "./task-state.ts";

export const METADATA_ONLY: ObserveOptions = { controls: 0, textChars: 0 };

const LOOKUP_OPTIONS: ObserveOptions = { controls: 30, textChars: 0 };
const OPTION_ROLES = ["option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem"];
/** The actions that can name plain text if no control has the name. */
const TEXT_TARGET_SCOPES: Partial<Record<Action["action"], ObserveOptions["textTargets"]>> = {
  click: "clickable",
  hover: "all",
  drag: "all",
  scroll: "all",
};

export interface ExecutedAction extends ActionResult {
  resolvedAction: ResolvedAction;
}

interface SessionOptions {
  id: string;
  driver: Driver;
  target: string;
  surface: Surface;
  guards: Guard[];
  secrets: SecretStore;
  /** Set for a background session. */
  parent?: Session;
  onClosed(): void;
}

export interface SessionContent extends PageContent {
  /** The URL, title, author, date, HTTP status and notes. It has no text or controls. */
  page: Observation;
}

interface RenderedPage {
  page: Observation;
  content: string;
}

/** A surface with every guard applied. Tools reach surfaces only through sessions. */
export class Session {
  readonly id: string;
  readonly openedAt = new Date();
  readonly driver: Driver;
  readonly target: string;
  usedAt = Date.now();
  /** The URL of the last observation. */
  url: string | undefined;
  lastTask: TaskState | undefined;
  private readonly queue = new Queue();
  private readonly backgroundSessions = new Set<Session>();
  private lastRendered: (RenderedPage & { format: RenderFormat }) | undefined;

  constructor(private readonly options: SessionOptions) {
    this.id = options.id;
    this.driver = options.driver;
    this.target = options.target;
  }

  get busy(): boolean {
    return this.queue.busy;
  }

  get connected(): boolean {
    return this.options.surface.connected;
  }

  get runningTask(): TaskState | undefined {
    if (this.options.parent) return this.options.parent.runningTask;
    return this.lastTask?.status === "running" ? this.lastTask : undefined;
  }

  private get scope(): GuardScope {
    const { driver, target, url } = this;
    const { irreversible } = this.options.surface;
    return { driver: driver.name, target, url, task: this.runningTask, writable: driver.writable, irreversible };
  }

  /** Locks the surface for a call or a whole task, so that two callers never interleave their input. */
  async runExclusive<T>(call: CallContext, operation: () => Promise<T>): Promise<T> {
    try {
      return await this.queue.run(call, operation);
    } finally {
      this.usedAt = Date.now();
    }
  }

  async observe(options: ObserveOptions, call: CallContext): Promise<Observation> {
    const observation = await this.callSurface(call, (surface, context) => surface.observe(options, context));
    return this.addAppraisal(await this.checkObservation(observation, call), options, call);
  }

  /** Returns the guards' refusal of the action, without executing it. */
  checkAction(resolvedAction: ResolvedAction, call: CallContext): Promise<Refusal | undefined> {
    return findRefusal(this.options.guards, (guard) => guard.beforeAction?.(resolvedAction, this.scope, call));
  }

  async detectBlocker(page: Observation, goal: string, call: CallContext): Promise<Blocker | undefined> {
    for (const guard of this.options.guards) {
      const blocker = await guard.detectBlocker?.(page, goal, (options) => this.observe(options, call));
      if (blocker) return blocker;
    }
    return undefined;
  }

  async act(action: Action, options: ObserveOptions, call: CallContext): Promise<ExecutedAction> {
    const resolve = (target?: Target) => target && this.resolveTarget(target, call, TEXT_TARGET_SCOPES[action.action]);
    const control = "target" in action ? await resolve(action.target) : undefined;
    if (action.action === "select" && control && !control.options)
      return this.selectCustomOption(control, action.option, options, call);
    const resolvedAction = {
      action,
      control,
      ...(action.action === "drag" && { destination: await resolve(action.to) }),
    };
    const logFields = getActionLogFields(resolvedAction);
    const refusal = await this.checkAction(resolvedAction, call);
    logVerdict("beforeAction", refusal, logFields, this.addSessionId(call));
    if (refusal) throw new RefusalFailure(refusal, "Nothing was done.", { page_reacted: false });
    throwIfAborted(call);
    const unchecked = await this.callSurface(call, (surface, context) =>
      logDuration("action", logFields, surface.act(resolvedAction, options, context), context),
    );
    const diff = await this.checkObservation(unchecked.diff, call);
    const result = { ...unchecked, diff: unchecked.navigated ? await this.addAppraisal(diff, options, call) : diff };
    if (result.requestRefusal) throw new RequestRefusalFailure(result.requestRefusal, result);
    return { ...result, resolvedAction };
  }

  /** Renders the whole page. A continuation gets the previous rendering, so that its offsets stay valid. */
  async render(format: RenderFormat, call: CallContext, isContinuation = false): Promise<RenderedPage> {
    const page = await this.observe(METADATA_ONLY, call);
    const previous = this.lastRendered;
    if (isContinuation && previous?.format === format && previous.page.url === page.url) return previous;
    const rendering = await this.callSurface(call, (surface, context) => surface.render(format, context));
    const { content: rawContent, notes } =
      typeof rendering === "string" ? { content: rendering, notes: [] } : rendering;
    // After redaction, which knows a secret only as plain text and as fully escaped text.
    const content = format === "markdown" || format === "aria" ? decodeLinkUrls(rawContent) : rawContent;
    this.lastRendered = { format, page: { ...page, notes: [...page.notes, ...notes] }, content };
    return this.lastRendered;
  }

  /** The blocks of the whole page, document or screen. */
  async readContent(call: CallContext, options: ContentOptions = {}): Promise<SessionContent> {
    const page = await this.observe(METADATA_ONLY, call);
    const content = await this.callSurface(call, async (surface, context): Promise<PageContent> => {
      if (surface.readContent) return surface.readContent(options, context);
      const rendering = await surface.render("text", context);
      const lines = (typeof rendering === "string" ? rendering : rendering.content).split("\n").filter(Boolean);
      return { blocks: lines.map((text) => ({ type: "paragraph", text })), containers: [] };
    });
    return { ...content, page };
  }

  /**
   * A session with its own tab, and with the cookies, guards, secrets and running task of this one. It is not listed in
   * the registry, and opens its tab at its first navigation. The caller closes it. Undefined on a native surface.
   */
  openBackground(): Session | undefined {
    const surface = this.options.surface.createBackground?.();
    if (!surface) return undefined;
    const onClosed = () => void this.backgroundSessions.delete(session);
    const session: Session = new Session({ ...this.options, surface, parent: this, onClosed });
    this.backgroundSessions.add(session);
    return session;
  }

  async screenshot(call: CallContext): Promise<{ page?: Observation; image: Image }> {
    const page = this.driver.native ? undefined : await this.observe(METADATA_ONLY, call);
    return { page, image: await this.options.surface.screenshot(this.addSessionId(call)) };
  }

  /** Masks `secret` in all output of this session. */
  registerSecret(secret: string, evenIfPlain = false): void {
    this.options.secrets.add(secret, evenIfPlain);
  }

  /** For data from this surface that does not pass through an observation. */
  redact<T>(value: T): T {
    return this.options.secrets.redact(value);
  }

  takeErrors(): ReturnType<Surface["takeErrors"]> {
    return this.redact(this.options.surface.takeErrors());
  }

  reattach(): void {
    this.options.surface.reattach?.();
  }

  async close(): Promise<void> {
    if (this.backgroundSessions.size > 0) await Promise.all([...this.backgroundSessions].map((other) => other.close()));
    return this.options.surface.close().finally(this.options.onClosed);
  }

  /** A custom list takes two clicks, and the guards check each. */
  private async selectCustomOption(list: Control, option: string, options: ObserveOptions, call: CallContext) {
    if (!list.expanded && list.role !== "listbox")
      await this.act({ action: "click", target: { ref: list.ref } }, METADATA_ONLY, call);
    const { controls, url } = await this.observeMatches({ query: option }, OPTION_ROLES, call);
    const candidates = controls.filter((control) => control.ref !== list.ref);
    const { ref } = findControlByName(candidates, { name: option }, url);
    return this.act({ action: "click", target: { ref } }, options, call);
  }

  private async resolveTarget(
    target: Target,
    call: CallContext,
    textTargets?: ObserveOptions["textTargets"],
  ): Promise<Control | undefined> {
    if ("name" in target) {
      const roles = target.role ? getEquivalentRoles(target.role) : undefined;
      const findControl = async (options?: Partial<ObserveOptions>) => {
        const match = { query: target.name, closeMatchesOnly: true, ...options };
        const { controls, url } = await this.observeMatches(match, roles, call);
        return findControlByName(controls, target, url);
      };
      return findControl().catch((error) => {
        if (!textTargets || this.driver.native || !hasFailureCode(error, "not_found")) throw error;
        return findControl({ textTargets });
      });
    }
    // Guards check the origin, and the page may have navigated since the last observation.
    const metadata = this.observe(METADATA_ONLY, call);
    // A native surface answers both from one capture, if they are sequential.
    if (this.driver.native) await metadata;
    const control = this.callSurface(call, (surface, context) => surface.locate(target, context));
    return (await Promise.all([control, metadata]))[0];
  }

  /** Falls back to all roles: the same name under another role is the likeliest thing that the caller meant. */
  private async observeMatches(match: Partial<ObserveOptions>, roles: string[] | undefined, call: CallContext) {
    const options = { ...LOOKUP_OPTIONS, ...match };
    const withRoles = await this.observe({ ...options, roles }, call);
    return withRoles.controls.length > 0 || !roles ? withRoles : this.observe(options, call);
  }

  private addSessionId(call: CallContext): CallContext {
    return addLogFields(call, { session_id: this.id });
  }

  /** Redacts the result or the error of `operation`. */
  private async callSurface<T>(call: CallContext, operation: (surface: Surface, call: CallContext) => Promise<T>) {
    try {
      return this.redact<T>(await operation(this.options.surface, this.addSessionId(call)));
    } catch (error) {
      const { code, message, hint, details } = Failure.from(error);
      throw new Failure(code, this.redact(message), { hint, details: this.redact(details), cause: error });
    }
  }

  private async addAppraisal(page: Observation, options: ObserveOptions, call: CallContext): Promise<Observation> {
    const isFirstReplyPage = options.omitTraits && !options.query && !options.controlOffset && !options.textOffset;
    if (!isFirstReplyPage || this.driver.native || page.contentType) return page;
    for (const guard of this.options.guards) {
      const appraisal = await guard.appraise?.(page, (other) => this.observe(other, call));
      if (appraisal) return { ...page, appraisal };
    }
    return page;
  }

  private async checkObservation(observation: Observation, call: CallContext): Promise<Observation> {
    let checked = observation;
    this.url = observation.url;
    const refusal = await findRefusal(this.options.guards, async (guard) => {
      const result = (await guard.onObservation?.(checked, this.scope, call)) ?? checked;
      if ("kind" in result) return result;
      checked = result;
      return undefined;
    });
    logVerdict("onObservation", refusal, { url: observation.url }, this.addSessionId(call));
    if (refusal) throw new RefusalFailure(refusal, "Its content is withheld.");
    return checked;
  }
}
