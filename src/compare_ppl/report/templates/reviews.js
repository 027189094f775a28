// The view of the reviews themselves. reviews.py describes their columns.

const REVIEWS_AT_A_TIME = 40;
const ACCENTED = Array.from({ length: 0x190 }, (_, place) => String.fromCharCode(0xc0 + place));
const HYPHEN = "[-‐‑–]";

/** A pattern for each word of a search. Case, accents and hyphens do not count. */
function patternsOf(search) {
  const letter = (one) => {
    if (/[a-z]/.test(one)) return `[${one}${ACCENTED.filter((other) => other.normalize("NFD")[0] === one).join("")}]`;
    return one.replace(/[\^$\\.*+?()[\]{}|/]/, "\\$&");
  };
  const bare = (word) => [...word].map((one) => (ACCENTED.includes(one) ? one.normalize("NFD")[0] : one));
  const piece = (word) => bare(word).map(letter).join(`${HYPHEN}?`);
  const words = search.slice(0, 200).normalize().toLowerCase().split(/\s+/).map((word) => word.split(new RegExp(HYPHEN)).filter(Boolean).map(piece).join(`(?:${HYPHEN}|\\s)?`));
  return words.filter(Boolean).map((word) => new RegExp(word, "iu"));
}

/** The reviews that the page holds, and those of them that pass the filters of an address. */
class Shelf {
  constructor(columns) {
    Object.assign(this, columns);
    let clauses = 0;
    this.firstClause = [0, ...this.marks.clauses.map((count) => (clauses += count))];
    this.newestFirst = [...this.text.keys()].sort((a, b) => (this.date[a] < this.date[b]) - (this.date[a] > this.date[b]));
    const hasManyLevels = new Set(this.stars).size > 21;
    this.level = this.stars.map((value) => (hasManyLevels && value ? String(Math.round(value)) : value));
    this.choices = {
      product: [...new Set([...this.names, ...names])].sort(collator.compare),
      aspect: data.hasOpinions ? scales.map(({ name }) => name) : [],
      side: data.hasOpinions ? SIDES : [],
      point: data.points.toSorted(collator.compare),
      stars: [...new Set(this.level)].filter(Boolean).sort((a, b) => a - b),
      segment: [...new Set(this.segment)].sort(collator.compare),
    };
  }

  clausesOf(review) {
    const first = this.firstClause[review];
    return Array.from({ length: this.marks.clauses[review] }, (_, place) => first + place);
  }

  /** Take the filters, by name. `wanted` then says which clauses to mark. */
  filter(filters) {
    const { product, rivals_of, aspect, side, stars, segment, outside, from, to, row, search = "" } = filters;
    const [point, scale] = [data.points.indexOf(filters.point), scales.findIndex(({ name }) => name === aspect)];
    const { marks } = this;
    const [own, excluded] = [product, rivals_of].map((name) => this.names.indexOf(name));
    const [sides, digits] = [this.sides[Math.max(scale, OVERALL)], { praise: "2", complaint: "0" }[side] ?? "02"];
    const fitsPoint = (!side || data.pointSides[point] === side) && (scale <= OVERALL || data.pointScales[point] === scale);
    this.patterns = patternsOf(search);
    this.wanted = (clause) => {
      if (point >= 0) return marks.point[clause] === point;
      return (scale <= OVERALL || marks.about[scale - 1][clause] === "1") && (!side || (marks.praises[clause] === "1") === (side === "praise"));
    };
    if (search && !aspect && !side && point < 0) this.wanted = () => false;
    const tests = [
      product && ((review) => this.product[review] === own),
      rivals_of && ((review) => this.product[review] !== excluded),
      point >= 0 ? (review) => fitsPoint && this.clausesOf(review).some(this.wanted) : (aspect || side) && ((review) => digits.includes(sides[review])),
      stars && ((review) => this.level[review] === stars),
      segment && ((review) => this.segment[review] === segment),
      outside && ((review) => this.segment[review] !== outside),
      from && ((review) => this.date[review] >= from),
      to && ((review) => this.date[review] && this.date[review] <= to),
      row && ((review) => this.row[review] === row),
      ...this.patterns.map((pattern) => (review) => pattern.test(this.text[review])),
    ];
    return tests.filter(Boolean).reduce((reviews, test) => reviews.filter(test), this.newestFirst);
  }

  /** A review's text in pieces, each with the side of its clause if that is to be marked. */
  pieces(review) {
    const letters = [...this.text[review]]; // positions count characters, as Python does
    const found = [];
    let [done, end] = [0, 0];
    for (const clause of this.clausesOf(review)) {
      const start = end + this.marks.gap[clause];
      end = start + this.marks.length[clause];
      if (!this.wanted(clause)) continue;
      found.push([letters.slice(done, start).join("")], [letters.slice(start, end).join(""), this.marks.praises[clause] === "1" ? "praise" : "complaint"]);
      done = end;
    }
    return [...found, [letters.slice(done).join("")]];
  }

  item(review) {
    const any = this.patterns.length && new RegExp(`(${this.patterns.map(({ source }) => source).join("|")})`, "iu");
    const searched = (text) => (any ? text.split(any).map((part, place) => (place % 2 ? element("b.found", part) : part)) : text);
    const text = this.pieces(review).map(([piece, side]) => (side ? element(`mark.${side}`, searched(piece)) : searched(piece)));
    const source = dotted([this.stars[review] && element("b", `${this.stars[review]} ★`), productLink(this.names[this.product[review]]), this.date[review], this.segment?.[review], `row\u00a0${this.row[review]}`]);
    return element("li", element("p.note", source), having(element("blockquote", this.text[review] ? text : element("small", "No text")), { dir: "auto" }));
  }

  /** A table that a spreadsheet opens safely: no cell starts as a formula does. */
  csv(reviews) {
    const cell = (text) => `"${text.replace(/^(?=[\t\r]|\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
    const marked = (review) => this.pieces(review).flatMap(([piece, side]) => (side ? piece : [])).join(" | ");
    const rows = reviews.map((review) => [this.row[review], this.names[this.product[review]], this.stars[review], this.date[review], marked(review), this.text[review]]);
    return `\ufeff${[["row", "product", "stars", "date", "marked", "text"], ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
  }
}

let shelved;
const shelf = () => (shelved ??= texts().then(({ reviews }) => setUpReviews(new Shelf(reviews))));

function setUpReviews(held) {
  const form = byId("filters");
  for (const [key, choices] of Object.entries(held.choices)) {
    for (const choice of choices) form.elements[key].append(new Option(short(choice), choice));
    form.elements[key].parentNode.hidden = choices.length < 2;
  }
  const chosen = () => address({ view: "reviews", ...Object.fromEntries(new FormData(form)) });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target.name === "product") form.elements.rivals_of.value = "";
    if (target.name === "segment") form.elements.outside.value = "";
    form.elements.row.value = "";
    if (target.name === "search") location.replace(chosen());
    else location.hash = chosen();
  });
  form.hidden = false;
  return held;
}

/** List the reviews that pass the filters. `total` is their number in the whole file, if known. */
function showReviews(held, filters, total) {
  const found = held.filter(filters);
  for (const control of byId("filters").elements) {
    if (control.name && control.value !== (filters[control.name] ?? "")) control.value = filters[control.name] ?? "";
  }
  const number = counted(Math.max(total || 0, found.length), "review");
  const part = !data.isSampled ? "" : total > found.length ? `; this page's sample has ${whole(found.length)} of them` : total ? "" : " in this page's sample";
  const unseen = [filters.rivals_of && ` of the rivals of ${short(filters.rivals_of)}`, filters.outside && ` outside ${short(filters.outside)}`, filters.row && ` in row ${short(filters.row)}`];
  fill(byId("found"), element("b", number), unseen, part, Object.values(filters).some(Boolean) && [" ", link("#view=reviews", element("small", "Show all"))]);
  const [list, more, download] = [fill(byId("review-list")), byId("more-reviews"), byId("download")];
  more.onclick = () => {
    list.append(...found.slice(list.children.length, list.children.length + REVIEWS_AT_A_TIME).map((review) => held.item(review)));
    Object.assign(more, { hidden: list.children.length === found.length, textContent: `Show more of the other ${whole(found.length - list.children.length)}` });
  };
  more.onclick();
  download.hidden = !found.length;
  download.onclick = () => {
    const href = URL.createObjectURL(new Blob([held.csv(found)], { type: "text/csv" }));
    having(element("a"), { href, download: "reviews.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
}
