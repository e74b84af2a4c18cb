import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { formatCount } from "../../../../build/progress.js";
import { cleanLink } from "../../../../build/records/text.js";
import { Button, type Children } from "../../shared/blocks.js";

/** Longer text starts folded. */
const LONG_TEXT = 900;

/** The view's heading. `tab` is what the browser's tab and a bookmark call it. */
export function Heading({ title, tab = title }: { title: string; tab?: string }) {
  useLayoutEffect(() => {
    document.title = `${tab} · sealfeed`;
  }, [tab]);
  return (
    <h1 tabIndex={-1} dir="auto">
      {title}
    </h1>
  );
}

/** For an address from a record: a link if it is http(s), and plain text if it is anything else. */
export function OutsideLink({ url, children }: Children & { url: string }) {
  const href = cleanLink(url);
  if (href === null) return <>{children ?? url}</>;
  return (
    <a href={href} rel="noopener noreferrer nofollow">
      {children ?? url.replace(/^https?:\/\/(?:www\.)?/, "")}
    </a>
  );
}

/** Text in which each http(s) address is a link. */
export function WithLinks({ text }: { text: string }) {
  const parts = text.split(/(https?:\/\/[^\s()]*[^\s().,;])/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <OutsideLink url={part} /> : part))}</>;
}

/** The parts that are not blank, with a separator between them. */
export function joined(parts: readonly ComponentChildren[], separator: string): ComponentChildren[] {
  return parts.filter(Boolean).flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}

export function Prose({ text }: { text: string | null }) {
  const [isWhole, setWhole] = useState(false);
  if (!text) return null;
  const isCut = !isWhole && text.length > LONG_TEXT;
  const shown = isCut ? `${text.slice(0, LONG_TEXT * 0.7).replace(/\s+\S*$/, "")}… ` : text;
  return (
    <p class="prose" dir="auto">
      {shown}
      {text.length > LONG_TEXT && <FoldButton isWhole={isWhole} setWhole={setWhole} label="Read it all" />}
    </p>
  );
}

interface FoldedProps<Item> {
  items: readonly Item[];
  first: number;
  /** On the button, in place of the number of items. */
  label?: string;
  children: (shown: readonly Item[]) => ComponentChildren;
}

/** The lists that a reader has unfolded, so that Back finds them so. A record's own lists outlive its view. */
const unfolded = new WeakSet<readonly unknown[]>();

/** The first few items, and a button for the rest. One or two more are simply shown. */
export function Folded<Item>({
  items,
  first,
  label = `Show all ${formatCount(items.length)}`,
  children,
}: FoldedProps<Item>) {
  const [isWhole, setWhole] = useState(unfolded.has(items));
  const isLong = items.length > first + 2;
  if (isWhole) unfolded.add(items);
  else unfolded.delete(items);
  return (
    <>
      {children(isLong && !isWhole ? items.slice(0, first) : items)}
      {isLong && <FoldButton isWhole={isWhole} setWhole={setWhole} label={label} />}
    </>
  );
}

function FoldButton({ isWhole, setWhole, label }: { isWhole: boolean; setWhole(is: boolean): void; label: string }) {
  return (
    <Button type="button" class="fold" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show less" : label}
    </Button>
  );
}

export function Lines({ items, first = 6 }: { items: readonly ComponentChildren[]; first?: number }) {
  return (
    <Folded items={items} first={first}>
      {(shown) => (
        <ul class="lines">
          {shown.map((item) => (
            <li>{item}</li>
          ))}
        </ul>
      )}
    </Folded>
  );
}

/** Text in which no line ends at the hyphen of a version, a date or an id. */
export function keepWhole(text: string): ComponentChildren[] {
  const isFragile = (word: string): boolean => word.includes("-") && /\d/.test(word);
  return text.split(/( )/).map((word) => (isFragile(word) ? <span class="whole">{word}</span> : word));
}

/** Names in a sentence. */
export function Listed({ items, first }: { items: readonly string[]; first: number }) {
  return (
    <Folded items={items} first={first}>
      {(shown) => keepWhole(`${shown.join(", ")} `)}
    </Folded>
  );
}

/** Blank ones are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const stated = Object.entries(facts).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
  return (
    <dl class="facts">
      {stated.map(([name, value]) => (
        <div key={name}>
          <dt class="muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
