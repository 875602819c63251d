import type { Image, RenderFormat, Rendering } from "../../src/core/index.ts";
import { type CallContext, Failure, finishesWithin, TIMEOUTS } from "../../src/util/index.ts";
import { renderMainContent } from "./content/page-markdown.ts";
import type { Frame } from "./frame.ts";
import { readChildFrames, retryIfDocumentReplaced } from "./observe.ts";
import type { Tab } from "./tab.ts";

const MAX_IMAGE_SIDE_PX = 1600;

type InjectedFormat = Exclude<RenderFormat, "markdown">;

/** Renders `frame`, and replaces each `<frame N>` placeholder with the content of that child. */
async function renderFrameTree(frame: Frame, format: InjectedFormat, call: CallContext): Promise<string> {
  const content = await frame.invoke(call, "renderPage", format);
  const contentByKey = await readChildFrames(frame, (child) => renderFrameTree(child, format, call), call);
  if (format === "text") return [content, ...contentByKey.values()].filter(Boolean).join("\n");
  if (format !== "aria")
    return content.replace(/<frame (\d+)>/g, (_, key) => `<div data-frame>${contentByKey.get(key) ?? ""}</div>`);
  return content.replace(/^( *)<frame (\d+)>$/gm, (_, indent, key) =>
    (contentByKey.get(key) || '- text: ""').replace(/^/gm, indent),
  );
}

export function renderTab(tab: Tab, format: RenderFormat, call: CallContext): Promise<string | Rendering> {
  return retryIfDocumentReplaced(async () => {
    if (format === "markdown") return renderMainContent(tab, call);
    const content = await renderFrameTree(tab.mainFrame, format, call);
    return format === "markup"
      ? `<data>${await tab.mainFrame.invoke(call, "getStructuredData")}</data>${content}`
      : content;
  });
}

/** Captures the viewport at one image pixel per CSS pixel, scaled down to at most `MAX_IMAGE_SIDE_PX`. */
export async function captureScreenshot(tab: Tab, call: CallContext): Promise<Image> {
  const frames = tab.mainFrame.listFrames().filter(({ isStalled }) => !isStalled);
  tab.renderKeepalive.keepRendering();
  const [{ pixelRatio, ...viewport }] = await Promise.all([
    tab.mainFrame.invoke(call, "getViewport"),
    ...frames.map((frame) => frame.invoke(call, "maskSecretFields", true)),
  ]);
  try {
    const scale = Math.min(1, MAX_IMAGE_SIDE_PX / Math.max(viewport.width, viewport.height));
    const capture = tab.channel.send("Page.captureScreenshot", {
      format: "jpeg",
      quality: 70,
      clip: scale === pixelRatio ? undefined : { ...viewport, scale: scale / pixelRatio },
      optimizeForSpeed: true,
    });
    // Activating a tab disturbs the user, so it is a fallback, and only for a tab that the bridge owns.
    if (!(await finishesWithin(capture, TIMEOUTS.eventMs, call))) {
      if (tab.isOwned) void tab.channel.sendIgnoringErrors("Page.bringToFront");
      // A page cannot paint while its script runs, so the timeout starts after that.
      await tab.mainFrame.invoke(call, "getViewport");
    }
    if (!(await finishesWithin(capture, TIMEOUTS.requestMs, call))) {
      throw new Failure(
        "unresponsive",
        `The tab did not paint within ${TIMEOUTS.requestMs / 1000} s. Its window may be hidden or minimized.`,
        { hint: "Read the page in another format, or restore its window." },
      );
    }
    const [width, height] = [Math.round(viewport.width * scale), Math.round(viewport.height * scale)];
    return { base64: (await capture).data, mimeType: "image/jpeg", width, height };
  } finally {
    for (const frame of frames) void frame.invokeIgnoringErrors("maskSecretFields", false);
  }
}
