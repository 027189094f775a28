// Scores over time, as SVG. The plot stretches to its box, so its labels are HTML.

const MOST_LINES = 6;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function placed(text, side, fraction) {
  const label = element("span", text);
  label.style[side] = `${100 * fraction}%`;
  return label;
}

/** The paths of some products on a scale, with their intervals if they are few. */
function chart(products, scale) {
  const lines = products.map((product) => ({ product, ...views[product].path, points: views[product].path.scales[scale] }));
  const hasBands = lines.length <= 2;
  const first = Math.min(...lines.map((line) => line.from));
  const last = Math.max(...lines.map((line) => line.from + line.points.length - 1));
  const values = lines.flatMap((line) => line.points.flatMap((point) => (hasBands ? point : point[0])));
  const [least, most] = [Math.min(-0.25, ...values), Math.max(0.25, ...values)];
  const step = [0.25, 0.5, 1, 2, 5, 10].find((size) => (most - least) / size <= 5) ?? 20;
  const [bottom, top] = [Math.floor(least / step), Math.ceil(most / step)];
  const x = (period) => (period - first) / (last - first);
  const y = (score) => (top - score / step) / (top - bottom);
  const levels = Array.from({ length: top - bottom + 1 }, (_, place) => (bottom + place) * step);

  const svg = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": `Scores ${onScale(scale)} over time` });
  svg.append(...levels.map((level) => shape("path", { class: level ? "grid" : "grid zero", d: `M0 ${y(level)}H1` })));
  lines.forEach(({ from, points }, number) => {
    const along = (column) => points.map((point, place) => `${x(from + place)},${y(point[column])}`);
    if (hasBands) svg.append(shape("polygon", { class: `line-${number}`, points: [...along(1), ...along(2).reverse()].join(" ") }));
    svg.append(shape("polyline", { class: `line-${number}`, points: along(0).join(" ") }));
  });
  for (let period = first; period <= last; period++) {
    const figures = lines.flatMap(({ product, from, points, reviews }) => {
      const [point, count] = [points[period - from], reviews[period - from]];
      return point ? `${short(names[product])}: ${signed(point[0])} (${signed(point[1])} to ${signed(point[2])}), ${counted(count, "review")}` : [];
    });
    const title = shape("title", {}, [data.periods[period], ...figures].join("\n"));
    const [left, right] = [Math.max(x(period - 0.5), 0), Math.min(x(period + 0.5), 1)];
    svg.append(shape("rect", { x: left, width: right - left, height: 1 }, title));
  }
  const stride = Math.ceil((last - first) / 4);
  const periods = [...[0, 1, 2, 3].map((place) => first + place * stride).filter((period) => period + stride <= last), last];
  return element(
    "div.chart",
    element("div.levels", levels.map((level) => placed(level ? signed(level) : "0", "top", y(level)))),
    svg,
    element("div.periods", periods.map((period) => placed(data.periods[period].replace("the week of ", ""), "left", x(period)))),
  );
}

function showPaths(scale) {
  const drawn = [...views.keys()].filter((product) => views[product].path?.scales[scale]);
  const interest = (product) => (data.hasFocus && product === 0 ? Infinity : data.reviews[product]);
  const products = drawn.sort((a, b) => interest(b) - interest(a)).slice(0, MOST_LINES);
  const key = products.map((product, number) => element(`span.line-${number}`, productLink(names[product])));
  const note = products.length < data.products && element("p.note", `These are ${products.length} of the ${whole(data.products)} products, the most reviewed. Each product's view has its own trend.`);
  byId("path-scale").value = scale;
  byId("paths").hidden = !products.length;
  if (products.length) byId("paths").lastElementChild.replaceChildren(element("div", chart(products, scale), element("p.legend", key), note));
}

function setUpPaths() {
  const menu = byId("path-scale");
  menu.append(...scales.map(({ name }, scale) => new Option(name, scale)));
  menu.addEventListener("change", () => (location.hash = address({ view: "over-time" }, Number(menu.value))));
}
