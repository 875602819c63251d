import * as v from "valibot";
import {
  createTextSchema,
  defineTool,
  formatElement,
  Goal,
  Id,
  isSecretName,
  type PluginHost,
  type Session,
  withDescription,
} from "../../src/runtime/index.ts";
import { foldText, parseQuery, rankItems, truncateText } from "../../src/text/index.ts";
import { type CallContext, Failure, fitItems, fitText, isRecord } from "../../src/util/index.ts";
import type { Question } from "./answers.ts";
import type { JevClient } from "./client.ts";
import { getConsentHint } from "./providers.ts";

const OPERATION_DESCRIPTIONS = {
  CLICK: "Click an element",
  TYPE_TEXT: "Type text into a field",
  SELECT: "Choose an option in a list",
};
const ROLE_PATTERNS = {
  TYPE_TEXT: /textbox|searchbox|combobox|spinbutton|input|textarea/i,
  SELECT: /combobox|listbox|select/i,
};

const MAX_RETURNED_PROBABILITIES = 30;

const UnknownRecord = v.record(v.string(), v.unknown());
const DecideInput = v.strictObject({
  instruction: v.optional(withDescription(Goal, "With questions: what the decision is for.")),
  questions: v.optional(
    withDescription(
      v.pipe(v.record(createTextSchema(100), UnknownRecord), v.maxEntries(64)),
      'By id: {type: "choice", instructions, criteria: {label: description}}, {type: "score", instructions, criteria: [lowest, …]} or {type: "noul", instructions}.',
    ),
  ),
  session_id: v.optional(withDescription(Id, "Default: the only open session.")),
  profile_id: v.optional(Id),
  goal: v.optional(
    withDescription(Goal, "With elements: pick the next operation on a page that you observed. Opens nothing."),
  ),
  elements: v.optional(
    withDescription(v.pipe(v.array(UnknownRecord), v.maxLength(5000)), "Each {index, label?, role?, value?}."),
  ),
  page_url: v.optional(v.string()),
  page_title: v.optional(v.string()),
  page_text: v.optional(v.string()),
  operations: v.optional(v.array(v.picklist(["CLICK", "TYPE_TEXT", "SELECT"]))),
});
type DecideInput = v.InferOutput<typeof DecideInput>;

const createArgumentFailure = (problem: string) =>
  new Failure("invalid_arguments", `Invalid arguments: ${problem}. No request was sent.`, {
    hint: 'Pass instruction and questions, such as {"ok":{"type":"noul","instructions":"Is this a product page?"}}, or goal and elements.',
  });

function parseQuestion(id: string, input: Record<string, unknown>, defaultInstructions: string): Question {
  const {
    type,
    instructions = input.question ?? defaultInstructions,
    criteria = input.options ?? input.choices,
  } = input;
  if (type === "noul") return { type, instructions, ...(isRecord(criteria) && { criteria }) };
  if (type === "score" && Array.isArray(criteria) && criteria.length >= 2 && criteria.length <= 10)
    return { type, instructions, criteria };
  const labeledCriteria = Array.isArray(criteria)
    ? Object.fromEntries(criteria.map((label) => [String(label), null]))
    : criteria;
  const criteriaCount = isRecord(labeledCriteria) ? Object.keys(labeledCriteria).length : 0;
  if (type === "choice" && isRecord(labeledCriteria) && criteriaCount >= 1 && criteriaCount <= 255)
    return { type, instructions, criteria: labeledCriteria };
  const requirement =
    type === "choice"
      ? "1 to 255 criteria"
      : type === "score"
        ? "an array of 2 to 10 criteria"
        : "a type of choice, score or noul";
  throw createArgumentFailure(`questions.${id} needs ${requirement}`);
}

function resolveSession({ sessions }: PluginHost, { session_id, profile_id }: DecideInput): Session {
  if (session_id) return sessions.get(session_id);
  const openSessions = sessions
    .list()
    .filter(({ target, connected }) => connected && (!profile_id || target === profile_id));
  const profileSessions = openSessions.filter(({ target }) => target);
  const [firstSession, secondSession] = profileSessions.length > 0 ? profileSessions : openSessions;
  if (firstSession && !secondSession) return firstSession;
  throw new Failure(
    firstSession ? "ambiguous" : "not_found",
    `${firstSession ? "Several sessions are" : "No session is"} open${profile_id ? ` for profile_id=${profile_id}` : ""}. No request was sent.`,
    {
      hint: "Open a page, and pass its session_id.",
    },
  );
}

async function createPageRequest(host: PluginHost, input: DecideInput, { provider }: JevClient, call: CallContext) {
  const { instruction = "Answer from `page`.", questions: inputQuestions = {} } = input;
  const questions = Object.fromEntries(
    Object.entries(inputQuestions).map(([id, question]) => [id, parseQuestion(id, question, instruction)]),
  );
  if (Object.keys(questions).length === 0) throw createArgumentFailure("questions is empty");
  const session = resolveSession(host, input);
  if (session.driver.authenticated && !provider.allowsAuthenticated) {
    throw new Failure(
      "invalid_settings",
      `This session is logged in, and ${provider.name} is not named as the provider. No request was sent.`,
      {
        hint: getConsentHint(provider),
      },
    );
  }
  const observeOptions = { query: instruction, includeNonMatching: true, controls: 80, textChars: 6000 };
  const { url, title, text, controls } = await session.runExclusive(call, () => session.observe(observeOptions, call));
  const elements = fitItems(
    controls.map(({ href, ...control }) => formatElement(control, url)),
    8000,
  );
  return {
    replyFields: { mode: "page", session_id: session.id, url },
    questions,
    state: { instruction, page: { url, title, text: fitText(text, 8000), elements } },
  };
}

function createRelayRequest(
  { goal, elements = [], page_url = "", page_title = "", page_text = "", operations }: DecideInput,
  client: JevClient,
) {
  if (elements.length === 0) throw createArgumentFailure("elements is empty");
  const invalidIndex = elements.findIndex(({ index }) => typeof index !== "number" && typeof index !== "string");
  if (invalidIndex >= 0) throw createArgumentFailure(`elements.${invalidIndex}.index is missing`);
  const questions: Record<string, Question> = {};
  const offeredOperations: Record<string, string> = {};
  for (const operation of operations ?? (["CLICK", "TYPE_TEXT", "SELECT"] as const)) {
    const eligibleElements = elements.filter(
      ({ role }) => operation === "CLICK" || role === undefined || ROLE_PATTERNS[operation].test(String(role)),
    );
    const topElements = rankElements(goal ?? "", eligibleElements).slice(0, client.provider.maxOptions);
    if (topElements.length === 0) continue;
    offeredOperations[operation] = OPERATION_DESCRIPTIONS[operation];
    questions[`${operation.toLowerCase()}_target`] = {
      type: "choice",
      instructions: `If the next operation toward \`goal\` is ${operation}, on which element?`,
      criteria: Object.fromEntries(
        topElements.map((element) => [String(element.index), formatRelayedElement(element)]),
      ),
    };
  }
  const criteria = { ...offeredOperations, DONE: "The goal is met", BLOCKED: "The goal cannot be reached from here" };
  const operation: Question = {
    type: "choice",
    instructions: "Which operation best moves toward `goal` now?",
    criteria,
  };
  const elementLines = fitItems(
    rankElements(goal ?? "", elements).map((element) => `${element.index}: ${formatRelayedElement(element)}`),
    6000,
  );
  const page = {
    url: truncateText(page_url, 500),
    title: truncateText(page_title, 300),
    text: fitText(page_text, 8000),
    elements: elementLines,
  };
  return { replyFields: { mode: "relay" }, questions: { operation, ...questions }, state: { goal, page } };
}

type RelayedElement = Record<string, unknown>;

function formatRelayedElement({
  role = "element",
  label = "",
  value,
  current_value = value,
  checked,
  selected,
  expanded,
}: RelayedElement): string {
  const isSecret = isSecretName(`${role} ${label}`);
  const states = Object.entries({ value: isSecret ? undefined : current_value, checked, selected, expanded }).filter(
    ([, state]) => state !== undefined && state !== "",
  );
  return fitText(`${role} "${label}"${states.map(([name, state]) => ` ${name}=${state}`).join("")}`, 100);
}

const rankElements = (goal: string, elements: RelayedElement[]): RelayedElement[] => [
  ...new Set([
    ...rankItems(parseQuery(goal), elements, ({ label = "" }) => ({ own: foldText(String(label)) })),
    ...elements,
  ]),
];

export const createDecideTool = (host: PluginHost, client: JevClient | undefined) =>
  defineTool({
    title: "Ask Jev",
    name: "jev_decide",
    description:
      "Ask Jev typed questions about a session's page, or relay a goal and your own elements. Takes no action. Needs a Jev key.",
    readOnly: true,
    input: DecideInput,
    async run(input, call) {
      const isRelay = input.elements !== undefined;
      if (isRelay === (input.questions !== undefined) || (isRelay && !input.goal))
        throw createArgumentFailure("pass either questions, or goal and elements");
      if (!client) {
        throw new Failure("invalid_settings", "jev_decide needs a Jev key, and none is set. No request was sent.", {
          hint: "Set TYPESAFE_API_KEY, or another provider's key. The task tools work without one.",
        });
      }
      const { replyFields, state, questions } = isRelay
        ? createRelayRequest(input, client)
        : await createPageRequest(host, input, client, call);
      const startedAt = performance.now();
      const { model, answers, usage } = await client.askQuestions(state, questions, call);
      // Hundreds of zero probabilities would exceed the reply limit.
      for (const answer of Object.values(answers)) {
        const probabilityEntries = Object.entries(answer.probabilities ?? {});
        if (probabilityEntries.length > MAX_RETURNED_PROBABILITIES)
          answer.probabilities = Object.fromEntries(
            probabilityEntries.sort((a, b) => b[1] - a[1]).slice(0, MAX_RETURNED_PROBABILITIES),
          );
      }
      return {
        data: {
          ok: true,
          ...replyFields,
          model,
          answers,
          usage,
          latency_ms: Math.round(performance.now() - startedAt),
        },
      };
    },
  });
