// Two products side by side. comparisons.py describes the comparisons.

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

  /** The chance that `one` is better. It is 50 where nothing is claimed. */
  chance(scale) {
    const stored = percents[scale].charCodeAt(this.number);
    return this.flipped ? 100 - stored : stored;
  }

  verdict(scale) {
    const chance = this.chance(scale);
    const [winner, loser] = chance > 50 ? this.both : [this.other, this.one];
    const { group } = scales[scale];
    return { chance, winner, loser, sureness: data.sureness[Math.max(chance, 100 - chance)], isLinked: group[this.one] === group[this.other] };
  }
}

/** What a verdict rests on, or why there is none. */
function basis(pair, scale) {
  const { winner, loser, sureness, isLinked } = pair.verdict(scale);
  const topic = scale === OVERALL ? "" : ` ${onScale(scale)}`;
  if (!isLinked) return "No chain of comparisons links these two, so neither can be said to be better.";
  const thin = pair.both.find((product) => !scales[scale].judged[product]);
  if (thin !== undefined) return `${short(names[thin])} has ${counted(scales[scale].mentions[thin], data.unit === "review" ? "mention" : data.unit)}${topic}, which is too few.`;
  const direct = sum([FOR, AGAINST, NEITHER].map((side) => pair.tally(scale, side)));
  const others = `their comparisons with other products${scale === OVERALL ? "" : " and on other aspects"}`;
  const rest = pair.both.some((product) => data.reviews[product]) ? `what their reviews say${topic}` : others;
  const [won, lost] = (winner === pair.one ? [FOR, AGAINST] : [AGAINST, FOR]).map((side) => pair.tally(scale, side));
  const faulted = (product) => scales[scale].complaint.count[product] / sum(SIDES.map((side) => scales[scale][side].count[product]));
  return [
    direct ? `This rests on ${rest}, and on ${counted(direct, noun)} comparing the two.` : `No ${noun} compares them directly${topic}, so this rests on ${rest}.`,
    sureness && lost > won && ` Those ${noun}s lean the other way, by ${whole(lost)} to ${whole(won)}, but the rest outweighs them.`,
    sureness && data.hasOpinions && faulted(winner) > faulted(loser) && " The bare counts of praise and complaint lean the other way: the verdict also weighs how strongly each is worded, and all else that is said of the two.",
  ];
}

function showChances(pair) {
  byId("scales").querySelectorAll(".split").forEach((split, scale) => {
    const { chance, winner, sureness, isLinked } = pair.verdict(scale);
    if (sureness) fill(split, element("b.one", percent(chance)), meter(chance / 100), element("b.other", percent(100 - chance)), element("span.claim", `${sureness} `, pair.name(winner)));
    else fill(split, element("span.claim.none", isLinked ? "not enough evidence" : "no comparisons link them"));
  });
}

/** Each kind of evidence, with a figure for each of the two. */
function groundsTable(pair, scale) {
  const { rank, size, judged, won, lost } = scales[scale];
  const row = (title, figure) => element("tr", rowHead(title), pair.both.map((product, side) => element("td", figure(product, side))));
  const taking = (side) => (product) => (data.reviews[product] ? [sideShare(product, scale, side), element("small", ` ${whole(scales[scale][side].count[product])}`)] : "–");
  const any = (values) => pair.both.some((product) => values[product]);
  return element(
    "table.list.grounds",
    tableHead(`The evidence ${onScale(scale)}${inSpan}`, ...pair.both.map((product) => link(address({ product: names[product], aspect: aspectOf(scale) }), pair.name(product)))),
    row("Rank", (product) => (judged[product] ? `${whole(rank[product])} of ${whole(size[product])}` : "–")),
    any(data.reviews) && row("Reviews", (product) => toReviews(data.reviews[product], { product: names[product], ...data.window })),
    scale === OVERALL && any(data.stars) && row("Mean stars", (product) => data.stars[product]?.toFixed(2) ?? "–"),
    data.hasOpinions && [row("Reviews that praise it", taking("praise")), row("Reviews that fault it", taking("complaint"))],
    (any(won) || any(lost)) && [
      row("Wins when the two are compared", (_, side) => whole(pair.tally(scale, side))),
      row("Wins and losses against anyone", (product) => `${whole(won[product])} – ${whole(lost[product])}`),
    ],
    pair.tally(scale, NEITHER) > 0 && row(data.hasText ? "Tied or unclear" : "Ties", () => whole(pair.tally(scale, NEITHER))),
  );
}

function comparisonItem(pair, scale, [cell, , first, parts, reviewed, row, isOfBrand]) {
  const products = first === pair.one ? pair.both : [pair.other, pair.one];
  const text = parts.map((part, place) => {
    if (place % 2 === 0 || !part) return part;
    const product = products[(place - 1) / 2];
    return having(element(`mark.${product === pair.one ? "one" : "other"}`, part), { title: short(names[product]) });
  });
  const implicit = products.find((_, place) => !parts[2 * place + 1]);
  const writer = reviewed || (implicit !== undefined && short(names[implicit]));
  const own = cell % scales.length;
  const brand = isOfBrand && element("span.badge", "names only a brand");
  return quoteItem(text, brand, writer && `From a review of ${writer}`, own !== scale && short(scales[own].name), data.isSampled ? `row\u00a0${row}` : rowLink(row));
}

function comparisonList(pair, scale, side, sentences) {
  const [count, cells] = [pair.tally(scale, side), new Set(pair.cells(scale))];
  const items = sentences.filter(([cell, stored]) => cells.has(cell) && stored === pair.side(side)).map((one) => comparisonItem(pair, scale, one));
  return element(
    `div.direct.${["for", "against", "neither"][side]}`,
    element("h4", side === NEITHER ? "Tied or unclear" : ["Comparisons won by ", pair.name(pair.both[side])], " ", element("small", counted(count, noun))),
    element("ul.quotes", firstOf(items, QUOTES_AT_FIRST, (button) => element("li.rest", button))),
    items.length < count && element("p.note", `To stay small, this page has ${whole(items.length)} of them.`),
  );
}

async function showPair(one, other, scale) {
  const pair = new Pair(one, other);
  [byId("one").value, byId("other").value] = pair.both;
  byId("scales").elements[scale].checked = true;
  byId("scales").hidden = one === other;
  if (one === other) {
    ["basis", "evidence"].forEach((id) => fill(byId(id)));
    return fill(byId("outcome"), "Choose two different products.");
  }
  const { winner, loser, sureness } = pair.verdict(scale);
  const where = scales.length === 1 ? "" : ` ${onScale(scale)}`;
  fill(byId("outcome"), sureness ? [pair.name(winner), ` is ${sureness} better than `, pair.name(loser), `${where}.`] : `Not enough evidence to say which is better${where}.`);
  fill(byId("basis"), basis(pair, scale));
  showChances(pair);
  const said = (product) => element("div", element("h3", pair.name(product)), SIDES.map((side) => opinions(product, scale, side)));
  const direct = element("div.halves");
  fill(byId("evidence"), groundsTable(pair, scale), data.hasOpinions && element("div.halves", pair.both.map(said)), direct);
  const sides = [FOR, AGAINST, NEITHER].filter((side) => data.hasText && pair.tally(scale, side) > 0);
  if (!sides.length) return;
  const { comparisons } = await texts();
  fill(direct, sides.map((side) => comparisonList(pair, scale, side, comparisons)));
}

function setUpHeadToHead() {
  const menus = [byId("one"), byId("other")];
  const go = (from) => {
    const [first, second] = from.map((menu) => names[menu.value]);
    location.hash = address({ first, second, aspect: scales[[...byId("scales").elements].findIndex((radio) => radio.checked)].name });
  };
  const alphabetical = [...views.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  for (const menu of menus) menu.append(...alphabetical.map((product) => new Option(short(names[product]), product)));
  for (const { name } of scales) {
    const radio = having(element("input"), { type: "radio", name: "scale" });
    byId("scales").append(element("label", radio, element("span.aspect", short(name)), element("span.split")));
  }
  byId("duel").addEventListener("change", () => go(menus));
  byId("swap").addEventListener("click", () => go(menus.toReversed()));
  byId("duel").hidden = false;
  byId("most-compared")?.addEventListener("click", ({ target }) => target.closest("a") && scrollTo(0, 0));
}
