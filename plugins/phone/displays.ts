export interface Displays {
  /** The number of physical displays. */
  count: number;
  /** The id that `screencap -d` takes. */
  activeId: string | undefined;
}

const PHYSICAL_ID_PATTERN = /local:(\d+)/;

/**
 * Parses the output of `dumpsys display`. A foldable maps logical display 0, which receives input, to whichever of its
 * panels is in use. Older versions report only each panel's power state.
 */
export function parseDisplays(output: string): Displays {
  const activeViewports = (output.match(/DisplayViewport\{[^}]*/g) ?? []).filter((viewport) =>
    viewport.includes("isActive=true"),
  );
  const poweredDevices = (output.match(/Display(?:Device)?Info\{.*/g) ?? []).filter((line) =>
    /\bstate ON\b/.test(line),
  );
  const defaultViewports = activeViewports.filter((viewport) => /\bdisplayId=0\b/.test(viewport));
  const [activeId] = [...defaultViewports, ...activeViewports, ...poweredDevices].flatMap(
    (entry) => PHYSICAL_ID_PATTERN.exec(entry)?.[1] ?? [],
  );
  return { count: new Set(output.match(new RegExp(PHYSICAL_ID_PATTERN, "g"))).size, activeId };
}
