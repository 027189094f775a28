// The address holds the view, so a link, a reload and Back all work. Controls only change it.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ").trim();
const tab = (view) => document.querySelector(`nav a[data-view="${view}"]`);
let shownView = null;

/** The ways to read a field of the address. In one typed by hand, "+" may be a space or a plus. */
function readings(key) {
  const field = location.hash.slice(1).split("&").find((part) => part.startsWith(`${key}=`));
  if (field === undefined) return [];
  return [field.replaceAll("+", "%2B"), field].map((text) => new URLSearchParams(text).get(key));
}

/** The place in `known` of what a field names, or -1. */
function lookUp(known, key) {
  const asked = readings(key);
  const exact = known.indexOf(asked[0]);
  return exact >= 0 || !asked.length ? exact : known.findIndex((name) => asked.map(folded).includes(folded(name)));
}

const matching = (text) => [...names.keys()].filter((product) => folded(text).split(" ").every((word) => folded(names[product]).includes(word)));

function openProduct(scale) {
  const [asked] = readings("product");
  const product = asked === undefined ? 0 : lookUp(names, "product");
  const matches = product < 0 ? matching(asked) : [product];
  if (matches.length === 1) showProduct(matches[0], scale);
  else showMatches(asked, matches);
}

function openPair(scale) {
  const offered = names.slice(0, views.length);
  const pair = ["first", "second"].map((key) => (readings(key).length ? lookUp(offered, key) : undefined));
  if (pair.includes(-1)) return showNoPair(`This page cannot compare “${short(readings(pair[0] < 0 ? "first" : "second")[0])}”.`);
  const one = pair[0] ?? (pair[1] === 0 ? 1 : 0);
  showPair(one, pair[1] ?? (one === 0 ? 1 : 0), scale);
}

function follow() {
  const has = (key) => readings(key).length > 0;
  const target = byId(readings("view")[0] ?? location.hash.slice(1));
  let view = target?.closest("section")?.id ?? (data.hasFocus ? "product" : "summary");
  if (has("product")) view = "product";
  else if ((has("first") || has("second")) && !isAlone) view = "head-to-head";

  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.classList.toggle("shown", section.id === view);
  }
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each === tab(view) ? "page" : null;
  if (view !== shownView) scrollTo(0, 0);
  if (view === "product" && shownView !== view) shownProduct = null;
  shownView = view;

  const scale = lookUp(scales.map(({ name }) => name), "aspect");
  if (view === "product") openProduct(scale < 0 ? undefined : scale);
  if (view === "head-to-head") openPair(Math.max(scale, OVERALL));
  if (view === "over-time") showPaths(Math.max(scale, OVERALL));
  if (target && target.id !== view) target.scrollIntoView();
  if (has("product") || has("first")) tab(view).href = location.hash;
}

function setUpSearch() {
  const box = byId("search").elements[0];
  const go = (event) => {
    event.preventDefault();
    const asked = box.value.trim();
    if (!asked) return;
    const matches = numbers.has(asked) ? [numbers.get(asked)] : matching(asked);
    box.value = "";
    location.hash = address({ product: matches.length === 1 ? names[matches[0]] : asked });
  };
  box.addEventListener("focus", () => byId("names").append(...names.map((name) => new Option("", name))), { once: true });
  box.addEventListener("change", (event) => numbers.has(box.value) && go(event));
  byId("search").addEventListener("submit", go);
  byId("search").hidden = false;
}

for (const each of document.querySelectorAll("nav a")) {
  each.dataset.view = each.hash.slice(1);
  each.hidden = false;
}
if (!isAlone) {
  setUpSearch();
  setUpHeadToHead();
}
if (byId("paths")) setUpPaths();
addEventListener("hashchange", follow);
follow();
