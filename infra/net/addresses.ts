import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

const globalUnicast = ipaddr.IPv6.parseCIDR("2000::/3");
const carriersOfIpv4 = ["::ffff:0:0/96", "64:ff9b::/96"].map((range) => ipaddr.IPv6.parseCIDR(range));

/** Whether an IP address belongs to the open internet. Whatever is special, reserved or unreadable does not. */
export function isPublicAddress(text: string): boolean {
  if (!isIP(text) || !ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  if (carriersOfIpv4.some((range) => address.match(range))) {
    return isPublicAddress(address.toByteArray().slice(12).join("."));
  }
  return address.match(globalUnicast) && address.range() === "unicast";
}
