import { ExternalLink, MessageCircle } from "lucide-preact";
import { Link } from "wouter-preact";

export const RunLinks = ({ sessionId, temporalUrl }: { sessionId: string; temporalUrl: string | null }) => (
  <>
    <Link class="button quiet" href={`/chat/${sessionId}`} aria-label="Open the chat">
      <MessageCircle /> <span class="wide-only">Open the chat</span>
    </Link>
    {temporalUrl && (
      <a class="button quiet" href={temporalUrl} target="_blank" rel="noopener noreferrer" aria-label="Temporal UI">
        <ExternalLink /> <span class="wide-only">Temporal UI</span>
      </a>
    )}
  </>
);
