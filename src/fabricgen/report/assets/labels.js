// The text in each box: the fullest form that fits, and the same form along a whole column.

const CHARACTER_WIDTH = 6.4;
const wordsOf = (name) => name.split(/[-_. ]+/);

function label(row) {
  for (const boxes of groupBy(row.boxes, (box) => box.column).values()) {
    const [single, folded] = [true, false].map((isSingle) =>
      boxes.filter((box) => (box.members.length === 1) === isSingle),
    );
    applyFirstThatFits(single, nameForms(single.map((box) => box.members[0].name)));
    applyFirstThatFits(folded, FOLDED_FORMS);
  }
}

/** A form gives the lines of a box. The last resort is the end of each line. */
function applyFirstThatFits(boxes, forms) {
  const room = (box) => Math.max(Math.floor((box.width - 3) / CHARACTER_WIDTH), 1);
  const fits = (form) => boxes.every((box) => form(box).every((line) => line.length <= room(box)));
  const form = forms.find(fits) ?? forms.at(-1);
  for (const box of boxes) box.lines = form(box).map((line) => line.slice(-room(box)));
}

function nameForms(names) {
  const isShared = (word, index) => names.every((name) => wordsOf(name)[index] === word);
  const name = (box) => box.members[0].name;
  const telling = (box) => {
    const words = wordsOf(name(box));
    const own = words.filter((word, index) => !isShared(word, index));
    return own.length ? own : words.slice(-1);
  };
  const lettersThenDigits = (word) => /^(.*?)(\d*)$/.exec(word).slice(1).filter(Boolean);
  return [
    (box) => [name(box)],
    (box) => halves(name(box)),
    (box) => [telling(box).join("-")],
    (box) => (telling(box).length > 1 ? telling(box).slice(-2) : [telling(box)[0]]),
    (box) => lettersThenDigits(telling(box).at(-1)),
    (box) => lettersThenDigits(telling(box).at(-1)).slice(-1),
  ];
}

/** The name on two lines, broken at the hyphen nearest its middle. */
function halves(name) {
  const breaks = [...name.matchAll(/-/g)].map((match) => match.index + 1);
  const offCentre = (index) => Math.abs(index - name.length / 2);
  const [best] = breaks.sort((a, b) => offCentre(a) - offCentre(b));
  return best ? [name.slice(0, best), name.slice(best)] : [name];
}

const tally = ({ members, tier }) => counted(members.length, tier);
const times = ({ members }) => `×${members.length}`;

/** What all of a box's devices have in common, at length and in brief. */
function shared({ members }, isBrief) {
  const only = (valueOf) => {
    const values = distinct(members.map(valueOf));
    return values.length === 1 ? values[0] : undefined;
  };
  const hasPlanes = fabrics.some(
    (fabric) => fabric.name === members[0].fabric && fabric.switches.at(-1).plane,
  );
  const plane = hasPlanes && only((each) => `${isBrief ? "p" : "plane "}${each.plane}`);
  const rails = only((each) => `${each.rails}`) && members[0].rails;
  const words = [
    only((each) => each.group),
    only((each) => (each.group ? each.tenants.join(", ") : "")),
    plane,
    rails && (isBrief ? `r${rails[0]}` : railsName(rails).toLowerCase()),
  ];
  const text = words.filter(Boolean).join(isBrief && !members[0].group ? "" : " · ");
  return text ? [text] : [];
}

const FOLDED_FORMS = [
  (box) => [tally(box), ...shared(box, false)],
  (box) => [tally(box), ...shared(box, true)],
  (box) => [tally(box)],
  (box) => [times(box), ...shared(box, true)],
  (box) => [times(box)],
  (box) => [`${box.members.length}`],
];
