import { Pin } from "lucide-preact";
import { Link, useLocation, useRoute } from "wouter-preact";
import type { ShownWidget } from "../../../schema/widget.ts";
import type { ToolProps } from "../chat/tool-views.tsx";
import { api } from "../data/api.ts";
import { useAction } from "../data/queries.ts";
import { IconButton } from "../ui/button.tsx";
import { toast } from "../ui/toast.tsx";
import { WidgetCard } from "./widget.tsx";

/** The call succeeded, so its input is a widget. */
export default function WidgetInChat({ call }: ToolProps) {
  const shown = call.input as ShownWidget;
  const [, navigate] = useLocation();
  const [, params] = useRoute("/chat/:id");
  const pin = useAction(async () => {
    await api.post("/v1/widgets", { body: { ...shown, sessionId: params?.id } });
    toast("Pinned to your dashboard.", { action: { label: "Open", run: () => navigate("/dashboard") } });
  });
  const actions =
    call.name === "pin_widget" ? (
      <Link class="button quiet" href="/dashboard">
        <Pin /> Pinned
      </Link>
    ) : (
      <IconButton label="Pin to the dashboard" icon={Pin} busy={pin.busy} onClick={() => pin.run()} />
    );
  return <WidgetCard title={shown.title} view={shown} actions={actions} />;
}
