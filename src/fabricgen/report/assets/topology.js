// One fabric's drawing, with the controls that unfold and colour it.

const NARROWEST_DRAWING = 680;
const PRINTED_WIDTH = 1000;
const MOST_LEGEND_KEYS = 16;

class Topology {
  constructor(element, fabric) {
    this.element = element;
    this.fabric = fabric;
    this.root = this.zone = zonesOf(fabric);
    this.colourings = colouringsOf(fabric);
    this.colouring = this.colourings[0] ?? NO_COLOURING;
    this.isPrinting = false;
    this.redraw();
    new ResizeObserver(() => this.width === this.wantedWidth || this.redraw()).observe(element);
    choice.listeners.push(() => this.highlight());
  }

  get wantedWidth() {
    return this.isPrinting ? PRINTED_WIDTH : Math.max(this.element.clientWidth, NARROWEST_DRAWING);
  }

  change(state) {
    const hadFocus = this.element.contains(document.activeElement);
    Object.assign(this, state);
    this.redraw();
    if (hadFocus) this.element.querySelector(".trail").focus({ preventScroll: true });
  }

  redraw() {
    this.width = this.wantedWidth;
    this.scene = sceneOf(this.fabric, this.zone, this.colouring, innerWidth(this.width));
    this.boxes = this.scene.rows.flatMap((row) => row.boxes);
    const canOpen = (zone) => Boolean(zone?.parent) && this.scene.columns.length > 1;
    const open = (zone) => this.change({ zone });
    const pick = ({ members, column }) =>
      members.length > 1 && canOpen(column) ? open(column) : choose(members);
    this.picture = draw(this.scene, this.colouring, this.width, { canOpen, open, pick });
    for (const box of this.boxes) {
      box.element.addEventListener("pointerenter", () => this.highlight(box));
      box.element.addEventListener("pointerleave", () => this.highlight());
    }
    this.element.replaceChildren(this.toolbar(), html("div", { class: "scroll" }, this.picture));
    this.highlight();
  }

  toolbar() {
    const trail = [html("b", {}, this.zone.name)];
    for (let zone = this.zone.parent; zone; zone = zone.parent) {
      const back = () => this.change({ zone });
      trail.unshift(button(zone.name, back, { class: "link" }), "›");
    }
    const keys = [...this.colouring.legend];
    const legend = keys
      .slice(0, MOST_LEGEND_KEYS)
      .map(([key, colour]) => html("span", {}, html("i", { class: `swatch c${colour}` }), key));
    if (keys.length > legend.length) legend.push(`and ${keys.length - legend.length} more`);
    const switches = this.colourings.map((colouring) =>
      button(colouring.name, () => this.change({ colouring }), {
        "aria-pressed": colouring === this.colouring,
      }),
    );
    return html(
      "div",
      { class: "toolbar" },
      html("span", { class: "trail", tabindex: -1 }, trail),
      html("span", { class: "legend" }, legend),
      switches.length > 1 &&
        html("span", { class: "segments", role: "group", "aria-label": "Colour by" }, switches),
    );
  }

  /** Brings out the cables of the box under the pointer, or else those of the chosen devices. */
  highlight(hovered) {
    const chosen = new Set(choice.devices);
    const held = new Set(this.boxes.filter((box) => box.members.some((each) => chosen.has(each))));
    const lit = hovered ? new Set([hovered]) : held;
    for (const box of this.boxes) box.element.classList.toggle("chosen", held.has(box));
    for (const { element, lower, upper } of this.scene.bundles) {
      element.classList.toggle("lit", lit.has(lower) || lit.has(upper));
    }
    this.picture.classList.toggle("focused", lit.size > 0);
  }

  /** Unfolds as far as it takes to show these devices. False if none is in this fabric. */
  reveal(wanted) {
    const own = wanted.filter((d) => d.fabric === this.fabric.name || this.fabric.homes.has(d));
    if (!own.length) return false;
    const single = new Set(this.boxes.flatMap((box) => (box.members[1] ? [] : box.members)));
    if (!own.every((device) => single.has(device))) {
      const switches = own.map((device) => this.fabric.homes.get(device) ?? device);
      this.change({ zone: zoneAround(this.root, switches) });
    }
    return true;
  }
}
