// Unpacks the devices and cables that payload.py packed.

const data = JSON.parse(document.getElementById("data").textContent);
const SEVERITIES = ["error", "warning", "info"];

const traits = data.traits.map((values) =>
  Object.fromEntries(data.traitKeys.map((key, index) => [key, values[index]])),
);
const devices = data.names.map((name, id) => ({
  id,
  name,
  asn: data.asns[id],
  findings: [],
  ...traits[data.traitsOf[id]],
}));
const isSwitch = (device) => device.fabric !== null;

const findings = data.findings.map((finding) => ({
  ...finding,
  devices: finding.devices.map((id) => devices[id]),
}));
for (const finding of findings) {
  for (const device of finding.devices) device.findings.push(finding);
}

/** The highest severity of the findings on these devices, if they have any. */
function severityOf(members) {
  return SEVERITIES.find((severity) =>
    members.some((device) => device.findings.some((finding) => finding.severity === severity)),
  );
}

const portNames = data.cables.ports;
const cableKinds = data.cables.kinds.map(([fabric, speed, rail, plane]) => ({
  fabric,
  speed,
  rail,
  plane,
}));

/** A column for each field, since 400,000 objects would be slow to make. */
const cables = (({ count, runs, patterns }) => {
  const [lower, lowerPort, upper, upperPort, kind] = Array.from(
    { length: 5 },
    () => new Int32Array(count),
  );
  for (let run = 0, id = 0; run < runs.length; run += 4) {
    const [device, pattern, far, farPort] = runs.slice(run, run + 4);
    for (const step of patterns[pattern]) {
      lower[id] = device;
      lowerPort[id] = step[0];
      upper[id] = far + step[1];
      upperPort[id] = farPort + step[2];
      kind[id++] = step[3];
    }
  }
  return { count, lower, lowerPort, upper, upperPort, kind };
})(data.cables);

/** In no cable list: only the addresses of its ends speak for it. */
const isInferred = (id) => id >= data.listedCables && id < data.listedCables + data.inferredCables;
const roleMark = (members) => (members.some((each) => each.guessed) ? "?" : "");

function cableAt(id) {
  return {
    lower: devices[cables.lower[id]],
    lowerPort: portNames[cables.lowerPort[id]],
    upper: devices[cables.upper[id]],
    upperPort: portNames[cables.upperPort[id]],
    isInferred: isInferred(id),
    ...cableKinds[cables.kind[id]],
  };
}

function cablesWhere(test, count = cables.count) {
  const ids = [];
  for (let id = 0; id < count; id++) if (test(id)) ids.push(id);
  return ids;
}

function addressesOf(device) {
  const dotted = (value) => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");
  const pairs = data.addressesOf[device.id];
  const found = [];
  for (let index = 0; index < pairs.length; index += 2) {
    const [length, rows] = data.addressPatterns[pairs[index]];
    for (const [port, value, note] of rows) {
      const text = length === null ? value : `${dotted(pairs[index + 1] + value)}/${length}`;
      found.push({ port, text, note });
    }
  }
  return found;
}

const fabrics = data.fabrics.map(({ name, slots }) => {
  const isOwn = cableKinds.map((kind) => kind.fabric === name);
  const cableIds = cablesWhere((id) => isOwn[cables.kind[id]]);
  const homes = new Map(); // The first switch that each host is cabled to.
  for (const id of cableIds) {
    const lower = devices[cables.lower[id]];
    if (!isSwitch(lower) && !homes.has(lower)) homes.set(lower, devices[cables.upper[id]]);
  }
  const switches = devices.filter((device) => device.fabric === name);
  return {
    name,
    cableIds,
    homes,
    switches,
    hasPlanes: switches.some((each) => each.plane),
    slots: slots.map(([pod, unit, used, size]) => ({ pod, unit, used, size })),
  };
});
