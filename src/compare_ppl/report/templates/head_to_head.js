// Two products side by side. pairs.py and quotes.py describe the comparisons.

const QUOTES_AT_FIRST = 3;
const [FOR, AGAINST, NEITHER] = [0, 1, 2];
const percents = scales.map((scale) => atob(scale.percents));
const tallies = new Map(data.tallies.map(([cell, ...tally]) => [cell, tally]));
const noun = data.hasText ? "sentence" : "vote";

/** Two products, seen from `one`. The data sees each pair from its higher number. */
class Pair {
  constructor(one, other) {
    const [high, low] = [Math.max(one, other), Math.min(one, other)];
    Object.assign(this, { one, other, both: [one, other], flipped: one < other, number: (high * (high - 1)) / 2 + low });
  }

  name(product) {
    return element(`bdi.${product === this.one ? "one" : "other"}`, short(names[product]));
  }

  /** The cells that a scale covers: the overall one covers every aspect's. */
  cells(scale) {
    const covered = scale === OVERALL ? [...scales.keys()] : [scale];
    return covered.map((each) => this.number * scales.length + each);
  }

  side(stored) {
    return this.flipped && stored !== NEITHER ? 1 - stored : stored;
  }

  tally(scale, side) {
    return sum(this.cells(scale).map((cell) => tallies.get(cell)?.[this.side(side)] ?? 0));
  }

  quotes(scale, side) {
    const cells = new Set(this.cells(scale));
    return data.comparisons.filter(([cell, stored]) => cells.has(cell) && stored === this.side(side));
  }

  /** The chance that `one` is better (null if unlinked), and the claim that it supports. */
  judge(scale) {
    const { group } = scales[scale];
    if (group[this.one] !== group[this.other]) return { chance: null };
    const stored = percents[scale].charCodeAt(this.number);
    const chance = this.flipped ? 100 - stored : stored;
    const sureness = Math.max(chance, 100 - chance);
    const thin = this.both.find((product) => isThin(scale, product));
    if (thin !== undefined || sureness < rule.likely) return { chance, thin };
    const [winner, loser] = chance > 50 ? this.both : [this.other, this.one];
    return { chance, winner, loser, adverb: sureness >= rule.clear ? "clearly" : "probably" };
  }
}

/** What a verdict rests on, and why it stands where some of the evidence leans the other way. */
function basis(pair, scale, { winner, loser }) {
  const direct = sum([FOR, AGAINST, NEITHER].map((side) => pair.tally(scale, side)));
  const topic = scale === OVERALL ? "" : ` ${onScale(scale)}`;
  const reviews = sum(pair.both.map((product) => data.reviews[product]));
  const others = `their comparisons with other products${scale === OVERALL ? "" : " and on other aspects"}`;
  const rest = reviews ? `their ${counted(reviews, "review")}` : others;
  const lines = [
    direct ? `This rests on ${rest}, and on ${counted(direct, noun)} comparing the two${topic}.` : `No ${noun} compares them directly${topic}, so this rests on ${rest}.`,
  ];
  if (winner === undefined) return lines;
  const [won, lost] = (winner === pair.one ? [FOR, AGAINST] : [AGAINST, FOR]).map((side) => pair.tally(scale, side));
  if (lost > won) lines.push(`Those ${noun}s lean the other way, by ${whole(lost)} to ${whole(won)}, but the rest outweighs them.`);
  if (!reviews) return lines;
  const net = (product) => (scales[scale].praise[product] - scales[scale].complaints[product]) / data.reviews[product];
  if (data.hasOpinions && net(winner) <= net(loser)) {
    const cause = `the reviews' ${data.stars[winner] === null ? "" : "stars and "}overall tone count too`;
    lines.push(`The shares of praise and complaint do not show it: how strongly things are said and ${cause}.`);
  }
  if (scale === OVERALL && data.stars[winner] !== null && data.stars[winner] < data.stars[loser]) lines.push("The mean stars lean the other way, but the text outweighs them.");
  return lines;
}

function showOutcome(pair, scale) {
  const verdict = pair.judge(scale);
  const { chance, thin, winner, loser, adverb } = verdict;
  const where = scales.length === 1 ? "" : ` ${onScale(scale)}`;
  let lines = basis(pair, scale, verdict);
  if (chance === null) {
    lines = ["No chain of comparisons links these two, so neither can be said to be better."];
  } else if (thin !== undefined) {
    const mentions = counted(scales[scale].mentions[thin], data.unit === "review" ? "mention" : data.unit);
    lines = [`${short(names[thin])} has ${mentions}${where}, and a claim needs ${rule.fewest}.`];
  }
  const outcome = adverb ? [pair.name(winner), ` is ${adverb} better than `, pair.name(loser), `${where}.`] : [`Not enough evidence to say which is better${where}.`];
  byId("outcome").replaceChildren(...outcome);
  byId("basis").textContent = lines.join(" ");
}

function showChances(pair) {
  byId("scales").querySelectorAll(".split").forEach((split, scale) => {
    const { chance, winner, adverb } = pair.judge(scale);
    const [left, bar, right, claim] = split.children;
    split.classList.toggle("unsure", !adverb);
    bar.style.visibility = chance === null ? "hidden" : "";
    bar.firstChild.style.width = `${chance ?? 0}%`;
    left.textContent = chance === null ? "" : percent(chance);
    right.textContent = chance === null ? "" : percent(100 - chance);
    if (adverb) claim.replaceChildren(`${adverb} `, pair.name(winner));
    else claim.textContent = chance === null ? "no comparisons link them" : "not enough evidence";
  });
}

/** Each kind of evidence, with a figure for each of the two. */
function groundsTable(pair, scale) {
  const { rank, size, praise, complaints, won, lost } = scales[scale];
  const row = (title, figure) => element("tr", rowHead(title), pair.both.map((product, side) => element("td", figure(product, side))));
  const ofReviews = (counts) => (product) => share(counts[product], data.reviews[product]);
  const any = (values) => pair.both.some((product) => values[product]);
  return element(
    "table.list.grounds",
    tableHead(`The evidence ${onScale(scale)}`, ...pair.both.map((product) => link(address({ product: names[product] }), pair.name(product)))),
    row("Rank", (product) => (rank[product] ? `${whole(rank[product])} of ${whole(size[product])}` : "–")),
    any(data.reviews) && row("Reviews", (product) => whole(data.reviews[product])),
    scale === OVERALL && any(data.stars) && row("Mean stars", (product) => data.stars[product]?.toFixed(2) ?? "–"),
    data.hasOpinions && [row("Reviews that praise it", ofReviews(praise)), row("Reviews that fault it", ofReviews(complaints))],
    (any(won) || any(lost)) && [
      row("Wins when the two are compared", (_, side) => whole(pair.tally(scale, side))),
      row("Wins and losses against anyone", (product) => `${whole(won[product])} – ${whole(lost[product])}`),
    ],
    pair.tally(scale, NEITHER) > 0 && row(data.hasText ? "Tied or unclear" : "Ties", () => whole(pair.tally(scale, NEITHER))),
  );
}

function comparisonItem(pair, scale, [cell, , first, parts, reviewed, ...origin]) {
  const products = first === pair.one ? pair.both : [pair.other, pair.one];
  const text = parts.map((part, place) => {
    if (place % 2 === 0 || !part) return part;
    const product = products[(place - 1) / 2];
    return having(element(`mark.${product === pair.one ? "one" : "other"}`, part), { title: short(names[product]) });
  });
  const implicit = products.find((_, place) => !parts[2 * place + 1]);
  const writer = reviewed || (implicit !== undefined && short(names[implicit]));
  const own = cell % scales.length;
  return quoteItem(text, origin, writer && `From a review of ${writer}`, own !== scale && scales[own].name);
}

function comparisons(pair, scale, side) {
  const [count, quotes] = [pair.tally(scale, side), pair.quotes(scale, side)];
  const list = (some) => element("ul.quotes", some.map((quote) => comparisonItem(pair, scale, quote)));
  const later = quotes.slice(QUOTES_AT_FIRST);
  return element(
    `div.direct.${["for", "against", "neither"][side]}`,
    element("h4", side === NEITHER ? "Tied or unclear" : ["Comparisons won by ", pair.name(pair.both[side])], " ", element("small", counted(count, noun))),
    list(quotes.slice(0, QUOTES_AT_FIRST)),
    later.length > 0 && element("details", element("summary", `${later.length} more`), list(later)),
    quotes.length < count && element("p.note", `sentences.csv has ${quotes.length ? "the rest" : count === 1 ? "it" : "them"}.`),
  );
}

function showPair(one, other, scale) {
  const pair = new Pair(one, other);
  [byId("one").value, byId("other").value] = pair.both;
  byId("scales").elements[scale].checked = true;
  byId("scales").hidden = one === other;
  if (one === other) return showNoPair("Choose two different products.");
  showOutcome(pair, scale);
  showChances(pair);
  const said = (product) => element("div", element("h3", pair.name(product)), opinions(product, scale, true, 2), opinions(product, scale, false, 2));
  const met = data.hasText && pair.tally(scale, FOR) + pair.tally(scale, AGAINST) > 0;
  const evidence = element(
    "div",
    groundsTable(pair, scale),
    data.hasOpinions && element("div.halves", pair.both.map(said)),
    met && element("div.halves", comparisons(pair, scale, FOR), comparisons(pair, scale, AGAINST)),
    pair.quotes(scale, NEITHER).length > 0 && comparisons(pair, scale, NEITHER),
  );
  byId("evidence").replaceChildren(evidence);
}

function showNoPair(reason) {
  byId("outcome").textContent = reason;
  byId("basis").textContent = "";
  byId("scales").hidden = true;
  byId("evidence").replaceChildren();
}

function setUpHeadToHead() {
  const menus = [byId("one"), byId("other")];
  const go = (from) => {
    const [first, second] = from.map((menu) => names[menu.value]);
    location.hash = address({ first, second }, [...byId("scales").elements].findIndex((radio) => radio.checked));
  };
  const collator = new Intl.Collator("en", { numeric: true });
  const alphabetical = [...views.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  for (const menu of menus) menu.append(...alphabetical.map((product) => new Option(short(names[product]), product)));
  scales.forEach(({ name }, scale) => {
    const radio = having(element("input"), { type: "radio", name: "scale", checked: scale === OVERALL });
    const split = element("span.split", element("b.one"), meter(0), element("b.other"), element("span.claim"));
    byId("scales").append(element("label", radio, element("span.aspect", name), split));
  });
  byId("duel").addEventListener("change", () => go(menus));
  byId("swap").addEventListener("click", () => go([...menus].reverse()));
  byId("duel").hidden = false;
  byId("most-compared")?.addEventListener("click", ({ target }) => target.closest("a") && scrollTo(0, 0));

  const arcs = document.querySelectorAll(".arcs path");
  const highlight = (node) => {
    for (const arc of arcs) {
      const touches = arc.dataset.ends.split(" ").includes(String(node));
      arc.setAttribute("class", node === null ? "" : touches ? "lit" : "dim");
    }
  };
  document.querySelectorAll(".arcs li").forEach((item, node) => {
    item.addEventListener("pointerenter", () => highlight(node));
    item.addEventListener("pointerleave", () => highlight(null));
  });
}
