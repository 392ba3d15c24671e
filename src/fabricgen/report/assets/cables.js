// The cable list. Only one page of it is ever in the document.

const PAGE_ROWS = 20;
const PRINTED_ROWS = 2000;
const CSV_HEAD = "fabric,a_device,a_role,a_port,b_device,b_role,b_port,speed,rail,plane";

/** The cables that have every word. A device's or port's whole name matches only itself. */
function searchCables(query) {
  const words = query.toLowerCase().match(/(?:rail|plane) +\d+(?!\S)|\S+/g) ?? [];
  const tests = words.map((word) => {
    const among = (names) => {
      const folded = names.map((name) => name.toLowerCase());
      const isWhole = folded.includes(word);
      return folded.map((name) => (isWhole ? name === word : name.includes(word)));
    };
    const byName = among(data.names);
    const device = devices.map(({ id, role }) => byName[id] || role === word);
    const port = among(portNames);
    const kind = cableKinds.map(({ fabric, speed, rail, plane }) =>
      [fabric, speed, `rail ${rail}`, `plane ${plane}`].some(
        (text) => text.toLowerCase() === word.replace(/ +/, " "),
      ),
    );
    return (id) =>
      kind[cables.kind[id]] ||
      device[cables.lower[id]] ||
      device[cables.upper[id]] ||
      port[cables.lowerPort[id]] ||
      port[cables.upperPort[id]];
  });
  return cablesWhere((id) => tests.every((test) => test(id)), data.listedCables);
}

/** Names in existing files can hold anything, and a spreadsheet must not run one as a formula. */
function csvCell(value) {
  const text = `${value ?? ""}`.replace(/^\s*[-=+@]/, "'$&");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** As in `cables.csv`. A guessed role stays out, since lint would read it back as a fact. */
function asCsv(ids) {
  const rows = ids.map(cableAt).map((cable) => {
    const end = (device, port) => [device.name, device.guessed ? "" : device.role, port];
    const ends = [...end(cable.lower, cable.lowerPort), ...end(cable.upper, cable.upperPort)];
    return [cable.fabric, ...ends, cable.speed, cable.rail, cable.plane].map(csvCell).join(",");
  });
  return `${[CSV_HEAD, ...rows].join("\n")}\n`;
}

function cableRow(id) {
  const cable = cableAt(id);
  const cell = (content, type) => html("td", { class: type }, content);
  return html(
    "tr",
    {},
    cell("", "tick"),
    cell(cable.fabric),
    cell(deviceLink(cable.lower)),
    cell(cable.lowerPort, "mono"),
    cell(deviceLink(cable.upper)),
    cell(cable.upperPort, "mono"),
    [cable.speed, cable.rail, cable.plane].map((value) => cell(value, "number")),
  );
}

class CableList {
  constructor(section) {
    const find = (selector) => section.querySelector(selector);
    [this.search, this.status, this.body] = ["input", "output", "tbody"].map(find);
    [this.previous, this.next] = ["[name=previous]", "[name=next]"].map(find);
    this.search.addEventListener("input", () => this.filter());
    this.previous.addEventListener("click", () => this.show(this.start - PAGE_ROWS));
    this.next.addEventListener("click", () => this.show(this.start + PAGE_ROWS));
    find("[name=save]").addEventListener("click", () => this.save());
    this.filter();
  }

  filter() {
    this.ids = searchCables(this.search.value);
    this.show(0);
  }

  show(start, rows = PAGE_ROWS) {
    const shown = this.ids.slice(start, start + rows);
    const [end, total, query] = [start + shown.length, this.ids.length, this.search.value.trim()];
    const part = shown.length < total ? `${number(start + 1)}–${number(end)} of ` : "";
    this.start = start;
    this.body.replaceChildren(...shown.map(cableRow));
    this.status.value = part + counted(total, "link") + (query && ` with “${query}”`);
    this.previous.disabled = start === 0;
    this.next.disabled = end >= total;
  }

  setPrinting(isPrinting) {
    this.show(0, isPrinting ? PRINTED_ROWS : PAGE_ROWS);
    if (isPrinting && this.ids.length > PRINTED_ROWS) {
      this.status.value += ". To print others, search for them first.";
    }
  }

  save() {
    const href = URL.createObjectURL(new Blob([asCsv(this.ids)], { type: "text/csv" }));
    html("a", { href, download: "cables.csv" }).click();
    URL.revokeObjectURL(href);
  }
}
