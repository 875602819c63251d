import type { ComponentChildren } from "preact";
import type { ResultDetail } from "../../views/index.ts";
import { capitalizeText, formatIdentifier, formatUsd } from "../format.ts";
import { ExternalLink } from "./external-link.tsx";
import { LongText } from "./long-text.tsx";
import { TargetName } from "./target-name.tsx";

const Field = ({ name, children }: { name: string; children: ComponentChildren }) => (
  <>
    <dt>{capitalizeText(formatIdentifier(name))}</dt>
    <dd dir="auto">{children}</dd>
  </>
);

export function ResultOutcome({ result, targetNoun }: { result: ResultDetail; targetNoun: string }) {
  const { name, targetId, summary, kind, answer, unhandled, url, title, costUsd, fields } = result;
  return (
    <dl class="card">
      <Field name={targetNoun}>
        <TargetName name={name} targetId={targetId} />
      </Field>
      <Field name="Summary">{summary}</Field>
      {kind && <Field name="Cause">{formatIdentifier(kind)}</Field>}
      {answer !== undefined && (
        <Field name="Answer">
          <LongText text={answer} lineCount={12} />
        </Field>
      )}
      {unhandled.length > 0 && <Field name="Not handled">{unhandled.join("; ")}</Field>}
      {url && (
        <Field name="Last page">
          {title && <div>{title}</div>}
          <ExternalLink url={url} />
        </Field>
      )}
      {fields.map((field) => (
        <Field key={field.name} name={field.name}>
          <LongText text={field.text} lineCount={4} />
        </Field>
      ))}
      {costUsd !== undefined && <Field name="Jev cost">{formatUsd(costUsd)}</Field>}
    </dl>
  );
}
