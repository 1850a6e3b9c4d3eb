import { Link } from "wouter-preact";
import type { ComponentChildren } from "preact";

/** A list of things that are read, not compared. Each is an `Entry`. */
export const Entries = ({ children }: { children: ComponentChildren }) => <ul class="entries">{children}</ul>;

interface EntryProps {
  /** Small print, with dots between the parts. */
  about?: ComponentChildren[];
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export const About = ({ parts }: { parts: ComponentChildren[] }) => (
  <small class="about">
    {parts.filter(Boolean).map((part, index) => (
      <span key={index}>{part}</span>
    ))}
  </small>
);

export const Entry = ({ about, actions, children }: EntryProps) => (
  <li>
    <div class="grow">
      {children}
      {about && <About parts={about} />}
    </div>
    {actions && <div class="row">{actions}</div>}
  </li>
);

export const ChatLink = ({ sessionId }: { sessionId: string }) => (
  <Link class="link" href={`/chat/${sessionId}`}>
    Open the chat
  </Link>
);

export const Section = (props: { title: string; children: ComponentChildren }) => (
  <section class="stack tight">
    <div class="row section-head">
      <h2 class="clip">{props.title}</h2>
    </div>
    {props.children}
  </section>
);

/** The empty state of one section among several. */
export const Nothing = ({ children }: { children: ComponentChildren }) => <p class="nothing">{children}</p>;
