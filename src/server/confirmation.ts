import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { type CallContext, logIgnoredError, TIMEOUTS } from "../util/index.ts";

/** Returns `CallContext.confirm` for one tool call, or undefined if the client cannot show an elicitation form. */
export function createConfirmer(
  server: Server,
  relatedRequestId: string | number,
  signal: AbortSignal,
): CallContext["confirm"] {
  if (!server.getClientCapabilities()?.elicitation?.form) return undefined;
  return async (message) => {
    // Some hosts accept a form without fields automatically.
    const properties = { confirm: { type: "boolean", title: "Confirm", default: true } } as const;
    try {
      const { action, content } = await server.elicitInput(
        { message, requestedSchema: { type: "object", properties } },
        { relatedRequestId, signal, timeout: TIMEOUTS.replyMs },
      );
      return action === "accept" && content?.confirm !== false;
    } catch (error) {
      logIgnoredError("elicit confirmation", error);
      return false;
    }
  };
}
