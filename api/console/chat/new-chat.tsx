import "./chat.css";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api } from "../data/api.ts";
import { Header } from "../ui/page.tsx";
import { Composer, type Content } from "./composer.tsx";
import { NoProvider } from "./no-provider.tsx";
import type { Settings } from "./settings.tsx";

const usual: Settings = { agent: "main", model: null, permissionMode: "normal", planMode: false };

export function NewChat() {
  const [, navigate] = useLocation();
  // Only these are sent: the server refuses a mode that the agent does not allow, but lowers its own default.
  const [chosen, setChosen] = useState<Partial<Settings>>({});
  async function send(content: Content) {
    const { id } = await api.post("/v1/sessions", { body: chosen });
    await api.send(id, content).catch(async (error: unknown) => {
      await api.delete("/v1/sessions/{id}", { params: { id } });
      throw error;
    });
    navigate(`/chat/${id}`);
  }
  return (
    <>
      <Header title="New chat" />
      <div class="scroller">
        <div class="welcome">
          <h2>What shall we work on?</h2>
          <Composer
            settings={{ ...usual, ...chosen }}
            onChange={(changed) => setChosen({ ...chosen, ...changed })}
            onSend={send}
          />
          <NoProvider />
        </div>
      </div>
    </>
  );
}
