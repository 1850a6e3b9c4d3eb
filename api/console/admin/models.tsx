import { useLocation } from "wouter-preact";
import { Page, Tabs } from "../ui/page.tsx";
import { Doctor } from "./doctor.tsx";
import { Health } from "./health.tsx";
import { Routing } from "./routing.tsx";

const links = { "/models": "Health", "/models/routing": "Routing", "/models/doctor": "Doctor" };

export default function Models() {
  const [location] = useLocation();
  return (
    <Page title="Models">
      <Tabs links={links} />
      {location === "/models/routing" ? <Routing /> : location === "/models/doctor" ? <Doctor /> : <Health />}
    </Page>
  );
}
