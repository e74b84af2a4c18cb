import * as z from "zod";
import { ALGORITHM } from "./frame.js";

// Apart from frame.ts, so that the web pages can verify without zod.

/** The schema of a packet of one kind. */
export function packetSchema<Kind extends string, Data extends z.ZodType>(kind: Kind, data: Data) {
  return z.object({
    algorithm: z.literal(ALGORITHM),
    manifest: z.object({
      data,
      generated_at: z.string().describe("When the data was last generated (UTC)"),
      kind: z.literal(kind),
    }),
    signature: z.string().describe("Base64 Ed25519 signature over the RFC 8785 bytes of the manifest"),
  });
}
