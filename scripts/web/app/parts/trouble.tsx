import { describeError, hasCode } from "../../../../build/errors.js";
import { Button, ButtonLink, Notice } from "../../shared/blocks.js";
import { isRefusal } from "../feed/failures.js";
import { sentence } from "../format.js";
import { accountHref } from "../route.js";

/** The one message about a failure, however many parts it took down. */
export function Trouble({ error, retry }: { error: unknown; retry(): void }) {
  const [title, advice] = explain(error);
  return (
    <Notice tone="danger" role="alert">
      <p>
        <strong>{title}.</strong> {advice}
      </p>
      <div class="actions">
        {hasCode(error, "missing_key") ? (
          <ButtonLink small href={accountHref("sign-in", location.hash)}>
            Sign in
          </ButtonLink>
        ) : (
          <Button small type="button" onClick={retry}>
            Try again
          </Button>
        )}
        <details>
          <summary>Technical detail</summary>
          <code>{describeError(error)}</code>
        </details>
      </div>
    </Notice>
  );
}

function explain(error: unknown): [title: string, advice: string] {
  if (isRefusal(error)) {
    return [
      "Data from this host failed verification",
      "None of that data is shown. If trying again does not help, it was damaged or altered: do not rely on this host, and tell whoever runs it.",
    ];
  }
  if (hasCode(error, "missing_key")) return ["You are signed out", "Sign in, and you will come back here."];
  if (hasCode(error, "rate_limited", "quota_exceeded"))
    return ["Your account has reached its limit", sentence(describeError(error).replace(/^\S+: /, ""))];
  if (hasCode(error, "unavailable")) return ["The host cannot be reached", "Check your connection."];
  if (hasCode(error, "conflict")) return ["A new release is being published", "Try again in a moment."];
  return ["Some data could not be loaded", "Try again shortly. If that does not help, tell whoever runs this host."];
}
