import type { Logger } from "pino";
import type { Access } from "../../build/replies/routes.js";
import type { Center } from "../accounts/center/visit.js";
import type { Gate } from "../accounts/gate.js";
import type { Turns } from "./api/turns.js";
import type { Download } from "./http/download.js";
import type { Exchange } from "./http/exchange.js";
import type { Releases, Served } from "./releases.js";

/** What the handlers of one server share. */
export interface Context extends Center {
  releases: Releases;
  gate: Gate;
  download: Download;
  turns: Turns;
  logger: Logger;
  /** The origins that may call the MCP server, besides loopback. */
  mcpOrigins: readonly string[];
}

/** Something that a path names. `answer` is called only once the caller has been let in. */
export interface Resource {
  /** Its name in logs and metrics. */
  route: string;
  access: Access;
  /** A permission that will do as well. */
  orAccess?: Access | undefined;
  /** It counts only towards a flood limit, because one question takes many such requests. */
  isUnmetered?: boolean;
  /** The key may be given as a password, which is all that most feed readers can send. */
  takesPassword?: boolean;
  answer(context: Context, exchange: Exchange): Promise<void>;
}

export const EXPIRES_HEADER = "Sealfeed-Expires";
export const SAMPLE_HEADER = "Sealfeed-Sample";

/** Tells when the release that answers expires, and if it is a sample. A handler that waited for a newer one tells again. */
export function stateRelease(exchange: Exchange, { open }: Served): void {
  exchange.headers[EXPIRES_HEADER] = open.release.expires_at;
  if (open.release.sample) exchange.headers[SAMPLE_HEADER] = "true";
  else delete exchange.headers[SAMPLE_HEADER];
}
