import { SealfeedError } from "../../../../build/errors.js";
import { Button, Card, Notice } from "../../../web/shared/blocks.js";
import { changeAccess, deleteAccount } from "../../accounts.js";
import { listSoleOrganisations } from "../../organisations.js";
import { checkNewPassword, hashPassword, isPassword } from "../../passwords.js";
import { countGuess } from "../attempts.js";
import { URLS } from "../urls.js";
import { type MemberVisit, type Page, type Redirect, readField } from "../visit.js";
import { PasswordField, PostForm, Time } from "./controls.js";
import { replaceSession, signOut } from "./sign-in.js";

export async function settingsPage(visit: MemberVisit): Promise<Page> {
  const { account } = visit;
  const sole = await listSoleOrganisations(visit.store, account);
  // Tells a password manager which of its entries a form is about.
  const username = <input hidden autocomplete="username" value={account.name} />;
  const lead = (
    <>
      Signed in as <strong>{account.name}</strong>. The account was created on <Time time={account.createdAt} />.
    </>
  );
  const body = (
    <div class="columns">
      <Card title="Change your password">
        <p class="muted">Every other browser is signed out. Your API keys keep working.</p>
        <PostForm action={URLS.changePassword}>
          {username}
          <PasswordField name="current-password" label="Current password" />
          <PasswordField name="new-password" label="New password" isNew />
          <Button tone="primary">Change password</Button>
        </PostForm>
      </Card>
      <Card title="Delete your account">
        <p class="muted">
          This cannot be undone. Your personal keys stop working at once. An organisation with other members keeps its
          keys, and passes to the longest-standing one.
        </p>
        {sole.map(({ name }) => (
          <Notice tone="warning">{name} has no other member, so it is deleted too, with its keys.</Notice>
        ))}
        <PostForm action={URLS.deleteAccount} hidden={{ announced: sole.map(({ id }) => id).join() }}>
          {username}
          <PasswordField name="password" label="Your password, to confirm" />
          <Button tone="danger">Delete account</Button>
        </PostForm>
      </Card>
    </div>
  );
  return { title: "Settings", section: URLS.settings, lead, body };
}

export async function changePassword(visit: MemberVisit): Promise<Redirect> {
  const password = readField(visit, "new-password");
  checkNewPassword(password, visit.account.name);
  await confirmPassword(visit, readField(visit, "current-password"));
  const account = await changeAccess(visit.store, visit.account, { passwordHash: await hashPassword(password) });
  const flash = { notice: "Your password is changed, and every other browser is signed out." };
  return { to: URLS.settings, token: await replaceSession(visit, account), flash };
}

export async function removeAccount(visit: MemberVisit): Promise<Redirect> {
  await confirmPassword(visit, readField(visit, "password"));
  await deleteAccount(visit.store, visit.account, visit.fields.get("announced")?.split(","));
  return signOut(visit, "deleted");
}

async function confirmPassword(visit: MemberVisit, password: string): Promise<void> {
  const { name, passwordHash } = visit.account;
  if (!(await countGuess(visit, name, () => isPassword(password, passwordHash)))) {
    throw new SealfeedError("refused", "that is not your current password; nothing was changed");
  }
}
