import type { Observation } from "../../src/core/index.ts";
import type { QuarantineEntry } from "./store.ts";

export type Issue = Pick<QuarantineEntry, "issue_group" | "reason">;

/** Whether the hostname of `url` is one of `hosts`, or a subdomain of one. */
export function matchesHost(hosts: string[], url: string | undefined): boolean {
  const hostname = URL.parse(url ?? "")?.hostname.replace(/\.$/, "");
  return hosts.some((host) => hostname === host || hostname?.endsWith(`.${host}`));
}

/** Uses only the path and the title, because page text is localized and the same phrases occur in ordinary posts. */
export function detectFacebookIssue(
  { url, title }: Pick<Observation, "url" | "title">,
  hasLoginForm: boolean,
): Issue | undefined {
  const { pathname } = new URL(url);
  if (/^\/checkpoint(?:\/|$)/.test(pathname))
    return { issue_group: "Issue-Facebook-Checkpoint", reason: "Facebook shows a checkpoint." };
  if (/^(?:you['’]re temporarily blocked|your account has been disabled)$/i.test(title)) {
    return { issue_group: "Issue-Unknown", reason: "Facebook has blocked or disabled the account." };
  }
  const isLoginPage = hasLoginForm || /^\/(?:login(?:\.php)?|two_step_verification)(?:\/|$)/.test(pathname);
  return isLoginPage ? { issue_group: "Issue-Facebook-Login", reason: "Facebook requires a login." } : undefined;
}

export const hasLoginForm = ({ controls }: Observation): boolean =>
  controls.some(({ traits }) => traits.field === "secret" && /(?:^| )pass(?: |$)/.test(traits.hints)) &&
  controls.some(({ traits }) => /(?:^| )email(?: |$)/.test(traits.hints));
