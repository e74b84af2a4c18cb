import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Query } from "../../../protocol.js";
import { Button, type Children } from "../../../shared/blocks.js";
import { change, listValues, omit, pickFilters, toggle } from "../../filters.js";
import { LISTS, type ListName } from "../../lists.js";
import { go } from "../../navigation.js";
import { nameValue } from "../../parts/facets.js";
import { listHref } from "../../route.js";
import { LISTINGS, PARAMETER_LABELS } from "./listings.js";

export interface ListProps {
  list: ListName;
  query: Query;
  /** The parameter that was refused, if one was. */
  faulty: string | undefined;
}

const INPUT_TYPES = { text: { type: "text" }, search: { type: "search" }, date: { type: "date" } } as const;

const QUERY_FORMS = [
  ["fortios heap overflow", "All of these words"],
  ['"remote code execution" deserializ*', "A phrase, and a prefix"],
  ["(xss OR csrf) -wordpress", "Either, and not"],
  ["vendor:fortinet severity:high,critical", "Fields; also product, cwe, gang, patch, kev, exploit, ransomware"],
  ["cvss>=9 epss>0.5", "Comparisons"],
  ["published:2024-03 kev_added:>30d", "A period, and the last 30 days"],
];

/** Applies all that is typed in the list's forms, and keeps the other parameters. */
export function FilterForm({ list, query, kind, children }: ListProps & Children & { kind: string }) {
  function apply(event: Event): void {
    event.preventDefault();
    const forms = [...document.querySelectorAll<HTMLFormElement>(".listing form")];
    const typed = forms.flatMap((form) => [...new FormData(form)]).map(([name, value]) => [name, String(value).trim()]);
    go(listHref(list, change(query, Object.fromEntries(typed))));
  }
  return (
    <form class={kind} onSubmit={apply}>
      {children}
    </form>
  );
}

interface FieldProps extends ListProps {
  name: string;
  type?: "search" | "date";
  label?: string;
  example?: string;
}

/** Each new address resets it, so that what it shows is in force. An answer's arrival leaves what is being typed. */
export function Field({ list, query, faulty, name, type, label, example }: FieldProps) {
  const input = useRef<HTMLInputElement>(null);
  const value = query[name] ?? "";
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [listHref(list, query)]);
  // A date field would drop the time of an address that has one.
  const fits = type !== "date" || /^(?:\d{4}-\d\d-\d\d)?$/.test(value);
  return (
    <label>
      <span class={type === "search" ? "visually-hidden" : undefined}>{label ?? PARAMETER_LABELS.get(name)}</span>
      <input
        ref={input}
        name={name}
        {...INPUT_TYPES[(fits && type) || "text"]}
        placeholder={example}
        spellcheck={false}
        autocapitalize="off"
        aria-invalid={name === faulty || undefined}
        aria-describedby={name === faulty ? "fault" : undefined}
      />
    </label>
  );
}

export function Toolbar(props: ListProps) {
  const { example, orders } = LISTINGS[props.list];
  const sort = props.query.sort?.toLowerCase() ?? "";
  return (
    <>
      <FilterForm {...props} kind="toolbar">
        <Field {...props} name="q" type="search" label={`Search ${LISTS[props.list].many}`} example={example} />
        <Button>Find</Button>
        {orders && (
          <label class="order">
            <span>Order</span>
            <select
              name="sort"
              value={Object.hasOwn(orders, sort) ? sort : ""}
              onChange={({ currentTarget }) => currentTarget.form?.requestSubmit()}
            >
              {Object.entries(orders).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        )}
      </FilterForm>
      {props.list === "cves" && <QueryHelp />}
    </>
  );
}

function QueryHelp() {
  return (
    <details class="query-help">
      <summary>How to write a search</summary>
      <dl>
        {QUERY_FORMS.map(([example, meaning]) => [
          <dt>
            <code>{example}</code>
          </dt>,
          <dd class="muted">{meaning}</dd>,
        ])}
      </dl>
    </details>
  );
}

/** The filters in force. A click on one removes it. */
export function ChosenFilters({ list, query }: ListProps) {
  const chosen = Object.keys(omit(pickFilters(query), "q")).flatMap((name) =>
    listValues(query, name).map((value) => ({ name, value })),
  );
  if (chosen.length === 0) return null;
  return (
    <ul class="chips" aria-label="Filters in force">
      {chosen.map(({ name, value }) => (
        <li key={`${name}=${value}`}>
          <a class="removable" href={listHref(list, toggle(query, name, value))}>
            <span class="visually-hidden">Remove </span>
            {describeFilter(name, value)}
          </a>
        </li>
      ))}
      {(chosen.length > 1 || query.q) && (
        <li>
          <a class="plain" href={listHref(list)}>
            Clear all
          </a>
        </li>
      )}
    </ul>
  );
}

function describeFilter(name: string, value: string): ComponentChildren {
  const label = PARAMETER_LABELS.get(name) ?? name;
  if (name !== "malicious" && !LISTINGS.cves.flags?.includes(name)) return [`${label}: `, nameValue(name, value)];
  return /^(?:true|1)$/i.test(value) ? label : `${label}: ${/^(?:false|0)$/i.test(value) ? "no" : value}`;
}
