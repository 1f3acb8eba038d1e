/**
 * Copies the text of snippet, or selects it where the browser denies clipboard access.
 * @param {Element} snippet
 * @returns {Promise<string>} the outcome, as the button's text
 */
async function copySnippet(snippet) {
  try {
    await navigator.clipboard.writeText(snippet.textContent ?? "");
    return "Copied";
  } catch {
    getSelection()?.selectAllChildren(snippet);
    return "Selected";
  }
}

for (const snippet of document.querySelectorAll("pre[data-copy]")) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", ariaLive: "polite" });
  /** @param {string} text */
  const setText = (text) => Object.assign(button, { textContent: text, ariaLabel: `${text} ${snippet.getAttribute("data-copy")}` });
  setText("Copy");
  button.addEventListener("click", async () => {
    setText(await copySnippet(snippet));
    setTimeout(setText, 2000, "Copy");
  });
  snippet.after(button);
}
