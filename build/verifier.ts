// "sealfeed/verify": the part of the library that also runs in a browser. Nothing here may need Node.
import { checkPin, parsePin, readPublicKey } from "./trust/certificate.js";

export { type ErrorCode, SealfeedError } from "./errors.js";
export type { Manifest } from "./packet/frame.js";
export { verifyPacket } from "./packet/verify.js";

/** Checks that a host's public-key packet belongs to `pin`, and gives the key (SPKI PEM) for `verifyPacket`. */
export function verifyPublicKey(packet: unknown, pin: string): string {
  const key = readPublicKey(packet);
  checkPin(key, parsePin(pin));
  return key.publicKey;
}
