/** Rewrites questions that are valid for TypeSafe's API, but not for another provider's. */
import type { Answers, Question } from "./answers.ts";

const toText = (value: unknown) => (value === null || typeof value === "string" ? value : JSON.stringify(value));

/** OpenRouter rejects the criteria of a `noul` unless both outcomes are described. */
export const completeNoulCriteria = (question: Question): Question =>
  question.type === "noul" && question.criteria
    ? { ...question, criteria: { true: "Yes", false: "No", ...question.criteria } }
    : question;

/** Ollama rejects a description that is an object or an array. */
export function stringifyDescriptions(question: Question): Question {
  if (question.type === "score") return { ...question, criteria: question.criteria.map(toText) };
  if (!question.criteria) return question;
  const entries = Object.entries(question.criteria).map(([label, description]) => [label, toText(description)]);
  return { ...question, criteria: Object.fromEntries(entries) };
}

/** Local servers reject a choice with one option. TypeSafe gives that option probability 1, and so does this. */
export function answerSingleOptions(questions: Record<string, Question>): Answers["answers"] {
  const entries = Object.entries(questions).flatMap(([id, { type, criteria = {} }]) => {
    const [choice, secondLabel] = Object.keys(criteria);
    if (type !== "choice" || choice === undefined || secondLabel !== undefined) return [];
    return [[id, { type, choice, probabilities: { [choice]: 1 }, confidence: 1 }]];
  });
  return Object.fromEntries(entries);
}
