// Tables that search, sort, page, and fold similar sets.

function showTable(holder, table, tiers, panels) {
  const { cells, kinds, under } = table;
  const all = cells[0].map((_, row) => row);
  const similar = all.map(() => 0);
  under?.forEach((parent, row) => parent >= 0 && parent !== row && similar[parent]++);
  const state = { query: "", column: null, falling: false, first: 0, folded: similar.some(Boolean) };
  const words = cells.filter((_, column) => kinds[column] === "text");
  const matches = (row) =>
    words.some((column) => column[row].toLowerCase().includes(state.query)) ||
    (table.ids?.[row] ?? panels.geneId(table.genes?.[row])).toLowerCase().includes(state.query);

  function chosen() {
    const rows = all.filter((row) => (state.query ? matches(row) : !state.folded || under[row] === row || under[row] < 0));
    if (state.column === null) return rows;
    const values = cells[state.column];
    const order = kinds[state.column] === "text" ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    return rows.sort((a, b) => (values[a] === null) - (values[b] === null) || (state.falling ? -1 : 1) * order(values[a], values[b]));
  }

  function cell(row, column) {
    const [kind, value] = [kinds[column], cells[column][row]];
    let content = kind === "tier" ? html("span", { class: `tier-${value}` }, tiers[value] ?? "–") : formatted(kind, value);
    if (column === 0 && table.genes?.[row] >= 0) content = opener(content, () => panels.gene(table.genes[row]));
    if (column === 0 && table.opens === "set") content = opener(content, () => panels.set(row));
    const more = column === 0 && state.folded && similar[row] > 0 && html("small", {}, ` +${similar[row]} similar`);
    return html("td", { class: kind === "text" && value.length > 14 ? (value.length > 30 ? "long" : "short") : kind }, content, more);
  }

  const change = (changes) => {
    Object.assign(state, { first: 0 }, changes);
    draw();
  };
  const headings = table.headings.map((heading, column) => {
    const sort = () => change({ column, falling: state.column === column && !state.falling });
    return html("th", { scope: "col", class: kinds[column] }, html("button", { type: "button", onclick: sort }, heading));
  });
  const body = html("tbody");
  const status = html("span", { class: "status", "aria-live": "polite" });
  const turn = (text, step) =>
    html("button", { type: "button", class: "plain", onclick: () => change({ first: state.first + step }) }, text);
  const [back, on] = [turn("Previous", -table.page), turn("Next", table.page)];

  function draw() {
    const rows = chosen();
    const page = rows.slice(state.first, state.first + table.page);
    body.replaceChildren(...page.map((row) => html("tr", {}, kinds.map((_, column) => cell(row, column)))));
    status.textContent = rows.length ? `${state.first + 1}–${state.first + page.length} of ${formatted("count", rows.length)}` : "No match";
    [back.disabled, on.disabled] = [state.first === 0, state.first + table.page >= rows.length];
    headings.forEach((heading, column) =>
      heading.setAttribute("aria-sort", column !== state.column ? "none" : state.falling ? "descending" : "ascending"));
  }

  const title = holder.querySelector("h3").textContent;
  const search = html("input", { type: "search", placeholder: "Search", "aria-label": `Search: ${title}`,
    oninput: (event) => change({ query: event.target.value.trim().toLowerCase() }) });
  const fold = state.folded && html("label", {},
    html("input", { type: "checkbox", checked: "", onchange: (event) => change({ folded: event.target.checked }) }), " Fold similar");
  if (all.length > table.page || state.folded) holder.append(html("div", { class: "controls" }, search, back, on, status, fold));
  holder.append(html("div", { class: "scroll" }, html("table", { "aria-label": title }, html("thead", {}, html("tr", {}, headings)), body)));
  draw();
}
