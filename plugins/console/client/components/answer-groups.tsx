import type { TaskView } from "../../views/index.ts";
import { formatCount } from "../format.ts";
import { formatHref, getRoute } from "../route.ts";
import { LongText } from "./long-text.tsx";
import { Pager } from "./pager.tsx";
import { StatusBadge } from "./status-badge.tsx";

export function AnswerGroups({ answers, targetNoun }: Pick<TaskView, "answers" | "targetNoun">) {
  if (!answers?.total) return null;
  const { path, parameters } = getRoute();
  return (
    <section aria-label="Answers">
      <div class="toolbar">
        <h2>Answers</h2>
        <Pager label="Pages of answers" parameter="answerOffset" page={answers} />
      </div>
      {answers.items.map(({ resultIndex, text, status, count, names }) => (
        <article key={`${status} ${text}`} class="card">
          <LongText text={text || "(empty)"} lineCount={4} />
          <p>
            <a href={formatHref(path, { answerOffset: parameters.answerOffset, answer: resultIndex })}>
              {formatCount(count, targetNoun)}
            </a>{" "}
            {status !== "done" && <StatusBadge status={status} />}{" "}
            <small>{names.join(", ") + (count > names.length ? ", …" : "")}</small>
          </p>
        </article>
      ))}
    </section>
  );
}
