// What every view is made of. data.py describes the data.
// Users' text reaches the page as text nodes and attribute values only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { names, scales, views } = data;
const OVERALL = 0;
const SIDES = ["praise", "complaint"];
const isAlone = data.products === 1;
const collator = new Intl.Collator("en", { numeric: true });

let unpacked;
/** The reviews and the comparisons' sentences, which are unpacked when first wanted. */
function texts() {
  if (unpacked) return unpacked;
  const binary = atob(byId("texts").textContent);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return (unpacked = new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json());
}

/** An element such as "p.note". A child that is null, undefined or false is left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => (child ?? false) !== false));
  return node;
}

const having = (node, properties) => Object.assign(node, properties);
const rowHead = (...children) => having(element("th", ...children), { scope: "row" });
const tableHead = (...titles) =>
  element("thead", element("tr", titles.filter((title) => title !== false).map((title) => having(element("th", title), { scope: "col" }))));

const whole = (count) => count.toLocaleString("en");
const counted = (count, word) => `${whole(count)} ${word}${count === 1 ? "" : "s"}`;
const percent = (chance) => (chance < 1 ? "<1%" : chance > 99 ? ">99%" : `${chance}%`);
const share = (part, total) => (part && part < total / 200 ? "<1%" : `${Math.round((100 * part) / total)}%`);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const onScale = (scale) => (scale === OVERALL ? "overall" : `on ${short(scales[scale].name)}`);
const aspectOf = (scale) => (scale ? scales[scale].name : undefined);
const inSpan = data.span ? `, ${data.span}` : "";
const withCommas = (items) => items.map((item, place) => [place ? ", " : "", item]);

function short(name) {
  const letters = [...name];
  return letters.length <= 100 ? name : `${letters.slice(0, 50).join("")} … ${letters.slice(-47).join("")}`;
}

/** The address of a view. Fields that are undefined or blank are left out. */
function address(fields) {
  const given = Object.entries(fields).filter(([, value]) => (value ?? "") !== "");
  return `#${given.map(([key, value]) => `${key}=${encodeURIComponent(value)}`).join("&")}`;
}

const link = (href, ...children) => having(element("a.name", ...children), { href });
const productLink = (name, scale) => link(address({ product: name, aspect: aspectOf(scale) }), element("bdi", short(name)));
const countLink = (href, count, text) => having(element("a.count", text), { href, title: counted(count, "review") });

/** Some text that opens the `count` reviews that pass the filters, if the page has reviews. */
function toReviews(count, filters, text = whole(count)) {
  const href = address({ view: "reviews", ...filters, of: data.isSampled ? count : undefined });
  return data.hasReviews ? countLink(href, count, text) : text;
}

/** The share of a product's reviews that take a side on a scale. */
function sideShare(product, scale, side) {
  const { count, share } = scales[scale][side];
  return toReviews(count[product], { product: names[product], aspect: scales[scale].name, side, ...data.window }, share[product]);
}

function sentence(parts) {
  return parts.map((part) => {
    if (!Array.isArray(part)) return part;
    const [text, href, count] = part;
    return href === null ? text : count === null ? link(href, element("bdi", text)) : countLink(href, count, text);
  });
}

/** The first items, and a button that opens the rest in its place. */
function firstOf(items, most, wrap = (button) => button) {
  if (items.length <= most + 1) return items;
  const button = having(element("button.more", `and ${whole(items.length - most)} more`), { type: "button" });
  const holder = wrap(button);
  button.addEventListener("click", () => holder.replaceWith(...items.slice(most).flat(Infinity)));
  return [items.slice(0, most), holder];
}

function meter(fraction) {
  const bar = element("i");
  bar.style.width = `${100 * fraction}%`;
  return element("span.meter", bar);
}

const dotted = (parts) => parts.filter(Boolean).map((part, place) => [place ? " · " : "", part]);
const rowLink = (row) => toReviews(1, { row }, `row\u00a0${row}`);
const quoteItem = (text, ...notes) => element("li", having(element("blockquote", text), { dir: "auto" }), element("p.note", dotted(notes)));
const quoteList = (quotes, side) => element(`ul.quotes.${side}`, quotes.map(([text, stars, date, row]) => quoteItem(text, stars && `${stars} ★`, date, rowLink(row))));

/** A product's praise or complaints on a scale: how many reviews, and the best quotes. */
function opinions(product, scale, side) {
  const count = scales[scale][side].count[product];
  const quotes = views[product].words.find((cell) => cell[0] === scale && cell[1] === side)?.[2] ?? [];
  const all = toReviews(count, { product: names[product], aspect: scales[scale].name, side, ...data.window }, counted(count, "review"));
  return element("div", element("h4", side === "praise" ? "Praise " : "Complaints ", element("small", all, inSpan)), quoteList(quotes, side));
}
