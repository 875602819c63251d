import * as v from "valibot";
import type { Usage } from "../../src/core/index.ts";
import type { PluginHost, Secrets } from "../../src/runtime/index.ts";
import {
  type CallContext,
  createCertificateFailure,
  Failure,
  fetchDirect,
  logDuration,
  logIgnoredError,
  parseJson,
  Queue,
  sleep,
  TIMEOUTS,
  throwIfAborted,
} from "../../src/util/index.ts";
import { type Answers, parseAnswers, type Question } from "./answers.ts";
import { classifyHttpError } from "./http-errors.ts";
import type { JevSettings, Provider } from "./providers.ts";
import { answerSingleOptions } from "./question-adapters.ts";

const USD_PER_TOKEN = 0.042 / 1e6;
const MAX_ATTEMPTS = 4;
/** Limits all attempts of one request together, so that the MCP host receives a partial result in time. */
const RETRY_TIMEOUT_MS = 2 * TIMEOUTS.requestMs;

const ErrorBody = v.object({ error: v.object({ code: v.pipe(v.number(), v.minValue(400), v.maxValue(599)) }) });

interface RetryableError {
  cause: string;
  retryAfterMs?: number;
}

function parseRetryAfterMs(headers: Headers): number | undefined {
  const [msHeader, header] = [headers.get("retry-after-ms"), headers.get("retry-after")];
  const numericMs = msHeader ? Number(msHeader) : header ? Number(header) * 1000 : Number.NaN;
  const delayMs = Number.isNaN(numericMs) ? Date.parse(header ?? "") - Date.now() : numericMs;
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

/** Shared by all sessions, so that they reuse one connection and one rate-limit backoff. */
export class JevClient {
  private readonly queue: Queue;
  private throttledUntil = 0;

  constructor(
    readonly provider: Provider,
    private readonly settings: JevSettings,
    private readonly secrets: Secrets,
    private readonly auditLog: PluginHost["auditLog"],
  ) {
    this.queue = new Queue(settings.max_parallel);
  }

  async askQuestions(
    state: unknown,
    allQuestions: Record<string, Question>,
    call: CallContext,
    usage?: Usage,
  ): Promise<Answers> {
    const { provider } = this;
    const localAnswers = provider.needsTwoOptions ? answerSingleOptions(allQuestions) : {};
    const questions = Object.fromEntries(
      Object.entries(allQuestions).flatMap(([id, question]) =>
        Object.hasOwn(localAnswers, id) ? [] : [[id, provider.adaptQuestion?.(question) ?? question]],
      ),
    );
    if (Object.keys(questions).length === 0) return parseAnswers({ answers: localAnswers }, allQuestions);
    const body = JSON.stringify(
      provider.encodeRequest({ model: provider.model, ...this.secrets.redact({ state, questions }) }),
    );
    const response = parseAnswers(
      provider.decodeResponse(await this.queue.run(call, () => this.sendWithRetries(body, call))),
      questions,
    );
    // Estimates the tokens when the provider reports none, so that `max_task_usd` still applies.
    const costUsd = response.usage.cost ?? (response.usage.input_tokens || body.length / 2) * USD_PER_TOKEN;
    this.auditLog.modelCalls++;
    this.auditLog.costUsd += costUsd;
    if (usage) {
      usage.calls++;
      usage.inputTokens += response.usage.input_tokens;
      usage.outputTokens += response.usage.output_tokens;
      usage.costUsd += costUsd;
      Object.assign(usage, { model: response.model ?? provider.model, provider: provider.name });
    }
    return { ...response, answers: { ...response.answers, ...localAnswers } };
  }

  private async sendWithRetries(body: string, call: CallContext): Promise<unknown> {
    const deadline = performance.now() + Math.max(RETRY_TIMEOUT_MS, this.settings.timeout_ms);
    let cause = "rate limited (HTTP 429)";
    let notBefore = 0;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const startAt = Math.max(notBefore, this.throttledUntil, performance.now());
      if (startAt > deadline - TIMEOUTS.eventMs) break;
      const delayMs = startAt - performance.now();
      if (delayMs > 0) await logDuration("wait", { for: "jev_retry", attempt }, sleep(delayMs, call), call);
      const result = await this.sendRequest(body, Math.min(this.settings.timeout_ms, deadline - startAt), call);
      if ("json" in result) return result.json;
      cause = result.cause;
      notBefore = performance.now() + TIMEOUTS.recheckMs * 2 ** attempt * (1 + Math.random() / 2);
      if (result.retryAfterMs)
        this.throttledUntil = performance.now() + Math.min(result.retryAfterMs, TIMEOUTS.externalJobMs);
    }
    const waitSeconds = Math.ceil((this.throttledUntil - performance.now()) / 1000);
    throw new Failure("model_failed", `Jev (${this.provider.name}) request failed: ${cause}.`, {
      hint: `Retry ${waitSeconds > 0 ? `in ${waitSeconds} s` : "later"}, or continue manually with jev_read and jev_act.`,
    });
  }

  private async sendRequest(
    body: string,
    timeoutMs: number,
    call: CallContext,
  ): Promise<{ json: unknown } | RetryableError> {
    const { url, key } = this.provider;
    const signal = AbortSignal.any([call.signal, AbortSignal.timeout(Math.ceil(timeoutMs))]);
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    let response: Response;
    let responseText: string;
    try {
      response = await fetchDirect(url, { method: "POST", headers, body, signal, redirect: "error" }, call);
      responseText = await response.text();
    } catch (error) {
      throwIfAborted(call);
      const certificateFailure = createCertificateFailure("model_failed", url, error);
      if (certificateFailure) throw certificateFailure;
      logIgnoredError("send Jev request", error, call);
      return {
        cause: signal.aborted ? `timed out after ${Math.ceil(timeoutMs)} ms` : `${new URL(url).host} is unreachable`,
      };
    }
    const json = parseJson(responseText);
    // OpenRouter sends the status in the body if the upstream request fails after its own response has begun.
    const status = response.ok && v.is(ErrorBody, json) ? json.error.code : response.status;
    if (status < 300) return { json };
    const cause = classifyHttpError(this.provider, status, this.secrets.redact(responseText));
    if (cause instanceof Failure) throw cause;
    return { cause, retryAfterMs: parseRetryAfterMs(response.headers) };
  }
}
