// Starts the page, and connects its parts.

const MOST_SUGGESTIONS = 12;

const topologies = [...document.querySelectorAll(".topology")].map(
  (element, index) => new Topology(element, fabrics[index]),
);
const cableList = new CableList(document.getElementById("cables"));
const looseHosts = devices.filter((d) => !isSwitch(d) && !fabrics.some((f) => f.homes.has(d)));
document.querySelector("#loose .card")?.append(memberList(looseHosts));

choice.listeners.push(inspect, ({ reveal }) => {
  const showing = reveal ? topologies.filter((each) => each.reveal(choice.devices)) : [];
  const isInView = ({ element }) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top < window.innerHeight / 2 && bottom > window.innerHeight / 3;
  };
  if (!showing.some(isInView)) showing[0]?.element.closest("section").scrollIntoView();
});
addEventListener("keydown", (event) => event.key === "Escape" && choose([]));

for (const item of document.querySelectorAll("[data-finding]")) {
  const own = findings[item.dataset.finding].devices;
  if (!own.length) continue;
  const text = `Show ${own.length > 1 ? counted(own.length, "device") : own[0].name}`;
  item.querySelector(".head").append(button(text, () => choose(own, { reveal: true })));
}

const finder = document.getElementById("find");
finder.addEventListener("input", () => {
  const typed = finder.value.trim().toLowerCase();
  const matches = typed ? data.names.filter((name) => name.toLowerCase().includes(typed)) : [];
  const options = matches.slice(0, MOST_SUGGESTIONS).map((value) => html("option", { value }));
  finder.list.replaceChildren(...options);
});
finder.addEventListener("change", () => {
  const typed = finder.value.trim().toLowerCase();
  const matches = devices.filter(({ name }) => typed && name.toLowerCase().includes(typed));
  const exact = matches.filter(({ name }) => name.toLowerCase() === typed);
  choose(exact.length ? exact : matches, { reveal: true });
});

document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark;
  dataset.theme = isDark ? "light" : "dark";
});

function setPrinting(isPrinting) {
  for (const topology of topologies) topology.change({ isPrinting });
  for (const details of document.querySelectorAll("details")) details.open = isPrinting;
  cableList.setPrinting(isPrinting);
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
