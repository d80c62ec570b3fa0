// Sorts and filters the table of properties, whose rows were written with the page.

const rankingFilters = views.properties.form?.elements; // There is none with --first-kill.
const rankingBody = document.querySelector("#ranking tbody");
const rankedRows = [...(rankingBody?.rows ?? [])].map((row, rank) => ({
  row,
  rank,
  ...JSON.parse(row.dataset.values),
  property: properties[row.querySelector("[data-property]").dataset.property],
}));

const PROPERTY_KINDS = {
  all: () => true,
  idle: ({ killed }) => !killed,
  needed: ({ unique }) => unique > 0,
  weak: ({ property }) => property.weak,
  exhaustive: ({ property }) => property.exhaustive,
  challenged: ({ property }) => property.challenge,
};

/** Names and verdicts sort upwards and numbers downwards. An order that starts with "-" is reversed. */
function comparerFor(order) {
  const key = order.replace("-", "");
  const compare =
    {
      rank: (a, b) => a.rank - b.rank,
      name: (a, b) => byName(a.property, b.property),
      verdict: (a, b) => collator.compare(a.property.verdict, b.property.verdict),
    }[key] ?? ((a, b) => b[key] - a[key]);
  return key === order ? compare : (a, b) => compare(b, a);
}

function drawRanking() {
  const { text, kind, order } = rankingFilters;
  const matches = matcher(text.value);
  const isOfKind = PROPERTY_KINDS[kind.value] ?? (({ verdict }) => verdict === kind.value);
  const chosen = rankedRows.filter((each) => isOfKind(each) && matches(each.property.id));
  fill(
    rankingBody,
    chosen.sort(comparerFor(order.value)).map(({ row }) => row),
  );
  byId("ranking-shown").textContent =
    `Showing ${figure(chosen.length)} of ${counted(rankedRows.length, "property", "properties")}.`;
  showClearButton(views.properties);
  for (const button of sortButtons) {
    const key = button.dataset.order;
    const isUpwards = ["name", "verdict"].includes(key) === (order.value === key);
    const direction = isUpwards ? "ascending" : "descending";
    button.parentElement.ariaSort = order.value.replace("-", "") === key ? direction : null;
  }
}

const sortButtons = document.querySelectorAll("#ranking [data-order]");
for (const button of sortButtons) {
  button.addEventListener("click", () => {
    const [{ order }, key] = [rankingFilters, button.dataset.order];
    order.value = order.value === key ? `-${key}` : key;
    applyFilters();
  });
}

if (rankingBody) views.properties.draw = drawRanking;
