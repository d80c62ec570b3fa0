"""A person at the report, who uses only the mouse or only the keyboard."""

import json
import time

# Runs `body` with `node`, the first shown element that matches the selector and holds the text.
_WITH_NODE = """(() => {{
  const all = [...document.querySelectorAll({selector})].filter(
    (node) => node.checkVisibility() && node.textContent.includes({text}));
  const [node] = all;
  return {body};
}})()"""

# A point of the element at which a click reaches it, after scrolling to it if need be.
_CLICKABLE_POINT = """(() => {
  const point = () => {
    const box = node.getClientRects()[0];
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2].map(Math.round);
    return node.contains(document.elementFromPoint(x, y)) ? [x, y] : null;
  };
  return point() ?? (node.scrollIntoView({block: "center", inline: "nearest"}), point());
})()"""

# The key that takes the focus towards the element, or null once it is there.
_KEY_TOWARDS = """node === document.activeElement ? null
  : document.activeElement.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING
    ? "Tab" : "Shift+Tab" """


class Reader:
    def __init__(self, driver, *, by_mouse):
        self.driver, self.by_mouse = driver, by_mouse

    def ask(self, selector, body, text=""):
        arguments = {"selector": json.dumps(selector), "text": json.dumps(text), "body": body}
        return self.driver.run(_WITH_NODE.format(**arguments))

    def texts(self, selector):
        return self.ask(selector, "all.map((node) => node.innerText.trim())")

    def text(self, selector):
        (only,) = self.texts(selector)
        return " ".join(only.split())

    def position(self, selector, text=""):
        box = self.ask(selector, "node.getBoundingClientRect().toJSON()", text)
        return [round(box[side]) for side in ("left", "top")]

    def has_focus(self, selector):
        return self.driver.run(f"document.activeElement.matches({json.dumps(selector)})")

    def sees_whole(self, selector):
        """Whether there are such elements, and each lies on the screen with nothing over it."""
        return self.ask(
            selector,
            """all.length > 0 && all.every((node) => {
              const {left, right, top, bottom} = node.getBoundingClientRect();
              const y = (top + bottom) / 2;
              const shows = (x) => node.contains(document.elementFromPoint(x, y));
              return shows(left + 2) && shows(right - 2);
            })""",
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.05)

    def press(self, *keys):
        for key in keys:
            self.driver.press(key)

    def use(self, selector, text="", *, times=1):
        """Follow a link, or press a button or a switch."""
        if not self.by_mouse:
            self._tab_to(selector, text)
            return self.press("Space" if self.has_focus("input") else "Enter")
        point = self.ask(selector, _CLICKABLE_POINT, text)
        assert point, f"Something covers {selector} {text}"
        self.driver.click(*point, times)

    def type_in(self, selector, text):
        """Replace what a text box holds."""
        self._enter(selector)
        self.press("Control+a", "Backspace", *text)

    def paste_in(self, selector):
        """What the clipboard holds, found out by pasting it into a text box."""
        self._enter(selector)
        self.press("Control+a", "Control+v")
        pasted = self.ask(selector, "node.value")
        self.press("Control+a", "Backspace")
        return pasted

    def choose(self, selector, label):
        """Choose from a list. No driver can click in the open list, so keys do that part."""
        labels = self.ask(selector, "[...node.options].map((option) => option.text)")
        wanted = next(at for at, each in enumerate(labels) if each.startswith(label))
        if self.by_mouse:
            assert self.ask(selector, _CLICKABLE_POINT)
            self.ask(selector, "node.focus()")
        else:
            self._tab_to(selector)
        steps = wanted - self.ask(selector, "node.selectedIndex")
        self.press(*["ArrowDown" if steps > 0 else "ArrowUp"] * abs(steps))

    def open_cell(self, row, column, *, times=1):
        """Row -2 has the headings and row -1 the totals. Column -1 has the properties' names."""
        if self.by_mouse:
            return self.use(f"#cell_{row}_{column} a", times=times)
        self._tab_to("#grid")
        self.press("Control+Home", *["ArrowDown" if row > 0 else "ArrowUp"] * abs(row))
        self.press(*["ArrowRight" if column > 0 else "ArrowLeft"] * abs(column), "Enter")

    def close_details(self):
        self.use("#panel .close") if self.by_mouse else self.press("Escape")
        assert not self.texts("#panel")

    def go_back(self):
        self.driver.run(
            "new Promise((done) => {"
            " addEventListener('popstate', () => setTimeout(done, 50)); history.back(); })"
        )

    def _enter(self, selector):
        self.use(selector) if self.by_mouse else self._tab_to(selector)

    def _tab_to(self, selector, text=""):
        for _ in range(150):
            if not (key := self.ask(selector, _KEY_TOWARDS, text)):
                return
            self.press(key)
        raise AssertionError(f"Tab does not reach {selector} {text}")
