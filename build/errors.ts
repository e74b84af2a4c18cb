/** What a host may answer for a file. It may not say `not_found`: a reader would take that for an absent record. */
export const GATE_CODES = [
  "missing_key",
  "invalid_key",
  "revoked_key",
  "missing_permission",
  "rate_limited",
  "quota_exceeded",
] as const;

/** Codes that the API sends as `error.code`. */
export const API_ERROR_CODES = [
  "invalid_parameter",
  "invalid_query",
  "invalid_cursor",
  "missing_key",
  "invalid_key",
  "revoked_key",
  "missing_permission",
  "not_found",
  "method_not_allowed",
  "cursor_ahead",
  "cursor_unknown",
  "rate_limited",
  "quota_exceeded",
  "unavailable",
] as const;
export type ApiErrorCode = (typeof API_ERROR_CODES)[number];

/** Why a packet, a release or a drop was not trusted. */
export type TrustErrorCode =
  | "malformed"
  | "bad_signature"
  | "wrong_kind"
  | "wrong_answer"
  | "no_pin"
  | "wrong_pin"
  | "old_epoch"
  | "rollback"
  | "fork"
  | "expired"
  | "future_release"
  | "too_old"
  | "digest_mismatch"
  | "missing_file"
  | "stray_file"
  | "gap";

export type ErrorCode =
  | ApiErrorCode
  | TrustErrorCode
  | "usage"
  | "invalid_content"
  | "invalid_input"
  | "import_failed"
  | "download_failed"
  | "upload_failed"
  | "newer_format"
  | "too_large"
  | "shrink"
  | "locked"
  | "no_key"
  | "no_release"
  | "conflict"
  | "refused";

/** A failure that the user can act on. Its message gives the subject, what was found and what to do. */
export class SealfeedError extends Error {
  override readonly name = "SealfeedError";
  /** The option that would mend it, for callers that take options in another way than a command does. */
  declare option?: string | undefined;

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A fault at a place in a user's file, such as `hosts.csv:12`, for callers that show the two apart. */
export class FileError extends SealfeedError {
  constructor(
    code: ErrorCode,
    readonly place: string,
    readonly problem: string,
    /** A space, where the problem goes on from the place: "hosts.csv does not exist". */
    separator = ": ",
  ) {
    super(code, place + separator + problem);
  }
}

/** Names the option that would mend an error, if one would. */
export function withOption(error: SealfeedError, option: string | undefined): SealfeedError {
  return option === undefined ? error : Object.assign(error, { option });
}

/** The message of anything thrown. Any write may meet a full disk, so that is explained here, once. */
export function describeError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return hasCode(error, "ENOSPC", "EDQUOT") ? `the disk is full (${message}); free some space and try again` : message;
}

/** The system's codes for a folder that cannot be made or written to. */
export const UNWRITABLE = ["EACCES", "EPERM", "EROFS", "ENOTDIR", "EEXIST", "ENOENT"];

/** Whether `error` carries one of these codes: ours, or a system code such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === "object" && error !== null && "code" in error && codes.includes(String(error.code));
}

/** Refuses stored data that a later version wrote, so that it is never misread or overwritten. */
export function refuseNewerFormat(subject: string, found: unknown, supported: number): void {
  if (typeof found === "number" && found > supported) {
    throw new SealfeedError(
      "newer_format",
      `${subject} has format ${found}, and this sealfeed reads up to format ${supported}; upgrade sealfeed`,
    );
  }
}
