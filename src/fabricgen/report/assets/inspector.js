// The panel that shows the chosen device's ports, addresses and peers, or lists several devices.

const LISTED_AT_ONCE = 200;
const inspector = document.getElementById("inspector");

function inspect() {
  const chosen = choice.devices;
  inspector.hidden = !chosen.length;
  if (!chosen.length) return;
  const [first] = chosen;
  const isOneRole = chosen.every((each) => each.role === first.role);
  const many = () =>
    isOneRole ? tally({ members: chosen, tier: first.role }) : counted(chosen.length, "device");
  const title = chosen[1] ? many() : first.name;
  inspector.replaceChildren(
    html(
      "div",
      { class: "toolbar" },
      html("h2", {}, title),
      button("Close", () => choose([])),
    ),
    ...(chosen[1] ? [memberList(chosen)] : [facts(first), ...faults(first), portTable(first)]),
  );
  inspector.scrollTop = 0;
  inspector.focus({ preventScroll: true });
}

/** Those with findings come first. */
function memberList(members) {
  const rest = members.toSorted((a, b) => !a.findings.length - !b.findings.length);
  const list = html("div", { class: "members" });
  const more = button("Show more", () => showMore());
  const showMore = () => {
    list.append(...rest.splice(0, LISTED_AT_ONCE).map(deviceLink), more);
    more.hidden = !rest.length;
  };
  showMore();
  return list;
}

function facts(device) {
  const home = fabrics.map((fabric) => fabric.homes.get(device)).find(Boolean);
  const { pod, unit } = home ?? device;
  const role = device.role === "router" ? "Outside router" : capital(device.role);
  const rows = [
    ["Role", role + (device.guessed ? " (a guess)" : "")],
    ["Config", device.unseen && "None here; only the cable list names it"],
    ["Fabric", device.fabric],
    ["Group", device.group],
    ["Model", device.model],
    ["Release", device.release && `Cumulus Linux ${device.release}`],
    ["Place", [pod, unit, railsName(device.rails)].filter(Boolean).join(" · ")],
    ["ASN", device.asn && `${device.asn}`],
    ["Tenants", device.tenants.join(", ")],
  ];
  const known = rows.filter(([, value]) => value);
  return html(
    "dl",
    { class: "facts" },
    known.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]),
  );
}

function faults(device) {
  return device.findings.map(({ severity, rule, message }) =>
    html("p", { class: `fault ${severity}` }, html("b", {}, `${severity} ${rule}`), message),
  );
}

/** Interfaces with no cable come first: there are few, and they say who the device is. */
function portTable(device) {
  const own = cablesWhere((id) => cables.lower[id] === device.id || cables.upper[id] === device.id);
  const links = new Map(
    own.map(cableAt).map(({ lower, lowerPort, upper, upperPort, speed, isInferred }) => {
      const note = isInferred ? ", inferred" : "";
      if (lower === device) return [lowerPort, { peer: upper, port: upperPort + note, speed }];
      return [upperPort, { peer: lower, port: lowerPort + note, speed }];
    }),
  );
  const addresses = groupBy(addressesOf(device), (address) => address.port);
  const ports = distinct([...addresses.keys(), ...links.keys()]);
  ports.sort((a, b) => links.has(a) - links.has(b) || natural(a, b));
  const detail = (text) => text && html("span", { class: "detail" }, text);
  const row = (port) => {
    const link = links.get(port);
    const held = addresses.get(port) ?? [];
    return html(
      "tr",
      {},
      html("th", {}, port, detail(link?.speed)),
      html("td", {}, link && [deviceLink(link.peer), detail(link.port)]),
      html(
        "td",
        {},
        held.map(({ text }) => html("p", {}, text)),
        detail(distinct(held.map(({ note }) => note).filter(Boolean)).join(", ")),
      ),
    );
  };
  const heads = ["Port", "Peer", "Address"].map((text) => html("th", {}, text));
  return html(
    "table",
    { class: "dense" },
    html("thead", {}, html("tr", {}, heads)),
    html("tbody", {}, ports.map(row)),
  );
}
