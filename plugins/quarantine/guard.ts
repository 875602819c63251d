import type { Guard, GuardScope, Refusal } from "../../src/core/index.ts";
import { ignoreError } from "../../src/util/index.ts";
import { type GemLogin, parseProxy } from "../gemlogin/index.ts";
import { detectFacebookIssue, hasLoginForm, type Issue, matchesHost } from "./facebook.ts";
import { ProxyChecker } from "./proxy-checker.ts";
import type { QuarantineStore } from "./store.ts";

export function createQuarantineGuard(
  store: QuarantineStore,
  { api, profileManager, taskTargets }: GemLogin,
  settings: { probe_url: string; facebook_hosts: string[] },
): Guard {
  const isFacebookUrl = (url: string | undefined) => matchesHost(settings.facebook_hosts, url);
  const isProfileScope = ({ driver }: GuardScope) => driver === profileManager.driver.name;
  const tasksWithTabChecked = new WeakSet<object>();
  const proxyChecker = new ProxyChecker();

  async function checkQuarantine(scope: GuardScope): Promise<Refusal | undefined> {
    const entry = isProfileScope(scope) ? await store.findEntry(scope.target) : undefined;
    return (
      entry && {
        kind: "quarantined",
        isTaskStatus: true,
        reason: `Profile ${scope.target} is quarantined (${entry.issue_group}): ${entry.reason}`,
        hint: "Ask the user to fix the profile, then call jev_gemlogin_quarantine_release.",
        details: { issue_group: entry.issue_group },
      }
    );
  }

  /** Quarantines the profile if `issue` is set. Returns the refusal for a new or existing entry. */
  async function recordIssue(scope: GuardScope, issue: Issue | undefined): Promise<Refusal | undefined> {
    if (issue)
      await store.addEntry({
        profile_id: scope.target,
        name: profileManager.getProfileName(scope.target) ?? "",
        ...issue,
      });
    return checkQuarantine(scope);
  }

  /** Runs once per task: a task that opens a new tab would not observe a checkpoint in the current one. */
  async function detectCurrentTabIssue(scope: GuardScope): Promise<Issue | undefined> {
    const { target, task } = scope;
    if (!isProfileScope(scope) || !task || tasksWithTabChecked.has(task)) return undefined;
    tasksWithTabChecked.add(task);
    const tab = await profileManager.getBrowser(target)?.getCurrentTab();
    const issue = tab && isFacebookUrl(tab.url) ? detectFacebookIssue(tab, false) : undefined;
    return issue?.issue_group === "Issue-Facebook-Login" ? undefined : issue;
  }

  return {
    beforeUse: checkQuarantine,

    async beforeTask(_goal, scope, call) {
      if (!isProfileScope(scope)) return undefined;
      const selection = taskTargets.takeSelection(scope.target);
      const refusal = await checkQuarantine(scope);
      if (refusal) return refusal;
      // If GemLogin is unreachable, the profile start reports that with a more specific error.
      const profile = selection
        ? selection.profile
        : await api.findProfile(scope.target, call).catch(ignoreError("read profile proxy", call));
      const proxy = parseProxy(profile?.raw_proxy ?? "");
      const targetUrl = new URL(scope.url ?? settings.probe_url);
      const notBefore = selection?.selectedAt ?? performance.now();
      const proxyError = proxy && (await proxyChecker.findError(proxy, targetUrl, notBefore, call));
      if (!proxyError) return undefined;
      return recordIssue(scope, {
        issue_group: "Issue-Proxy",
        reason: `Its proxy ${proxy.host}:${proxy.port} ${proxyError}.`,
      });
    },

    beforeAction: async (_resolvedAction, scope) => recordIssue(scope, await detectCurrentTabIssue(scope)),

    async onObservation(observation, scope) {
      const { task } = scope;
      const shouldClassify = isProfileScope(scope) && task && isFacebookUrl(observation.url);
      const issue = shouldClassify ? detectFacebookIssue(observation, hasLoginForm(observation)) : undefined;
      // If the task started on another site, the profile is not expected to be logged in to Facebook.
      const isExpectedLogin =
        issue?.issue_group === "Issue-Facebook-Login" && !isFacebookUrl(task?.initialUrl ?? observation.url);
      return (await recordIssue(scope, isExpectedLogin ? undefined : issue)) ?? observation;
    },
  };
}
