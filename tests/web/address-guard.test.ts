// Other addresses are only ever classified. Whatever could be connected to is a loopback server of this file's own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { isPublicAddress } from "../../infra/net/addresses.ts";
import { AddressRefused, guardedGet, guardedRequest } from "../../infra/net/guarded-fetch.ts";
import { namesHost } from "../../infra/net/hosts.ts";
import { web } from "../../schema/config/web.ts";
import { redirect, startSite } from "./site.ts";

const inner = await startSite({ "/": "inner" });
const outer = await startSite({
  "/": "outer",
  "/to-address": redirect(inner.url),
  "/to-name": redirect(`http://inner.test:${inner.port}/`),
  "/to-data": redirect("data:text/plain,hello"),
  "/loop": redirect("/loop"),
  "/home": redirect("/"),
});
after(() => [inner, outer].forEach((site) => site.close()));

const resolve = async () => [{ address: "127.0.0.1", family: 4 }];
const guard = { privateHosts: [`outer.test:${outer.port}`], resolve };
const get = (url) => guardedGet(new URL(url), {}, guard);

test("only addresses of the open internet are public", () => {
  const special = `127.0.0.1 127.255.0.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1
    198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 ::7f00:1
    ::ffff:7f00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 localhost 134744072 8.8`.split(/\s+/);
  assert.deepEqual(special.filter(isPublicAddress), []);
  const open = ["8.8.8.8", "172.15.255.255", "172.32.0.0", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"];
  assert.deepEqual(open.filter(isPublicAddress), open);
});

test("an IPv4 address is judged alike inside IPv6, and no private range has a gap", () => {
  const byte = fc.nat(255);
  const start = fc.constantFrom("10.0", "10.255", "127.7", "169.254", "172.16", "172.31", "192.168", "0.1");
  const property = fc.property(fc.ipV4(), start, byte, byte, (any, prefix, c, d) => {
    for (const carrier of ["", "::ffff:", "64:ff9b::"]) {
      assert.equal(isPublicAddress(carrier + any), isPublicAddress(any));
      assert.equal(isPublicAddress(`${carrier}${prefix}.${c}.${d}`), false);
    }
  });
  return fc.assert(property, { seed: 1 });
});

test("a list names a host by name, port or subdomain, and nothing that only looks like it", () => {
  const hosts = web.parse({
    allowedHosts: ["A.test", "*.b.test", "c.test:443", "[::1]:81", "bücher.test"],
  }).allowedHosts;
  const named = (url) => namesHost(hosts, new URL(url));
  const yes = ["http://a.test:9", "http://x.y.b.test", "https://c.test", "http://[::1]:81", "http://BÜCHER.test"];
  const no = [
    "http://x.a.test",
    "http://a.test.x",
    "http://a.test@x",
    "http://xb.test",
    "http://b.test",
    "http://c.test",
  ];
  assert.deepEqual([...yes, ...no].filter(named), yes);
  for (const bad of ["https://a.test", "a.test/path", "*", "", "a.test:99999"]) {
    assert.match(web.safeParse({ privateHosts: [bad] }).error.message, /Expected a host/);
  }
});

test("loopback is refused however it is spelled, resolved or redirected to, before any connection", async () => {
  const spellings = [
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f.0.0.1",
    "[::ffff:127.0.0.1]",
    "inner.test",
    "outer.test",
  ];
  for (const host of spellings) await assert.rejects(get(`http://${host}:${inner.port}/`), AddressRefused, host);
  for (const path of ["/to-address", "/to-name", "/to-data"]) {
    await assert.rejects(get(`http://outer.test:${outer.port}${path}`), AddressRefused, path);
  }
  await assert.rejects(guardedRequest(new URL(inner.url), { method: "POST", body: "x" }, guard), AddressRefused);
  assert.equal(inner.connections(), 0);
});

test("the connection goes to the address that was checked, and DNS is asked once", async () => {
  let asked = 0;
  const once = { ...guard, resolve: () => (asked++, resolve()) };
  const response = await guardedRequest(new URL(`http://outer.test:${outer.port}/`), {}, once);
  assert.deepEqual([await response.text(), asked], ["outer", 1]);
  assert.equal(outer.requests.at(-1).headers.host, `outer.test:${outer.port}`);
});

test("redirects are followed, but not for ever", async () => {
  assert.equal(await (await get(`http://outer.test:${outer.port}/home`)).text(), "outer");
  await assert.rejects(get(`http://outer.test:${outer.port}/loop`), /redirects more than 10 times/);
});
