"use strict";
const PAGE = 20; // runs drawn at once, however many there are
const COLOURS = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#444444"];
const NUMBERS = ["Valid", "Test", "Best epoch", "Epochs", "Seconds"];
const $ = (selector) => document.querySelector(selector);

const index = JSON.parse($("#index").textContent);
const runs = index.runs.map(([setup, folder, ...rest]) => {
  const [dataset, metric, settings] = index.setups[setup];
  const [epochs, loss, valid] = rest.slice(NUMBERS.length);
  const numbers = rest.slice(0, NUMBERS.length);
  return { setup, folder, name: folder.split("/")[1], dataset, metric, settings, numbers, epochs, loss, valid };
});

// Text only ever enters as text nodes, so no name can become markup.
function element(tag, attributes, ...children) {
  const drawn = ["svg", "path", "text"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function chart(shown, key, title, colour) {
  const lines = shown.map((run) => run.epochs.map((x, i) => [x, run[key][i]]).filter(([, y]) => y !== null));
  if (!lines.flat().length) return "";
  const axis = (column, from, to) => {
    const values = lines.flat().map((point) => point[column]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const at = (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
    return { at, ticks: [0, 0.25, 0.5, 0.75, 1].map((share) => low + share * (high - low)) };
  };
  const [x, y] = [axis(0, 56, 385), axis(1, 185, 28)];
  const text = (left, top, anchor, words) => element("text", { x: left, y: top, "text-anchor": anchor }, words);
  const path = (d, stroke, width) =>
    element("path", { d, stroke, fill: "none", "stroke-width": width, "stroke-linecap": "round" });
  const trace = (line) => line.map(([a, b]) => `${x.at(a)},${y.at(b)}`).join(" ");
  return element(
    "svg",
    { viewBox: "0 0 400 225", role: "img", "aria-label": title },
    text(220, 14, "middle", title),
    text(220, 220, "middle", "Epoch"),
    ...y.ticks.flatMap((v) => [path(`M56,${y.at(v)}H385`, "#e4e4e4", 1), text(50, y.at(v) + 4, "end", v.toPrecision(3))]),
    ...[...new Set(x.ticks.map(Math.round))].map((v) => text(x.at(v), 203, "middle", v)),
    ...lines.map((line, i) => (line.length ? path(`M${trace(line)}h0`, colour(shown[i]), line.length > 1 ? 1.3 : 5) : "")),
  );
}

function show(target, found, start = 0) {
  const shown = found.slice(start, start + PAGE);
  if (!shown.length) return target.replaceChildren("No run matches.");
  // Seeds of one experiment share a colour, unless they are all there is.
  const setups = [...new Set(shown.map((run) => run.setup))];
  const colour = (run) => COLOURS[(setups.length > 1 ? setups.indexOf(run.setup) : shown.indexOf(run)) % COLOURS.length];
  const row = (run) => {
    const name = element("summary", { style: `--line: ${colour(run)}` }, run.name);
    const details = element("details", {}, name, run.settings, element("br", {}), element("code", {}, run.folder));
    return element("tr", {}, ...[details, ...run.numbers].map((value) => element("td", {}, value ?? "–")));
  };
  const turn = (label, to) => {
    const button = element("button", to < 0 || to >= found.length ? { disabled: "" } : {}, label);
    button.onclick = () => show(target, found, to);
    return button;
  };
  const head = element("thead", {}, element("tr", {}, ...["Run", ...NUMBERS].map((name) => element("th", {}, name))));
  const charts = [["loss", "Training loss"], ["valid", `Validation ${shown[0].metric.replace("_", " ")}`]];
  const place = ` Runs ${start + 1} to ${start + shown.length} of ${found.length} `;
  target.replaceChildren(
    element("div", { class: "curves" }, ...charts.map(([key, title]) => chart(shown, key, title, colour))),
    element("div", { class: "scroll" }, element("table", { class: "runs" }, head, ...shown.map(row))),
    found.length > PAGE ? element("p", {}, turn("Previous", start - PAGE), place, turn("Next", start + PAGE)) : "",
  );
}

function browse() {
  const words = $("#filter").value.toLowerCase().split(/\s+/);
  const dataset = datasets[$("#dataset").selectedIndex];
  show($("#browser"), runs.filter((run) => run.dataset === dataset && words.every((word) => run.name.includes(word))));
}

const datasets = [...new Set(runs.map((run) => run.dataset))];
$("#dataset").append(...datasets.map((name) => element("option", {}, name)));
$("#dataset").onchange = $("#filter").oninput = browse;
browse();

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.runs) return;
  const found = target.dataset.runs.split(" ").map((number) => runs[number]);
  $("dialog h2").textContent = `Runs behind ${target.textContent}`;
  show($("dialog div"), found);
  $("dialog").showModal();
});
