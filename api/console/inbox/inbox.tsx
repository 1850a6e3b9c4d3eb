import { Route, Switch } from "wouter-preact";
import { usePendingApprovals, useUnread } from "../shell/news.ts";
import { Tabs } from "../ui/page.tsx";
import { Approvals } from "./approvals.tsx";
import { Notifications } from "./notifications.tsx";

const counted = (title: string, items?: unknown[]) => (items?.length ? `${title} (${items.length})` : title);

export default function Inbox() {
  const links = {
    "/inbox": counted("Notifications", useUnread()),
    "/inbox/approvals": counted("Approvals", usePendingApprovals()),
  };
  return (
    <Switch>
      <Route path="/inbox/approvals">
        <Approvals tabs={<Tabs links={links} />} />
      </Route>
      <Route>
        <Notifications tabs={<Tabs links={links} />} />
      </Route>
    </Switch>
  );
}
