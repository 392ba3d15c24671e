// The devices that the reader has chosen, which the drawings and the inspector both follow.

const choice = { devices: [], listeners: [] };

/** With `reveal`, a drawing unfolds until it shows them. */
function choose(chosen, { reveal = false } = {}) {
  choice.devices = chosen;
  for (const listener of choice.listeners) listener({ reveal });
}

function deviceLink(device) {
  const severity = severityOf([device]) ?? "";
  return button(device.name, () => choose([device], { reveal: true }), {
    class: `link ${severity}`,
  });
}
