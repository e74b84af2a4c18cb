import { useState } from "preact/hooks";
import type { Children } from "../../../shared/blocks.js";

/** Whether the stylesheet puts the filters beside the results. If not, they and the extras start folded. */
export const isWide = (): boolean => matchMedia("(min-width: 60rem)").matches;

/** What is folded away is not asked for. */
export function Fold({
  title,
  kind = "facet",
  startsOpen = true,
  children,
}: Children & { title: string; kind?: string; startsOpen?: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class={kind} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class={kind === "all-filters" ? "button small" : undefined}>{title}</summary>
      {isOpen && children}
    </details>
  );
}
