import * as fc from "fast-check";

export const SEED = 20_270_104;

export const unicodeText = fc.string({ unit: "binary", maxLength: 300 });

/** Takes the arguments of `fc.property`: the arbitraries, then the predicate. */
export const assertProperty = (...args) => fc.assert(fc.property(...args), { seed: SEED, numRuns: 200 });
