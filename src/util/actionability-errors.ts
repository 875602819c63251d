import { Failure, type FailureCode, quoteText } from "./failure.ts";

interface ControlLabel {
  role?: string;
  name: string;
}

export const describeControl = ({ role, name }: ControlLabel): string =>
  name ? `${role ?? "control"} ${quoteText(name)}` : `unnamed ${role}`;

export function createActionabilityFailure(
  { errorCode, detail, candidates }: { errorCode: FailureCode; detail: string; candidates?: unknown[] },
  control?: ControlLabel,
): Failure {
  const name = control ? `The ${describeControl(control)}` : "That control";
  if (errorCode === "stale") {
    return new Failure("stale", `${name} is no longer on the page, or has become something else. Nothing was done.`, {
      hint: "Read the page again for current refs.",
    });
  }
  if (errorCode === "covered") {
    return new Failure("covered", `${name} is covered by ${detail}. Nothing was clicked.`, {
      hint: "Close or answer what covers it, then try again.",
      details: { covered_by: detail },
    });
  }
  if (errorCode === "ambiguous") {
    return new Failure("ambiguous", `${name} has ${detail}. Nothing was done.`, {
      hint: "Pass the full name of one of the candidates as the option.",
      details: { candidates },
    });
  }
  return new Failure(errorCode, `${name} cannot be used that way: ${detail}. Nothing was done.`, {
    hint: "Read the page for its controls and their state.",
  });
}
