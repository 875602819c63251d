import { expect, test } from "bun:test";
import { choice, noul, score, TypeSafeClient } from "@typesafe-ai/sdk";
import { getChoice, parseAnswers } from "../../plugins/jev/answers.ts";
import { startFakeJev } from "../fakes/jev.ts";

const QUESTIONS = { action: { type: "choice", instructions: "Which?", criteria: { a: null, b: null } } };
const parseAction = (action) => parseAnswers({ answers: { action }, usage: { input_tokens: null } }, QUESTIONS);

test("probabilities within the rounding error are accepted, and the chosen option ranks first", () => {
  const answers = parseAction({ choice: "b", probabilities: { a: 0.51, b: 0.5 } });
  expect(getChoice(answers, "action").ranked.map(([label]) => label)).toEqual(["b", "a"]);
  expect(answers.usage.input_tokens).toBe(0);
});

test.each([
  [{}, "is missing"],
  [{ choice: "z", probabilities: { z: 1 } }, "was not offered"],
  [{ choice: "b", probabilities: { a: 0.9, b: 0.1 } }, "does not have the highest probability"],
  [{ choice: "a", probabilities: { a: 0.4, b: 0.1 } }, "sum to 0.50"],
  [{ choice: "a", probabilities: { a: 7 } }, "Invalid Jev response"],
])("the answer %j is rejected", (action, message) => {
  expect(() => parseAction(action)).toThrow(message);
});

test("the official SDK accepts the fake Jev's responses and errors", async () => {
  using jev = startFakeJev(() => ({ pick: "b", yes: 0.8, grade: 2 }));
  const createClient = (apiKey) => new TypeSafeClient({ apiKey, baseURL: jev.url, maxRetries: 0 });
  const questions = {
    pick: choice("Which?", { a: null, b: "Second" }),
    yes: noul("Is it?"),
    grade: score("How?", ["low", "mid", "high"]),
  };
  const { answers, usage } = await createClient(jev.key).systemOne({ state: "x".repeat(2000), questions });
  expect(answers).toMatchObject({
    pick: { choice: "b", confidence: 0.8 },
    yes: { noul: 0.8 },
    grade: { score: 1.85, legend: { 2: "high" } },
  });
  expect(usage.input_tokens).toBeGreaterThan(260);
  const getErrorStatus = (key, request) =>
    createClient(key)
      .systemOne({ state: "x", questions, ...request })
      .catch((error) => error.status);
  const oversizedQuestions = {
    pick: choice("Which?", Object.fromEntries(Array.from({ length: 256 }, (_, n) => [`o${n}`, null]))),
  };
  expect([
    await getErrorStatus("wrong"),
    await getErrorStatus(jev.key, { state: "ก".repeat(40_000) }),
    await getErrorStatus(jev.key, { questions: oversizedQuestions }),
  ]).toEqual([401, 400, 422]);
});
