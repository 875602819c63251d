import { heapStats } from "bun:jsc";

/** A plugin that serves the live heap size in MB at /heap. Unlike resident memory, it is stable between collections. */
export default {
  name: "heap",
  setup: () => ({
    web: async () => (request) => {
      if (!request.url.endsWith("/heap")) return new Response(null, { status: 404 });
      Bun.gc(true);
      return Response.json(heapStats().heapSize / 2 ** 20);
    },
  }),
};
