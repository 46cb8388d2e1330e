"use strict";

// Draws the page from its data. Text only ever enters as text nodes, so a name cannot become markup, and a list draws
// only its first rows, so the size of the cluster does not slow it.

const FIRST_ROWS = 15;
const FIRST_URGENT_ROWS = 10; // They come first, and must not push the charts far out of sight.
const MORE_ROWS = 200;
const LONGEST_UNBROKEN = 32; // A longer name may wrap, so that the table fits.
const collator = new Intl.Collator("en", { numeric: true });

const percent = (number) => `${Math.round(number)}%`;
const change = (before, after) =>
  percent(before) === percent(after) ? percent(after) : `${percent(before)} → ${percent(after)}`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function button(label, onClick) {
  const element = make("button", "", label);
  element.addEventListener("click", onClick);
  return element;
}

// The domain that the names of all nodes end in, if they do. It is hidden, but is still copied and searched.
function sharedDomain({ loads, tables }) {
  const listed = tables.flatMap(({ columns, rows }) => rows.map((row) => row[columns.indexOf("Node")]));
  const names = new Set([...loads.flatMap((load) => load.nodes.map((node) => node.name)), ...listed].filter(Boolean));
  const domains = new Set([...names].map((name) => /^[^.]+(\.[a-z].*)$/.exec(name)?.[1]));
  return names.size > 1 && domains.size === 1 ? [...domains][0] : undefined;
}

function drawCell(content) {
  if (typeof content !== "string" || /\s/.test(content)) return make("td", "", content);
  if (!domain || !content.endsWith(domain)) return make("td", content.length > LONGEST_UNBROKEN ? "" : "name", content);
  const cell = make("td", "name", content.slice(0, -domain.length), make("span", "domain", domain));
  cell.title = content;
  return cell;
}

// A column is {title, key(row), draw(row)}: `key` sorts it, and is searched if it is text.
class List {
  constructor(columns, rows, firstRows = FIRST_ROWS) {
    this.firstRows = firstRows;
    this.columns = columns;
    const textOf = (row) => columns.map((column) => column.key(row)).filter((key) => typeof key === "string");
    this.entries = rows.map((row) => ({ row, text: textOf(row).join(" ").toLowerCase() }));
    this.headings = columns.map((column, i) => make("th", "", button(column.title, () => this.sortBy(i))));
    this.body = make("tbody");
    this.table = make("table", "", make("thead", "", make("tr", "", ...this.headings)), this.body);
    this.footer = make("p", "more");
    this.tally = make("span", "faint");
    this.search([]);
  }

  search(words) {
    this.words = words;
    this.matches = this.entries.filter((entry) => words.every((word) => entry.text.includes(word)));
    this.tally.textContent = this.matches.length;
    this.table.hidden = this.matches.length === 0;
    this.body.replaceChildren();
    this.showMore(this.firstRows);
  }

  sortBy(index) {
    const sign = this.headings[index].ariaSort === "ascending" ? -1 : 1;
    for (const heading of this.headings) heading.ariaSort = null;
    this.headings[index].ariaSort = sign > 0 ? "ascending" : "descending";
    const { key } = this.columns[index];
    const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    this.entries.sort((a, b) => sign * compare(key(a.row), key(b.row)));
    this.search(this.words);
  }

  showMore(rows) {
    const start = this.body.rows.length;
    for (const { row } of this.matches.slice(start, start + rows)) {
      const cells = this.columns.map((column) => drawCell((column.draw ?? column.key)(row)));
      this.body.append(make("tr", "", ...cells));
    }
    const hidden = this.matches.length - this.body.rows.length;
    this.footer.textContent = this.matches.length === 0 ? "Nothing here matches." : "";
    if (hidden === 0) return;
    this.footer.append(
      `${this.body.rows.length} of ${this.matches.length} shown`,
      button(`Show ${Math.min(hidden, MORE_ROWS)} more`, () => this.showMore(MORE_ROWS)),
    );
  }
}

function legend(entries) {
  return make("p", "legend", ...entries.map(([style, label]) => make("span", "", make("i", style), label)));
}

// `marks` are [style, percent] pairs.
function bar(before, after, marks = []) {
  const piece = (style, from, to) => {
    const element = make("i", style);
    element.style.left = `${Math.min(from, 100)}%`;
    if (to !== undefined) element.style.width = `${Math.min(to, 100) - Math.min(from, 100)}%`;
    return element;
  };
  const [least, most] = [Math.min(before, after), Math.max(before, after)];
  const moved = piece(after > before ? "arrives" : "leaves", least, most);
  return make("div", "bar", piece("stays", 0, least), moved, ...marks.map(([style, at]) => piece(style, at)));
}

const marksOf = (load, resource) =>
  ["lower", "upper"].filter((bound) => load[bound].length > 0).map((bound) => [bound, load[bound][resource]]);

// Every node's load as one step, fullest first, so that the shape of the whole fleet shows at any size.
function chart(load, resource, changes) {
  const sorted = (when) => load.nodes.map((node) => node[when][resource]).sort((a, b) => b - a);
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", `0 0 ${load.nodes.length} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("role", "img");
  svg.ariaLabel = `${load.resources[resource]} of each node${changes ? ", before and after" : ""}`;
  for (const when of changes ? ["before", "after"] : ["before"]) {
    const steps = sorted(when).map((value) => `${100 - Math.min(value, 100)}h1`).join("V");
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", when);
    path.setAttribute("d", when === "before" ? `M0,100V${steps}V100Z` : `M0,${steps}`);
  }
  const marks = marksOf(load, resource);
  const grid = [0, 50, 100].filter((at) => marks.every((mark) => Math.abs(mark[1] - at) > 9)).map((at) => ["", at]);
  const rules = [...grid, ...marks].map(([style, at]) => {
    const rule = make("div", `rule ${style}`, make("span", "", percent(at)));
    rule.style.top = `${100 - at}%`;
    return rule;
  });
  return make("div", "", make("h3", "", load.resources[resource]), make("div", "plot", ...rules, svg));
}

function textColumn(title, key, rows, draw) {
  return rows.some(key) ? [{ title, key, draw }] : [];
}

const CHART_LEGEND = [["before", "before"], ["after", "after; nodes are in order of load"]];
const BAR_LEGEND = [["stays", "stays"], ["arrives", "arrives"], ["leaves", "leaves"]];

function loadSection(load) {
  const changes = load.nodes.some(({ before, after }) => before.some((value, i) => value !== after[i]));
  const gaugeColumn = (title, i) => ({
    title,
    key: (node) => node.after[i],
    draw: ({ before, after }) =>
      make("div", "gauge", bar(before[i], after[i], marksOf(load, i)), make("span", "", change(before[i], after[i]))),
  });
  const columns = [
    { title: "Node", key: (node) => node.name },
    ...textColumn("Pool", (node) => node.pool, load.nodes),
    ...textColumn("Zone", (node) => node.zone, load.nodes),
    ...load.resources.map(gaugeColumn),
    ...textColumn("State", (node) => node.state, load.nodes, (node) => make("span", node.tone, node.state)),
    ...textColumn("Why", (node) => node.note, load.nodes, (node) => make("span", "faint", node.note)),
  ];
  const bounds = marksOf(load, 0).map(([bound]) => [bound, bound === "lower" ? "underutilized below" : "target"]);
  return {
    ...load,
    list: new List(columns, load.nodes),
    above: [
      make("div", "charts", ...load.resources.map((_, i) => chart(load, i, changes))),
      legend(changes ? CHART_LEGEND : [["before", "each step is a node, the fullest first"]]),
    ],
    below: [legend([...(changes ? BAR_LEGEND : []), ...bounds])],
  };
}

function tableSection(table) {
  const draw = (cell) => (/^(stowage|kubectl) /.test(cell) ? make("code", "", cell) : cell); // A command stays whole.
  const columns = table.columns.flatMap((title, i) =>
    textColumn(title, (row) => row[i], table.rows, (row) => draw(row[i])),
  );
  return { ...table, list: new List(columns, table.rows, table.urgent ? FIRST_URGENT_ROWS : FIRST_ROWS) };
}

function gpuSection(nodes) {
  const changes = nodes.some((node) => node.cards.some((card) => card.before !== card.after));
  const drawCard = ({ index, before, after, healthy }) => {
    const use = healthy ? make("span", "", change(before, after)) : make("span", "bad", "unhealthy");
    return make("div", "gpu", make("p", "", make("span", "faint", `#${index}`), use), bar(before, after));
  };
  const cardsColumn = {
    title: "Cards",
    key: (node) => node.cards.reduce((sum, card) => sum + card.after, 0) / node.cards.length,
    draw: (node) => make("div", "cards", ...node.cards.map(drawCard)),
  };
  return {
    title: "GPU cards",
    about: `The share of each card that is given out${changes ? ", before and after" : ""}.`,
    list: new List([{ title: "Node", key: (node) => node.name }, cardsColumn], nodes),
    below: changes ? [legend(BAR_LEGEND)] : [],
  };
}

function drawSection({ title, about, list, above = [], below = [] }, number) {
  const section = make("section", "", make("h2", "", title), make("p", "faint", about), ...above);
  section.append(make("div", "list", list.table), list.footer, ...below);
  section.id = `section-${number}`;
  const link = make("a", "", title, list.tally);
  link.href = `#${section.id}`;
  document.querySelector("main").append(section);
  document.querySelector("#links").append(link);
}

function drawPage(page) {
  document.title = `${page.kind}: ${page.headline}`;
  document.querySelector("#kind").textContent = `Stowage · ${page.kind}`;
  document.querySelector("#headline").textContent = page.headline;
  document.querySelector("#context").textContent = page.context;
  document.querySelector("#question").textContent = page.question;
  for (const { label, value, tone } of page.figures) {
    document.querySelector("#figures").append(make("div", "figure", make("p", "faint", label), make("b", tone, value)));
  }
  const tables = (urgent) => page.tables.filter((table) => table.urgent === urgent).map(tableSection);
  const sections = [...tables(true), ...page.loads.map(loadSection), ...tables(false)];
  if (page.gpus.length > 0) sections.push(gpuSection(page.gpus));
  sections.forEach(drawSection);
  document.querySelector("#search").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
    document.body.classList.toggle("searching", words.length > 0);
    for (const { list } of sections) list.search(words);
  });
}

const answer = JSON.parse(document.querySelector("#data").textContent);
const domain = sharedDomain(answer);
drawPage(answer);
