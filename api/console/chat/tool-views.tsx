import {
  BookOpen,
  ChartColumn,
  Clapperboard,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  Images,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  Pin,
  Search,
  SquareTerminal,
  Workflow,
  Wrench,
} from "lucide-preact";
import type { ComponentType } from "preact";
import type { PartOf } from "../../../schema/message.ts";
import { Code, Json } from "../text/code.tsx";
import { Diff } from "../text/diff.tsx";
import { Markdown } from "../text/markdown.tsx";
import { onDemand } from "../ui/lazy.tsx";

/** A model wrote the input, so it may not be what the tool takes. */
export type ToolInput = Record<string, unknown>;

export interface ToolProps {
  call: PartOf<"tool_call">;
  result: PartOf<"tool_result">;
}

interface ToolView {
  icon: LucideIcon;
  title: string;
  /** The field of the input that is shown beside the title. */
  subject?: string;
  /** Shows the input, in the chat and on approval cards. It is used only if these fields are text. */
  input?: { fields: string[]; View: ComponentType<Record<string, string>> };
  /** Shown in the chat, unfolded, once the call has succeeded. Wrap it in `onDemand` to load it on use. */
  Result?: ComponentType<ToolProps>;
}

function Todos({ call: { input } }: ToolProps) {
  const marks: Record<string, string> = { done: "x" };
  const todos = input.todos as { text: string; status: string }[];
  return (
    <Markdown
      text={todos.map(({ text, status }) => `- [${marks[status] ?? " "}] ${text.replaceAll("\n", " ")}`).join("\n")}
    />
  );
}

const MediaJob = onDemand(() => import("../gallery/in-chat.tsx"));
const Widget = onDemand(() => import("../widgets/in-chat.tsx"));

/** How a tool's calls look. A tool that is not here gets its name and its JSON. */
const views: Record<string, ToolView> = {
  read: { icon: FileText, title: "Read", subject: "path" },
  glob: { icon: Search, title: "Find files", subject: "pattern" },
  grep: { icon: Search, title: "Search files", subject: "pattern" },
  write: {
    icon: FilePlus,
    title: "Write",
    subject: "path",
    input: {
      fields: ["path", "content"],
      View: ({ path, content }) => <Diff title={path!} before="" after={content!} />,
    },
  },
  edit: {
    icon: FilePen,
    title: "Edit",
    subject: "path",
    input: {
      fields: ["path", "oldText", "newText"],
      View: ({ path, oldText, newText }) => <Diff title={path!} before={oldText!} after={newText!} />,
    },
  },
  bash: {
    icon: SquareTerminal,
    title: "Run",
    subject: "command",
    input: {
      fields: ["command"],
      View: ({ command }) => <Code compact title="Command" language="bash" text={command!} />,
    },
  },
  web_fetch: { icon: Globe, title: "Fetch", subject: "url" },
  web_search: { icon: Globe, title: "Search the web", subject: "query" },
  skill: { icon: BookOpen, title: "Use skill", subject: "name" },
  ask_user: { icon: MessageCircleQuestion, title: "Ask", subject: "question" },
  exit_plan_mode: {
    icon: ListChecks,
    title: "Propose a plan",
    subject: "plan",
    input: { fields: ["plan"], View: ({ plan }) => <Markdown text={plan!} /> },
  },
  todo_write: { icon: ListChecks, title: "Update the to-do list", Result: Todos },
  generate_image: { icon: Images, title: "Make an image", subject: "prompt" },
  generate_video: { icon: Clapperboard, title: "Make a video", subject: "prompt", Result: MediaJob },
  generate_media_batch: { icon: Images, title: "Make a batch", subject: "kind", Result: MediaJob },
  show_widget: { icon: ChartColumn, title: "Show", subject: "title", Result: Widget },
  pin_widget: { icon: Pin, title: "Pin", subject: "title", Result: Widget },
  spawn_subagents: { icon: Workflow, title: "Start subagents" },
  delegate: { icon: Workflow, title: "Delegate to", subject: "agent" },
};

export const viewOf = (name: string): ToolView =>
  Object.hasOwn(views, name) ? views[name]! : { icon: Wrench, title: name };

export function subjectOf(name: string, input: ToolInput): string {
  const { subject } = viewOf(name);
  const value = subject ? input[subject] : Object.values(input).find((each) => typeof each === "string");
  if (typeof value !== "string") return "";
  const start = value.slice(0, 200);
  return subject === "plan" ? start.replace(/^#+ /, "").split("\n")[0]! : start;
}

/** Nothing is left out: what the tool's own view does not show follows as JSON. */
export function InputView({ name, input }: { name: string; input: ToolInput }) {
  const own = viewOf(name).input;
  const fits = own?.fields.every((field) => typeof input[field] === "string");
  const { shown = [], rest = [] } = Object.groupBy(Object.entries(input), ([field]) =>
    fits && own?.fields.includes(field) ? "shown" : "rest",
  );
  return (
    <>
      {own && fits && <own.View {...(Object.fromEntries(shown) as Record<string, string>)} />}
      {rest.length > 0 && <Json title="Input" value={Object.fromEntries(rest)} />}
    </>
  );
}
