import { dirname } from "node:path";
import * as z from "zod";
import { flushFolder, removeFile, replaceFile } from "../disk/files.js";
import { readJsonFile } from "../disk/json-file.js";
import { severitySchema } from "../records/schemas.js";
import { changeSchema, watchedReleaseSchema } from "./events.js";

const STATE_FORMAT = 1;

/** What may change about a finding and be news. */
const knownFindingSchema = z.object({
  id: z.string(),
  verdict: z.enum(["affected", "unknown"]),
  severity: severitySchema,
  malicious: z.boolean().optional(),
  kev: z.boolean(),
  ransomware: z.boolean(),
  fixed_in: z.string().nullable(),
});

/** The victim's name is not kept, since a withdrawal is meant to remove it. */
const knownClaimSchema = z.object({
  id: z.string(),
  /** The organisation or query that it was told for. */
  subject: z.string(),
  gang: z.string().nullable(),
  published_at: z.string().nullable(),
});

const answersSchema = z.object({
  /** `files` are those that list the item, relative to the watch file. */
  items: z.array(z.object({ label: z.string(), versionless: z.string(), files: z.array(z.string()) })),
  groups: z.array(z.object({ items: z.array(z.string()), findings: z.array(knownFindingSchema) })),
  /** The keys of the claims, notices, query results and warnings that have been told. */
  told: z.array(z.string()),
  /** The leak claims that have been told and still stand. Without it, `told` gives their ids. */
  claims: z.array(knownClaimSchema).optional(),
  /** The last release that answered. */
  release: watchedReleaseSchema.optional(),
});

const stateSchema = z.object({ format: z.literal(STATE_FORMAT), answers: answersSchema });

const outboxSchema = stateSchema.extend({
  changes: z.array(changeSchema),
  /** By a webhook's fingerprint, how many of the changes it has taken. */
  taken: z.record(z.string(), z.int().min(0)),
});

export type KnownFinding = z.infer<typeof knownFindingSchema>;
export type KnownClaim = z.infer<typeof knownClaimSchema>;
export type Answers = z.infer<typeof answersSchema>;

/** Changes that somebody has still to get, and the answers that they lead up to. */
export type Outbox = Omit<z.infer<typeof outboxSchema>, "format">;

/**
 * The state holds the answers that everybody has been told of. Until then they wait in an outbox beside it, with their
 * changes, so that one survives even if the next release no longer shows it.
 */
export class WatchState {
  private readonly outboxPath: string;

  constructor(readonly path: string) {
    this.outboxPath = `${path}.outbox`;
  }

  /** Where the last run left off. Undefined before the first. */
  read(): Outbox | undefined {
    const outbox = readJsonFile(
      this.outboxPath,
      outboxSchema,
      STATE_FORMAT,
      "delete it, and the next run finds its events again",
    );
    if (outbox) return outbox;
    const state = readJsonFile(
      this.path,
      stateSchema,
      STATE_FORMAT,
      "restore it, or delete it to start afresh from today",
    );
    return state && { answers: state.answers, changes: [], taken: {} };
  }

  hold({ answers, changes, taken }: Outbox): void {
    write(this.outboxPath, { answers, changes, taken });
  }

  advance(answers: Answers): void {
    write(this.path, { answers });
    removeFile(this.outboxPath);
  }
}

/** For its owner alone: it lists what can be attacked. */
function write(path: string, content: object): void {
  replaceFile(path, `${JSON.stringify({ format: STATE_FORMAT, ...content })}\n`, { durable: true, mode: 0o600 });
  flushFolder(dirname(path));
}
