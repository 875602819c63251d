import type { Refusal } from "../../../src/core/index.ts";

const MAX_REFUSALS = 20;

/** Why a refused change may reach the site after all, or has. */
const DELIVERY_WARNINGS = {
  sent: "The browser could not hold that frame, so it reached the site.",
  racing: "The page sent that frame while earlier ones were being released, so it may have reached the site.",
  socket: "The browser cannot block that socket, so it may be connected.",
  handshake:
    "The browser cannot block that socket, so its handshake may have reached that port. In the bridge's own tab the page was closed.",
  unsent:
    "It has not reached the site. This is a person's tab, which is never reloaded, so the page may still send the change after their next input or when this session ends. Ask them to check the page.",
};

export const addDeliveryWarning = (refusal: Refusal, warning: keyof typeof DELIVERY_WARNINGS): Refusal => ({
  ...refusal,
  consequence: DELIVERY_WARNINGS[warning],
  details: { ...refusal.details, may_reach_site: true },
});

export const formatRefusalNote = ({ reason, consequence }: Refusal): string =>
  consequence ? `${reason} ${consequence}` : reason;

/** A tab's refusals that no reply has reported yet. */
export class RefusalQueue {
  /** A running action reports them, so a concurrent observation must not. */
  isClaimed = false;
  private refusals: Refusal[] = [];

  add(refusal: Refusal): void {
    const isListed = this.refusals.some(
      ({ reason, incidental, consequence }) =>
        reason === refusal.reason && incidental === refusal.incidental && consequence === refusal.consequence,
    );
    // Incidental refusals must not displace one that fails the action.
    if (!isListed && this.refusals.length < MAX_REFUSALS * (refusal.incidental ? 1 : 2)) this.refusals.push(refusal);
  }

  takeAll(): Refusal[] {
    return this.refusals.splice(0);
  }
}
