/** Describes the errors of outside HTTP services. */
import { Failure, type FailureCode } from "./failure.ts";
import { isRecord, parseJson } from "./json.ts";

const CERTIFICATE_CODE = /CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER|INVALID_CA/;
/** In order of preference. They cover FastAPI, OpenAI, Google, Cloudflare and Ollama. */
const MESSAGE_KEYS = ["error", "errors", "detail", "message", "msg", "error_type"];

/** Bun sets the code on the error of `fetch`, and Node on its cause. */
export function createCertificateFailure(code: FailureCode, url: string, error: unknown): Failure | undefined {
  const tlsCode = [error, isRecord(error) && error.cause]
    .map((candidate) => (isRecord(candidate) ? String(candidate.code) : ""))
    .find((candidate) => CERTIFICATE_CODE.test(candidate));
  if (!tlsCode) return undefined;
  const hint = /EXPIRED|NOT_YET_VALID/.test(tlsCode)
    ? "Check this machine's clock, and the server's certificate."
    : tlsCode.includes("ALTNAME")
      ? "The certificate is for another host. Check the URL."
      : "If a proxy or an antivirus program inspects HTTPS, start the bridge with NODE_EXTRA_CA_CERTS set to its root certificate's PEM file.";
  return new Failure(code, `The TLS certificate of ${new URL(url).host} is not trusted (${tlsCode}).`, {
    hint,
    cause: error,
  });
}

function findMessage(value: unknown): string | undefined {
  if (typeof value === "string") return value.trim() || undefined;
  if (Array.isArray(value)) return value.flatMap((item) => findMessage(item) ?? []).join("; ") || undefined;
  return isRecord(value) ? MESSAGE_KEYS.map((key) => findMessage(value[key])).find(Boolean) : undefined;
}

/** The message in an error response's body, on one line. Of an HTML page it is the title. */
export function extractErrorMessage(body: string): string {
  const message = findMessage(parseJson(body)) ?? body;
  return (/<title[^<>]*>([^<]+)</i.exec(message)?.[1] ?? message).replace(/\s+/g, " ").trim();
}
