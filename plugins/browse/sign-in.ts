import type { Control, Decider, ResolvedAction } from "../../src/core/index.ts";
import { acceptsText, createTypeAction, isCredentialEntry } from "../../src/runtime/index.ts";
import { createContainsPattern, GoalText, normalizeText, splitIdentifier } from "../../src/text/index.ts";

const USERNAME_FIELD_PATTERN = createContainsPattern(
  "user\\p{L}*|e-?mail|login|account|phone|u",
  "ผู้ใช้|อีเมล",
  "tên đăng nhập|tài khoản",
  "用户|账号|邮箱",
);
const GOAL_USERNAME_PATTERN =
  /(?:\bas|\buser(?:name)?|\baccount|\bemail|ชื่อผู้ใช้|tài khoản|用户名)[ :=]+(?!user|the\b)([^\s,;]+?)[.]?(?=[\s,;]|$)/iu;

/** Types `password` once, into a sign-in form on `origin`. No other decider receives it. */
export function createSignInDecider(password: string, origin: string): Decider {
  return {
    name: "sign-in",
    async decide({ page, history, observePage, goal, values }) {
      if (URL.parse(page.url)?.origin !== origin || history.some(isCredentialEntry)) return undefined;
      const { controls } = await observePage({ roles: ["textbox"], controls: 30, textChars: 0 });
      const passwordFields = controls.filter(
        ({ traits }) => traits.field === "secret" && /\bpassword\b/.test(traits.hints),
      );
      const [passwordField] = passwordFields;
      // Multiple password fields, or a "new-password" field, indicate a sign-up or password-change form.
      if (!passwordField || passwordFields.length > 1 || passwordField.traits.hints.includes("new-password"))
        return undefined;
      if (passwordField.traits.origin !== origin) return undefined;
      if (passwordField.traits.form && URL.parse(passwordField.traits.form.action)?.origin !== origin) return undefined;

      const isUsernameField = (control: Control) =>
        acceptsText(control) &&
        control.traits.form?.action === passwordField.traits.form?.action &&
        USERNAME_FIELD_PATTERN.test(`${normalizeText(control.name)} ${splitIdentifier(control.traits.hints)}`);
      const usernameField = controls.slice(0, controls.indexOf(passwordField)).findLast(isUsernameField);
      if (usernameField && !usernameField.value) {
        const goalText = new GoalText(goal);
        const usernameValue = Object.entries(values).find(
          ([key]) =>
            normalizeText(key) === normalizeText(usernameField.name) ||
            key === usernameField.ref ||
            USERNAME_FIELD_PATTERN.test(key),
        )?.[1];
        const username = usernameValue ?? goalText.restore(GOAL_USERNAME_PATTERN.exec(goalText.masked)?.[1] ?? "");
        if (username) return { kind: "act", resolvedAction: createTypeAction(usernameField, username) };
        return {
          kind: "unsure",
          reason: "The sign-in form needs a user name in values.",
          candidates: [{ resolvedAction: createTypeAction(usernameField, "") }],
        };
      }
      const resolvedAction: ResolvedAction = {
        control: passwordField,
        action: { action: "type", target: { ref: passwordField.ref }, text: password, submit: true, credential: true },
      };
      return { kind: "act", resolvedAction };
    },
  };
}
