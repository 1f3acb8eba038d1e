// A double click must not submit twice: the browser would discard the first response, and with it
// the only copy of a new key.
const doubleClickMillis = 2000;
for (const form of document.forms) {
  let submittedAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - submittedAt < doubleClickMillis) event.preventDefault();
    else submittedAt = event.timeStamp;
  });
}
