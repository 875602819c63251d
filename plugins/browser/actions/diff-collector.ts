import type { ObserveOptions } from "../../../src/core/index.ts";
import { type CallContext, ignoreError } from "../../../src/util/index.ts";
import type { Frame } from "../frame.ts";
import type { FrameDiff } from "../injected/index.ts";
import { readFrameTree, registerCookieSecrets, retryIfDocumentReplaced } from "../observe.ts";
import type { Tab } from "../tab.ts";
import type { SampleListener } from "./stability-wait.ts";

/** Collects an action's diff from each frame. Where possible, the main frame's is batched with the final sample. */
export class DiffCollector {
  private prefetch: Promise<FrameDiff | undefined> | undefined;

  constructor(
    private readonly tab: Tab,
    private readonly options: ObserveOptions,
    private readonly call: CallContext,
  ) {}

  readonly onSample: SampleListener = (isLikelyFinal) => {
    const { tab, options, call } = this;
    const isSingleFrame =
      tab.mainFrame.listFrames().length === 1 && tab.popups.attachments.length + tab.popups.pendingCount === 0;
    this.prefetch = undefined;
    if (!isLikelyFinal || !isSingleFrame) return;
    this.prefetch = Promise.all([
      tab.mainFrame.invoke(call, "getDiff", options, true),
      registerCookieSecrets(tab),
    ]).then(([diff]) => diff, ignoreError("prefetch diff", call));
  };

  async collectDiffs(): Promise<FrameDiff[]> {
    const { tab, options, call } = this;
    const prefetchedDiff = await this.prefetch;
    const unusedDiffs = prefetchedDiff ? [prefetchedDiff] : [];
    const readDiff = async (frame: Frame) => unusedDiffs.pop() ?? frame.invoke(call, "getDiff", options);
    const [diffs] = await Promise.all([
      retryIfDocumentReplaced(() => readFrameTree(tab, readDiff, call)),
      prefetchedDiff || registerCookieSecrets(tab),
    ]);
    return diffs;
  }
}
