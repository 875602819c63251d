import { type CallContext, Failure } from "../../src/util/index.ts";
import type { GemLogin } from "../gemlogin/index.ts";

const CREDENTIALS_FIRST_PATTERN = /^(?:\w+:\/\/)?[^:]*:[^:]*@[^:]+:\d+$/;

/** GemLogin's update endpoint clears the proxy and randomizes the user agent unless the request includes both. */
export async function moveToGroup(
  { api, profileManager }: GemLogin,
  id: string,
  groupId: string,
  call: CallContext,
): Promise<void> {
  const createRefusal = (reason: string) =>
    new Failure("refused", `Profile ${id} was not moved: ${reason}.`, { hint: "Move it in GemLogin Desktop." });

  const profile = await api.findProfile(id, call);
  if (!profile) throw createRefusal("it no longer exists in GemLogin");
  if (profile.group_id === groupId) return;
  if (profile.raw_proxy === undefined)
    throw createRefusal("GemLogin did not return raw_proxy, and an update would clear it");
  const { name, note } = profile;
  const raw_proxy = profile.raw_proxy ?? "";
  if (CREDENTIALS_FIRST_PATTERN.test(raw_proxy))
    throw createRefusal("an update clears a proxy in the format user:password@host:port");
  const { userAgent } = await profileManager
    .runWithBrowser(id, call, (browser) => browser.sendWithTimeout(browser.root.send("Browser.getVersion")))
    .catch((error) => {
      throw createRefusal(
        `its user agent could not be read, and an update would replace it (${Failure.from(error).message})`,
      );
    });
  const update = { profile_name: name, group_id: groupId, raw_proxy, user_agent: userAgent, note };
  await api.postJson(`/api/profiles/update/${encodeURIComponent(id)}`, update, call);

  const updatedProfile = await api.findProfile(id, call);
  if (
    updatedProfile?.group_id === groupId &&
    updatedProfile.name === name &&
    (updatedProfile.raw_proxy ?? "") === raw_proxy
  )
    return;
  throw new Failure(
    "unreachable",
    `GemLogin accepted the update of profile ${id}, but returns different values for it.`,
    {
      hint: "Check its group, name and proxy in GemLogin Desktop before you use it.",
    },
  );
}
