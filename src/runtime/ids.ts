export const createId = (prefix: "s" | "t"): string => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;
