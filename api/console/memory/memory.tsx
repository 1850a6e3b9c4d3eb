import "./memory.css";
import { Route, Switch } from "wouter-preact";
import { Learned, Review } from "./learned.tsx";
import { Memories } from "./memories.tsx";
import { WikiHistory } from "./wiki-history.tsx";
import { WikiList, WikiPage } from "./wiki.tsx";

export default function Memory() {
  return (
    <Switch>
      <Route path="/memory/learned" component={Learned} />
      <Route path="/memory/review" component={Review} />
      <Route path="/memory/wiki/:slug/history">{({ slug }) => <WikiHistory slug={slug} />}</Route>
      <Route path="/memory/wiki/:slug">{({ slug }) => <WikiPage slug={slug} />}</Route>
      <Route path="/memory/wiki" component={WikiList} />
      <Route component={Memories} />
    </Switch>
  );
}
