// Stands between a worker and a stdio server, so that the server and its children end when either of the two does.
// The server runs in a process group of its own, beside a shell that waits on a pipe from here and then ends the group.
import { spawn } from "node:child_process";

const script = `(trap '' TERM; read _ <&3; kill -s TERM 0; sleep 1; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`;
const server = spawn("/bin/sh", ["-c", script, "sh", ...process.argv.slice(2)], {
  detached: true,
  stdio: ["pipe", "inherit", "inherit", "pipe"],
});
const input = server.stdin!.on("error", () => {});

server.on("exit", (code) => process.exit(code ?? 1));
// No backpressure: a server that has stopped reading must not hide the end of the input.
process.stdin.on("data", (chunk) => input.write(chunk));
process.stdin.on("end", () => {
  input.end();
  setTimeout(() => process.exit(), 500);
});
// The terminal sends these to the worker too, which then lets running calls finish.
for (const signal of ["SIGINT", "SIGHUP"]) process.on(signal, () => {});
