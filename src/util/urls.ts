export const removeFragment = (url = ""): string => url.replace(/#.*/s, "");
