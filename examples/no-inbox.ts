import { definePlugin } from "jev-bridge";
import * as v from "valibot";

/** Keeps private pages from the agent, however it came to them. */
export default definePlugin({
  name: "no-inbox",
  config: v.strictObject({ paths: v.optional(v.array(v.string()), ["/messages", "/inbox"]) }),
  setup(_host, { paths }) {
    function refusal(address: string) {
      const path = paths.find((start) => URL.parse(address)?.pathname.startsWith(start));
      return path ? { kind: "private", reason: `Pages under ${path} are private.` } : undefined;
    }
    return {
      guard: {
        beforeRequest: ({ type, url, ours }) => (type === "page" && ours ? refusal(url) : undefined),
        onObservation: async (page) => refusal(page.url) ?? page,
      },
    };
  },
});
