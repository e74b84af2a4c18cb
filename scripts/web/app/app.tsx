import { hasCode, SealfeedError } from "../../../build/errors.js";
import type { Host } from "../protocol.js";
import { ButtonLink } from "../shared/blocks.js";
import { Main, SiteHeader, SkipLink } from "../shared/frame.js";
import { failures } from "./feed/failures.js";
import { feed, remembered } from "./feed/feed.js";
import { LIST_ORDER, LISTS } from "./lists.js";
import { Await, useOutcome } from "./parts/await.js";
import { PinCard } from "./parts/pin.js";
import { Seal } from "./parts/seal.js";
import { SearchBox } from "./parts/search-box.js";
import { Trouble } from "./parts/trouble.js";
import { accountHref, listHref, parseRoute, type Route } from "./route.js";
import { FrontView } from "./views/front.js";
import { InvitationView } from "./views/invitation.js";

const loadLater = remembered(() =>
  import("./views/later.js").catch(() => {
    failures.needsReload = true;
    throw new SealfeedError("unavailable", "a script did not load, or the site has been upgraded since it was opened");
  }),
);

const MENU = [
  ...LIST_ORDER.map((section) => ({ section, label: LISTS[section].label ?? LISTS[section].title })),
  { section: "inventory", label: "Check my inventory" },
];

export function App({ hash, failure, retry }: { hash: string; failure: unknown; retry(): void }) {
  const route = parseRoute(hash);
  const { value: host, error } = useOutcome(feed.open());
  const isInvited = host?.place === "signed-out" && hasCode(failure, "missing_key");
  const links = MENU.map(({ section, label }) => ({
    href: listHref(section),
    label,
    isCurrent: section === route.section,
  }));
  const search = <SearchBox words={route.section === "search" ? (route.query.q ?? "") : ""} hash={hash} />;
  return (
    <>
      <SkipLink onClick={skipToMain} />
      <SiteHeader home="#/" menuLabel="Records" links={links} search={search}>
        {host?.place === "signed-in" && (
          <ButtonLink small href="account">
            Account and keys
          </ButtonLink>
        )}
        {host?.place === "signed-out" && (
          <ButtonLink small href={accountHref("sign-in", hash)}>
            Sign in
          </ButtonLink>
        )}
      </SiteHeader>
      <Main>
        <div data-address={hash}>
          {host && host.place !== "signed-out" && <Seal host={host} failure={failure} />}
          {failure !== undefined && !isInvited && <Trouble error={failure} retry={retry} />}
          <Await answer={feed.open()} scope="page">
            {(opened) => <Page host={opened} route={route} hash={hash} />}
          </Await>
          {error !== undefined && <LonePin />}
        </div>
      </Main>
      <footer class="site-footer hint">
        <a href="#/trust">How these pages verify</a> · <a href="assets/licences.txt">Software licences</a> · Times are
        UTC
      </footer>
    </>
  );
}

function Page({ host, route, hash }: { host: Host; route: Route; hash: string }) {
  const showLater = () => (
    <Await key={`${route.section}/${route.id}`} answer={loadLater()} scope="page">
      {({ LaterView }) => <LaterView host={host} route={route} />}
    </Await>
  );
  if (host.place === "signed-out")
    return route.section === "trust" ? showLater() : <InvitationView pin={host.pin} hash={hash} />;
  return route.section === "" && route.id === "" ? <FrontView host={host} /> : showLater();
}

/** Where the release has failed, the pin may show why: it is not the publisher's. */
function LonePin() {
  const { value: pin, isPending } = useOutcome(feed.pin());
  return <div aria-busy={isPending}>{pin && <PinCard pin={pin} />}</div>;
}

/** Following the link would change the fragment, which is the route. */
function skipToMain(event: Event): void {
  event.preventDefault();
  document.getElementById("main")?.focus();
}
