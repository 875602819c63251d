/** The capability of each block type. There is no publish block: workflows post with ordinary clicks and typing. */
const CAPABILITIES: [capability: string, guidance: string, blockNames: string][] = [
  [
    "run code",
    "Can do anything that the page or the computer can. Have a person review it first.",
    "javascript-code command commandPro power-shell",
  ],
  ["secrets", "Reads or sets cookies, codes or the clipboard.", "cookie generate-2fa clipboard"],
  ["upload", "Sends local files to a site.", "upload-file"],
  [
    "local files",
    "Reads, writes or deletes files on the computer.",
    "file-action read-file-text get-file-path take-screenshot",
  ],
  [
    "send data out",
    "Sends data to another service.",
    "browser-request webhook google-sheets gem-ai chat-gpt deep-seek grok",
  ],
  [
    "could publish",
    "Clicks or types, so it can post, like or buy. Check its target.",
    "event-click forms press-key image-search",
  ],
  [
    "navigate and read",
    "Opens and reads pages.",
    "open-url switch-tab reload-tab close-tab go-back tab-loaded tab-url get-text element-exists element-scroll hover-element mouse-move",
  ],
  [
    "control",
    "Orders other blocks or handles their data.",
    "trigger end delay conditions repeat-task loop-data loop-breakpoint random insert-data split-data note blocks-group",
  ],
];

export function classifyBlock(blockName: string): { capability: string; guidance: string } {
  const [capability, guidance] = CAPABILITIES.find(([, , blockNames]) => blockNames.split(" ").includes(blockName)) ?? [
    "unclassified",
    "Unknown block type. Do not assume that it is safe.",
  ];
  return { capability, guidance };
}
