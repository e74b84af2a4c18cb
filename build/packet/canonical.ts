import canonicalize from "canonicalize";

/** The RFC 8785 form of a JSON value. Throws on what JSON cannot hold, such as a lone surrogate. */
export function canonicalText(value: unknown): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError("the value has no JSON form");
  return text;
}

export function canonicalBytes(value: unknown): Uint8Array {
  return new TextEncoder().encode(canonicalText(value));
}

/** Whether `text` is the canonical form of `value`, which was parsed from it. */
export function isCanonical(text: string, value: unknown): boolean {
  try {
    // RFC 8785 is JSON.stringify with sorted keys and no lone surrogate, which that would write as \ud800 or the like.
    const isPlainlySo = JSON.stringify(value) === text && !text.includes("\\ud") && hasSortedKeys(value);
    return isPlainlySo || canonicalText(value) === text;
  } catch {
    return false;
  }
}

function hasSortedKeys(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (Array.isArray(value)) return value.every(hasSortedKeys);
  const isSorted = Object.keys(value).every((key, index, keys) => (keys[index - 1] ?? "") <= key);
  return isSorted && Object.values(value).every(hasSortedKeys);
}
