import type { Usage } from "../../../src/core/index.ts";
import { type Extractor, MASK, MAX_LOADS_PER_ORIGIN, METADATA_ONLY, type Session } from "../../../src/runtime/index.ts";
import {
  type CallContext,
  Failure,
  ignoreError,
  Queue,
  removeFragment,
  throwIfAborted,
} from "../../../src/util/index.ts";
import type { ListRecord, ListView } from "../list-view.ts";
import type { PageLoader } from "../page-loader.ts";
import { ListPage, type RecordRange } from "../records/list-page.ts";
import { createBlockerStop, toCollectionStop } from "../stop.ts";
import { findFieldValue, findStructuredValue, normalizeName } from "./labels.ts";
import type { SpanChooser } from "./span-chooser.ts";

const MAX_NOTES = 10;
const PRODUCT_FIELD_PATTERN = /^(?:price|currency|rating|sku|availability)$/;

/** Fills the `fields` of records: from the record itself, then from its own page, then by Jev's choice. */
export class FieldFiller {
  private readonly fields: string[];
  private hasChooserFailed = false;

  constructor(
    private readonly options: { fields?: string[]; follow_links?: boolean },
    private readonly usage: Usage,
    private readonly notes: Set<string>,
    private readonly chooser: SpanChooser | undefined,
    private readonly readProducts: Extractor | undefined,
  ) {
    this.fields = [...new Set(options.fields)].filter((field) => field !== "source_url");
  }

  /** Yields the records in order, in batches, as their fields are filled. */
  async *fillRecords(records: ListRecord[], view: ListView, session: Session, loader: PageLoader, call: CallContext) {
    for (const record of records) this.fillFromRecord(record, view.listPage);
    const needsRequests =
      (this.options.follow_links || this.chooser) && records.some((record) => this.listMissing(record).length > 0);
    if (!needsRequests) {
      if (records.length > 0) yield records;
      return;
    }
    const controller = new AbortController();
    const queuedCall = { ...call, signal: AbortSignal.any([call.signal, controller.signal]) };
    const queue = new Queue(MAX_LOADS_PER_ORIGIN);
    const fillRecord = async (record: ListRecord) => {
      throwIfAborted(queuedCall);
      const itemPage = await this.fillFromItemPage(record, view, loader, call).catch((error) => {
        // No further page is requested from a site that has refused one.
        controller.abort();
        throw error;
      });
      if (record.range) await this.fillByChoice(record, view.listPage, record.range, session, call);
      if (itemPage) await this.fillByChoice(record, itemPage.page, itemPage.range, session, call);
      return record;
    };
    const jobs = records.map((record) => queue.run(queuedCall, () => fillRecord(record)));
    for (const job of jobs) job.catch(ignoreError("fill a record", call));
    try {
      for (const job of jobs) yield [await job];
    } finally {
      controller.abort();
    }
  }

  private listMissing({ values }: ListRecord): string[] {
    return this.fields.filter((field) => values.get(field) === null);
  }

  private addNote(note: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(note);
  }

  private fillFromRecord({ values, range }: ListRecord, page: ListPage): void {
    for (const field of this.fields) {
      const sameColumn = values.keys().find((column) => normalizeName(column) === normalizeName(field));
      values.set(
        field,
        (sameColumn && values.get(sameColumn)) ?? (range && findFieldValue(page, range, field)) ?? null,
      );
    }
  }

  private async fillFromItemPage(record: ListRecord, view: ListView, loader: PageLoader, call: CallContext) {
    const { url = "" } = record;
    const isOwnPage = /^https?:/.test(url) && removeFragment(url) !== removeFragment(view.page.url);
    if (!this.options.follow_links || !isOwnPage || this.listMissing(record).length === 0) return undefined;
    const isSameOrigin = URL.parse(url)?.origin === URL.parse(view.page.url)?.origin;
    try {
      if (url.includes(MASK)) throw new Failure("refused", "its URL has a masked secret");
      const { session, page } = await loader.loadInBackground(url);
      try {
        const blocker = await session.detectBlocker(page, "", call);
        if (blocker && isSameOrigin && blocker.kind !== "paywall") throw createBlockerStop(blocker, url);
        if (blocker || (page.httpStatus ?? 200) >= 400)
          throw new Failure("navigation_failed", blocker?.kind ?? `HTTP ${page.httpStatus}`);
        if (page.isLoading || page.hasPendingRequests) await session.act({ action: "wait" }, METADATA_ONLY, call);
        return await this.readItemPage(record, session, call);
      } finally {
        loader.releaseSession(session);
      }
    } catch (error) {
      throwIfAborted(call);
      if (isSameOrigin && toCollectionStop(error)) throw error;
      this.addNote(`The page of an item was not read, so its fields are null: ${url} (${Failure.from(error).message})`);
      return undefined;
    }
  }

  private async readItemPage(record: ListRecord, session: Session, call: CallContext) {
    const { page: observation, ...content } = await session.readContent(call, { list: {} });
    const page = new ListPage(content, observation.url);
    const { sections, root } = page.outline;
    const section = sections.find(({ tag, role, chars }) => (role ?? tag) === "main" && chars > 0) ?? root;
    const range = { section, start: section.start, end: section.end };
    const fillMissing = (findValue: (field: string) => unknown) => {
      for (const field of this.listMissing(record)) record.values.set(field, findValue(field)?.toString() || null);
    };
    fillMissing((field) => findFieldValue(page, range, field, { isLabelRequired: true }));
    if (this.listMissing(record).some((field) => PRODUCT_FIELD_PATTERN.test(normalizeName(field)))) {
      const [product = {}] = (await this.readProducts?.(session, call)) ?? [];
      const values = new Map(Object.entries(product));
      if (values.get("url") === observation.url)
        fillMissing((field) =>
          PRODUCT_FIELD_PATTERN.test(normalizeName(field)) ? values.get(normalizeName(field)) : undefined,
        );
    }
    if (this.listMissing(record).length > 0 && !observation.contentType) {
      const { content: markup } = await session.render("markup", call);
      fillMissing((field) => findStructuredValue(markup, field));
    }
    const metadata = new Map(
      Object.entries({ author: observation.author, published: observation.published, title: observation.heading }),
    );
    fillMissing((field) => metadata.get(normalizeName(field)) ?? findFieldValue(page, range, field));
    return { page, range };
  }

  private async fillByChoice(
    record: ListRecord,
    page: ListPage,
    range: RecordRange,
    session: Session,
    call: CallContext,
  ) {
    const { chooser, usage } = this;
    const fields = this.listMissing(record);
    if (!chooser || fields.length === 0 || this.hasChooserFailed) return;
    if (session.driver.authenticated && !chooser.allowsAuthenticated)
      return this.addNote(
        "Jev filled no field: its provider may not receive logged-in pages. jev_status says how to allow it.",
      );
    if (usage.costUsd >= chooser.maxTaskUsd)
      return this.addNote(`Jev stopped filling fields at the spending cap: jev.max_task_usd=${chooser.maxTaskUsd}.`);
    try {
      for (const { field, value } of await chooser.chooseValues(page, range, fields, usage, call))
        record.values.set(field, value ?? null);
    } catch (error) {
      throwIfAborted(call);
      this.hasChooserFailed = true;
      this.addNote(`Jev stopped filling fields: ${Failure.from(error).message}`);
    }
  }
}
