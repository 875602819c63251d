import { availableParallelism } from "node:os";
import type { Session } from "../../src/runtime/index.ts";
import { type CallContext, Failure, Queue } from "../../src/util/index.ts";

/** Starting a renderer costs more CPU time than loading a page in it, so a small machine reuses fewer tabs. */
const MAX_TABS = Math.min(5, availableParallelism() + 1);

/** Background tabs of one session, opened on demand and reused. */
export class TabPool {
  private readonly queue = new Queue(MAX_TABS);
  private readonly idleTabs: Session[];
  private readonly openedTabs: Session[] = [];

  /** With `canUseOwnTab`, the session's tab is used too: it must hold nothing of the user's. */
  constructor(
    private readonly session: Session,
    canUseOwnTab: boolean,
  ) {
    this.idleTabs = canUseOwnTab ? [session] : [];
  }

  /** A tab whose job failed may still be loading or be hung, so it is not reused. */
  run<T>(call: CallContext, job: (tab: Session) => Promise<T>): Promise<T> {
    return this.queue.run(call, async () => {
      const tab = this.idleTabs.pop() ?? this.openTab();
      try {
        const result = await job(tab);
        this.idleTabs.push(tab);
        return result;
      } catch (error) {
        const index = this.openedTabs.indexOf(tab);
        if (index >= 0) await this.openedTabs.splice(index, 1)[0]?.close();
        throw error;
      }
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.openedTabs.splice(0).map((tab) => tab.close()));
  }

  private openTab(): Session {
    const tab = this.session.openBackground();
    if (!tab)
      throw new Failure("invalid_arguments", "jev_research needs a browser, and session_id is not a browser's.");
    this.openedTabs.push(tab);
    return tab;
  }
}
