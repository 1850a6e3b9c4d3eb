import { access, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ModelError } from "../../providers/failure.ts";
import type { Launch } from "../driver.ts";

/** Its own tools, and whatever would make it contact another host or start another process. */
const featuresOff = `apps daemon_auto_start enable_request_compression goals hooks image_generation incremental_tools
  plugins shell_snapshot shell_tool sleep_tool unbounded_connection_retries view_image`.split(/\s+/);

/** Codex's own entries give its models tools that no setting takes away. This one has none, and cuts no result. */
const catalogOf = (slug: string) => ({
  models: [
    {
      slug,
      display_name: slug,
      base_instructions: "",
      shell_type: "disabled",
      experimental_supported_tools: [],
      supported_reasoning_levels: [],
      support_verbosity: false,
      truncation_policy: { mode: "bytes", limit: 2 ** 30 },
      visibility: "list",
      supported_in_api: true,
      priority: 1,
    },
  ],
});

export async function furnishHome({ home, gatewayUrl, provider, request }: Launch): Promise<void> {
  const authFile = provider.subscription?.authFile;
  const settings = {
    model_provider: "perdure",
    model_catalog_json: join(home, "models.json"),
    // With a sign-in, it reads the account's settings from there.
    chatgpt_base_url: authFile ? provider.baseUrl!.replace(/\/codex\/?$/, "") : gatewayUrl,
    cli_auth_credentials_store: "file",
    web_search: "disabled",
    check_for_update_on_startup: false,
    include_apps_instructions: false,
    include_collaboration_mode_instructions: false,
    include_environment_context: false,
    include_permissions_instructions: false,
    project_doc_max_bytes: 0,
    project_root_markers: [],
    "agents.enabled": false,
    "analytics.enabled": false,
    "skills.bundled.enabled": false,
    "skills.include_instructions": false,
    "tools.experimental_request_user_input.enabled": false,
    "tools.update_plan.enabled": false,
    ...Object.fromEntries(featuresOff.map((name) => [`features.${name}`, false])),
    "model_providers.perdure.name": "Perdure",
    "model_providers.perdure.base_url": gatewayUrl,
    "model_providers.perdure.requires_openai_auth": Boolean(authFile),
    "model_providers.perdure.request_max_retries": 0,
    "model_providers.perdure.stream_max_retries": 0,
    "model_providers.perdure.stream_idle_timeout_ms": 86_400_000,
  };
  const toml = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  await writeFile(join(home, "config.toml"), toml.join(""));
  await writeFile(settings.model_catalog_json, JSON.stringify(catalogOf(request.model)));
  if (!authFile) return;
  await access(authFile).catch(() => {
    throw new ModelError("auth", `There is no ${authFile}. Sign in with "codex login".`);
  });
  // A link, so that the tokens which it renews outlast this home.
  await symlink(resolve(authFile), join(home, "auth.json"));
}
