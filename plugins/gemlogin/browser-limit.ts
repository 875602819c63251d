import { BACKGROUND_CALL, type CallContext, ignoreError, log, logDuration, raceAbort } from "../../src/util/index.ts";
import type { BrowserRecord } from "./browser-registry.ts";
import type { ProfileManager } from "./profile-manager.ts";

/** The browser to close first comes first. */
const compareForEviction = (left: BrowserRecord, right: BrowserRecord) =>
  Number(left.needsAttention ?? false) - Number(right.needsAttention ?? false) || left.idleSince - right.idleSince;

/** Keeps the number of open browsers that tasks started within `maxOpen`. Another bridge counts those that it uses. */
export class BrowserLimit {
  /** The number of task runs that are starting or using each profile. */
  private readonly runCountsById = new Map<string, number>();
  private readonly startingIds = new Set<string>();
  private readonly evictingIds = new Set<string>();
  private runEnded = Promise.withResolvers<void>();

  constructor(
    private readonly profileManager: ProfileManager,
    private readonly maxOpen: number,
  ) {}

  countRuns(id: string): number {
    return this.runCountsById.get(id) ?? 0;
  }

  /** Protects the profile from eviction until `endRun`. If it has no session, waits until a browser may be started. */
  async beginRun(id: string, call: CallContext): Promise<void> {
    const needsStart = () => !this.profileManager.getBrowser(id);
    // A slow start releases its worker, so there can be more runs than workers.
    while (needsStart() && this.countRuns(id) === 0 && this.runCountsById.size >= this.maxOpen)
      await logDuration(
        "wait",
        { for: "max_open_browsers", profile_id: id },
        raceAbort(this.runEnded.promise, call),
        call,
      );
    this.runCountsById.set(id, this.countRuns(id) + 1);
    if (needsStart()) this.startingIds.add(id);
  }

  endRun(id: string): void {
    const runCount = this.countRuns(id) - 1;
    if (runCount > 0) return void this.runCountsById.set(id, runCount);
    this.runCountsById.delete(id);
    this.startingIds.delete(id);
    this.runEnded.resolve();
    this.runEnded = Promise.withResolvers();
  }

  /** Once the start has finished, the registry tells whether the browser counts. */
  markStarted(id: string): void {
    this.startingIds.delete(id);
  }

  /** Closes idle browsers until the pending starts fit. If none may be closed, the limit is exceeded. */
  async closeExcess(call: CallContext): Promise<void> {
    if (this.countOpen(this.listRecords()) <= this.maxOpen) return;
    await this.removeExitedRecords(call);
    const triedIds = new Set<string>();
    for (;;) {
      const records = this.listRecords();
      const openCount = this.countOpen(records);
      if (openCount <= this.maxOpen) return;
      const id = this.selectVictim(records.filter(({ profileId }) => !triedIds.has(profileId)));
      if (id === undefined)
        return log.info("gemlogin.limit_exceeded", { open_count: openCount, max_open_browsers: this.maxOpen }, call);
      triedIds.add(id);
      this.evictingIds.add(id);
      const backgroundCall = { ...BACKGROUND_CALL, logFields: call.logFields };
      await this.profileManager
        .evictProfile(id, () => this.isIdle(id), backgroundCall)
        .catch(ignoreError("evict profile", call));
      this.evictingIds.delete(id);
    }
  }

  private selectVictim(records: BrowserRecord[]): string | undefined {
    const getIdleSince = ({ profileId, idleSince }: BrowserRecord) =>
      this.profileManager.findSession(profileId)?.usedAt ?? idleSince;
    return records
      .filter(({ profileId, isUsedByPerson }) => !isUsedByPerson && this.isIdle(profileId))
      .map((record) => ({ ...record, idleSince: getIdleSince(record) }))
      .sort(compareForEviction)[0]?.profileId;
  }

  private isIdle(id: string): boolean {
    const session = this.profileManager.findSession(id);
    return this.countRuns(id) === 0 && !session?.busy && !session?.runningTask;
  }

  /** Omits a browser that is being evicted: the run that awaits its exit replaces it. */
  private listRecords(): BrowserRecord[] {
    const { registry } = this.profileManager.browsers;
    const otherIds = registry.listProfilesInOtherBridges();
    return registry
      .listRecords("task")
      .filter(
        ({ profileId: id }) => !this.evictingIds.has(id) && (!otherIds.has(id) || this.profileManager.getBrowser(id)),
      );
  }

  private countOpen(records: BrowserRecord[]): number {
    return new Set([...records.map(({ profileId }) => profileId), ...this.startingIds]).size;
  }

  /** The user may have closed a browser that the bridge is not connected to. */
  private async removeExitedRecords(call: CallContext): Promise<void> {
    const { profileManager } = this;
    const records = this.listRecords().filter(({ profileId }) => !profileManager.getBrowser(profileId));
    await Promise.all(
      records.map(async (record) => (await profileManager.browsers.connectToRecorded(record, call))?.disconnect()),
    );
  }
}
