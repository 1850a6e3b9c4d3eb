import { Route, Switch } from "wouter-preact";
import { Files } from "./files.tsx";
import { JobList, JobPage } from "./jobs.tsx";

export default function Gallery() {
  return (
    <Switch>
      <Route path="/gallery/jobs/:id">{({ id }) => <JobPage id={id} />}</Route>
      <Route path="/gallery/jobs" component={JobList} />
      <Route component={Files} />
    </Switch>
  );
}
