import type { ResultDetail } from "../../views/index.ts";
import { formatDuration } from "../format.ts";

export function StepList({ steps }: Pick<ResultDetail, "steps">) {
  if (steps.length === 0) return null;
  return (
    <section aria-label="Steps">
      <h2>Steps</h2>
      <ol>
        {steps.map(({ step, detail, outcome, by, t_ms }) => (
          <li key={step} value={step}>
            <div>{detail}</div>
            <small>{`${outcome} · by ${by}, at ${formatDuration(t_ms)}`}</small>
          </li>
        ))}
      </ol>
    </section>
  );
}
