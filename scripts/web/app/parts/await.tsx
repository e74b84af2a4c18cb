import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { joinClasses } from "../../shared/blocks.js";
import { failures, reportFailure } from "../feed/failures.js";
import { Heading } from "./text.js";

interface Outcome<Value> {
  isPending?: boolean;
  value?: Value;
  error?: unknown;
}

/** A promise keeps what it came to, so that a view that is opened again is whole at its first render. */
type Answer<Value> = Promise<Value> & { outcome?: Outcome<Value> };

/** While a new answer is awaited, `value` is still the last one. The promise must be the same at each render. */
export function useOutcome<Value>(answer: Answer<Value>): Outcome<Value> {
  const [, setSettled] = useState<Answer<Value>>();
  const last = useRef<Outcome<Value>>({});
  useLayoutEffect(() => {
    if (answer.outcome) return;
    const settle = (outcome: Outcome<Value>) => {
      answer.outcome = outcome;
      setSettled(answer);
    };
    answer.then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    );
  }, [answer]);
  last.current = answer.outcome ?? last.current;
  return answer.outcome ?? { value: last.current.value, isPending: true };
}

interface AwaitProps<Value> {
  answer: Promise<Value>;
  /** `page` if it holds the view's heading, and `results` if it is what the view is for. */
  scope?: "page" | "results";
  /** Shows the failures that this part expects. */
  explain?: (error: unknown) => ComponentChildren;
  children: (value: Value) => ComponentChildren;
}

/** One part of a view. It loads and fails by itself, so that the rest of the view stays. */
export function Await<Value>({ answer, scope, explain, children }: AwaitProps<Value>) {
  const { isPending = false, value, error } = useOutcome(answer);
  const isBlank = isPending && value === undefined;
  return (
    <div class={joinClasses("part", scope && "lead-part", isBlank && "blank")} aria-busy={isPending}>
      {isBlank && <p class="loading">Loading…</p>}
      {value !== undefined && children(value)}
      {error !== undefined && (explain?.(error) || <Failure error={error} isPage={scope === "page"} />)}
    </div>
  );
}

/** Marks the gap, and leaves the reason to the one message. `again` is for work that is no question to the feed. */
export function Failure({ error, isPage = false, again }: { error: unknown; isPage?: boolean; again?: () => void }) {
  useLayoutEffect(() => {
    reportFailure(error);
    if (!again) return;
    failures.toRepeat.add(again);
    return () => void failures.toRepeat.delete(again);
  }, [error]);
  if (isPage) return <Heading title="This page cannot be shown" />;
  return <p class="muted failure">Not shown: see the message at the top.</p>;
}
