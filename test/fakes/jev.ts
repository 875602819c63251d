const KEY = "fake-jev-key-0123456789";
const MODEL_PATTERN = /^(?:~?typesafe(?:-ai)?\/)?jev(?:-latest|-preview|-1\.1[34](?:\.0)?)?$|^nimble$/;

const roundToHundredths = (value) => Math.round(value * 100) / 100;
const respondWithError = (status, detail) => Response.json({ detail }, { status });
const estimateTokens = (value) => {
  const text = JSON.stringify(value);
  const nonAsciiCount = text.replace(/[ -~]/g, "").length;
  return Math.ceil((text.length - nonAsciiCount) / 2.35 + nonAsciiCount);
};

function findSchemaErrors({ model, state, questions }, minOptions, maxOptions) {
  const createError = (loc, msg) => [{ type: "value_error", loc: ["body", ...loc], msg }];
  if (!model || state === undefined) return createError([model ? "state" : "model"], "Field required");
  if (Object.keys(questions ?? {}).length === 0)
    return createError(["questions"], "Dictionary should have at least 1 item");
  for (const [id, { type, criteria }] of Object.entries(questions)) {
    const [count, maxCount] = [Object.keys(criteria ?? {}).length, type === "choice" ? maxOptions : 10];
    if (type !== "noul" && (count < minOptions || count > maxCount))
      return createError(["questions", id], `Should have at least ${minOptions} and at most ${maxCount} items`);
  }
  return undefined;
}

/** `spec` is a label, a pattern for an option's label and text, a `[spec, probability]` pair, or a noul's value. */
function createAnswer({ type, criteria }, spec) {
  if (type === "noul") return { type, noul: spec ?? 0.02 };
  const labels = Object.keys(criteria);
  const [expected, probability = 0.9] = Array.isArray(spec) ? spec : [spec];
  const isMatch = (label) =>
    expected instanceof RegExp ? expected.test(`${label} ${criteria[label]}`) : label === String(expected);
  const choice = labels.find(isMatch) ?? (labels.includes("none") ? "none" : labels[0]);
  const topProbability = labels.length === 1 ? 1 : probability;
  const probabilities = Object.fromEntries(
    labels.map((label) => [
      label,
      roundToHundredths(label === choice ? topProbability : (1 - topProbability) / (labels.length - 1)),
    ]),
  );
  const confidence =
    labels.length === 1 ? 1 : roundToHundredths((topProbability - 1 / labels.length) / (1 - 1 / labels.length));
  if (type === "choice") return { type, choice, confidence, probabilities };
  const score = roundToHundredths(labels.reduce((sum, label) => sum + Number(label) * probabilities[label], 0));
  return { type, score, confidence, legend: { ...criteria }, probabilities };
}

/**
 * The System One API, with its limits and error shapes. It runs no model: `decide` returns an answer spec per
 * question id, or a Response.
 */
export function startFakeJev(
  decide = () => ({}),
  { delayMs = 0, minOptions = 1, maxOptions = 255, maxTokens = 32_768, keyless = false } = {},
) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request, server) {
      const bytes = Buffer.from(await request.arrayBuffer());
      const encoding = request.headers.get("content-encoding");
      const text = String(encoding === "zstd" ? Bun.zstdDecompressSync(bytes) : bytes);
      const rawBody = JSON.parse(text);
      const body = rawBody.input ? { model: rawBody.model, ...rawBody.input } : rawBody;
      const authorization = request.headers.get("authorization");
      requests.push({
        ...body,
        sent: rawBody,
        text,
        bytes: Buffer.byteLength(text),
        authorization,
        port: server.requestIP(request).port,
      });
      if (!keyless && authorization !== `Bearer ${KEY}`) {
        return respondWithError(authorization ? 401 : 403, {
          error_type: "authentication_error",
          message: "Cannot authenticate with the server.",
        });
      }
      const schemaErrors = findSchemaErrors(body, minOptions, maxOptions);
      if (schemaErrors) return respondWithError(422, schemaErrors);
      const questions = Object.entries(body.questions);
      if (
        !MODEL_PATTERN.test(body.model) ||
        questions.some(([, { type }]) => !["choice", "score", "noul"].includes(type))
      ) {
        return respondWithError(400, { error_type: "api_usage_error", message: "Unknown model or question type" });
      }
      const maxQuestionTokens = Math.max(...questions.map(([, question]) => estimateTokens(question)));
      if (estimateTokens(body.state) + maxQuestionTokens > maxTokens || estimateTokens(body) > 2 * maxTokens)
        return respondWithError(400, { error_type: "max_tokens_exceeded" });

      if (delayMs) await Bun.sleep(delayMs);
      const specs = await decide(body, requests.length);
      if (specs instanceof Response) return specs;
      const answers = Object.fromEntries(questions.map(([id, question]) => [id, createAnswer(question, specs[id])]));
      const reply = {
        model: "jev-1.14.0",
        answers,
        usage: { input_tokens: 260 + estimateTokens(body), output_tokens: 20 },
      };
      const headers = { "x-typesafe-request-id": crypto.randomUUID() };
      return Response.json(rawBody.input ? { success: true, result: { result: reply } } : reply, { headers });
    },
  });
  const endpoint = `${server.url.origin}/v1/systemone`;
  return {
    url: server.url.origin,
    endpoint,
    key: KEY,
    env: { TYPESAFE_API_KEY: KEY, TYPESAFE_ENDPOINT: endpoint },
    requests,
    [Symbol.dispose]: () => void server.stop(true),
  };
}

/** Answers with the entry of `script` at the index of the current step, and with `done` after the last entry. */
export const createScriptedAnswers =
  (...script) =>
  ({ state }) => {
    const next = script[state.steps_taken?.length ?? 0];
    if (!next) return { action: "done", goal_done: 0.97 };
    return next instanceof RegExp || typeof next === "string" ? { action: next } : next;
  };
