import * as v from "valibot";
import type { Action, Tool } from "../../src/core/index.ts";
import {
  createTextSchema,
  defineTool,
  Id,
  type PluginHost,
  type Session,
  WebUrl,
  withDescription,
} from "../../src/runtime/index.ts";
import {
  executeSteps,
  type FormatArgument,
  type ResultFormatter,
  readControls,
  TargetFields,
  TypedText,
  toAction,
} from "../../src/tools/index.ts";
import { type CallContext, getRemainingBytes, MAX_REPLY_BYTES } from "../../src/util/index.ts";
import { OpenProfileId } from "./profile-directory.ts";
import type { ProfileManager } from "./profile-manager.ts";
import { formatTabList, getTabListBytes } from "./tab-list.ts";

const ID_FIELD_BYTES = 100;

const executeAction = (
  host: PluginHost,
  session: Session,
  action: Action,
  call: CallContext,
  formatResult?: ResultFormatter,
) => executeSteps(host, session, [action], call, { profile_id: session.target }, formatResult);

export const createPageTools = (
  host: PluginHost,
  profileManager: ProfileManager,
  formatArgument: FormatArgument,
): Tool[] => [
  defineTool({
    title: "Inspect a profile",
    name: "jev_gemlogin_inspect",
    description: "Read a profile's page: URL, title, visible text and elements. Lists its tabs.",
    readOnly: true,
    input: v.strictObject({
      profile_id: OpenProfileId,
      query: v.optional(withDescription(createTextSchema(500), "Search terms.")),
      tab: v.optional(withDescription(Id, '"front" for the user\'s tab, or an id from tabs. The session moves to it.')),
    }),
    async run({ profile_id, query, tab }, call) {
      const session = await profileManager.getAttachedSession(profile_id, call);
      const cursor = { query, textOffset: 0, itemOffset: 0 };
      const page = await session.runExclusive(call, async () => {
        const surface = session.connected ? profileManager.getSurface(session.target) : undefined;
        if (!surface) return readControls(session, cursor, MAX_REPLY_BYTES, call);
        if (tab) await surface.tabs.select(tab, call);
        const listBytes = getTabListBytes(surface.context.browser.pageIds.size);
        const reading = readControls(session, cursor, MAX_REPLY_BYTES - listBytes, call);
        // Until the first read, the session has no tab to mark as the current one.
        const listing = (surface.tabs.active ? Promise.resolve() : reading).then(() => surface.tabs.listBrowserTabs());
        await Promise.allSettled([reading, listing]);
        const content = await reading;
        const { tabs, notes } = await formatTabList(
          session,
          await listing,
          getRemainingBytes(MAX_REPLY_BYTES - ID_FIELD_BYTES, content),
          call,
        );
        const allNotes = [content.notes ?? [], notes].flat();
        return { ...content, tabs, notes: allNotes.length > 0 ? allNotes : undefined };
      });
      return { data: { ok: true, session_id: session.id, profile_id: session.target, ...page } };
    },
  }),
  defineTool({
    title: "Navigate a profile",
    name: "jev_gemlogin_navigate",
    description: "Open an HTTP(S) URL in a profile and read it. The user's tab is not changed.",
    readOnly: false,
    input: v.strictObject({ url: WebUrl, profile_id: OpenProfileId, format: formatArgument.schema }),
    async run({ url, profile_id, format }, call) {
      const session = await profileManager.getSession(profile_id, true, call);
      return executeAction(host, session, { action: "navigate", url }, call, formatArgument.getFormatter(format));
    },
  }),
  defineTool({
    title: "Click on a profile",
    name: "jev_gemlogin_click",
    description: "Click an element by role and name, or by ref, and get what changed. Writes are refused.",
    readOnly: false,
    input: v.strictObject({ ...TargetFields, profile_id: OpenProfileId }),
    async run({ profile_id, ...target }, call) {
      const action = toAction({ action: "click", ...target });
      return executeAction(host, await profileManager.getAttachedSession(profile_id, call), action, call);
    },
  }),
  defineTool({
    title: "Type on a profile",
    name: "jev_gemlogin_type",
    description: "Replace a field's text, press Enter if submit is set, and get what changed.",
    readOnly: false,
    input: v.strictObject({
      ...TargetFields,
      text: TypedText,
      submit: v.optional(v.boolean()),
      profile_id: OpenProfileId,
    }),
    async run({ profile_id, ...step }, call) {
      const action = toAction({ action: "type", ...step });
      return executeAction(host, await profileManager.getAttachedSession(profile_id, call), action, call);
    },
  }),
];
