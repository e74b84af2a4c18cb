import { decodeNumbers, encodeNumbers, fromDifferences, toDifferences } from "./numbers.js";
import { JOINTS } from "./tokens.js";

// Where each word occurs, which phrases and `title:` need. An occurrence is a document id and a position: the token's
// place in its text, the text's field and the token's joint (the character before it), packed in one number.
// Pairs of words would not be exact, and positions without their own document ids would cost another round trip.

export const TEXT_FIELDS = ["title", "description", "names", "id"] as const;
export type TextField = (typeof TEXT_FIELDS)[number];
export type Texts = Partial<Record<TextField, string>>;

/** The joint of the extra token that a hyphenated pair gets, such as `7zip` for 7-Zip. Phrases skip such tokens. */
export const CLOSED_UP = JOINTS.length;

export const packPosition = (place: number, field: number, joint: number): number =>
  (place << 5) | (field << 3) | joint;
export const positionPlace = (position: number): number => position >>> 5;
export const positionField = (position: number): number => (position >>> 3) & 3;
export const positionJoint = (position: number): number => position & 7;

/** In the order of document id, field and place. */
export interface Occurrences {
  docIds: Uint32Array;
  positions: Uint32Array;
}

export function encodeOccurrences({ docIds, positions }: Occurrences): Uint8Array {
  const numbers = new Uint32Array(2 * docIds.length);
  numbers.set(docIds);
  numbers.set(positions, docIds.length);
  toDifferences(numbers.subarray(0, docIds.length));
  return encodeNumbers(numbers);
}

export function decodeOccurrences(bytes: Uint8Array): Occurrences {
  const numbers = decodeNumbers(bytes);
  const count = numbers.length / 2;
  return { docIds: fromDifferences(numbers.subarray(0, count)), positions: numbers.subarray(count) };
}
