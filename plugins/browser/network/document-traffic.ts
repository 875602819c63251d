import type { PageRequest, SentInput } from "../../../src/core/index.ts";
import { TIMEOUTS } from "../../../src/util/index.ts";
import { type Message, TrafficPatterns } from "./traffic-patterns.ts";

const MAX_INPUTS = 40;
const MAX_PARAMETERS = 100;
/** A parameter or JSON field whose value is long enough to be a token. */
const TOKEN_FIELD = /(?:^|[?&"])([\w-]{1,40})(?:=|":\s*")[\w%:.+/-]{8}/g;

export interface InputRecord {
  input: SentInput;
  /** `Infinity` while the input is being dispatched. */
  sentAt: number;
  /** It left timers or requests pending, so it can still cause a request after the next input. */
  hasPendingWork: boolean;
  mayLeaveChange: boolean;
}

type Attribution = Pick<PageRequest, "recentActions" | "earlierActions" | "inputAgeMs" | "hasInput">;

/** The bridge's inputs to one document, and the traffic that the document has sent. */
export class DocumentTraffic {
  /** The document has received an input other than a navigation, and none from a person since. */
  hasInput = false;
  readonly background = new TrafficPatterns();
  readonly refused = new TrafficPatterns();
  readonly backgroundParameters = new Set<string>();
  hasRefusedWrite = false;
  /** A reload is replacing the document. */
  isDiscarded = false;

  constructor(
    /** Oldest first. */
    public records: InputRecord[] = [],
  ) {}

  /** The document may hold a change that it has not sent. */
  get isDirty(): boolean {
    return this.hasRefusedWrite || this.records.some(({ mayLeaveChange }) => mayLeaveChange);
  }

  addInput(input: SentInput, mayLeaveChange: boolean): void {
    if (this.records.length >= MAX_INPUTS)
      this.records.splice(
        Math.max(
          0,
          this.records.findIndex((record) => !record.mayLeaveChange),
        ),
        1,
      );
    this.records.push({ input, sentAt: Infinity, hasPendingWork: true, mayLeaveChange });
    this.hasInput ||= input.action.action !== "navigate" && input.action.action !== "back";
  }

  clearInputs(): void {
    this.records = [];
    this.hasInput = this.hasRefusedWrite = false;
  }

  addBackgroundMessage(message: Message): void {
    this.background.add(message);
    for (const [, name = ""] of `${message.url}&${message.body}`.matchAll(TOKEN_FIELD))
      if (this.backgroundParameters.size < MAX_PARAMETERS) this.backgroundParameters.add(name);
  }

  /** An input is recent while it runs, and for `TIMEOUTS.effectMs` if it is the last one or has pending work. */
  getAttribution(isActionRunning: boolean): Attribution {
    const now = performance.now();
    const lastRecord = this.records.at(-1);
    const isRecent = (record: InputRecord) =>
      record === lastRecord
        ? isActionRunning || now - record.sentAt < TIMEOUTS.effectMs
        : record.hasPendingWork && now - record.sentAt < TIMEOUTS.effectMs;
    return {
      recentActions: this.records.filter(isRecent).map(({ input }) => input),
      earlierActions: this.records.filter((record) => !isRecent(record)).map(({ input }) => input),
      inputAgeMs: Math.max(0, now - (lastRecord?.sentAt ?? -Infinity)),
      hasInput: this.hasInput,
    };
  }
}
