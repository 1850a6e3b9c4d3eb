import "./shell.css";
import { Compass } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Route, Switch, useLocation } from "wouter-preact";
import { Chat } from "../chat/chat.tsx";
import { NewChat } from "../chat/new-chat.tsx";
import { token } from "../data/api.ts";
import { useGet } from "../data/queries.ts";
import { pages } from "../pages.ts";
import { Asking } from "../ui/dialog.tsx";
import { Boundary, onDemand } from "../ui/lazy.tsx";
import { narrow, Page, sidebarOpen } from "../ui/page.tsx";
import { Connection, Empty, Loaded } from "../ui/states.tsx";
import { Toasts } from "../ui/toast.tsx";
import { useNews } from "./news.ts";
import { Search } from "./search.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { Sidebar } from "./sidebar.tsx";
import { SignIn, useLinkCode } from "./sign-in.tsx";

const loadable = pages.map((page) => ({ ...page, View: onDemand(page.load) }));

const Routes = ({ admin }: { admin: boolean }) => (
  <Switch>
    <Route path="/" component={NewChat} />
    <Route path="/chat/:id">{({ id }) => <Chat key={id} id={id} />}</Route>
    {loadable
      .filter((page) => admin || !page.admin)
      .map(({ path, View }) => (
        <Route key={path} path={`${path}/*?`} component={View} />
      ))}
    <Route>
      <Page title="Not found">
        <Empty icon={Compass} title="There is no such page" />
      </Page>
    </Route>
  </Switch>
);

function Shell() {
  const me = useGet("/v1/me");
  const [location] = useLocation();
  const [searching, setSearching] = useState(false);
  useShortcuts(() => setSearching(true));
  useNews();
  useEffect(() => {
    if (narrow.matches) sidebarOpen.value = false;
  }, [location]);
  return (
    <div class="shell">
      <a class="skip button primary" href="#main">
        Skip to the content
      </a>
      {sidebarOpen.value && <Sidebar onSearch={() => setSearching(true)} />}
      <main id="main" tabIndex={-1} inert={sidebarOpen.value && narrow.matches}>
        <Connection />
        <Boundary key={location}>
          <Loaded query={me}>{({ admin }) => <Routes admin={admin} />}</Loaded>
        </Boundary>
      </main>
      {searching && <Search onClose={() => setSearching(false)} />}
    </div>
  );
}

export function App() {
  const link = useLinkCode();
  return (
    <>
      {link.busy ? null : token.value ? <Shell key={token.value} /> : <SignIn failure={link.failure} />}
      <Asking />
      <Toasts />
    </>
  );
}
