// What `match --explain` is to the command.
import { useState } from "preact/hooks";
import { groupBy } from "../../../../../build/group.js";
import type { ExplainedItem } from "../../../../../build/match/explain.js";
import { describeEvidence } from "../../../../../build/match/report/explanation.js";
import type { Explained } from "../../../inventory-protocol.js";
import { Badge, Button, Card, Hint, Table, type Tone } from "../../../shared/blocks.js";
import { sentence } from "../../format.js";
import { Await } from "../../parts/await.js";
import { Facts, Folded, keepWhole, Lines, Listed } from "../../parts/text.js";
import { withoutEcho } from "../../products.js";
import type { Check } from "./session.js";

const VERDICTS: Record<ExplainedItem["verdict"], [string, Tone?]> = {
  affected: ["Affected", "danger"],
  unknown: ["Uncertain", "warning"],
  unchecked: ["Unchecked", "warning"],
  clear: ["Not affected", "accent"],
};

export function Explain({ check }: { check: Check }) {
  const [answer, setAnswer] = useState(check.explained);

  function ask(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    setAnswer(check.explain(String(new FormData(event.currentTarget).get("id"))));
  }

  return (
    <Card title="Does one flaw affect me?" kind="explain">
      <form class="actions" onSubmit={ask}>
        <input name="id" aria-label="Id of a flaw" placeholder="Such as CVE-2021-44228" required pattern=".*\S.*" />
        <Button>Explain</Button>
      </form>
      <div aria-live="polite">{answer && <Await answer={answer}>{(found) => <Explanation {...found} />}</Await>}</div>
    </Card>
  );
}

function Explanation({ id, title, items, products, notes }: Explained) {
  const alike = [...groupBy(items, ({ item, place, ...judgement }) => JSON.stringify(judgement)).values()];
  const named = products.map(describeEvidence);
  return (
    <>
      <h3>
        {id} <Hint>{title}</Hint>
      </h3>
      {alike.length > 0 && (
        <Folded items={alike} first={6}>
          {(shown) => <Table headings={["Items", "Why"]} rows={shown.map((group) => toRow(group, id))} />}
        </Folded>
      )}
      {notes.map((note) => (
        <p>{note}</p>
      ))}
      {items.length === 0 && <Facts facts={{ "It names": named.length > 0 && <Lines items={named} first={4} /> }} />}
    </>
  );
}

function toRow(group: [ExplainedItem, ...ExplainedItem[]], asked: string) {
  const [{ id, verdict, likely_fixed, reason, fixed_in, suppressed }] = group;
  const [label, tone] = VERDICTS[verdict];
  const details = [id !== asked && id, describeEvidence(group[0]), fixed_in && `fixed in ${fixed_in}`];
  return [
    <Listed items={group.map(({ item }) => withoutEcho(item))} first={3} />,
    <div class="statement">
      <Badge tone={tone}>{likely_fixed ? "Likely fixed" : label}</Badge> {keepWhole(sentence(reason))}
      <Hint>{keepWhole(details.filter(Boolean).join(" · "))}</Hint>
      {suppressed && <Hint>Set aside: {suppressed.justification}</Hint>}
    </div>,
  ];
}
