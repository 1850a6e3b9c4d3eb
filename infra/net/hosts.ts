/** Whether a list of "name", "name:port" and "*.name" names the URL's host. `*.name` leaves out `name` itself. */
export function namesHost(hosts: readonly string[], url: URL): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return [url.hostname, `${url.hostname}:${port}`].some((spelling) =>
    hosts.some((host) => (host.startsWith("*.") ? spelling.endsWith(host.slice(1)) : spelling === host)),
  );
}
