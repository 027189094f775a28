// Stars and shares over time, as SVG. The plot stretches to its box, so its labels are HTML.

const MOST_LINES = 6;
const STEADY_REVIEWS = 20;

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function placed(node, side, fraction) {
  node.style[side] = `${100 * fraction}%`;
  return node;
}

/** What a chart can show. `counts` takes a series; `filters` pick the reviews that are counted. */
const MEAN_STARS = { title: "Mean stars" };
const sideMeasure = (scale, side) => ({
  title: `${side === "praise" ? "Praise" : "Complaints"} ${onScale(scale)}`,
  counts: (series) => series[side][scale],
  filters: { aspect: scales[scale].name, side },
});
const pointMeasure = (point) => ({ title: `“${point}”`, counts: (series) => series.point, filters: { point } });
const hasStars = data.stars.some((mean) => mean !== null);

/** Each period's value, with its neighbours making up for the reviews that it lacks. */
function steadied(series, measure) {
  const weights = series.reviews.map((count, place) => (measure.counts || series.stars[place] !== null ? count : 0));
  const totals = measure.counts?.(series).map((count) => 100 * count) ?? weights.map((count, place) => count * series.stars[place]);
  return weights.flatMap((count, place) => {
    if (!count) return [];
    let reach = 0;
    const near = (values) => sum(values.slice(Math.max(place - reach, 0), place + reach + 1)) - values[place];
    while (count + near(weights) < STEADY_REVIEWS && reach < weights.length) reach++;
    const lent = Math.min(Math.max(STEADY_REVIEWS - count, 0) / (near(weights) || 1), 1);
    return [[series.from + place, (totals[place] + lent * near(totals)) / (count + lent * near(weights))]];
  });
}

/** One product's exact figures in a period. */
function figuresIn(product, period, measure) {
  const { series } = views[product];
  const [place, [, from, to]] = [period - series.from, data.periods[period]];
  const [reviews, filters] = [series.reviews[place], { product: names[product], from, to }];
  if (!reviews) return "no reviews";
  const all = toReviews(reviews, filters, counted(reviews, "review"));
  if (!measure.counts) return [series.stars[place] !== null && `${series.stars[place].toFixed(2)} ★ in `, all];
  const count = measure.counts(series)[place];
  return [toReviews(count, { ...filters, ...measure.filters }), " of ", all, ` (${share(count, reviews)})`];
}

function chart(products, measure) {
  const lines = products.map((product) => steadied(views[product].series, measure));
  const [periods, values] = [0, 1].map((column) => lines.flat().map((point) => point[column]));
  if (!values.length) return null;
  const [first, last] = [Math.min(...periods), Math.max(...periods)];
  const [least, most] = [measure.counts ? 0 : Math.min(...values), Math.max(...values)];
  const step = (measure.counts ? [1, 2, 5, 10, 20] : [0.25, 0.5, 1, 2, 5, 10, 20]).find((size) => (most - least) / size <= 5) ?? 50;
  const bottom = Math.floor(least / step);
  const top = Math.max(Math.ceil(most / step), bottom + 1);
  const x = (period) => (period - first + 0.5) / (last - first + 1);
  const y = (value) => (top - value / step) / (top - bottom);
  const levels = Array.from({ length: top - bottom + 1 }, (_, place) => (bottom + place) * step);

  const svg = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true });
  svg.append(...levels.map((level) => shape("path", { class: "grid", d: `M0 ${y(level)}H1` })));
  lines.forEach((points, number) => {
    const places = points.map(([period, value]) => `${x(period)},${y(value)}`);
    svg.append(shape("polyline", { class: `line-${number}`, points: places.join(" ") }));
    svg.append(shape("path", { class: `dots line-${number}`, d: places.map((place) => `M${place}h0`).join("") }));
  });

  const legend = having(element("div.legend"), { role: "status" });
  const slider = having(element("input"), { type: "range", min: first, max: last, value: last, ariaLabel: "Period" });
  const cursor = element("i.cursor");
  const choose = (period) => {
    Object.assign(slider, { value: period, ariaValueText: data.periods[period][0] });
    placed(cursor, "left", x(period));
    const each = products.map((product, number) =>
      element(`span.line-${number}`, products.length > 1 && [productLink(names[product]), " "], element("small", figuresIn(product, period, measure))),
    );
    fill(legend, element("b", `In ${data.periods[period][0]}`), each);
  };
  const plot = element("div.plot-area", slider, cursor, svg);
  slider.addEventListener("input", () => choose(Number(slider.value)));
  plot.addEventListener("click", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    choose(Math.min(first + Math.floor((Math.max(clientX - left, 0) / width) * (last - first + 1)), last));
  });
  choose(last);

  const stride = Math.ceil((last - first) / 4) || 1;
  const ticks = [...[0, 1, 2, 3].map((place) => first + place * stride).filter((period) => period + stride <= last), last];
  return element(
    "div.chart",
    element("div.levels", levels.map((level) => placed(element("span", `${level}${measure.counts ? "%" : " ★"}`), "top", y(level)))),
    plot,
    element("div.periods", ticks.map((period) => placed(element("span", data.periods[period][0].replace("the week of ", "")), "left", x(period)))),
    legend,
  );
}

const chartNote = () => element("p.note", `Tap a chart for the figures of a period. Where one has under ${STEADY_REVIEWS} reviews, the line borrows from its neighbours.`);

/** The view "Over time". With no scale or side it shows the stars. */
function showPaths(scale, side) {
  const measures = [hasStars && MEAN_STARS, ...(data.hasOpinions ? ["complaint", "praise"] : []).flatMap((each) => scales.map((_, own) => sideMeasure(own, each)))].filter(Boolean);
  const wanted = scale === undefined && side === undefined ? undefined : sideMeasure(scale ?? OVERALL, side ?? "complaint").title;
  const measure = measures.find(({ title }) => title === wanted) ?? measures[0];
  const dated = [...views.keys()].filter((product) => views[product].series);
  const interest = (product) => (data.hasFocus && product === 0 ? Infinity : sum(views[product].series.reviews));
  const products = dated.toSorted((a, b) => interest(b) - interest(a)).slice(0, MOST_LINES);
  if (!measure || !products.length) return;
  const menu = fill(byId("measure"), measures.map(({ title, filters }) => new Option(title, address({ view: "over-time", ...filters }), false, title === measure.title)));
  menu.onchange = () => (location.hash = menu.value);
  const why = dated.length > MOST_LINES ? `the ones with the most dated reviews${data.hasFocus ? ", and the focus" : ""}. Each product's view has its own chart` : "the others have no dated reviews on this page";
  const note = products.length < data.products && element("p.note", `These are ${products.length} of the ${whole(data.products)} products: ${why}.`);
  fill(byId("paths").lastElementChild, chart(products, measure), chartNote(), note);
  byId("paths").hidden = false;
}
