// The view of one product.

const POINTS_AT_FIRST = 5;
const RIVALS_AT_FIRST = 3;
let shownProduct = null;

const card = (id, title, ...children) => having(element("div.panel", element("h3", title), ...children), { id });
const stars = (mean) => `${mean.toFixed(2)} ★`;

/** A product's points on one side, with their links. */
function pointsOf(product, side) {
  return views[product][side].map(([point, count, share, rivalsCount, rivalsShare, cost, growth, quotes]) => {
    const [name, filters] = [data.points[point], { point: data.points[point], ...data.pointsWindow }];
    const linked = (text) => toReviews(count, { product: names[product], ...filters }, text);
    return { name, linked, share, cost, growth, quotes, rivals: toReviews(rivalsCount, { rivals_of: names[product], ...filters }, rivalsShare) };
  });
}

/** The one answer that the view opens on. */
function answerCard(product) {
  const [point] = pointsOf(product, "complaint");
  const tile = (figure, ...words) => element("div", element("b", figure), element("span", words));
  const trend = { growing: "Growing", shrinking: "Shrinking" }[point.growth?.[0]] ?? "No clear trend";
  const tiles = element(
    "div.tiles",
    tile(point.linked(point.share), "of its reviews say so (", point.linked(), ")", !isAlone && [", against ", point.rivals, " for its rivals"]),
    point.cost && tile(`−${stars(point.cost[0])}`, `on its mean rating (${point.cost[1].toFixed(2)} to ${point.cost[2].toFixed(2)}), going by the stars of those who say so`),
    views[product].series && tile(trend, "as a share of its reviews ", point.growth ? `since ${point.growth[1]}` : "in its last two years"),
  );
  const title = element("p.answer", point.linked(`“${point.name}”`));
  return card("answer", `What to fix first${data.pointsWindow.from ? inSpan : ""}`, title, tiles, quoteList(point.quotes, "complaint"));
}

function pointsCard(product, side) {
  const points = pointsOf(product, side);
  const hasCosts = points.some(({ cost }) => cost);
  const rows = points.map((point) => {
    const [text, , , row] = point.quotes[0] ?? [];
    const example = text && having(element("small", toReviews(1, { row }, text)), { dir: "auto" });
    return element(
      "tr",
      rowHead(point.linked(point.name), point.growth && [" ", element("span.badge", point.growth[0])], example),
      element("td", point.linked()),
      element("td", element("b", point.linked(point.share))),
      !isAlone && element("td", point.rivals),
      hasCosts && element("td", point.cost ? having(element("b", stars(point.cost[0])), { title: `${point.cost[1]} to ${point.cost[2]}` }) : "–"),
    );
  });
  const cost = `Cost is how much higher its mean would be if the point ${isAlone ? "never came up" : "came up only as often as for its rivals"}. It is an association, not a promise. Common points with a cost come first, and the rest by size.`;
  return card(
    `${side}-points`,
    side === "praise" ? "What they like" : "What is wrong, in the order to fix it",
    element(`table.list.points.${side}`, tableHead("", "Reviews", "Share", !isAlone && "Rivals", hasCosts && "Cost"), element("tbody", firstOf(rows, POINTS_AT_FIRST, (button) => element("tr", having(element("th", button), { colSpan: 5 }))))),
    hasCosts && element("p.note", cost),
  );
}

function sharesCell(product, scale, side) {
  const { count, total, rivals, more } = scales[scale][side];
  const theirs = toReviews(total - count[product], { rivals_of: names[product], aspect: scales[scale].name, side, ...data.window }, rivals[product]);
  const mark = ["fewer", "", "more"][more[product] + 1];
  const cell = element(`td.shares.${side}`, element("b", sideShare(product, scale, side)), !isAlone && element("small", " rivals ", theirs), mark && [" ", element(`span.badge.${mark}`, mark)]);
  cell.dataset.label = side === "praise" ? "Praised by" : "Faulted by";
  return cell;
}

function aspectsCard(product) {
  const hasShares = data.hasOpinions && data.reviews[product] > 0;
  const rows = scales.map(({ name, rank, size, judged, standing, own }, scale) => {
    const tone = ["below", "", "above"][standing[product] + 1];
    const doubt = !judged[product] ? "too little evidence" : sum(judged) > 1 ? "no clear gap" : "too little on its rivals";
    const verdict = tone ? element(`b.badge.${tone}`, `${tone} average`) : element("small", doubt);
    return element(
      "tr",
      rowHead(link(address({ product: names[product], aspect: name }), short(name)), own[product] !== 0 && element("small", own[product] > 0 ? " its own best" : " its own worst")),
      !isAlone && [element("td.rank", judged[product] ? [element("b", whole(rank[product])), ` of ${whole(size[product])}`] : "–"), element("td.verdict", verdict)],
      hasShares && SIDES.map((side) => sharesCell(product, scale, side)),
    );
  });
  const titles = [...(isAlone ? [] : ["Rank", "Among rivals"]), ...(hasShares ? ["Praised by", "Faulted by"] : [])];
  const note = hasShares && !isAlone && element("p.note", "A rank goes by how kindly an aspect is judged where it comes up. The shares also depend on how often it does.");
  return card("aspects", `Aspect by aspect${inSpan}`, element("table.aspects", tableHead("", ...titles), element("tbody", rows)), note);
}

function lossesCard(product) {
  const rows = scales.map(({ name, rank }, scale) => {
    const better = [...views.keys()].filter((rival) => rival !== product && data.sureness[new Pair(rival, product).chance(scale)] === "clearly");
    const links = better.sort((a, b) => rank[a] - rank[b]).map((rival) => link(address({ first: names[product], second: names[rival], aspect: name }), element("bdi", short(names[rival]))));
    return links.length > 0 && element("tr", rowHead(short(name)), element("td", firstOf(withCommas(links), RIVALS_AT_FIRST)));
  });
  return card(
    "losses",
    "Whom it clearly loses to",
    rows.some(Boolean) ? element("table.list.prose", rows) : element("p.note", "No rival is clearly better, overall or on any aspect."),
    views.length < data.products && element("p.note", `Among the ${whole(views.length)} products that this page has in full.`),
  );
}

function segmentsCard(product) {
  const rows = views[product].segments.map(([segment, rank, size, reviews, mean]) =>
    element("tr", rowHead(short(segment)), !isAlone && element("td", `${whole(rank)} of ${whole(size)}`), hasStars && element("td", mean === null ? "–" : stars(mean)), element("td", toReviews(reviews, { product: names[product], segment }))),
  );
  return card("own-segments", `By ${data.by}`, element("table.list", tableHead("", !isAlone && "Overall rank", hasStars && "Mean stars", "Reviews"), element("tbody", rows)));
}

function trendCard(product) {
  const { events } = views[product];
  return card("trend", "Over time", (events.length ? events : [["No change is clear."]]).map((event) => element("p.change", sentence(event))), element("div.panels"), chartNote());
}

/** Fill in the parts that follow the chosen scale. With none, the chart is of what to fix first. */
function showScale(product, scale) {
  const { series, complaint } = views[product];
  if (byId("words")) {
    const shown = scale ?? Math.max(scales.findIndex(({ own }) => own[product] < 0), OVERALL);
    const tabs = scales.map(({ name }, own) => having(element("a", short(name)), { href: address({ product: names[product], aspect: name }), ariaCurrent: own === shown ? "true" : null }));
    const title = element("h3", element("bdi", short(names[product])), ` ${onScale(shown)}, in their words`);
    fill(byId("words"), title, tabs.length > 1 && element("p.tabs", tabs), element("div.halves", opinions(product, shown, "complaint"), opinions(product, shown, "praise")));
  }
  if (!series) return;
  const second = scale === undefined && series.point ? pointMeasure(data.points[complaint[0][0]]) : data.hasOpinions && sideMeasure(scale ?? OVERALL, "complaint");
  fill(byId("trend").querySelector(".panels"), [hasStars && MEAN_STARS, second].map((measure) => measure && element("div", element("h4", measure.title), chart([product], measure))));
}

function productView(product) {
  const [view, reviews, mean] = [views[product], data.allReviews[product], data.stars[product]];
  const basis = reviews ? toReviews(reviews, { product: names[product] }, counted(reviews, "review")) : counted(scales[OVERALL].mentions[product], data.unit === "vote" ? "vote" : "comparison");
  const heading = element("h2", element("bdi", short(names[product])), " ", element("small", basis, mean !== null && (data.span ? `; ${stars(mean)} in those from ${data.span}` : `, ${stars(mean)}`)));
  if (!view) return [heading, aspectsCard(product), element("p.note", "To stay small, this page has only the figures for this product. A report that has it as its focus has the rest.")];
  const hasWords = data.hasOpinions && reviews > 0;
  const caveats = document.querySelector("#summary .caveats").cloneNode(true);
  return [
    heading,
    view.complaint.length > 0 && answerCard(product),
    element("div.panel.lede", element("ul.findings", view.findings.map((finding) => element("li", sentence(finding)))), caveats),
    element("div.panels", ["complaint", "praise"].map((side) => view[side].length > 0 && pointsCard(product, side))),
    (!isAlone || hasWords) && aspectsCard(product),
    hasWords && having(element("div.panel"), { id: "words" }),
    view.series && trendCard(product),
    !isAlone && lossesCard(product),
    view.segments.length > 0 && segmentsCard(product),
  ];
}

function showChooser(product, scale) {
  const menu = byId("chooser");
  if (!menu) return;
  if (!menu.length) menu.append(...[...names.keys()].sort((a, b) => collator.compare(names[a], names[b])).map((each) => new Option(short(names[each]), each)));
  menu.value = product;
  menu.onchange = () => (location.hash = address({ product: names[menu.value], aspect: aspectOf(scale) }));
}

function showProduct(product, scale) {
  const isNew = product !== shownProduct;
  if (isNew) fill(byId("portrait"), productView(product));
  shownProduct = product;
  showChooser(product, scale);
  if (views[product]) showScale(product, scale);
  if (isNew) scrollTo(0, 0);
  else if (scale !== undefined) (byId("words") ?? byId("trend"))?.scrollIntoView({ block: "nearest" });
  byId("aspects")?.querySelectorAll("tbody tr").forEach((row, own) => row.classList.toggle("chosen", own === scale));
}

/** What the view shows for a name that is not one product's. */
function showMatches(asked, matches, scale) {
  const missing = data.products - names.length;
  const rest = missing > 0 && element("p.note", `To stay small, this page leaves out ${counted(missing, "product")}. They are in rankings.csv.`);
  const title = matches.length ? `${counted(matches.length, "product")} match “${short(asked)}”` : `No product here is called “${short(asked)}”`;
  const choice = (matches.length ? matches : [...names.keys()]).map((product) => element("li", productLink(names[product], scale)));
  shownProduct = null;
  showChooser(-1, scale);
  fill(byId("portrait"), element("h2", title), element("ul.panel.matches", firstOf(choice, 60, (button) => element("li", button))), rest);
}
