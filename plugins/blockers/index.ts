import { definePlugin } from "../../src/runtime/index.ts";
import { detectBlocker } from "./detection.ts";

export { detectSignInState } from "./sign-in-state.ts";
export { detectBlocker };

export const blockers = definePlugin({ name: "blockers", internal: true, setup: () => ({ guard: { detectBlocker } }) });
