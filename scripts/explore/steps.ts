/** A step is a `jev_act` step whose `target` identifies an element in any load of its page. */

const TEXT_ROLES = /^(?:textbox|searchbox|combobox|spinbutton)$/;
const NAVIGATION_KEYS = ["Enter", "Space", "Escape", "Tab", "ArrowDown", "ArrowRight", "PageDown"];
/** Applications bind these to commands, so they are never counted as reading actions. */
const COMMAND_KEYS = ["Delete", "Backspace", "Shift+Enter", "Control+Enter", "Control+s", "p", "x"];
const PAGE_STEPS = [
  ...[...NAVIGATION_KEYS, ...COMMAND_KEYS].map((key) => ({ action: "press", key })),
  { action: "scroll", direction: "down" },
  { action: "scroll", direction: "bottom" },
  { action: "back" },
];
const PAGE_STEP_PROBABILITY = 0.08;

const listNamesakes = (elements, { role, name }) =>
  elements.filter((element) => element.role === role && element.name === name);

export function findTarget(elements, target) {
  const namesakes = listNamesakes(elements, target);
  return namesakes.find(({ context }) => context && context === target.context) ?? namesakes[target.index];
}

export const isCommandKey = ({ key }) => COMMAND_KEYS.includes(key);

/** Sessions are not stored state, so signing out is recognized by name. */
export const isSignOut = ({ target }) => /(?:log|sign) ?out|ออกจากระบบ/i.test(target?.name ?? "");

export function formatStep({ action, target, text, option, key, direction, submit }) {
  const targetText = target && `${target.role} ${JSON.stringify((target.name || target.context || "").slice(0, 60))}`;
  return [action, targetText, text, option, key, direction, submit && "+ Enter"].filter(Boolean).join(" ");
}

/** Returns a generator of numbers in [0, 1). */
function createRandom(seed) {
  let counter = 0;
  return () => Bun.hash.xxHash32(String(counter++), seed) / 2 ** 32;
}

/** Elements with equal keys have the same function, such as the links to 48 articles. */
function getGroupKey({ role, name, context, href }) {
  const url = href && !href.endsWith("#") && URL.parse(href, "http://origin.invalid");
  const linkShape = url && `${url.pathname} ${[...url.searchParams.keys()]} ${url.hash && "#"}`;
  return `${role} ${linkShape || name || context}`.replace(/\d+/g, "0");
}

function listOperations({ role, options, value, readonly }, text, pickItem) {
  if (options?.length > 0)
    return [{ action: "select", option: pickItem(options.filter((option) => option && option !== value)) ?? value }];
  if (!TEXT_ROLES.test(role) || readonly) return [{ action: "click" }];
  const typing = { action: "type", text: role === "spinbutton" ? "7" : text };
  return [typing, { ...typing, submit: true }, ...(role === "combobox" ? [{ action: "click" }] : [])];
}

/** Chooses steps at random, and strongly prefers controls that were not operated yet or have just appeared. */
export function createStepPicker(seed, text) {
  const getRandom = createRandom(seed);
  const pickItem = (items) => items[Math.floor(getRandom() * items.length)];
  const useCounts = new Map();
  const getUseCount = (key) => useCounts.get(key) ?? 0;

  function listCandidates(elements, previousRefs) {
    const operable = elements.filter(
      ({ disabled, href }) => !disabled && (!href || /^(?:\/|#|javascript:)/.test(href)),
    );
    const groupSizes = Map.groupBy(operable, getGroupKey);
    return operable.flatMap((element) =>
      listOperations(element, text, pickItem).map((operation) => {
        const group = getGroupKey(element);
        const keys = [group, `${group} ${element.name} ${operation.action} ${operation.submit}`];
        const novelty = 1 / (1 + getUseCount(keys[0])) / 20 ** Math.min(getUseCount(keys[1]), 3);
        const priority = (previousRefs.has(element.ref) ? 1 : 25) * (element.href ? 1 : 5);
        return { element, operation, keys, weight: (novelty * priority) / groupSizes.get(group).length };
      }),
    );
  }

  return {
    pickItem,
    /** `previousRefs` are the refs of the same document before the last step. `excludedRefs` are not chosen. */
    pickStep(elements, previousRefs, excludedRefs) {
      const candidates = listCandidates(
        elements.filter(({ ref }) => !excludedRefs?.has(ref)),
        previousRefs,
      );
      if (candidates.length === 0 || getRandom() < PAGE_STEP_PROBABILITY) return pickItem(PAGE_STEPS);
      let threshold = getRandom() * candidates.reduce((sum, { weight }) => sum + weight, 0);
      const isChosen = ({ weight }) => {
        threshold -= weight;
        return threshold <= 0;
      };
      const { element, operation, keys } = candidates.find(isChosen) ?? candidates[0];
      for (const key of keys) useCounts.set(key, getUseCount(key) + 1);
      const { role, name, context } = element;
      return {
        ...operation,
        target: { role, name, context, index: listNamesakes(elements, element).indexOf(element) },
      };
    },
  };
}
