/** Numeric keys for frame elements, by which the bridge refers to them across calls. */

const keysByFrame = new WeakMap<Element, number>();
const framesByKey = new Map<number, WeakRef<Element>>();
const cleanupRegistry = new FinalizationRegistry<number>((key) => framesByKey.delete(key));
let lastKey = 0;

export function getFrameKey(frame: Element): number {
  const existingKey = keysByFrame.get(frame);
  if (existingKey !== undefined) return existingKey;
  keysByFrame.set(frame, ++lastKey);
  framesByKey.set(lastKey, new WeakRef(frame));
  cleanupRegistry.register(frame, lastKey);
  return lastKey;
}

export const getFrameByKey = (key: number): Element | undefined => framesByKey.get(key)?.deref();

/** The origin of a frame's content box in this document's viewport, and the frame's scale factor. */
export function getContentOrigin(frame: Element): { left: number; top: number; scale: number } {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = frame instanceof HTMLElement && frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return {
    left: box.left + (frame.clientLeft + Number.parseFloat(paddingLeft)) * scale,
    top: box.top + (frame.clientTop + Number.parseFloat(paddingTop)) * scale,
    scale,
  };
}
