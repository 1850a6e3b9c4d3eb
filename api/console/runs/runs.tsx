import "./runs.css";
import { Route, Switch } from "wouter-preact";
import { onDemand } from "../ui/lazy.tsx";
import { BatchList, TurnList } from "./lists.tsx";
import { TurnPage } from "./turn.tsx";

const BatchPage = onDemand(() => import("./batch.tsx"));

export default function Runs() {
  return (
    <Switch>
      <Route path="/runs/turns/:id">{({ id }) => <TurnPage id={id} />}</Route>
      <Route path="/runs/batches/:id">{({ id }) => <BatchPage id={id} />}</Route>
      <Route path="/runs/batches" component={BatchList} />
      <Route component={TurnList} />
    </Switch>
  );
}
