// What every view is made of. data.py describes the data.
// Users' text reaches the page as text nodes and attribute values only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { rule, names, scales, views } = data;
const OVERALL = 0;
const isAlone = data.products === 1;
const numbers = new Map(names.map((name, product) => [name, product]));

/** An element such as "p.note". A child that is null, undefined or false is left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(Infinity).filter((child) => (child ?? false) !== false));
  return node;
}

const having = (node, properties) => Object.assign(node, properties);
const rowHead = (...children) => having(element("th", ...children), { scope: "row" });
const tableHead = (...titles) =>
  element("thead", element("tr", titles.filter((title) => title !== false).map((title) => having(element("th", title), { scope: "col" }))));

const whole = (count) => count.toLocaleString("en");
const counted = (count, word) => `${whole(count)} ${word}${count === 1 ? "" : "s"}`;
const percent = (chance) => (chance < 1 ? "<1%" : chance > 99 ? ">99%" : `${chance}%`);
const signed = (score) => `${score < 0 ? "−" : "+"}${Math.abs(score).toFixed(2)}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const onScale = (scale) => (scale === OVERALL ? "overall" : `on ${scales[scale].name}`);
const isThin = (scale, product) => scales[scale].mentions[product] < rule.fewest || !scales[scale].rank[product];

function short(name) {
  const letters = [...name];
  return letters.length <= 100 ? name : `${letters.slice(0, 50).join("")} … ${letters.slice(-47).join("")}`;
}

function share(part, total) {
  const rounded = total ? Math.floor((200 * part + total) / (2 * total)) : 0;
  return part && !rounded ? "<1%" : `${rounded}%`;
}

/** The address of a view, on one scale if that is given. */
function address(fields, scale) {
  const all = scale === undefined ? fields : { ...fields, aspect: scales[scale].name };
  return `#${Object.entries(all).map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
}

const link = (href, ...children) => having(element("a.name", ...children), { href });
const productLink = (name) => link(address({ product: name }), element("bdi", short(name)));
const sentence = (parts) => parts.map((part) => (Array.isArray(part) ? productLink(part[0]) : part));
const withCommas = (items) => items.map((item, place) => [place ? ", " : "", item]);

/** A dot with its interval, on an axis from `least` to `most`. */
function range([score, low, high], least, most) {
  const bar = having(element("span.range"), { role: "img", title: `${signed(low)} to ${signed(high)}` });
  for (const [name, value] of Object.entries({ at: score, low, high, zero: 0 })) {
    bar.style.setProperty(`--${name}`, `${3 + (94 * (value - least)) / (most - least)}%`);
  }
  return element("td.plot", bar);
}

function meter(fraction) {
  const fill = element("i");
  fill.style.width = `${100 * fraction}%`;
  return element("span.meter", fill);
}

function quoteItem(text, [stars, date, row], ...notes) {
  const source = [...notes, stars && `${stars} ★`, date, `row\u00a0${row}`].filter(Boolean).join(" · ");
  return element("li", having(element("blockquote", text), { dir: "auto" }), element("p.note", source));
}

/** A product's praise or complaints on a scale: how many reviews, and the best quotes. */
function opinions(product, scale, praise, most) {
  const count = scales[scale][praise ? "praise" : "complaints"][product];
  const quotes = views[product].quotes.filter(([own, side]) => own === scale && side === Number(praise));
  const items = quotes.slice(0, most).map(([, , before, clause, after, ...origin]) => quoteItem([before, element("mark", clause), after], origin));
  return element(
    `div.${praise ? "praise" : "complaints"}`,
    element("h4", praise ? "Praise " : "Complaints ", element("small", `${whole(count)} of ${counted(data.reviews[product], "review")}`)),
    element(`ul.quotes.${praise ? "for" : "against"}`, items),
    count > 0 && !items.length && element("p.note", "None is plain enough to quote. opinions.csv has them all."),
  );
}
