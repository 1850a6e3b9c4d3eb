import { Plug } from "lucide-preact";
import { useGet, useMe } from "../data/queries.ts";
import { Code } from "../text/code.tsx";

const config = `export default {
  providers: {
    local: { protocol: "ollama", models: { "qwen3:8b": {} } },
  },
};`;

/** Shown while only the offline demo answers. It goes by itself once a provider is there. */
export function NoProvider() {
  const { data } = useGet("/v1/choices", {}, { every: ({ hasProvider }) => !hasProvider && 5000 });
  const me = useMe();
  if (data?.hasProvider !== false) return null;
  return (
    <section class="card stack no-provider">
      <div>
        <h3 class="row">
          <Plug /> Connect a model
        </h3>
        <p class="muted">
          No provider is set up, so a scripted demo answers.{" "}
          {me?.admin
            ? "Put one key in a file in the folder where Perdure runs, and start it again."
            : "Ask your admin to add one."}
        </p>
      </div>
      {me?.admin && (
        <>
          <Code title=".env" text={"ANTHROPIC_API_KEY=…\n# or OPENAI_API_KEY, or GEMINI_API_KEY"} />
          <p class="muted">Or name any other provider, such as a model on this machine.</p>
          <Code title="perdure.config.ts" language="ts" text={config} />
        </>
      )}
    </section>
  );
}
