import { Route, Switch } from "wouter-preact";
import { Tabs } from "../ui/page.tsx";
import { Requests } from "./requests.tsx";
import { Totals } from "./totals.tsx";

const tabs = <Tabs links={{ "/usage": "Totals", "/usage/requests": "Request log" }} />;

export default function Usage() {
  return (
    <Switch>
      <Route path="/usage/requests">
        <Requests tabs={tabs} />
      </Route>
      <Route>
        <Totals tabs={tabs} />
      </Route>
    </Switch>
  );
}
