// The switches for the quiz, the projector and the dark colours. The last two are remembered.

const root = document.documentElement;

// A browser may refuse storage to a page, which then just forgets the switches.
function remembered(name) {
  try {
    return JSON.parse(localStorage.getItem(`mutator-${name}`));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`mutator-${name}`, value);
  } catch {}
}

function connectSwitch(name, byDefault, apply) {
  const box = byId(name);
  box.checked = remembered(name) ?? byDefault;
  apply(box.checked);
  box.addEventListener("input", () => {
    remember(name, box.checked);
    apply(box.checked);
    adaptToSize();
  });
}

connectSwitch("projector", false, (on) => root.classList.toggle("projector", on));
connectSwitch("dark", matchMedia("(prefers-color-scheme: dark)").matches, (on) => {
  root.dataset.theme = on ? "dark" : "light";
});

byId("quiz").addEventListener("input", ({ target }) => {
  route.quiz = target.checked;
  hideResults();
  replaceAddress(linkTo({ view: "matrix" }));
  showRoute(target);
});
