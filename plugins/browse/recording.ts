import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Failure, ignoreError, type LogContext, logDuration, TIMEOUTS } from "../../src/util/index.ts";
import type { Tab } from "../browser/index.ts";

/** Serialized and run in a blank tab. The browser encodes the video, so ffmpeg is not required. */
function createPageRecorder(mimeType: string, flushTimeoutMs: number) {
  const [FRAME_INTERVAL_MS, CHUNK_DURATION_MS] = [100, 200];
  const canvas = Object.assign(document.createElement("canvas"), { width: 1280, height: 720 });
  const canvasContext = canvas.getContext("2d");
  const mediaRecorder = new MediaRecorder(canvas.captureStream(), { mimeType });
  const chunks: Blob[] = [];
  mediaRecorder.addEventListener("dataavailable", ({ data }) => chunks.push(data));
  const waitForEvent = (name: string) =>
    new Promise((resolve) => mediaRecorder.addEventListener(name, resolve, { once: true }));
  let lastFrame: ImageBitmap | undefined;
  const paintCanvas = () => {
    canvasContext?.fillRect(0, 0, canvas.width, canvas.height);
    if (lastFrame) canvasContext?.drawImage(lastFrame, 0, 0);
  };
  setInterval(paintCanvas, FRAME_INTERVAL_MS);
  mediaRecorder.start(CHUNK_DURATION_MS);
  return {
    async drawFrame(jpeg: string) {
      lastFrame = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${jpeg}`)).blob());
      paintCanvas();
    },
    async finishVideo() {
      // The encoder lags under load, so the last frame is repeated until four more chunks are emitted.
      const expectedChunkCount = chunks.length + 4;
      const deadline = performance.now() + flushTimeoutMs;
      while ((chunks.length < expectedChunkCount || !lastFrame) && performance.now() < deadline)
        await new Promise((resolve) => setTimeout(resolve, FRAME_INTERVAL_MS / 2));
      mediaRecorder.stop();
      await waitForEvent("stop");
      const reader = new FileReader();
      reader.readAsDataURL(new Blob(chunks));
      await new Promise((resolve) => reader.addEventListener("load", resolve));
      return String(reader.result).split("base64,")[1];
    },
  };
}

async function openEncoder({ context: { browser } }: Tab, mimeType: string) {
  const { targetId } = await browser.root.send("Target.createTarget", { url: "about:blank", newWindow: true });
  const channel = await browser.root.attach(targetId);
  const { result } = await channel.send("Runtime.evaluate", {
    expression: `(${createPageRecorder})(${JSON.stringify(mimeType)}, ${TIMEOUTS.requestMs})`,
  });
  return {
    async callMethod(method: keyof ReturnType<typeof createPageRecorder>, value = ""): Promise<unknown> {
      const request = { objectId: result.objectId, arguments: [{ value: method }, { value }], awaitPromise: true };
      return (
        await channel.send("Runtime.callFunctionOn", {
          ...request,
          functionDeclaration: "function(method, value) { return this[method](value); }",
        })
      ).result.value;
    },
    close: () => browser.root.sendIgnoringErrors("Target.closeTarget", { targetId }),
  };
}

/** Records the active tab of a session. */
export class Recording {
  private readonly path: string;
  private encoder: ReturnType<typeof openEncoder> | undefined;
  private activeTab: Tab | undefined;
  private saveResult: Promise<object> | undefined;

  /** A `path` without a video extension is treated as a directory. */
  constructor(
    path: string,
    private readonly logContext: LogContext,
  ) {
    this.path = resolve(/\.(?:webm|mp4)$/i.test(path) ? path : join(path, `${crypto.randomUUID()}.webm`));
  }

  recordTab(tab: Tab): void {
    if (this.saveResult) return;
    this.activeTab = tab;
    this.encoder ??= openEncoder(tab, /\.mp4$/i.test(this.path) ? "video/mp4" : "video/webm;codecs=vp8");
    this.encoder.catch(ignoreError("open video encoder", this.logContext));
    tab.channel.on("Page.screencastFrame", async ({ data, sessionId }) => {
      if (this.activeTab === tab)
        await this.encoder
          ?.then((encoder) => encoder.callMethod("drawFrame", data))
          .catch(ignoreError("encode video frame", this.logContext));
      await tab.channel.sendIgnoringErrors("Page.screencastFrameAck", { sessionId });
    });
    tab.renderKeepalive.disable();
    void tab.channel.sendIgnoringErrors("Page.startScreencast", {
      format: "jpeg",
      quality: 70,
      maxWidth: 1280,
      maxHeight: 720,
    });
  }

  /** Writes the video once, and returns `video_path` or `video_error`. */
  saveVideo(): Promise<object> {
    this.saveResult ??= this.writeVideo().catch((error) => ({ video_error: Failure.from(error).message }));
    return this.saveResult;
  }

  private async writeVideo(): Promise<object> {
    const encoder = await this.encoder;
    if (!encoder) return {};
    const videoBase64 = await logDuration(
      "wait",
      { for: "video_encoder" },
      encoder.callMethod("finishVideo"),
      this.logContext,
    ).finally(encoder.close);
    await this.activeTab?.channel.sendIgnoringErrors("Page.stopScreencast");
    if (typeof videoBase64 !== "string" || !videoBase64)
      return { video_error: `The browser cannot encode the video format of ${this.path}.` };
    await mkdir(dirname(this.path), { recursive: true });
    await writeFile(this.path, Buffer.from(videoBase64, "base64"));
    return { video_path: this.path };
  }
}
