import type { ComponentChildren } from "preact";
import { API_PATH } from "../../../../build/disk/paths.js";
import { formatCount, formatCounted } from "../../../../build/progress.js";
import { Badge, Button, Card, Hint, Table } from "../../../web/shared/blocks.js";
import { type KeyReport, readUse, reportKeys } from "../../api-keys.js";
import { accountCaller, ceilingMeter } from "../../callers.js";
import { createOwnedKey, revokeOwnedKey } from "../../owned-keys.js";
import { PERMISSION_MEANINGS, PERMISSIONS, type Permission } from "../../permissions.js";
import { readPolicy } from "../../policy.js";
import type { Flash } from "../../sessions.js";
import type { Meter } from "../../store/meters.js";
import { getMany } from "../../store/store.js";
import { ACCOUNTS, KEYS, type Limits, ORGANISATIONS, type Organisation, type Policy } from "../../store/tables.js";
import { URLS } from "../urls.js";
import { type MemberVisit, type Page, type Redirect, readField } from "../visit.js";
import { Choice, Confirmed, Copyable, NameField, PostForm, Time, Usage } from "./controls.js";

const HEADINGS = ["Name", "Kind", "Permissions", "Per minute", "Used today", "Last use", "Action"];

/** A first request that each permission allows. The snapshot is large, so its example asks only what the release is. */
const FIRST_REQUESTS: Record<Permission, string> = {
  Akış: "cves?limit=5",
  Detay: "cves/CVE-2021-44228",
  Değişiklikler: "changes?limit=5",
  "Tam kopya": "release",
};
const MCP_PERMISSIONS: readonly Permission[] = ["Akış", "Detay"];

export async function keysPage(visit: MemberVisit): Promise<Page> {
  const { store, account, now } = visit;
  const policy = await readPolicy(store);
  const organisations = await getMany(store, ORGANISATIONS, account.organisationIds);
  const keyIds = [account, ...organisations].flatMap((owner) => owner.keyIds);
  const keys = await reportKeys(store, await getMany(store, KEYS, keyIds), policy, now);
  keys.sort((a, b) => Number(a.revokedAt !== null) - Number(b.revokedAt !== null) || b.createdAt - a.createdAt);
  const rows = await Promise.all(keys.map((key) => makeKeyRow(visit, key, organisations)));
  const limits = await makeLimitRows(visit, organisations, policy);
  const lead = (
    <>
      Programs and AI assistants send a key in the <code>x-api-key</code> header. Daily quotas renew at 00:00 UTC.
    </>
  );
  const body = (
    <>
      {visit.flash.newKey && <NewKeyCard newKey={visit.flash.newKey} origin={visit.origin} />}
      <Card title="Your keys" kind="keys">
        {rows.length > 0 ? (
          <Table headings={HEADINGS} rows={rows} />
        ) : (
          <p class="muted">You have no keys yet. Create your first one below.</p>
        )}
      </Card>
      <Card title="Create a key">
        <KeyForm organisations={organisations} policy={policy} />
      </Card>
      <Card title="Shared daily limits">
        <Table headings={["Limit on", "Used today", "Shared by"]} rows={limits} />
      </Card>
    </>
  );
  return { title: "API keys", section: URLS.keys, lead, body };
}

async function makeKeyRow(
  visit: MemberVisit,
  key: KeyReport,
  organisations: Organisation[],
): Promise<ComponentChildren[]> {
  const organisation = organisations.find(({ id }) => id === key.holder?.ownerId);
  const creator = key.holder && (await visit.store.get(ACCOUNTS, key.holder.creatorId));
  const isActive = key.revokedAt === null;
  const revoke = (
    <Confirmed
      action={URLS.revokeKey}
      hidden={{ key: key.id }}
      verb="Revoke"
      subject={key.name}
      consequence={`“${key.name}” stops working at once, for good.`}
    />
  );
  return [
    <>
      {key.name}
      <code class="hint">{key.id}</code>
      {isActive && creator?.disabled && <Hint>Stopped: its creator is disabled</Hint>}
    </>,
    organisation ? (
      <>
        Organisation <Hint>{`${organisation.name}, by ${creator?.name ?? "a deleted account"}`}</Hint>
      </>
    ) : (
      "Personal"
    ),
    <span lang="tr">{key.permissions.flatMap((name) => [<Badge>{name}</Badge>, " "])}</span>,
    formatCount(key.perMinute),
    <Usage used={key.usedToday} limit={key.daily} />,
    key.lastUsedAt === null ? "Never" : <Time time={key.lastUsedAt} />,
    isActive ? revoke : <Badge tone="danger">Revoked</Badge>,
  ];
}

/** The daily limits that several keys, or several browsers, share. */
async function makeLimitRows({ store, account, now }: MemberVisit, organisations: Organisation[], policy: Policy) {
  const makeRow = async (subject: ComponentChildren, meter: Meter, sharedBy: string): Promise<ComponentChildren[]> => {
    const { usedToday } = await readUse(store, meter, now);
    return [subject, <Usage used={usedToday} limit={meter.limit} />, sharedBy];
  };
  const ofOrganisations = organisations.map(async ({ name, memberIds: [ownerId = ""] }) => {
    const owner = ownerId === account.id ? "you own" : `${(await store.get(ACCOUNTS, ownerId))?.name} owns`;
    const meter = ceilingMeter("organisation", ownerId, policy);
    return makeRow(`Ceiling for the keys of ${name}`, meter, `The keys of every organisation that ${owner}`);
  });
  const [browsing] = accountCaller(account, policy).meters;
  return Promise.all([
    makeRow(
      "Ceiling for personal keys",
      ceilingMeter("personal", account.id, policy),
      "All of yours, revoked ones too",
    ),
    ...ofOrganisations,
    makeRow(<a href="/">Browsing the feed</a>, browsing, "Every browser in which you are signed in. It needs no key"),
  ]);
}

function KeyForm({ organisations, policy }: { organisations: Organisation[]; policy: Policy }) {
  const owners = [
    { id: "", label: "Personal", limits: policy.personal },
    ...organisations.map(({ id, name }) => ({ id, label: `Organisation: ${name}`, limits: policy.organisation })),
  ];
  return (
    <PostForm action={URLS.createKey}>
      <div class="columns">
        <div>
          <NameField label="Key name" hint="What will use it, such as “nightly scan”." />
          <fieldset class="field">
            <legend>Kind</legend>
            {owners.map(({ id, label, limits }) => (
              <Choice type="radio" name="organisation" value={id} checked={id === ""} hint={describeLimits(limits)}>
                {label}
              </Choice>
            ))}
            {organisations.length === 0 && (
              <Hint>
                For an organisation key ({describeLimits(policy.organisation)}), first{" "}
                <a href={URLS.organisations}>create an organisation</a>.
              </Hint>
            )}
          </fieldset>
        </div>
        <fieldset class="field">
          <legend>Permissions</legend>
          {PERMISSIONS.map((name) => (
            <Choice type="checkbox" name="permission" value={name} checked hint={PERMISSION_MEANINGS[name]}>
              <span lang="tr">{name}</span>
            </Choice>
          ))}
        </fieldset>
      </div>
      <Button tone="primary">Create key</Button>
    </PostForm>
  );
}

function describeLimits({ daily, perMinute }: Limits): string {
  return `${formatCounted(daily, "request")} a day, ${formatCount(perMinute)} a minute`;
}

export async function submitKey(visit: MemberVisit): Promise<Redirect> {
  const request = {
    name: readField(visit, "name"),
    permissions: PERMISSIONS.filter((name) => visit.fields.getAll("permission").includes(name)),
    organisationId: readField(visit, "organisation"),
  };
  const { key, secret } = await createOwnedKey(visit.store, visit.account, request, visit.now);
  return { to: URLS.keys, flash: { newKey: { name: key.name, secret, permissions: key.permissions } } };
}

export async function submitRevocation(visit: MemberVisit): Promise<Redirect> {
  const key = await revokeOwnedKey(visit.store, visit.account, readField(visit, "key"), visit.now);
  return { to: URLS.keys, flash: { notice: `The key “${key.name}” is revoked.` } };
}

/** Shows a new key's secret, once, with settings that are ready to paste. */
function NewKeyCard({ newKey: key, origin }: { newKey: NonNullable<Flash["newKey"]>; origin: string }) {
  const permissions = PERMISSIONS.filter((permission) => key.permissions.includes(permission));
  const [first = "Akış"] = permissions;
  const curl = `curl -H "x-api-key: ${key.secret}" "${origin}/${API_PATH}/${FIRST_REQUESTS[first]}"`;
  const server = { type: "http", url: `${origin}/api/v1/mcp`, headers: { "x-api-key": key.secret } };
  const mcp = JSON.stringify({ mcpServers: { sealfeed: server } }, null, 2);
  return (
    <Card title={`Your new key: ${key.name}`} kind="fresh">
      <p role="status">
        <strong>Copy it now: it is shown only this once.</strong> Keep it on a server, never in a web page or an app.
      </p>
      <div class="once">
        <Copyable id="secret" subject="the key" text={key.secret} />
      </div>
      <h3>Try it</h3>
      <Copyable id="curl" subject="the curl command" text={curl} />
      <h3>Connect an AI assistant (MCP)</h3>
      {MCP_PERMISSIONS.includes(first) ? (
        <Copyable id="mcp" subject="the MCP settings" text={mcp} />
      ) : (
        <p class="muted">The MCP tools need Akış or Detay, and this key has neither.</p>
      )}
    </Card>
  );
}
