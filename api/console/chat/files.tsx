import { useQuery } from "@tanstack/preact-query";
import { ArrowLeft, Download, File, Folder, FolderOpen, Trash, Upload, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ItemOf } from "../../client/index.ts";
import { api } from "../data/api.ts";
import { download, readText, useObjectUrl } from "../data/files.ts";
import { useAction, useList } from "../data/queries.ts";
import { Code } from "../text/code.tsx";
import { IconButton } from "../ui/button.tsx";
import { ask } from "../ui/dialog.tsx";
import { useFilePicker } from "../ui/file-picker.tsx";
import { bytes } from "../ui/format.ts";
import { Empty, Listed, Loaded } from "../ui/states.tsx";

type Entry = ItemOf<"/v1/workspaces/{id}/files">;

const route = "/v1/workspaces/{id}/file";
const nameOf = (path: string) => path.split("/").at(-1)!;
const fetchFile = async (id: string, path: string) =>
  (await api.request("get", route, { params: { id }, query: { path } })).blob();

function Preview({ id, file: { path, size, modifiedAt } }: { id: string; file: Entry }) {
  const ending = path.split(".").at(-1)!.toLowerCase();
  const image = /^(png|jpe?g|gif|webp)$/.test(ending);
  const tooLarge = size > (image ? 20_000_000 : 500_000);
  const query = useQuery({
    queryKey: [route, id, path, modifiedAt],
    meta: { immutable: true },
    async queryFn() {
      const blob = tooLarge ? undefined : await fetchFile(id, path);
      return image ? { blob } : { text: blob && (await readText(blob)) };
    },
  });
  const url = useObjectUrl(query.data?.blob, `image/${ending.replace("jpg", "jpeg")}`);
  return (
    <Loaded query={query}>
      {({ text }) =>
        url ? (
          <img src={url} alt={path} />
        ) : text === undefined ? (
          <Empty icon={File} title="No preview">
            <p>{tooLarge ? "It is too large to show." : "It is neither text nor an image."} You can download it.</p>
          </Empty>
        ) : (
          <Code title={bytes(size)} language={ending} text={text} />
        )
      }
    </Loaded>
  );
}

export default function Files({ workspaceId: id, onClose }: { workspaceId: string; onClose: () => void }) {
  const [folders, setFolders] = useState<string[]>([]);
  const [opened, setOpened] = useState<string>();
  const [params, folder] = [{ id }, folders.at(-1) ?? "."];
  const entries = useList("/v1/workspaces/{id}/files", { params, query: { path: folder } });
  const file = entries.data?.find(({ path }) => path === opened);

  const upload = useAction(async (files: File[]) => {
    for (const body of files) {
      const taken = entries.data?.some(({ path }) => nameOf(path) === body.name);
      if (taken && !(await ask({ title: `Replace ${body.name}?`, action: "Replace", danger: true }))) continue;
      await api.request("put", route, { params, query: { path: `${folder}/${body.name}` }, body });
    }
  });
  const picker = useFilePicker(upload.run);
  const save = useAction(async (path: string) => download(await fetchFile(id, path), nameOf(path)));
  const remove = useAction(async (path: string) => {
    if (await ask({ title: `Delete ${path}?`, action: "Delete", danger: true }))
      await api.delete(route, { params, query: { path } });
  });
  const row = ({ path, type, size }: Entry) => (
    <button
      key={path}
      type="button"
      class="nav"
      onClick={() => (type === "folder" ? setFolders([...folders, path]) : setOpened(path))}
    >
      {type === "folder" ? <Folder /> : <File />}
      <span class="clip grow">{nameOf(path)}</span>
      {type === "file" && <small>{bytes(size)}</small>}
    </button>
  );

  return (
    <>
      <div class="header">
        {(file || folders.length > 0) && (
          <IconButton
            label="Back"
            icon={ArrowLeft}
            onClick={() => (file ? setOpened(undefined) : setFolders(folders.slice(0, -1)))}
          />
        )}
        <h2 class="clip grow">{file?.path ?? folders.at(-1) ?? "Files"}</h2>
        {picker.field}
        <div class="row">
          {file ? (
            <>
              <IconButton label="Download" icon={Download} busy={save.busy} onClick={() => save.run(file.path)} />
              <IconButton label="Delete the file" icon={Trash} onClick={() => remove.run(file.path)} />
            </>
          ) : (
            <IconButton label="Upload files" icon={Upload} busy={upload.busy} onClick={picker.open} />
          )}
          <IconButton label="Close the files" icon={X} onClick={onClose} />
        </div>
      </div>
      <div class="scroller">
        {file ? (
          <Preview id={id} file={file} />
        ) : (
          <Listed
            query={entries}
            empty={
              <Empty icon={FolderOpen} title="No files here">
                <p>What the agent writes, and what you upload, appears here.</p>
              </Empty>
            }
          >
            {(items) => items.map(row)}
          </Listed>
        )}
      </div>
    </>
  );
}
