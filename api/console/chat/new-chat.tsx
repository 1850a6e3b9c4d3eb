import "./chat.css";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { api } from "../data/api.ts";
import { Header } from "../ui/page.tsx";
import { Composer, type Content } from "./composer.tsx";
import { NoProvider } from "./no-provider.tsx";
import type { Settings } from "./settings.tsx";

export function NewChat() {
  const [, navigate] = useLocation();
  const [settings, setSettings] = useState<Settings>({
    agent: "main",
    model: null,
    permissionMode: "normal",
    planMode: false,
  });
  async function send(content: Content) {
    const { id } = await api.post("/v1/sessions", { body: settings });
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
            settings={settings}
            onChange={(changed) => setSettings({ ...settings, ...changed })}
            onSend={send}
          />
          <NoProvider />
        </div>
      </div>
    </>
  );
}
