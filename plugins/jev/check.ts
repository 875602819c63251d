import type { Finding } from "../../src/runtime/index.ts";
import type { CallContext } from "../../src/util/index.ts";
import type { JevClient } from "./client.ts";
import { getConsentHint } from "./providers.ts";

const HIGH_LATENCY_THRESHOLD_MS = 1500;

/** Sends two minimal requests: the first opens the connection, and the second measures the latency of a step. */
export async function checkJev(client: JevClient | undefined, call: CallContext): Promise<Finding[]> {
  if (!client) {
    const detail = "no API key is set, so rules handle plain instructions and other decisions escalate to the MCP host";
    return [{ level: "note", subject: "Jev", detail, fix: "Set TYPESAFE_API_KEY to enable the Jev decider." }];
  }
  const sendProbe = () =>
    client.askQuestions("The sky is blue.", { sky: { type: "noul", instructions: "Is the sky blue?" } }, call);
  await sendProbe();
  const startedAt = performance.now();
  await sendProbe();
  const latencyMs = Math.round(performance.now() - startedAt);
  const { name, model } = client.provider;
  const fix =
    latencyMs > HIGH_LATENCY_THRESHOLD_MS
      ? "Each step has this latency. Check the network, or try another provider."
      : undefined;
  return [
    {
      level: fix ? "note" : "ok",
      subject: "Jev",
      detail: `${name} responded with model ${model} in ${latencyMs} ms`,
      fix,
    },
    ...(client.provider.allowsAuthenticated
      ? []
      : [{ level: "note" as const, subject: "Jev", detail: getConsentHint(client.provider) }]),
  ];
}
