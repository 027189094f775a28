// The address holds the view, so a link, a reload and Back all work. Controls only change it.

const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}\s]/gu, "");
const tab = (view) => document.querySelector(`nav a[data-view="${view}"]`);
const reportTitle = document.title;
let shownView = null;

/** The ways to read a field of the address. In one typed by hand, "+" may be a space or a plus. */
function readings(key) {
  const field = location.hash.slice(1).split("&").find((part) => part.startsWith(`${key}=`));
  if (field === undefined || field === `${key}=`) return [];
  return [field.replaceAll("+", "%2B"), field].map((text) => new URLSearchParams(text).get(key));
}

/** The places in `known` of what was asked: the name itself, or else all that hold its words. */
function matching(known, asked) {
  if (known.includes(asked[0])) return [known.indexOf(asked[0])];
  const keys = known.map(folded);
  const same = keys.findIndex((key) => asked.map(folded).includes(key));
  return same >= 0 ? [same] : [...keys.keys()].filter((place) => asked.at(-1).split(/\s+/).every((word) => keys[place].includes(folded(word))));
}

/** The place in `known` of what a field names. One that is not there is reported, and left out. */
function lookUp(known, key, kind = key) {
  const asked = readings(key);
  if (!asked.length) return undefined;
  const matches = matching(known, asked);
  if (matches.length === 1) return matches[0];
  byId("unknown").append(`This page has no ${kind} “${short(asked[0])}”, so that part of the link is left out. `);
}

const askedScale = () => lookUp(scales.map(({ name }) => name), "aspect");

// Each opens a view, and gives the words for the browser's tab if the view's name is not enough.
const openers = {
  product() {
    const [asked, scale] = [readings("product"), askedScale()];
    const matches = asked.length ? matching(names, asked) : [0];
    if (matches.length !== 1) return showMatches(asked[0], matches, scale);
    showProduct(matches[0], scale);
    return `${short(names[matches[0]])}${scale ? ` ${onScale(scale)}` : ""}`;
  },
  "head-to-head"() {
    const [first, second] = ["first", "second"].map((key) => lookUp(names.slice(0, views.length), key, "comparison for"));
    const one = first ?? (second === 0 ? 1 : 0);
    const other = second ?? (one === 0 ? 1 : 0);
    showPair(one, other, askedScale() ?? OVERALL);
    return `${short(names[one])} against ${short(names[other])}`;
  },
  "over-time": () => showPaths(askedScale(), SIDES[lookUp(SIDES, "side")]),
  rankings: () => void document.querySelector(`#rankings [data-scale="${askedScale()}"]`)?.scrollIntoView(),
  reviews() {
    const asked = location.hash;
    shelf().then((held) => {
      if (location.hash !== asked) return;
      const filters = Object.fromEntries(["from", "to", "row", "search"].map((key) => [key, readings(key).at(-1)]));
      for (const [key, known] of Object.entries({ ...held.choices, rivals_of: held.choices.product, outside: held.choices.segment })) filters[key] = known[lookUp(known, key, { rivals_of: "product", outside: "segment" }[key])];
      showReviews(held, filters, data.isSampled && Number(readings("of")[0]));
    });
    fill(byId("found"), "Opening the reviews…");
  },
};

function follow() {
  const has = (key) => readings(key).length > 0;
  const [named] = readings("view");
  const target = byId(named ?? location.hash.slice(1));
  let view = target?.closest("section")?.id;
  view ??= has("product") ? "product" : (has("first") || has("second")) && !isAlone ? "head-to-head" : data.hasFocus ? "product" : "summary";
  fill(byId("unknown"), named !== undefined && !target && `This page has no view “${short(named)}”. `);

  for (const section of document.querySelectorAll("section")) section.classList.toggle("shown", section.id === view);
  for (const each of document.querySelectorAll("nav a")) each.ariaCurrent = each === tab(view) ? "page" : null;
  if (view !== shownView) {
    scrollTo(0, 0);
    shownProduct = null;
  }
  shownView = view;
  const words = openers[view]?.();
  document.title = `${typeof words === "string" ? words : tab(view).textContent} · ${reportTitle}`;
  if (target && target.id !== view) target.scrollIntoView();
  if (["product", "head-to-head"].includes(view) && location.hash.includes("=")) tab(view).href = location.hash;
}

function setUpSearch() {
  const box = byId("search").elements[0];
  const go = (event) => {
    event.preventDefault();
    const asked = box.value.trim();
    if (!asked) return;
    const matches = matching(names, [asked]);
    box.value = "";
    location.hash = address({ product: matches.length === 1 ? names[matches[0]] : asked });
  };
  box.addEventListener("focus", () => byId("names").append(...names.map((name) => new Option("", name))), { once: true });
  box.addEventListener("change", (event) => names.includes(box.value) && go(event));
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
addEventListener("hashchange", follow);
follow();
