/** Detects requests that store how a page is shown. No read depends on one, so refusing it fails no action. */
import type { PageRequest } from "../../src/core/index.ts";
import { splitIdentifier } from "../../src/text/index.ts";
import { getEndpointName } from "./identifiers.ts";
import { isOperationField } from "./operations.ts";
import type { Payload } from "./payload.ts";

const PANEL_STATE_FIELD = /^(?:is )?(?:closed|collapsed|expanded|folded|hidden|minimi[sz]ed|open(?:ed)?)$/;
const PREFERENCES_NAME = /(?:^| )(?:preferences?|prefs?|settings?|options)(?: |$)/;
/** A query also has `options` and `settings` fields, so those count only in an endpoint's or operation's name. */
const PREFERENCES_FIELD = /(?:^| )(?:preferences|prefs)$/;
const ASSIGNMENT_FIELD = /^(?:changes?|(?:new|option|pref\w*|setting)? ?value)$/;

const listOperations = ({ fields }: Payload) =>
  fields.filter(([name]) => isOperationField(name)).map(([, value]) => splitIdentifier(value));

/** An expander accounts for loading its content, but not for storing whether it is expanded. */
export function storesPanelState({ recentActions }: PageRequest, payload: Payload): boolean {
  const isAfterExpander = recentActions.at(-1)?.control?.expanded !== undefined;
  // A panel's heading also toggles it, and then only an operation such as "collapsed-panels" shows that.
  const namesState = listOperations(payload).some((name) => PANEL_STATE_FIELD.test(name.split(" ")[0] ?? ""));
  return (
    (isAfterExpander || namesState) && payload.fields.some(([name]) => PANEL_STATE_FIELD.test(splitIdentifier(name)))
  );
}

/** The request names preferences, and either names a write or assigns a value. */
export function storesPreference(url: URL, payload: Payload, namesWrite: boolean): boolean {
  const fieldNames = payload.fields.map(([name]) => splitIdentifier(name));
  if (!namesWrite && !fieldNames.some((name) => ASSIGNMENT_FIELD.test(name))) return false;
  // An endpoint such as /settings/{key} names the preference last.
  const endpoint = namesWrite ? url.pathname : getEndpointName(url);
  return (
    [splitIdentifier(endpoint), ...listOperations(payload)].some((name) => PREFERENCES_NAME.test(name)) ||
    fieldNames.some((name) => PREFERENCES_FIELD.test(name))
  );
}
