// Read the form, flag what is doubtful, and fill in the results.
const form = document.querySelector("form"), controls = [...form.querySelectorAll("input, select")];

// NFKC turns full-width digits into plain ones. A comma could mean two things, so it is not read.
function read(control) {
  const text = control.value.normalize("NFKC").replace("−", "-").trim();
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i.test(text) ? Number(text) : NaN;
  const outside = value < Number(control.dataset.low) || value > Number(control.dataset.high);
  return { value, flag: !text ? WORDS.missing : isNaN(value) ? WORDS.unreadable : outside ? WORDS.outside : "" };
}

function shown(kind, value) {
  if (kind === "pathway") return value.toLocaleString("en", value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 });
  return value < 0.001 ? "< 0.1%" : value > 0.999 ? "> 99.9%" : (100 * value).toFixed(1) + "%";
}

function update() {
  const entries = controls.map(read), values = entries.map(entry => entry.value);
  controls.forEach((control, field) => control.nextElementSibling.textContent = control.value ? entries[field].flag : "");
  for (const [name, endpoint] of Object.entries(ENDPOINTS)) {
    const section = document.getElementById(name), served = serves(endpoint, values);
    section.hidden = "admission" in ENDPOINTS && suited(ENDPOINTS, values) !== name;
    for (const list of section.querySelectorAll("[data-model]")) {
      const figures = served ? predict(endpoint, list.dataset.model, values) : [];
      list.querySelectorAll("data").forEach((cell, i) => {
        cell.value = figures[i] ?? "";
        cell.textContent = served ? shown(endpoint.kind, figures[i]) : "–";
      });
    }
    const doubts = endpoint.fields.filter(field => served && entries[field].flag).map(field =>
      Object.assign(document.createElement("li"), {
        textContent: `${controls[field].labels[0].textContent}: ${entries[field].flag}`,
      }));
    section.querySelector("ul").replaceChildren(...doubts);
    section.querySelector(".status").textContent = !served ? WORDS.none : doubts.length ? WORDS.doubts : "";
  }
}

form.addEventListener("input", update);
form.addEventListener("reset", () => setTimeout(update));
form.addEventListener("submit", event => event.preventDefault());
update();
