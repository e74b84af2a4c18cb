import { useRef } from "preact/hooks";
import { describeError } from "../../../../../build/errors.js";
import type { OpenHost, Query } from "../../../protocol.js";
import { joinClasses, Notice } from "../../../shared/blocks.js";
import { feed } from "../../feed/feed.js";
import { findFaultyParameter, isFaultyQuestion } from "../../feed/questions.js";
import { respell } from "../../filters.js";
import { sentence } from "../../format.js";
import { LISTS, type ListName } from "../../lists.js";
import { Await, useOutcome } from "../../parts/await.js";
import { Heading } from "../../parts/text.js";
import { ProductLifecycle } from "../lifecycle.js";
import { ChosenFilters, type ListProps, Toolbar } from "./controls.js";
import { LISTINGS, PARAMETER_LABELS } from "./listings.js";
import { Results } from "./results.js";
import { Sidebar } from "./sidebar.js";
import { Subscribe } from "./subscribe.js";

export function ListView({ host, list, query }: { host: OpenHost; list: ListName; query: Query }) {
  const { lead, fields } = LISTINGS[list];
  const answer = feed.list(list, query);
  const { value, error, isPending } = useOutcome(answer);
  const fault = isFaultyQuestion(error) ? describeError(error) : undefined;
  const faulty = findFaultyParameter(error);
  const props: ListProps = { list, query, faulty };
  // Counts wait for the list, so that a mistake in the question is told once, and costs one request.
  const counted = useLast(value && !isPending ? respell(query, value.query) : undefined, error !== undefined);
  return (
    <>
      <Heading title={LISTS[list].title} />
      <p class="muted lead">
        <span class="about">{lead}</span>
        <Subscribe host={host} list={list} query={query} />
      </p>
      <div class={joinClasses("listing", fields.length > 0 && "with-sidebar")}>
        <div class="controls">
          <Toolbar {...props} />
          <ChosenFilters {...props} query={isPending ? query : (counted ?? query)} />
          {fields.length > 0 && (
            <button type="button" class="skip" onClick={() => document.querySelector<HTMLElement>("aside")?.focus()}>
              Skip to the filters
            </button>
          )}
        </div>
        <div class="results">
          <ProductLifecycle host={host} query={query} />
          <Await answer={answer} scope="results" explain={() => fault && <Fault message={fault} parameter={faulty} />}>
            {(page) => <Results host={host} list={list} query={counted ?? query} page={page} />}
          </Await>
        </div>
        {fields.length > 0 && <Sidebar {...props} host={host} counted={counted} />}
      </div>
    </>
  );
}

/** The last question that had an answer, unless the present one has failed. */
function useLast(answered: Query | undefined, hasFailed: boolean): Query | undefined {
  const last = useRef(answered);
  last.current = hasFailed ? undefined : (answered ?? last.current);
  return last.current;
}

export function Fault({ message, parameter }: { message: string; parameter?: string | undefined }) {
  const label = parameter && PARAMETER_LABELS.get(parameter);
  return (
    <Notice tone="danger" role="alert">
      <p id="fault">
        <strong>Nothing was searched.</strong>{" "}
        {sentence(label ? message.replace(`${parameter}:`, `${label}:`) : message)}
      </p>
    </Notice>
  );
}
