/** The timing constants of the injected script, which cannot import `TIMEOUTS`. */

/** The time budget of one traversal. docs/replies.md states this value. */
export const MAX_TRAVERSAL_MS = 10_000;
/** A snapshot is rebuilt after this age, which bounds the effect of a layout change that has no signal. */
export const SNAPSHOT_REBUILD_AGE_MS = 3000;
/** The longest period of a ticker. */
export const TICKER_TTL_MS = 3000;
/** How long a background animation counts as running after its last inline style change. */
export const BACKGROUND_ANIMATION_TTL_MS = 100;
/** About two animation frames. */
export const SCRIPT_ANIMATION_STEP_MS = 30;
/** An animation with more time remaining is not waited for. */
export const MAX_ANIMATION_REMAINING_MS = 1000;
/** The wait for an animation frame, which a hidden window may never produce. */
export const ANIMATION_FRAME_TIMEOUT_MS = 200;
/** The wait for a moving control to stop. */
export const STABLE_POSITION_TIMEOUT_MS = 600;
/** These end input interception and secret field masking if the bridge exits during an action. */
export const CLICK_INTERCEPTION_TIMEOUT_MS = 3000;
export const KEY_INTERCEPTION_TIMEOUT_MS = 10_000;
export const SECRET_MASK_TIMEOUT_MS = 15_000;
/** The maximum length of a `requestIdleCallback` period. */
export const MAX_IDLE_PERIOD_MS = 50;
export const CLOCK_TOLERANCE_MS = 2;
