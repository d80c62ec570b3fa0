// Commands to copy. Each id was quoted for a shell when the page was written, as its `word`.

/** A `mutator` command on these mutants and properties. */
function command(name, subjects, options = []) {
  const words = subjects.map(({ word }) => word);
  const endOfOptions = subjects.some(({ key }) => key.startsWith("-")) ? ["--"] : [];
  return ["mutator", name, ...options, ...endOfOptions, ...words].join(" ");
}

/** What a maintainer can do about a survivor. */
const survivorCommands = (mutant) =>
  element(
    "div",
    { class: "commands" },
    commandLine(command("explain", [mutant]), "Find out why it survived"),
    commandLine(command("retest", [mutant]), "Judge it again, once you have written a test"),
    commandLine(
      command("accept", [mutant], ["--reason", "'WHY IT IS EQUIVALENT'"]),
      "Record that no test could tell it from the original",
    ),
  );

function commandLine(text, purpose) {
  const code = element("code", {}, text);
  const label = `Copy ${text.split(" ", 2).join(" ")}`;
  return element("div", { class: "command", title: purpose }, code, copyButton(code, label));
}

/** A button that copies an element's text. Without a clipboard, it leaves the text selected. */
function copyButton(source, label) {
  async function onclick({ currentTarget: button }) {
    let isCopied = true;
    try {
      await navigator.clipboard.writeText(source.textContent);
    } catch {
      // A page that is served without HTTPS has only the older way.
      getSelection().selectAllChildren(source);
      isCopied = document.execCommand("copy");
    }
    button.textContent = isCopied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  }
  return element(
    "button",
    { class: "copy", "aria-label": label, "aria-live": "polite", onclick },
    "Copy",
  );
}

/** Code that is meant to be pasted into a file. */
function copyable(text, label) {
  const pre = element("pre", {}, text);
  return element("div", { class: "copyable" }, pre, copyButton(pre, label));
}
