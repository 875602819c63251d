import * as v from "valibot";
import type { Action, Target } from "../core/index.ts";
import { createTextSchema, Id, withDescription } from "../runtime/index.ts";

const Distance = v.optional(v.pipe(v.number(), v.minValue(-10_000), v.maxValue(10_000)));

export const DragFields = {
  to: v.optional(withDescription(createTextSchema(1000), "Where a drag ends: an element's name, or text.")),
  to_ref: v.optional(Id),
  dx: withDescription(Distance, "Pixels to drag by; also dy."),
  dy: Distance,
};

type DragInput = v.InferOutput<v.ObjectSchema<typeof DragFields, undefined>>;

/** Undefined if the step has neither a destination nor a distance. With both, the distance is from the destination. */
export function parseDragAction(target: Target, { to, to_ref, dx = 0, dy = 0 }: DragInput): Action | undefined {
  const destination = to_ref ? { ref: to_ref } : to ? { name: to } : undefined;
  return destination || dx || dy ? { action: "drag", target, to: destination, offset: { x: dx, y: dy } } : undefined;
}

/** The inverse of `parseDragAction`. */
export const formatDragFields = ({ to, offset }: Action & { action: "drag" }) => ({
  to: to && "name" in to ? to.name : undefined,
  to_ref: to && "ref" in to ? to.ref : undefined,
  dx: offset?.x,
  dy: offset?.y,
  offset: undefined,
});
