import "./chat.css";
import { signal } from "@preact/signals";
import { FolderOpen, GitBranch } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Session } from "../../client/index.ts";
import { api, connected, isOutage } from "../data/api.ts";
import { queries, useAction, useGet } from "../data/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { onDemand } from "../ui/lazy.tsx";
import { Header } from "../ui/page.tsx";
import { Failure, Loading } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";
import { ConversationContext, createConversation, useConversation } from "./conversation.ts";
import { Queue } from "./queue.tsx";
import { SessionMenu, titleOf, useFork } from "./session-menu.tsx";
import type { Settings } from "./settings.tsx";
import { Thread } from "./thread.tsx";

const Files = onDemand(() => import("./files.tsx"));

const visible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (visible.value = !document.hidden));

function Dock({ session, showFiles }: { session: Session; showFiles: () => void }) {
  const { id, active, sync } = useConversation();
  const fork = useFork(id);
  const change = useAction(async (body: Partial<Settings>) => {
    const changed = await api.patch("/v1/sessions/{id}", { params: { id }, body });
    queries.setQueryData(["/v1/sessions/{id}", { params: { id } }], changed);
  });
  const stop = useAction((turnId: string) => api.cancel(turnId));
  const turnId = active.value?.id;
  if (session.parentId) {
    return (
      <p class="dock muted footnote">
        This is a task's own session.{" "}
        <Link class="link" href={`/chat/${session.parentId}`}>
          Go to the chat that started it
        </Link>
      </p>
    );
  }
  return (
    <div class="dock">
      <Queue />
      <Composer
        session={session}
        settings={session}
        onChange={change.run}
        onSend={async (content, mode) => (await api.send(id, content, { mode }), sync())}
        onStop={turnId ? () => stop.run(turnId) : undefined}
        commands={[
          { name: "files", icon: FolderOpen, description: "Show the workspace's files", run: showFiles },
          {
            name: "fork",
            icon: GitBranch,
            description: "Go on in a copy of this chat",
            run: () => fork.run(undefined),
          },
        ]}
      />
    </div>
  );
}

export function Chat({ id }: { id: string }) {
  const conversation = useMemo(() => createConversation(id), [id]);
  const { data: session, refetch } = useGet("/v1/sessions/{id}", { params: { id } }, { every: 5000 });
  const [files, setFiles] = useState(false);
  const [tries, setTries] = useState(0);
  // A browser has six connections to a host, so a tab that is out of view gives its stream up.
  useEffect(() => {
    const stop = new AbortController();
    if (visible.value) void conversation.follow(stop.signal);
    return () => stop.abort();
  }, [visible.value, connected.value, tries]);

  const error = conversation.error.value;
  const loaded = conversation.transcript.value !== undefined;
  return (
    <ConversationContext.Provider value={conversation}>
      <div class="chat">
        <div class="chat-main">
          <Header
            title={session ? titleOf(session) : "Chat"}
            actions={
              session && (
                <>
                  <IconButton label="Files" icon={FolderOpen} aria-pressed={files} onClick={() => setFiles(!files)} />
                  <SessionMenu session={session} />
                </>
              )
            }
          />
          {error && !(loaded && isOutage(error)) ? (
            <Failure error={error} retry={() => (setTries(tries + 1), refetch())} />
          ) : (
            <>
              {loaded ? (
                <Thread />
              ) : (
                <div class="scroller">
                  <div class="thread">
                    <Loading />
                  </div>
                </div>
              )}
              {session && <Dock session={session} showFiles={() => setFiles(true)} />}
            </>
          )}
        </div>
        {files && session && (
          <aside class="files" aria-label="Files">
            <Files workspaceId={session.workspaceId} onClose={() => setFiles(false)} />
          </aside>
        )}
      </div>
    </ConversationContext.Provider>
  );
}
