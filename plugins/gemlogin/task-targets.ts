import * as v from "valibot";
import type { Session, TaskTarget, TaskTargetProvider } from "../../src/runtime/index.ts";
import {
  BACKGROUND_CALL,
  type CallContext,
  Failure,
  finishesWithin,
  ignoreError,
  type Queue,
  raceAbort,
  TIMEOUTS,
  throwIfAborted,
} from "../../src/util/index.ts";
import type { Profile } from "./api.ts";
import type { BrowserLimit } from "./browser-limit.ts";
import type { CpuThrottle } from "./cpu-throttle.ts";
import { ProfileSelector, type SelectedProfile } from "./profile-directory.ts";
import type { ProfileManager } from "./profile-manager.ts";

const TargetInput = v.object({ ...ProfileSelector, close_after: v.optional(v.boolean()) });

interface Selection {
  /** Undefined if it could not be resolved. */
  profile: Profile | undefined;
  selectedAt: number;
}

/** The profiles that a task tool's arguments select. */
export class ProfileTargets implements TaskTargetProvider {
  readonly entries = ProfileSelector;
  private readonly selectionsById = new Map<string, Selection>();
  /** The sessions that `close_after` closes once no task is running in them. */
  private readonly sessionsToClose = new WeakSet<Session>();

  constructor(
    private readonly profileManager: ProfileManager,
    private readonly limit: BrowserLimit,
    private readonly workers: Queue,
    private readonly throttle: CpuThrottle,
  ) {}

  async listTargets(input: Record<string, unknown>, call: CallContext): Promise<TaskTarget[]> {
    const { close_after = false, ...selector } = v.parse(TargetInput, input);
    const profiles = await this.profileManager.directory.selectProfiles(selector, call);
    return Promise.all(profiles.map((profile) => this.createTarget(profile, close_after)));
  }

  /** What `listTargets` last read about the profile, so that a guard need not request it again. It is returned once. */
  takeSelection(id: string): Selection | undefined {
    const selection = this.selectionsById.get(id);
    this.selectionsById.delete(id);
    return selection;
  }

  /** A profile that cannot be resolved has no `name`. */
  private async createTarget(
    { label, selectedAt, resolve }: SelectedProfile<Profile>,
    shouldClose: boolean,
  ): Promise<TaskTarget> {
    const { profileManager, workers, throttle } = this;
    const profile = await resolve().catch(Failure.from);
    const driver = profileManager.driver.name;
    const common = { label, labelField: "profile_id", workers, throttle };
    if (profile instanceof Failure) {
      this.selectionsById.set(label, { profile: undefined, selectedAt });
      return { ...common, scope: { driver, target: label }, open: () => Promise.reject(profile) };
    }
    this.selectionsById.set(profile.id, { profile, selectedAt });
    return {
      ...common,
      name: profile.name,
      scope: { driver, target: profile.id },
      ...this.createLifecycle(profile, shouldClose),
    };
  }

  private createLifecycle(profile: Profile, shouldClose: boolean): Pick<TaskTarget, "open" | "release"> {
    const { profileManager, limit } = this;
    const { id } = profile;
    let hasRun = false;
    let ownsSession = false;
    const endRun = () => {
      if (hasRun) limit.endRun(id);
      hasRun = false;
    };
    const release: NonNullable<TaskTarget["release"]> = async (session, { status, isFinal }, call) => {
      // The profile may have been stopped and started again since.
      if (profileManager.findSession(id) !== session) return endRun();
      if (isFinal && shouldClose && ownsSession) this.sessionsToClose.add(session);
      const isClosing = isFinal && this.sessionsToClose.has(session);
      try {
        const connection = profileManager.getConnection(id);
        await connection?.registered;
        if (limit.countRuns(id) > Number(hasRun)) return;
        connection?.updateRecord({ needsAttention: !["done", "failed"].includes(status) });
        if (!session.busy) await (isClosing ? profileManager.stopProfile(id, call) : connection?.markIdle());
        else if (isClosing) {
          // Another call has the session, and the task's result does not wait for it.
          const unlocked = session.runExclusive(call, async () => {});
          unlocked.then(() => release(session, { status, isFinal }, call)).catch(ignoreError("close profile", call));
        }
      } finally {
        endRun();
      }
    };
    const open = async (call: CallContext) => {
      await profileManager.waitForStop(id, call);
      await limit.beginRun(id, call);
      hasRun = true;
      ownsSession = !profileManager.getBrowser(id);
      const opening = this.openSession(profile, call);
      return raceAbort(opening, call).catch((error) => {
        // A start cannot be cancelled, so its browser is released when it is open.
        opening
          .then((session) => release(session, { status: "failed", isFinal: true }, BACKGROUND_CALL), endRun)
          .catch(ignoreError("release cancelled start", call));
        throw error;
      });
    };
    return { open, release };
  }

  private async openSession(profile: Profile, call: CallContext): Promise<Session> {
    const { profileManager, limit } = this;
    if (!profileManager.getBrowser(profile.id)) await limit.closeExcess(call);
    throwIfAborted(call);
    const session = await profileManager.openForTask(profile, { ...BACKGROUND_CALL, logFields: call.logFields });
    const connection = profileManager.getConnection(profile.id);
    void connection?.registered.then(() => limit.markStarted(profile.id));
    // The task is about to overwrite the traces of a person's use.
    const detection = connection?.detectEarlierPersonUse().catch(ignoreError("detect person's use", call));
    if (detection) await finishesWithin(detection, TIMEOUTS.eventMs, BACKGROUND_CALL);
    return session;
  }
}
