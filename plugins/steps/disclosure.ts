/** Opens the tabs, sections, folders and menus that hide a step's control. */
import type { ActingContext, Control } from "../../src/core/index.ts";
import { createClickAction, createHoverAction, createPressAction } from "../../src/runtime/index.ts";
import { refreshControl } from "./target-lookup.ts";

const MAX_DEPTH = 6;
const MAX_EXPLORED_TOGGLES = 12;

type Predicate = () => Promise<boolean>;

const isNavigationLink = ({ href }: Control) => href?.startsWith("http") && !href.includes("#");

/** A click only selects a tree item, and it can activate a menu's parent item, so it is the last resort for those. */
export async function openToggle(toggle: Control, context: ActingContext, mayNavigate = false): Promise<void> {
  const isMenu = toggle.role === "menuitem" || (!mayNavigate && isNavigationLink(toggle));
  if (isMenu || toggle.role === "treeitem") {
    const { changed } = await context.act(isMenu ? createHoverAction(toggle) : createPressAction("ArrowRight", toggle));
    const isOpen = (await refreshControl(toggle, context))?.expanded ?? changed;
    if (isOpen || (!mayNavigate && isNavigationLink(toggle))) return;
  }
  await context.act(createClickAction(toggle));
}

export async function closeToggle(toggle: Control, context: ActingContext): Promise<void> {
  if (toggle.role === "treeitem") {
    await context.act(createPressAction("ArrowLeft", toggle));
    if ((await refreshControl(toggle, context))?.expanded === false) return;
  }
  await context.act(createClickAction(toggle));
}

/** Opens each container of the hidden control named `name`, outermost first, until `isFound`. */
export async function revealControl(
  name: string,
  togglesOf: "exact" | "folded",
  isFound: Predicate,
  context: ActingContext,
): Promise<boolean> {
  const usedRefs = new Set<string>();
  while (name && !context.native && usedRefs.size < MAX_DEPTH) {
    const [toggle] = (await context.observePage({ query: name, togglesOf, controls: 1, textChars: 0 })).controls;
    if (!toggle || usedRefs.has(toggle.ref)) break;
    usedRefs.add(toggle.ref);
    await openToggle(toggle, context);
    if (await isFound()) return true;
  }
  return false;
}

/** Opens each closed tab and section in turn, for content that is rendered only on demand. */
export async function exploreToggles(isFound: Predicate, context: ActingContext): Promise<boolean> {
  const visitedNames = new Set<string>();
  for (let openCount = 0; openCount < MAX_EXPLORED_TOGGLES; openCount++) {
    const roles = ["tab", "treeitem", "button"];
    const { controls } = await context.observePage({ roles, inDocumentOrder: true, controls: 400, textChars: 0 });
    for (const { name, expanded, selected } of controls) if (expanded ?? selected) visitedNames.add(name);
    const toggle = controls.find(
      ({ name, role, expanded, disabled }) =>
        (role === "tab" || expanded === false) && !disabled && !visitedNames.has(name),
    );
    if (!toggle) break;
    visitedNames.add(toggle.name);
    await openToggle(toggle, context);
    if (await isFound()) return true;
  }
  return false;
}
