/** Predicates on a final page: its `url`, and its visible `text`. */

const decodeUrl = ({ url }) => decodeURIComponent(url).replace(/\?highlight=[^#]*/, "");

/** `expected` is a substring or a pattern of the decoded URL. */
export const hasUrl = (expected) => (page) =>
  typeof expected === "string" ? decodeUrl(page).includes(expected) : expected.test(decodeUrl(page));
export const hasText = (expected) => (page) => page.text.includes(expected);
export const lacksText = (unexpected) => (page) => !page.text.includes(unexpected);
export const combineChecks =
  (...checks) =>
  (page) =>
    checks.every((checkPage) => checkPage(page));
