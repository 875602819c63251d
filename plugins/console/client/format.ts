const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const formatTime = (isoTime: string) => TIME_FORMAT.format(new Date(isoTime));
export const formatNumber = (value: number) => value.toLocaleString("en");
export const formatCount = (count: number, noun: string) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatUsd = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 1 ? 5 : 2)}`;

/** `max_steps` becomes `max steps`. */
export const formatIdentifier = (name: string) => name.replaceAll("_", " ");
export const capitalizeText = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function formatDuration(durationMs: number): string {
  if (durationMs < 9950) return `${(durationMs / 1000).toFixed(1)} s`;
  const seconds = Math.round(durationMs / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
