import type { Action, Control, Point } from "../../../src/core/index.ts";
import { ControlInput, type InputResult } from "./control-input.ts";
import { WAIT_PROFILES } from "./wait-policy.ts";

/** Libraries start a drag after a few pixels, and reorder a list only for the items that the pointer moves over. */
const DRAG_START_PX = 6;
const MOVE_COUNT = 8;
/** A sortable list swaps two items once the pointer is past the center of the second. */
const OVERSHOOT_PX = 3;

function moveTowards(from: Point, to: Point, distance: number): Point {
  const fraction = distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: from.x + (to.x - from.x) * fraction, y: from.y + (to.y - from.y) * fraction };
}

/** Holds the mouse button from `start`, or from the control's hit point, for the duration of `operation`. */
export async function holdMouseButton(
  input: ControlInput,
  start: Point | undefined,
  operation: (start: Point, moveTo: (point: Point) => Promise<void>) => Promise<void>,
): Promise<void> {
  // Chromium delivers mouse moves once per frame.
  input.tab.renderKeepalive.keepRendering();
  let position: Point = start ?? (await input.findPoint("click"));
  try {
    await input.sendMouseEvents(position, "move", "press");
    if (!start) await input.verifyClick(input.frame);
    await operation(position, (point) => {
      position = point;
      return input.sendMouseEvents(point, "drag");
    });
  } finally {
    await input.sendMouseEvents(position, "release");
  }
}

export async function dragControl(
  input: ControlInput,
  { target, to, offset = { x: 0, y: 0 } }: Action & { action: "drag" },
  destination: Control | undefined,
): Promise<InputResult> {
  const endPoint = to && "x" in to ? to : undefined;
  const dropInput = to && !endPoint ? new ControlInput(input.tab, destination, input.call) : undefined;
  // The guards have checked `destination`, so nothing else may cover it.
  await dropInput?.findPoint("hover");
  await holdMouseButton(input, "x" in target ? target : undefined, async (start, moveTo) => {
    const findEnd = async () => {
      const { x, y } = (await dropInput?.findPoint("drop")) ?? endPoint ?? start;
      return { x: x + offset.x, y: y + offset.y };
    };
    // The drag starts before the destination is located, which may scroll the page.
    await moveTo(
      dropInput ? { x: start.x, y: start.y + DRAG_START_PX } : moveTowards(start, await findEnd(), DRAG_START_PX),
    );
    const end = await findEnd();
    const distance = Math.hypot(end.x - start.x, end.y - start.y) + (dropInput ? OVERSHOOT_PX : 0);
    for (let step = 1; step <= MOVE_COUNT; step++)
      await moveTo(moveTowards(start, end, (distance * step) / MOVE_COUNT));
    // A drop zone accepts the drop only after a `dragover`, which follows its `dragenter`.
    await moveTo(moveTowards(start, end, distance));
  });
  return WAIT_PROFILES.press;
}
