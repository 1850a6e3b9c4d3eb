import { readFile, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import type { AnswerOf, ItemOf } from "../api/client/types.ts";
import { SetupError } from "../infra/settings.ts";
import type { MediaOrder } from "../schema/media.ts";
import { api, byId, patientApi } from "./connect.ts";
import { globalOptions, newest, note, print, printEach, printRow } from "./output.ts";

const filePath = "/v1/media/{id}";
const jobPath = "/v1/media-jobs/{id}";

const collect = (value: string, earlier: string[] = []) => [...earlier, value];
const tagOption = () => new Option("-t, --tag <tag>", "repeat it for more").argParser(collect);
const asSetupError = (error: Error): never => {
  throw new SetupError(error.message);
};

const fileCells = ({ id, kind, name, tags }: ItemOf<"/v1/media">) => [id, kind, name, tags.join(",")];
const printFile = (file: ItemOf<"/v1/media">) => print(file, ...fileCells(file));

function jobCells({ id, status, counts, title }: ItemOf<"/v1/media-jobs">) {
  return [id, status, `${counts.completed ?? 0}/${Object.values(counts).reduce((sum, each) => sum + each, 0)}`, title];
}

function printJob(job: AnswerOf<"get", typeof jobPath>): void {
  print(job, ...jobCells(job));
  if (!globalOptions.json) for (const item of job.items) printRow(item.status, item.mediaId ?? item.error ?? "-");
}

interface Wishes extends Pick<MediaOrder, "shape" | "seconds"> {
  video?: boolean;
  model?: string;
  reference?: string[];
  tag?: string[];
  detach?: boolean;
}

async function generate(given: string[], { video, model, shape, seconds, reference, tag, detach }: Wishes) {
  const prompts = given.length > 0 ? given : (await text(process.stdin)).split("\n").map((line) => line.trim());
  const items = prompts.filter(Boolean).map((prompt) => ({ prompt, shape, seconds, references: reference }));
  let job = await api().post("/v1/media-jobs", { body: { kind: video ? "video" : "image", model, items, tags: tag } });
  if (detach) return print(job, job.id);
  note(`Waiting for the job ${job.id}. It goes on if you stop this.`);
  while (job.status === "running") job = await sleep(500).then(() => patientApi().get(jobPath, byId(job.id)));
  printJob(job);
  if (job.status !== "completed") process.exitCode = 1;
}

export function addMediaCommands(program: Command): void {
  const media = program.command("media").description("generate images and videos, and manage the gallery");
  media
    .command("list [words...]", { isDefault: true })
    .description("print each file's id, kind, name and tags")
    .option("-t, --tag <tag>", "only files with this tag")
    .action((words: string[], { tag }: { tag?: string }) =>
      printEach(newest(api().list("/v1/media", { query: { q: words.join(" "), tag } })), fileCells),
    );
  media
    .command("generate [prompts...]")
    .description("make a file for each prompt, or for each line of standard input")
    .option("--video", "make videos, not images")
    .option("-m, --model <model>", "provider/model")
    .option("--shape <shape>", "square, landscape or portrait")
    .option("--seconds <seconds>", "a video's length", Number)
    .option("-r, --reference <id>", "a gallery image to edit or to work from", collect)
    .addOption(tagOption())
    .option("-d, --detach", "print the job's id, and do not wait")
    .action(generate);
  media
    .command("import <files...>")
    .description("add images or videos to the gallery")
    .addOption(tagOption())
    .action(async (files: string[], { tag = [] }: Wishes) => {
      for (const file of files) {
        const body = await readFile(file).catch(asSetupError);
        const query = { name: basename(file), tags: tag.join(",") };
        printFile((await (await api().request("put", "/v1/media", { query, body })).json()) as ItemOf<"/v1/media">);
      }
    });
  media
    .command("save <id> <file>")
    .description("download a file")
    .action(async (id: string, file: string) => {
      const response = await api().request("get", `${filePath}/content`, byId(id));
      await writeFile(file, await response.bytes()).catch(asSetupError);
      print({ file }, `Wrote ${file}`);
    });
  media
    .command("tag <id> [tags...]")
    .description("replace a file's tags")
    .action(async (id: string, tags: string[]) =>
      printFile(await api().patch(filePath, { ...byId(id), body: { tags } })),
    );
  media
    .command("delete <id>")
    .description("delete a file")
    .action(async (id: string) => {
      await api().delete(filePath, byId(id));
      print({ deleted: id }, "Deleted.");
    });
  media
    .command("jobs [id]")
    .description("print each job's id, status, progress and first prompt, or one job's items")
    .action(async (id?: string) =>
      id ? printJob(await api().get(jobPath, byId(id))) : printEach(newest(api().list("/v1/media-jobs")), jobCells),
    );
  media
    .command("cancel <id>")
    .description("cancel a job")
    .action(async (id: string) => printJob(await api().post(`${jobPath}/cancel`, byId(id))));
  media
    .command("retry <id>")
    .description("run a job's failed and cancelled items again")
    .option("--include-unknown", "also those that may have been paid for already")
    .action(async (id: string, body: { includeUnknown?: boolean }) =>
      printJob(await api().post(`${jobPath}/retry`, { ...byId(id), body })),
    );
}
