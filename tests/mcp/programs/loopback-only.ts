// Preloaded into other people's servers, which would otherwise listen on every interface.
import dns from "node:dns";
import { Server } from "node:net";

const listen = Reflect.get(Server.prototype, "listen");
const { lookup } = dns;
const address = "127.0.0.1";

Server.prototype.listen = function (port, ...rest) {
  // Naming a host makes `listen` wait for a lookup, and some callers read the port straight after it.
  dns.lookup = (_host, _options, done) => done(null, [{ address, family: 4 }]);
  try {
    return listen.call(this, Number(port), address, ...rest.filter((each) => typeof each === "function"));
  } finally {
    dns.lookup = lookup;
  }
};
