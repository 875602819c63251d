const MAX_CHARS = 60;

/** The optimal string alignment distance: insertions, deletions, substitutions and transpositions. */
function getEditDistance(a: string, b: string): number {
  let [twoRowsUp, previous] = [[] as number[], Array.from({ length: b.length + 1 }, (_, index) => index)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const transposed = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? twoRowsUp[j - 2] : undefined;
      const substituted = (previous[j - 1] ?? 0) - Number(a[i - 1] === b[j - 1]);
      row.push(1 + Math.min(previous[j] ?? 0, row[j - 1] ?? 0, substituted, transposed ?? Infinity));
    }
    [twoRowsUp, previous] = [previous, row];
  }
  return previous[b.length] ?? 0;
}

/** A sentence that suggests the nearest valid name, or an empty string if none is within `maxDistance`. */
export function suggestSpelling(
  input: string,
  validNames: string[],
  maxDistance = Math.max(2, input.length / 3),
): string {
  const lowerCase = input.slice(0, MAX_CHARS).toLowerCase();
  const getCost = (name: string) =>
    Math.min(
      getEditDistance(lowerCase, name.toLowerCase()),
      lowerCase.length > 2 && name.includes(lowerCase) ? 2 : Infinity,
    );
  const [nearest] = validNames.toSorted((a, b) => getCost(a) - getCost(b));
  return nearest && getCost(nearest) <= maxDistance ? ` Did you mean ${nearest}?` : "";
}
