import type { Host, OpenHost } from "../protocol.js";
import { ButtonLink } from "../shared/blocks.js";
import { Main, SiteHeader, SkipLink } from "../shared/frame.js";
import { feed } from "./feed/feed.js";
import { isListName, LIST_ORDER, LISTS } from "./lists.js";
import { Await, useOutcome } from "./parts/await.js";
import { lazy } from "./parts/lazy.js";
import { Seal } from "./parts/seal.js";
import { SearchBox } from "./parts/search-box.js";
import { accountHref, listHref, parseRoute, type Route } from "./route.js";
import { FrontView } from "./views/front.js";
import { InvitationView } from "./views/invitation.js";
import { NoSuchPage } from "./views/missing.js";

const ListView = lazy(async () => (await import("./views/later.js")).ListView);
const RecordView = lazy(async () => (await import("./views/later.js")).RecordView);
const SearchView = lazy(async () => (await import("./views/later.js")).SearchView);
const InventoryView = lazy(async () => (await import("./views/later.js")).InventoryView);
const TrustView = lazy(async () => (await import("./views/later.js")).TrustView);

const MENU = [
  ...LIST_ORDER.map((section) => ({ section, label: LISTS[section].label ?? LISTS[section].title })),
  { section: "inventory", label: "Check my inventory" },
];

export function App({ hash }: { hash: string }) {
  const route = parseRoute(hash);
  const { value: host } = useOutcome(feed.open());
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
          <Await answer={feed.open()} scope="page">
            {(opened) => <Page host={opened} route={route} hash={hash} />}
          </Await>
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
  if (host.place === "signed-out") {
    return route.section === "trust" ? <TrustView host={host} /> : <InvitationView pin={host.pin} hash={hash} />;
  }
  return (
    <>
      <Seal host={host} />
      <View key={`${route.section}/${route.id}`} host={host} route={route} />
    </>
  );
}

function View({ host, route: { section, id, query } }: { host: OpenHost; route: Route }) {
  if (isListName(section)) {
    return id === "" ? (
      <ListView host={host} list={section} query={query} />
    ) : (
      <RecordView host={host} list={section} id={id} />
    );
  }
  if (id !== "") return <NoSuchPage />;
  if (section === "") return <FrontView host={host} />;
  if (section === "search") return <SearchView host={host} words={query.q ?? ""} />;
  if (section === "inventory") return <InventoryView host={host} />;
  return section === "trust" ? <TrustView host={host} /> : <NoSuchPage />;
}

/** Following the link would change the fragment, which is the route. */
function skipToMain(event: Event): void {
  event.preventDefault();
  document.getElementById("main")?.focus();
}
