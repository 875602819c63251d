import * as v from "valibot";
import { explainIssue } from "../../src/runtime/index.ts";
import { Failure, quoteText } from "../../src/util/index.ts";

export type Question =
  | { type: "choice"; instructions: unknown; criteria: Record<string, unknown> }
  | { type: "score"; instructions: unknown; criteria: unknown[] }
  | { type: "noul"; instructions: unknown; criteria?: Record<string, unknown> };

const Probability = v.pipe(v.number(), v.minValue(0), v.maxValue(1.005));
const TokenCount = v.nullish(v.number(), 0);
const Answer = v.looseObject({
  noul: v.optional(Probability),
  score: v.optional(v.number()),
  choice: v.optional(v.string()),
  probabilities: v.optional(v.record(v.string(), Probability)),
});
const ResponseBody = v.object({
  model: v.nullish(v.string()),
  answers: v.record(v.string(), Answer),
  usage: v.nullish(v.object({ input_tokens: TokenCount, output_tokens: TokenCount, cost: v.nullish(v.number()) }), {}),
});

export type Answers = v.InferOutput<typeof ResponseBody>;

/** Probabilities are rounded to two decimals, so the error of their sum grows with the option count. */
const MAX_ROUNDING_ERROR = 0.005;

function findAnswerError(question: Question, answer: v.InferOutput<typeof Answer> | undefined): string | undefined {
  if (answer?.[question.type] === undefined) return "is missing";
  if (question.type !== "choice") return undefined;
  const { choice = "", probabilities = {} } = answer;
  if (!Object.hasOwn(question.criteria, choice)) return `is ${quoteText(choice)}, which was not offered`;
  const offeredProbabilities = Object.keys(question.criteria).map((label) => probabilities[label] ?? 0);
  const sum = offeredProbabilities.reduce((total, probability) => total + probability, 0);
  if (sum === 0 || Math.abs(sum - 1) > 0.01 + MAX_ROUNDING_ERROR * offeredProbabilities.length)
    return `has probabilities that sum to ${sum.toFixed(2)}`;
  return (probabilities[choice] ?? 0) < Math.max(...offeredProbabilities) - 2 * MAX_ROUNDING_ERROR - 1e-9
    ? `is ${quoteText(choice)}, which does not have the highest probability`
    : undefined;
}

/** Throws `model_failed` for a missing or invalid answer, and never substitutes another option. */
export function parseAnswers(body: unknown, questions: Record<string, Question>): Answers {
  const createFailure = (problem: string) =>
    new Failure("model_failed", `Invalid Jev response: ${problem}.`, {
      hint: "Retry, and check that the endpoint implements the System One API.",
    });
  const parsed = v.safeParse(ResponseBody, body);
  if (!parsed.success) throw createFailure(explainIssue(parsed.issues[0]));
  for (const [id, question] of Object.entries(questions)) {
    const answerError = findAnswerError(question, parsed.output.answers[id]);
    if (answerError) throw createFailure(`the answer to ${quoteText(id)} ${answerError}`);
  }
  return parsed.output;
}

/** Ranks the options of question `id`, `choice` first. Computes `confidence`, which providers define differently. */
export function getChoice({ answers }: Answers, id: string) {
  const { choice = "", probabilities = {} } = answers[id] ?? {};
  const ranked = Object.entries(probabilities).sort(
    (a, b) => Number(b[0] === choice) - Number(a[0] === choice) || b[1] - a[1],
  );
  const probability = probabilities[choice] ?? 0;
  const uniformProbability = 1 / Math.max(2, ranked.length);
  return {
    choice,
    probability,
    ranked,
    confidence: Number(Math.max(0, (probability - uniformProbability) / (1 - uniformProbability)).toFixed(2)),
  };
}
