// The view of one product.

let shownProduct = null;

const card = (id, title, ...children) => having(element("div.panel", element("h3", title), ...children), { id });

const isBorrowed = (scale, product) => scales[scale].isAspect && scales[scale].side[product] !== scales[scale].trait[product];

function verdictOn(scale, product) {
  const { side, trait } = scales[scale];
  if (isThin(scale, product)) return element("span.badge", "Too little evidence");
  if (!side[product]) return element("small", "No clear gap");
  const [good, tone] = side[product] > 0 ? [true, "above"] : [false, "below"];
  if (trait[product]) return element(`b.badge.${tone}`, good ? "Strength" : "Weakness");
  return element("small", `${good ? "Above" : "Below"} average${isBorrowed(scale, product) ? "*" : ""}`);
}

function sharesCell(scale, product, kind) {
  const [count, reviews] = [scales[scale][kind][product], data.reviews[product]];
  const rivals = !isAlone && element("small", ` rivals ${share(scales[scale].all[kind] - count, data.allReviews - reviews)}`);
  const cell = element(`td.shares.${kind}`, element("b", share(count, reviews)), rivals, isAlone && meter(count / reviews));
  cell.dataset.label = kind === "praise" ? "Praise" : "Complaints";
  return having(cell, { title: `${whole(count)} of ${counted(reviews, "review")}` });
}

function aspectTable(product) {
  const intervals = scales.map(({ score, low, high }) => [score[product], low[product], high[product]]);
  const reach = Math.max(0.1, ...intervals.flat().map(Math.abs));
  const hasShares = data.hasOpinions && data.reviews[product] > 0;
  const rows = scales.map(({ name, rank, size, side }, scale) =>
    element(
      `tr.${isThin(scale, product) ? "thin" : ["below", "", "above"][side[product] + 1]}`,
      rowHead(having(element("a", name), { href: address({ product: names[product] }, scale) })),
      !isAlone && [
        element("td.verdict", verdictOn(scale, product)),
        element("td.rank", rank[product] ? [element("b", whole(rank[product])), ` of ${whole(size[product])}`] : "–"),
        rank[product] ? range(intervals[scale], -reach, reach) : element("td.plot"),
        element("td.score", rank[product] ? signed(intervals[scale][0]) : "–"),
      ],
      hasShares && [sharesCell(scale, product, "praise"), sharesCell(scale, product, "complaints")],
    ),
  );
  const titles = [...(isAlone ? [] : ["", "Rank", "Against the average", "Score"]), ...(hasShares ? ["Praised by", "Faulted by"] : [])];
  const borrowed = scales.some((_, scale) => isBorrowed(scale, product));
  return card(
    "aspects",
    isAlone ? "Praise and complaints" : "Where it stands",
    element("table.aspects", tableHead("", ...titles), element("tbody", rows)),
    scales.some(({ name }) => name === "general") && element("p.note", "“general” has what names no aspect."),
    borrowed && element("p.note", "* Mostly through its reviews' overall tone: what they say of this aspect hardly sets it apart."),
  );
}

function fixesCard(product) {
  const { fixes } = views[product];
  if (!fixes.length) return card("fixes", "What to fix first", element("p.note", isThin(OVERALL, product) ? "There is too little evidence to say." : "No gap to a rival goes with a higher overall score."));
  const ends = fixes.flatMap(([, , interval]) => interval);
  const rows = fixes.map(([scale, rival, interval, stars]) =>
    element(
      `tr.${interval[1] > 0 ? "above" : ""}`,
      rowHead(element("b", scales[scale].name), rival !== null && element("small", "match ", pairLink(product, rival, scale))),
      range(interval, Math.min(0, ...ends), Math.max(...ends)),
      element("td", element("b", signed(interval[0])), element("small", `${signed(interval[1])} to ${signed(interval[2])}`)),
      stars !== null && element("td", `${signed(stars)} ★`),
    ),
  );
  const isClear = fixes.some(([, , [, low]]) => low > 0);
  const what = isAlone ? "having no complaints on an aspect" : "matching the best rival on an aspect";
  const note = `The rise in overall score that goes with ${what}. It is an association, not a promise.${isClear ? "" : " None of these is clear."}`;
  return card("fixes", "What to fix first", element("p.note", note), element("table.list.lifts", rows));
}

function complaintsCard(product) {
  const [phrases, sampled] = views[product].complaints ?? [[], null];
  const rows = phrases.map(([phrase, count]) => element("tr", rowHead(`“${phrase}”`), element("td.plot", meter(count / phrases[0][1])), element("td", whole(count))));
  const note = rows.length ? `How many ${sampled ? `of a sample of ${whole(sampled)}` : "of its"} reviews say so, in these or like words.` : "No phrase comes up twice.";
  return card("phrases", "Commonest complaints", element("p.note", note), element("table.list.phrases", rows));
}

/** A rival's name, which leads to the head to head if the page has that. */
function pairLink(product, rival, scale) {
  if (!views[numbers.get(rival)]) return productLink(rival);
  return link(address({ first: names[product], second: rival }, scale), element("bdi", short(rival)));
}

function lossesCard(product) {
  const rows = views[product].losses.map(([count, rivals], scale) => {
    const more = count > rivals.length && ` and ${whole(count - rivals.length)} more`;
    return count > 0 && element("tr", rowHead(scales[scale].name), element("td", withCommas(rivals.map((rival) => pairLink(product, rival, scale))), more));
  });
  const isCut = views.length < data.products && !(data.hasFocus && product === 0);
  return card(
    "losses",
    "Whom it clearly loses to",
    rows.some(Boolean) ? element("table.list.prose", rows) : element("p.note", "No rival is clearly better, overall or on any aspect."),
    isCut && element("p.note", `Among the ${whole(views.length)} products that this page has in full.`),
  );
}

function segmentsCard(product) {
  const { segments } = views[product];
  const reach = Math.max(0.1, ...segments.flatMap((row) => row[4]).map(Math.abs));
  const rows = segments.map(([name, rank, size, reviews, interval]) =>
    element("tr", rowHead(name), !isAlone && element("td", `${whole(rank)} of ${whole(size)}`), range(interval, -reach, reach), element("td", signed(interval[0])), element("td", whole(reviews))),
  );
  return card("own-segments", `Overall, by ${data.by}`, element("table.list", tableHead("", !isAlone && "Rank", "", "Score", "Reviews"), element("tbody", rows)));
}

function wordsCard(product) {
  const tabs = scales.map(({ name }, scale) => having(element("a", name), { href: address({ product: names[product] }, scale) }));
  return card("words", "In their words", tabs.length > 1 && element("p.tabs", tabs), element("div.halves"));
}

function trendCard(product) {
  const { changes } = views[product];
  const notes = changes.length ? changes.map((change) => element("p.change", sentence(change))) : element("p.change", "No change is clear.");
  const zero = element("p.note", `The band is the 95% range, and 0 is ${isAlone ? "its own average" : "the average product"}.`);
  return card("trend", "Over time", notes, element("div.panels"), zero);
}

/** Fill in the parts that follow the chosen scale. */
function showScale(product, scale) {
  byId("words")?.querySelectorAll(".tabs a").forEach((tab, own) => (tab.ariaCurrent = own === scale ? "true" : null));
  byId("words")?.lastElementChild.replaceChildren(opinions(product, scale, false, 3), opinions(product, scale, true, 3));
  const drawn = [...new Set([OVERALL, scale])].filter((each) => views[product].path?.scales[each]);
  const charts = drawn.map((each) => element("div", element("h4", scales[each].name), chart([product], each)));
  byId("trend")?.querySelector(".panels").replaceChildren(...charts);
}

function productView(product) {
  const [view, reviews, stars] = [views[product], data.reviews[product], data.stars[product]];
  const basis = reviews ? counted(reviews, "review") : counted(scales[OVERALL].mentions[product], data.unit === "vote" ? "vote" : "comparison");
  const heading = element("h2", element("bdi", short(names[product])), " ", element("small", basis, stars !== null && `, ${stars.toFixed(2)} ★`));
  if (!view) {
    const note = "To stay small, this page has only the figures for this product. A report made with --focus on it has the rest.";
    return [heading, aspectTable(product), element("p.note", note)];
  }
  const hasWords = data.hasOpinions && reviews > 0;
  const caveats = document.querySelector("#summary .caveats").cloneNode(true);
  return [
    heading,
    element("div.panel.lede", element("ul.findings", view.findings.map((finding) => element("li", sentence(finding)))), caveats),
    (!isAlone || hasWords) && aspectTable(product),
    element("div.panels.level", scales.length > 1 && fixesCard(product), hasWords && complaintsCard(product)),
    hasWords && wordsCard(product),
    !isAlone && lossesCard(product),
    view.path !== null && trendCard(product),
    view.segments.length > 0 && segmentsCard(product),
  ];
}

/** With no scale chosen, it quotes the aspect to fix first. */
function showProduct(product, scale) {
  const isNew = product !== shownProduct;
  if (isNew) byId("product").replaceChildren(element("div.stack", productView(product)));
  shownProduct = product;
  if (views[product]) showScale(product, scale ?? views[product].fixes[0]?.[0] ?? OVERALL);
  if (isNew) scrollTo(0, 0);
  if (scale !== undefined) (byId("words") ?? byId("trend"))?.scrollIntoView({ block: "nearest" });
}

/** What the view shows for a name that is not one product's. */
function showMatches(asked, matches) {
  const missing = data.products - names.length;
  const rest = missing > 0 && element("p.note", `To stay small, this page leaves out ${counted(missing, "product")}. They are in rankings.csv, and --focus makes a report on any of them.`);
  const title = matches.length ? `${counted(matches.length, "product")} match “${short(asked)}”` : `No product here is called “${short(asked)}”`;
  const choice = (matches.length ? matches : [...names.keys()]).slice(0, 60);
  shownProduct = null;
  byId("product").replaceChildren(element("div", element("h2", title), element("ul.panel.matches", choice.map((product) => element("li", productLink(names[product])))), rest));
}
