import { createRequire } from "node:module";
import type sharp from "sharp";
import type { Image } from "../../src/core/index.ts";

const MAX_IMAGE_SIDE_PX = 1600;
const JPEG_QUALITY = 70;

/** `createRequire` hides sharp from the bundler: the executable does not use it, and cannot embed its native code. */
const loadSharp = (): typeof sharp => createRequire(import.meta.url)("sharp");

/** Uses Bun's native codec where it exists, and sharp under Node. Portable codecs are about five times slower. */
const openImage = (bytes: Buffer) => (typeof Bun === "undefined" ? loadSharp()(bytes) : new Bun.Image(bytes));

/** Downscales a PNG or JPEG, and encodes it as JPEG. Rejects if `bytes` is not an image. */
export async function encodeScreenshot(bytes: Buffer): Promise<Image> {
  const screen = await openImage(bytes).metadata();
  const scale = Math.min(1, MAX_IMAGE_SIDE_PX / Math.max(screen.width, screen.height));
  const [width, height] = [Math.round(screen.width * scale), Math.round(screen.height * scale)];
  const jpeg = await openImage(bytes).resize(width, height, { fit: "fill" }).jpeg({ quality: JPEG_QUALITY }).toBuffer();
  return {
    base64: jpeg.toString("base64"),
    mimeType: "image/jpeg",
    width,
    height,
    screen: { width: screen.width, height: screen.height },
  };
}
