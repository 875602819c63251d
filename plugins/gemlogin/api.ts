import * as v from "valibot";
import type { Secrets } from "../../src/runtime/index.ts";
import { foldText, truncateText } from "../../src/text/index.ts";
import {
  AbsentSystemFailure,
  type CallContext,
  Failure,
  fetchDirect,
  isRecord,
  log,
  logIgnoredError,
  Queue,
  quoteText,
  TIMEOUTS,
  throwIfAborted,
} from "../../src/util/index.ts";
import { parseProxy } from "./proxy-address.ts";

const PAGE_SIZE = 200;
const MAX_PAGES = 500;
/** GemLogin serves its own interface from the same process. */
const MAX_CONCURRENT_REQUESTS = 8;
const MAX_CONCURRENT_JOBS = 16;

/** Ids and names are numbers in some responses and strings in others. */
export const StringOrNumber = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const Envelope = v.looseObject({
  success: v.optional(v.boolean()),
  message: v.optional(v.unknown()),
  data: v.optional(v.unknown()),
});
/** A field of an unexpected type counts as absent. */
const OptionalText = v.fallback(v.nullish(StringOrNumber), undefined);
const Profile = v.object({
  id: StringOrNumber,
  name: v.fallback(v.nullish(StringOrNumber, ""), ""),
  group_id: OptionalText,
  raw_proxy: v.fallback(v.nullish(v.string()), undefined),
  note: OptionalText,
  browser_type: OptionalText,
  browser_version: OptionalText,
});
const Group = v.object({ id: StringOrNumber, name: StringOrNumber });
/** Omits each row that does not match `schema`, such as one without an id. */
const createRowsSchema = <S extends v.GenericSchema>(schema: S) =>
  v.pipe(
    v.array(v.unknown()),
    v.transform((rows) =>
      rows.flatMap((row): v.InferOutput<S>[] => {
        const { success, output, issues } = v.safeParse(schema, row);
        if (!success) log.warn("gemlogin.row_skipped", { field: v.getDotPath(issues[0]) ?? undefined });
        return success ? [output] : [];
      }),
    ),
  );
const StartResponse = v.object({ remote_debugging_address: v.pipe(v.string(), v.minLength(1)) });

type Group = v.InferOutput<typeof Group>;
export type Profile = v.InferOutput<typeof Profile>;

/** GemLogin received the request and reported an error. */
export class ApiRejection extends Failure {
  constructor(path: string, reason: string) {
    super("unreachable", `GemLogin rejected ${path.split("?")[0]}: ${reason}.`, {
      hint: "Check the profile in GemLogin Desktop, then try again.",
    });
  }
}

/** A client for GemLogin's local API, which reports errors as HTTP 200 with messages that vary between versions. */
export class GemLoginApi {
  private readonly requestQueue = new Queue(MAX_CONCURRENT_REQUESTS);
  /** Starts and workflow launches can take minutes, and must not delay a listing or a close. */
  private readonly jobQueue = new Queue(MAX_CONCURRENT_JOBS);

  constructor(
    readonly baseUrl: string,
    private readonly secrets: Secrets,
  ) {}

  /** Requests the smallest listing, because older versions have no `/api/status`. */
  async assertReachable(call: CallContext): Promise<void> {
    await this.getData("/api/profiles?page=1&per_page=1", v.array(v.unknown()), call, TIMEOUTS.busyMs);
  }

  /** Callers filter the result themselves, because GemLogin interpolates filters into SQL unescaped. */
  async listProfiles(call: CallContext): Promise<Profile[]> {
    const profilesById = new Map<string, Profile>();
    for (let page = 1; page <= MAX_PAGES; page++) {
      const previousCount = profilesById.size;
      const profiles = await this.getData(
        `/api/profiles?page=${page}&per_page=${PAGE_SIZE}&sort=1`,
        createRowsSchema(Profile),
        call,
      );
      for (const profile of profiles) profilesById.set(profile.id, this.registerSecrets(profile));
      // Some versions cap the page size, so only a page without new ids marks the end.
      if (profilesById.size === previousCount) break;
    }
    return [...profilesById.values()];
  }

  async findProfile(id: string, call: CallContext): Promise<Profile | undefined> {
    // An id of "." or ".." would resolve to another endpoint's path.
    if (!/^[\w-]+$/.test(id)) return undefined;
    const data = await this.getData(`/api/profile/${encodeURIComponent(id)}`, v.unknown(), call).catch((error) => {
      if (!(error instanceof ApiRejection)) throw error;
      logIgnoredError("find profile", error, call);
    });
    // An unknown id returns success with empty data.
    const parsed = v.safeParse(Profile, data);
    return parsed.success ? this.registerSecrets(parsed.output) : undefined;
  }

  listGroups(call: CallContext): Promise<Group[]> {
    return this.getData("/api/groups", createRowsSchema(Group), call);
  }

  /** Matches the id first, then the exact name, then the case- and accent-folded name. */
  async resolveGroup(idOrName: string, call: CallContext): Promise<Group> {
    const groups = await this.listGroups(call);
    const predicates = [
      ({ id }: Group) => id === idOrName,
      ({ name }: Group) => name === idOrName,
      ({ name }: Group) => foldText(name) === foldText(idOrName),
    ];
    const [group, duplicate] =
      predicates.map((predicate) => groups.filter(predicate)).find((matches) => matches.length > 0) ?? [];
    if (group && !duplicate) return group;
    const groupList = groups.map(({ id, name }) => `${name} (${id})`).join(", ") || "none";
    throw new Failure(
      group ? "ambiguous" : "not_found",
      `GemLogin has ${group ? "more than one" : "no"} group ${quoteText(idOrName)}. Nothing was done.`,
      { hint: `Existing groups: ${groupList}. Create new groups in GemLogin Desktop.` },
    );
  }

  /** Returns the URL of the profile's CDP endpoint. A start may have to download a browser first. */
  async startProfile(id: string, call: CallContext): Promise<string> {
    const path = `/api/profiles/start/${encodeURIComponent(id)}`;
    const { remote_debugging_address: endpoint } = await this.getData(
      path,
      StartResponse,
      call,
      TIMEOUTS.externalJobMs,
    );
    return endpoint.includes("://") ? endpoint : `http://${endpoint}`;
  }

  /** The response's format is undocumented, so anything but an explicit running state is false. */
  async isProfileRunning(id: string, call: CallContext): Promise<boolean> {
    const body = await this.postJson(`/api/profiles/check-status/${encodeURIComponent(id)}`, {}, call);
    const states = [body, body.data].filter(isRecord).flatMap(({ status, is_running }) => [status, is_running]);
    return states.some((state) => /^(?:true|running|open(?:ed)?|active)$/i.test(String(state)));
  }

  async closeProfile(id: string, call: CallContext): Promise<void> {
    await this.getData(`/api/profiles/close/${encodeURIComponent(id)}`, v.unknown(), call);
  }

  async getData<S extends v.GenericSchema>(
    path: string,
    schema: S,
    call: CallContext,
    timeoutMs = TIMEOUTS.requestMs,
  ): Promise<v.InferOutput<S>> {
    const parsed = v.safeParse(schema, (await this.sendRequest(path, {}, call, timeoutMs)).data);
    if (parsed.success) return parsed.output;
    throw new ApiRejection(path, "the response has an unknown format");
  }

  postJson(
    path: string,
    body: object,
    call: CallContext,
    timeoutMs = TIMEOUTS.requestMs,
  ): Promise<Record<string, unknown>> {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return this.sendRequest(path, init, call, timeoutMs);
  }

  private registerSecrets(profile: Profile): Profile {
    const password = parseProxy(profile.raw_proxy ?? "")?.password;
    if (password) this.secrets.add(password);
    return profile;
  }

  /** Time in the queue does not count against `timeoutMs`. */
  private sendRequest(path: string, init: RequestInit, call: CallContext, timeoutMs: number) {
    const queue = timeoutMs >= TIMEOUTS.externalJobMs ? this.jobQueue : this.requestQueue;
    return queue.run(call, () => this.fetchEnvelope(path, init, call, timeoutMs));
  }

  private async fetchEnvelope(path: string, init: RequestInit, call: CallContext, timeoutMs: number) {
    throwIfAborted(call);
    const signal = AbortSignal.any([call.signal, AbortSignal.timeout(timeoutMs)]);
    const response = await fetchDirect(new URL(path, this.baseUrl), { ...init, signal }, call).catch((cause) => {
      throwIfAborted(call);
      const timeoutSuffix = signal.aborted ? ` within ${timeoutMs / 1000} s` : "";
      const FailureType = signal.aborted ? Failure : AbsentSystemFailure;
      throw new FailureType("unreachable", `GemLogin did not answer at ${this.baseUrl}${timeoutSuffix}.`, {
        hint: "Open GemLogin Desktop, or set GEMLOGIN_BASE.",
        cause,
      });
    });
    // A parse error would quote the body, so only the error's name is logged.
    const body = await response.json().catch((error) => logIgnoredError("parse GemLogin response", error.name, call));
    const envelope = v.safeParse(Envelope, body);
    if (!envelope.success) {
      throw new Failure(
        "unreachable",
        `The server at ${this.baseUrl} is not GemLogin's API (HTTP ${response.status}).`,
        {
          hint: "Set GEMLOGIN_BASE to the URL of GemLogin's local API.",
        },
      );
    }
    const { success = response.ok, message } = envelope.output;
    if (success) return envelope.output;
    throw new ApiRejection(path, quoteText(truncateText(this.secrets.redact(String(message)), 200)));
  }
}
