import * as v from "valibot";
import { createTextSchema, defineTool, withDescription } from "../../src/runtime/index.ts";
import { foldText } from "../../src/text/index.ts";
import { decodeCursor, encodeCursor } from "../../src/tools/index.ts";
import { Failure, fitPageOfItems, getRemainingBytes, MAX_REPLY_BYTES } from "../../src/util/index.ts";
import { scanLibrary } from "./library.ts";

/** The reply's lists, in pagination order. */
const LIST_NAMES = ["unreadable", "blocks", "workflows"] as const;
/** Reserved for the reply's fields other than the lists and the cursor. */
const REPLY_FIELDS_BYTES = 300;

export const createBlocksTool = (libraryDirectory: string | undefined) =>
  defineTool({
    title: "Workflow blocks",
    name: "jev_gemlogin_workflow_blocks",
    description:
      "The blocks that the local workflow files use: their fields, what they can do, and guidance. Never field values.",
    readOnly: true,
    input: v.strictObject({
      query: v.optional(withDescription(createTextSchema(200), "Part of a block's or a file's name.")),
      cursor: v.optional(createTextSchema(4000)),
    }),
    async run(input, call) {
      if (!libraryDirectory) {
        throw new Failure("invalid_settings", "No workflow library is set.", {
          hint: "Set GEMLOGIN_SCRIPT_LIBRARY to a directory of .gemlogin files.",
        });
      }
      const { itemOffset = 0, query = input.query } = input.cursor ? decodeCursor(input.cursor) : {};
      const createCursor = (itemCount: number) =>
        encodeCursor({ format: "blocks", textOffset: 0, itemOffset: itemOffset + itemCount, query });
      const library = await scanLibrary(libraryDirectory, call);
      const matches = LIST_NAMES.flatMap((listName) => library[listName].map((entry) => ({ listName, entry })))
        .filter(({ entry }) => foldText(JSON.stringify(entry)).includes(foldText(query ?? "")))
        .slice(itemOffset);
      const page = fitPageOfItems(matches, getRemainingBytes(MAX_REPLY_BYTES, REPLY_FIELDS_BYTES, createCursor(0)));
      const selectEntries = (name: (typeof LIST_NAMES)[number]) =>
        page.filter(({ listName }) => listName === name).map(({ entry }) => entry);
      const omittedCount = matches.length - page.length;
      return {
        data: {
          ok: true,
          files: library.workflows.length + library.unreadable.length,
          blocks: selectEntries("blocks"),
          workflows: selectEntries("workflows"),
          unreadable: selectEntries("unreadable"),
          ...(omittedCount > 0 && { left_out: omittedCount, cursor: createCursor(page.length) }),
        },
      };
    },
  });
