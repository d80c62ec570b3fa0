// The work list: the survivors by file and function, each with its evidence and its commands.

const CARDS_AT_A_TIME = 60;

const workFilters = views.survivors.form.elements;
const workList = byId("work-list");
const moreCards = byId("more-cards");

// Functions that each build a heading or a card, for those that are not yet on the page.
let unbuilt = [];

const WORK_KINDS = {
  all: (mutant) => mutant.survives,
  unscored: (mutant) => ["accepted", "error", "broke_import"].includes(mutant.status),
};

function chosenWork() {
  const { file, function: name, why, text } = workFilters;
  const matches = matcher(text.value);
  return mutants
    .filter(WORK_KINDS[why.value] ?? ((mutant) => mutant.survives && mutant.why === why.value))
    .filter((mutant) => !file.value || mutant.file === file.value)
    .filter((mutant) => !name.value || functionName(mutant) === name.value)
    .filter(
      (mutant) => !text.value || matches(`${wordsOf(mutant)} ${changedLines(mutant).join(" ")}`),
    )
    .sort(byPlace);
}

/** The mutants in groups, in the order of the source or with the largest group first. */
function workGroups(chosen, keyOf) {
  const groups = [...groupBy(chosen, keyOf).values()];
  return workFilters.order.value === "line" ? groups : groups.sort((a, b) => b.length - a.length);
}

function workParts(chosen) {
  return workGroups(chosen, (mutant) => mutant.file).flatMap((inFile) => [
    () =>
      element(
        "h3",
        { class: "file" },
        element("span", { class: "name" }, inFile[0].file),
        workCount(inFile),
      ),
    ...workGroups(inFile, (mutant) => mutant.function).flatMap((group) => [
      () => functionHeading(group),
      ...group.map((mutant) => () => card(mutant)),
    ]),
  ]);
}

const workCount = (group) => note(counted(group.length, group[0].survives ? "survivor" : "mutant"));

function functionHeading(group) {
  const all = element("code", { class: "unseen" }, command("retest", group));
  const retest = group.length > 1 && group[0].survives;
  return element(
    "div",
    { class: "function" },
    element("h4", {}, element("span", { class: "name" }, functionName(group[0])), workCount(group)),
    retest &&
      note("retest all of them ", all, copyButton(all, "Copy mutator retest for all of them")),
  );
}

function card(mutant) {
  return element(
    "article",
    { class: "card" },
    element(
      "h5",
      {},
      element(
        "a",
        { class: "name", href: linkTo({ mutant }), "data-mutant": mutant.index },
        mutant.name,
      ),
      element("a", { class: "place", href: sourceLink(mutant) }, `${mutant.file}:${mutant.line}`),
    ),
    element("div", {}, aboutView(mutant), diffView(mutant)),
    element("div", {}, explanationView(mutant), mutant.survives && survivorCommands(mutant)),
  );
}

function drawWork() {
  const chosen = chosenWork();
  const isUnscored = workFilters.why.value === "unscored";
  const total = mutants.filter(WORK_KINDS[isUnscored ? "unscored" : "all"]).length;
  const of = counted(
    total,
    ...(isUnscored ? ["mutant outside the score", "mutants outside the score"] : ["survivor"]),
  );
  byId("work-shown").textContent = total ? `Showing ${figure(chosen.length)} of ${of}.` : "";
  showClearButton(views.survivors);
  unbuilt = workParts(chosen);
  const nothing = total ? "Nothing matches these filters." : "No mutant that was judged survived.";
  fill(workList, !chosen.length && element("p", { class: "nothing" }, nothing));
  buildCards(CARDS_AT_A_TIME);
}

function buildCards(count) {
  const built = unbuilt.splice(0, count).map((build) => build());
  for (const node of built) workList.append(node);
  moreCards.hidden = !unbuilt.length;
  return built;
}

moreCards.addEventListener("click", () => {
  buildCards(CARDS_AT_A_TIME)
    .map((node) => node.querySelector("a, button"))
    .find(Boolean)
    ?.focus();
});
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && buildCards(CARDS_AT_A_TIME), {
  root: views.survivors.section,
  rootMargin: "100%",
}).observe(moreCards);

// The overview shows one survivor to start with.
const firstJob = byId("first-job");
if (firstJob) views.overview.draw = () => fill(firstJob, card(mutants[firstJob.dataset.index]));

Object.assign(views.survivors, {
  draw: drawWork,
  print() {
    buildCards(Infinity);
  },
});
