// Matching what is typed into a filter.

const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;
const CAMEL_HUMP = /^(\p{Ll}\p{Lu}|\p{L}\p{N})$/u;

/** Whether a word of the text starts here: "turn" does in "next_turn", and not in "return". */
function startsWord(text, at) {
  const [before, here] = [text[at - 1] ?? " ", text[at] ?? " "];
  const joined = LETTER_OR_DIGIT.test(before) && LETTER_OR_DIGIT.test(here);
  return !joined || CAMEL_HUMP.test(before + here) || hasNoCase(here);
}

// Scripts without capitals, such as Chinese, often have nothing between words either.
const hasNoCase = (character) => /\p{Lo}/u.test(character);

/** Returns a function that tells whether each typed word starts a word of a text. */
function matcher(typed) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = words.length ? text.toLowerCase() : "";
    return words.every((word) => {
      let at = lower.indexOf(word);
      while (at >= 0 && !startsWord(text, at)) at = lower.indexOf(word, at + 1);
      return at >= 0;
    });
  };
}
