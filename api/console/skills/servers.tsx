import { Plug } from "lucide-preact";
import type { ItemOf } from "../../client/index.ts";
import { useList } from "../data/queries.ts";
import { Code } from "../text/code.tsx";
import { About, Entries, Entry } from "../ui/entries.tsx";
import { Fold } from "../ui/fold.tsx";
import { plural, words } from "../ui/format.ts";
import { Empty, Listed } from "../ui/states.tsx";
import { Badge, Problem, Status } from "../ui/status.tsx";
import { Time } from "../ui/time.tsx";

const example = `export default {
  mcpServers: {
    tracker: { url: "https://tracker.example/mcp" },
  },
};`;

const Server = ({ name, type, trusted, status, error, checkedAt, tools }: ItemOf<"/v1/mcp-servers">) => (
  <section class="card stack tight">
    <div class="row between">
      <h2 class="clip">{name}</h2>
      <Status of={status} />
    </div>
    <About
      parts={[
        type,
        trusted ? "Trusted" : "Not trusted",
        checkedAt && (
          <>
            Checked <Time at={checkedAt} />
          </>
        ),
      ]}
    />
    {error && <Problem>{error}</Problem>}
    {tools.length > 0 && (
      <Fold summary={plural(tools.length, "tool")}>
        <Entries>
          {tools.map((tool) => (
            <Entry
              key={tool.name}
              actions={<Badge tone={tool.risk === "dangerous" ? "warn" : "none"}>{words(tool.risk)}</Badge>}
            >
              <strong>{tool.name.replace(`mcp__${name}__`, "")}</strong>
              <p class="muted">{tool.description}</p>
            </Entry>
          ))}
        </Entries>
      </Fold>
    )}
  </section>
);

export function Servers() {
  const servers = useList("/v1/mcp-servers", { query: { limit: 20 } }, { every: 5000 });
  const empty = (
    <>
      <Empty icon={Plug} title="No MCP servers">
        <p>Name a server in the config, and its tools reach your agents without a restart.</p>
      </Empty>
      <Code title="perdure.config.ts" language="ts" text={example} />
    </>
  );
  return (
    <Listed query={servers} empty={empty}>
      {(items) => items.map((server) => <Server key={server.name} {...server} />)}
    </Listed>
  );
}
