"""calculator.html in a real browser. Skipped without Chromium, unless MEDBP_REQUIRE_BROWSER is set."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from medbp.evaluation.models import RIVALS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIGURES = {
    "diagnosis": {"outcome": ["risk"]},
    "amount": {name: ["prediction", "low", "high", "mean"] for name in ("admission", "outcome")},
    "survival": {
        "outcome": ["risk_23", "risk_24", "risk_25"],
        "recurrence": ["recurrence_risk_23", "recurrence_risk_24", "recurrence_risk_25"],
    },
}
ENTER = """entries => {
  for (const control of document.querySelectorAll("input, select")) {
    const text = entries[control.labels[0].textContent];
    control.value = control.options ? [...control.options].find(each => each.text === text)?.value ?? "" : text;
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return [...document.querySelectorAll("section:not([hidden]) dl")].map(list =>
    [list.closest("section").id, list.dataset.model, [...list.querySelectorAll("data")].map(cell => cell.value)]);
}"""

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("MEDBP_REQUIRE_BROWSER"), reason="needs Chromium")


@pytest.fixture(scope="module")
def phone():
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 360, "height": 700})
        tab.problems = []
        tab.on("pageerror", lambda error: tab.problems.append(error.message))
        tab.on("request", lambda sent: sent.is_navigation_request() or tab.problems.append(sent.url))
        yield tab


@pytest.mark.parametrize("kind", FIGURES)
def test_the_calculator_gives_what_predict_gives(finished, newcomers, phone, kind):
    run, shown = finished(kind), set()
    assert run.study.validations["outcome"].final["regression"].preparation.bends
    found, label = run.predict(newcomers), run.study.cohort.spec.label
    phone.goto((run.folder / "out/calculator.html").as_uri())
    for place, row in newcomers.iterrows():
        entries = {label(name): "" if pd.isna(value) else str(value) for name, value in row.items()}
        entries["age, years"] = entries["age"]
        for section, model, figures in phone.evaluate(ENTER, entries):
            expected = found.loc[place, [f"{model}_{name}" for name in FIGURES[kind][section]]].tolist()
            assert [float(each or np.nan) for each in figures] == pytest.approx(expected, abs=2e-6, nan_ok=True)
            shown.add((section, model))
    assert shown == {(section, model) for section in FIGURES[kind] for model in RIVALS}
    assert phone.problems == []
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360


def test_what_a_user_sees(finished, phone):
    run = finished("survival")
    phone.goto((run.folder / "out/calculator.html").as_uri())
    for text in ("For research only", "Simulated <i>patients</i>", "</script><b>{x}&, ng/mL", "Within 24 months"):
        expect(phone.locator("body")).to_contain_text(text)
    assert phone.locator("b, i, img").count() == 0
    assert phone.locator("dl").first.get_attribute("data-model") == run.study.findings["outcome"].recommended
    expect(phone.locator("h3").first).to_contain_text("(preferred)")

    death, age = phone.locator("#outcome"), phone.get_by_label("age, years")
    for text, said in [
        ("６５０", "age, years: outside the training range"),
        ("60", "smoker: missing"),
        ("6,5", "No prediction"),
    ]:
        age.fill(text)
        expect(death).to_contain_text(said)
    age.fill("60")
    risk = run.predict(pd.DataFrame({"age": [60]}).reindex(columns=list(run.study.cohort.inputs)))["regression_risk"]
    expect(death.locator("[data-model=regression] data").nth(1)).to_have_text(f"{risk[0]:.1%}")
    phone.get_by_role("button", name="Clear", exact=True).click()
    expect(death).to_contain_text("No prediction")
