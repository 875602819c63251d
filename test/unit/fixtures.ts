/** Data for the classifier tests. Nothing connects to these URLs. */
export const PAGE_URL = "http://site.invalid/page";

export const createControl = (role, name, traits = {}) => ({
  ref: "e1",
  role,
  name,
  traits: { hints: "", ancestorLabels: "", ...traits },
});

/** A `PageRequest` that directly follows the last of `recentActions`. */
export const createPageRequest = (recentActions, { path = "/x", ...overrides } = {}) => ({
  url: new URL(path, PAGE_URL).href,
  method: "GET",
  type: "data",
  headers: {},
  body: "",
  recentActions,
  earlierActions: [],
  inputAgeMs: 0,
  hasInput: true,
  backgroundParameters: [],
  ...overrides,
});
