import { formatCount, formatCounted } from "../../../../build/progress.js";
import { formatDuration } from "../../../../build/records/time.js";
import { withQuery } from "../../../web/shared/address.js";
import { Badge, Button, Card } from "../../../web/shared/blocks.js";
import * as organisations from "../../organisations.js";
import { readPolicy } from "../../policy.js";
import type { Flash } from "../../sessions.js";
import { getMany, type Store } from "../../store/store.js";
import { ACCOUNTS, type Account, ORGANISATIONS, type Organisation } from "../../store/tables.js";
import { URLS } from "../urls.js";
import { type MemberVisit, type Page, type Redirect, readField } from "../visit.js";
import { Confirmed, Copyable, NameField, PostForm } from "./controls.js";

interface OrganisationProps {
  visit: MemberVisit;
  organisation: Organisation;
}

export async function listPage(visit: MemberVisit): Promise<Page> {
  const { organisation: limits } = await readPolicy(visit.store);
  const joined = await getMany(visit.store, ORGANISATIONS, visit.account.organisationIds);
  const cards = joined.map(async (organisation) => {
    const members = await getMany(visit.store, ACCOUNTS, organisation.memberIds);
    return <OrganisationCard visit={visit} organisation={organisation} members={members} />;
  });
  const lead = (
    <>
      An organisation owns keys that outlast any one member, each with {formatCount(limits.daily)} requests a day. Every
      member can create and revoke them on the <a href={URLS.keys}>API keys</a> page.
    </>
  );
  const body = (
    <>
      {visit.flash.newInvitation && <InvitationCard {...visit.flash.newInvitation} origin={visit.origin} />}
      {await Promise.all(cards)}
      <Card title="Create an organisation">
        <p class="muted">To join one that exists, ask its owner for an invitation link.</p>
        <PostForm action={URLS.organisations}>
          <NameField label="Organisation name" />
          <Button tone="primary">Create organisation</Button>
        </PostForm>
      </Card>
    </>
  );
  return { title: "Organisations", section: URLS.organisations, lead, body };
}

export async function joinPage(visit: MemberVisit): Promise<Page> {
  const invitation = readField(visit, "invitation");
  const { name, memberIds } = await organisations.invitingOrganisation(visit.store, invitation, visit.now);
  const [owner] = await getMany(visit.store, ACCOUNTS, memberIds.slice(0, 1));
  const body = (
    <>
      <Card>
        <p>
          <strong>{owner?.name}</strong> invites you. As a member you can create and revoke the organisation’s API keys,
          and the other members see your name.
        </p>
        <PostForm action={URLS.join} hidden={{ invitation }}>
          <Button tone="primary">Join the organisation</Button>
        </PostForm>
      </Card>
      <p>
        <a href={URLS.keys}>Not now</a>
      </p>
    </>
  );
  return { title: `Join ${name}`, isNarrow: true, section: URLS.organisations, body };
}

function InvitationCard({ organisationName, token, origin }: NonNullable<Flash["newInvitation"]> & { origin: string }) {
  return (
    <Card title={`Invitation to ${organisationName}`} kind="fresh">
      <p role="status">
        <strong>Copy the link now: it is shown only this once.</strong> It admits the first person who uses it, within{" "}
        {formatDuration(organisations.INVITATION_MS)}.
      </p>
      <div class="once">
        <Copyable id="invitation" subject="the link" text={withQuery(origin + URLS.join, { invitation: token })} />
      </div>
    </Card>
  );
}

function OrganisationCard({ visit, organisation, members }: OrganisationProps & { members: Account[] }) {
  const isOwned = organisations.isOwner(organisation, visit.account);
  const form = { hidden: { organisation: organisation.id } };
  const open = organisations.openInvitations(organisation, visit.now).length;
  const afterLeaving = isOwned
    ? `${members[1]?.name} becomes the owner, and its keys count towards that account’s daily ceiling.`
    : "You need a new invitation to come back.";
  return (
    <Card title={organisation.name}>
      <ul class="members" aria-label="Members">
        {members.map((member) => (
          <Member visit={visit} organisation={organisation} member={member} />
        ))}
      </ul>
      <div class="actions">
        {isOwned && (
          <PostForm {...form} action={URLS.invite}>
            <Button small tone="primary">
              Invite a member
            </Button>
          </PostForm>
        )}
        {isOwned && open > 0 && (
          <PostForm {...form} action={URLS.withdrawInvitations}>
            <Button small>Withdraw {formatCounted(open, "open invitation")}</Button>
          </PostForm>
        )}
        {members.length > 1 && (
          <Confirmed
            {...form}
            action={URLS.leaveOrganisation}
            verb="Leave"
            subject={organisation.name}
            consequence={afterLeaving}
          />
        )}
        {isOwned && (
          <Confirmed
            {...form}
            action={URLS.deleteOrganisation}
            verb="Delete organisation"
            subject={organisation.name}
            consequence="All of its keys stop working at once, for good."
          />
        )}
      </div>
    </Card>
  );
}

function Member({ visit, organisation, member }: OrganisationProps & { member: Account }) {
  const isYou = member.id === visit.account.id;
  return (
    <li>
      <span>
        {member.name} {organisations.isOwner(organisation, member) && <Badge tone="accent">Owner</Badge>}{" "}
        {isYou && <Badge>You</Badge>}
      </span>
      {organisations.isOwner(organisation, visit.account) && !isYou && (
        <Confirmed
          action={URLS.removeMember}
          hidden={{ organisation: organisation.id, member: member.id }}
          verb="Remove"
          subject={member.name}
          consequence={`Keys that ${member.name} created keep working until you revoke them.`}
        />
      )}
    </li>
  );
}

export async function submitOrganisation(visit: MemberVisit): Promise<Redirect> {
  const { name } = await organisations.createOrganisation(visit.store, visit.account, readField(visit, "name"));
  return done(`${name} is created. Invite members here, and create its keys on the API keys page.`);
}

export async function submitInvitation(visit: MemberVisit): Promise<Redirect> {
  const { id, name } = await organisations.findOrganisation(visit.store, visit.account, readId(visit));
  const token = await organisations.invite(visit.store, visit.account, id, visit.now);
  return { to: URLS.organisations, flash: { newInvitation: { organisationName: name, token } } };
}

export async function submitJoining(visit: MemberVisit): Promise<Redirect> {
  const token = readField(visit, "invitation");
  const { name } = await organisations.acceptInvitation(visit.store, visit.account, token, visit.now);
  return done(`You are now a member of ${name}.`);
}

export async function submitRemoval(visit: MemberVisit): Promise<Redirect> {
  await organisations.removeMember(visit.store, visit.account, readId(visit), readField(visit, "member"));
  return done("The member is removed. If they know any of the organisation’s keys, revoke those on the API keys page.");
}

export const submitWithdrawal = actOn(organisations.withdrawInvitations, "The open invitations are withdrawn.");
export const submitLeaving = actOn(organisations.leaveOrganisation, "You have left the organisation.");
export const submitDeletion = actOn(organisations.deleteOrganisation, "The organisation and its keys are deleted.");

function actOn(act: (store: Store, account: Account, id: string) => Promise<void>, notice: string) {
  return (visit: MemberVisit) => act(visit.store, visit.account, readId(visit)).then(() => done(notice));
}

function readId(visit: MemberVisit): string {
  return readField(visit, "organisation");
}

function done(notice: string): Redirect {
  return { to: URLS.organisations, flash: { notice } };
}
