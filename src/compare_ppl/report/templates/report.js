"use strict";
// The head-to-head view and the graph's highlighting. pairs.py and quotes.py describe the data.
// Users' text reaches the page as text nodes only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { rule, names, scales } = data;
const QUOTES_AT_FIRST = 4;
const OVERALL = 0;
const [FOR, AGAINST, NEITHER] = [0, 1, 2];

const percents = scales.map((scale) => atob(scale.percents));
const tallies = new Map(data.tallies.map(([cell, ...tally]) => [cell, tally]));
const noun = data.hasText ? "sentence" : "vote";
let chosenScale = OVERALL;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
const percent = (whole) => (whole < 1 ? "<1%" : whole > 99 ? ">99%" : `${whole}%`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Two products, seen from `one`. The data sees each pair from its higher number. */
class Pair {
  constructor(one, other) {
    const [high, low] = [Math.max(one, other), Math.min(one, other)];
    Object.assign(this, { one, other, flipped: one < other, number: (high * (high - 1)) / 2 + low });
  }

  name(product) {
    return element("bdi", product === this.one ? "one" : "other", names[product]);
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

  /** The sentences on one side, the surest first. */
  quotes(scale, side) {
    const cells = new Set(this.cells(scale));
    return data.quotes
      .filter(([cell, stored]) => cells.has(cell) && stored === this.side(side))
      .map(([cell, , chance, first, parts, reviewed, row, labelled]) => {
        const sureness = Math.max(chance, 100 - chance);
        return { scale: cell % scales.length, sureness, first, parts, reviewed, row, labelled };
      })
      .sort((a, b) => b.sureness - a.sureness);
  }

  /** The chance that `one` is better (null if unlinked), and the claim that it supports. */
  judge(scale) {
    const { group, comparisons } = scales[scale];
    if (group[this.one] !== group[this.other]) return { chance: null };
    const stored = percents[scale].charCodeAt(this.number);
    const chance = this.flipped ? 100 - stored : stored;
    const sureness = Math.max(chance, 100 - chance);
    const thin = [this.one, this.other].find((product) => comparisons[product] < rule.fewest);
    if (thin !== undefined || sureness < rule.likely) return { chance, thin };
    const [winner, loser] = chance > 50 ? [this.one, this.other] : [this.other, this.one];
    return { chance, winner, loser, adverb: sureness >= rule.clear ? "clearly" : "probably" };
  }
}

function showOutcome(pair) {
  const { chance, thin, winner, loser, adverb } = pair.judge(chosenScale);
  const { name, comparisons } = scales[chosenScale];
  const where = scales.length === 1 ? "" : chosenScale === OVERALL ? " overall" : ` on “${name}”`;
  const direct = sum([FOR, AGAINST, NEITHER].map((side) => pair.tally(chosenScale, side)));
  const sources = `comparisons with other products${chosenScale === OVERALL ? "" : " and on other aspects"}`;
  const topic = chosenScale === OVERALL ? "" : where;
  let basis = direct
    ? `They meet directly in ${counted(direct, noun)}${topic}. Their ${sources}, if any, count too.`
    : `No ${noun} compares them directly${topic}, so this rests on ${sources}.`;
  let outcome = [`Not enough evidence to say which is better${where}.`];
  if (chance === null) {
    basis = "No chain of comparisons links these two, so neither can be said to be better.";
  } else if (thin !== undefined) {
    basis = `${names[thin]} has ${counted(comparisons[thin], "comparison")}${topic}, and a claim needs ${rule.fewest}.`;
  } else if (adverb) {
    outcome = [pair.name(winner), ` is ${adverb} better than `, pair.name(loser), `${where}.`];
  }
  byId("outcome").replaceChildren(...outcome);
  byId("basis").textContent = basis;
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

function quoteItem(pair, quote, side) {
  const products = quote.first === pair.one ? [pair.one, pair.other] : [pair.other, pair.one];
  const text = quote.parts.map((part, place) => {
    if (place % 2 === 0 || !part) return part;
    const product = products[(place - 1) / 2];
    const mark = element("mark", product === pair.one ? "one" : "other", part);
    mark.title = names[product];
    return mark;
  });
  const implicit = products.find((_, place) => !quote.parts[2 * place + 1]);
  const reviewed = quote.reviewed || names[implicit];
  const reading = quote.labelled ? "labelled" : `${percent(quote.sureness)} sure of this reading`;
  const notes = [
    reviewed && `From a review of ${reviewed}`,
    chosenScale === OVERALL && quote.scale !== OVERALL && scales[quote.scale].name,
    side === NEITHER ? (quote.labelled ? "a tie" : "unclear") : reading,
    `row\u00a0${quote.row}`,
  ];
  const source = element("p", "note", notes.filter(Boolean).join(" · "));
  return element("li", "", element("blockquote", "", ...text), source);
}

function evidenceColumn(pair, side) {
  const count = pair.tally(chosenScale, side);
  const title = [
    ["For ", pair.name(pair.one)],
    ["For ", pair.name(pair.other)],
    [data.hasText ? "Tied or unclear" : "Ties"],
  ][side];
  const heading = element("h3", "", ...title, " ", element("small", "", counted(count, noun)));
  const column = element("div", ["for", "against", "neither"][side], heading);
  const quotes = pair.quotes(chosenScale, side);
  const list = (some) => element("ul", "quotes", ...some.map((one) => quoteItem(pair, one, side)));
  column.append(list(quotes.slice(0, QUOTES_AT_FIRST)));
  if (quotes.length > QUOTES_AT_FIRST) {
    const summary = element("summary", "", `${quotes.length - QUOTES_AT_FIRST} more`);
    column.append(element("details", "", summary, list(quotes.slice(QUOTES_AT_FIRST))));
  }
  if (data.hasText && quotes.length < count) {
    column.append(element("p", "note", `${counted(count - quotes.length, "sentence")} not quoted here; see sentences.csv.`));
  }
  return column;
}

function show() {
  const pair = new Pair(Number(byId("one").value), Number(byId("other").value));
  const same = pair.one === pair.other;
  byId("scales").hidden = same;
  byId("evidence").replaceChildren();
  if (same) {
    byId("outcome").textContent = "Choose two different products.";
    byId("basis").textContent = "";
    return;
  }
  showOutcome(pair);
  showChances(pair);
  const sides = [FOR, AGAINST, NEITHER];
  if (sides.some((side) => pair.tally(chosenScale, side))) {
    const shown = sides.filter((side) => side !== NEITHER || pair.tally(chosenScale, side));
    byId("evidence").append(...shown.map((side) => evidenceColumn(pair, side)));
  }
}

function choose(one, other) {
  byId("one").value = one;
  byId("other").value = other;
  show();
}

function setUpHeadToHead() {
  const collator = new Intl.Collator("en", { numeric: true });
  const alphabetical = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  for (const menu of [byId("one"), byId("other")]) {
    menu.append(...alphabetical.map((product) => new Option(names[product], product)));
    menu.addEventListener("change", show);
  }
  scales.forEach(({ name }, scale) => {
    const radio = Object.assign(element("input"), { type: "radio", name: "scale", checked: !scale });
    radio.addEventListener("change", () => {
      chosenScale = scale;
      show();
    });
    const bar = element("span", "meter", element("i"));
    const split = element("span", "split", element("b", "one"), bar, element("b", "other"), element("span", "claim"));
    byId("scales").append(element("label", "", radio, element("span", "aspect", name), split));
  });
  byId("swap").addEventListener("click", () => choose(byId("other").value, byId("one").value));
  const links = [...document.querySelectorAll("[data-pair]")];
  const follow = (link) => choose(...link.dataset.pair.split(" "));
  for (const link of links) link.addEventListener("click", () => follow(link));
  if (links.length) follow(links[0]);
  else choose(0, 1);
  byId("duel").hidden = false;
}

function setUpGraph() {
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

setUpHeadToHead();
setUpGraph();
