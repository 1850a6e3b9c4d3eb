import { eventually } from "../support/wait.ts";

/** Shorthands for one job. */
export async function startJob(api, prompts, fields) {
  const items = prompts.map((prompt) => (typeof prompt === "string" ? { prompt } : prompt));
  const { id } = await api.post("/v1/media-jobs", { items, ...fields });
  const get = () => api.get(`/v1/media-jobs/${id}`);
  return {
    id,
    get,
    cancel: () => api.post(`/v1/media-jobs/${id}/cancel`),
    retry: (body = {}) => api.post(`/v1/media-jobs/${id}/retry`, body),
    async ended() {
      await eventually(async () => (await get()).status !== "running");
      return get();
    },
  };
}

export const statuses = (job) => job.items.map(({ status }) => status);
