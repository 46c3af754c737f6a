"""The Chinese catalogue against the source, and whole reports in Chinese."""

import ast
import base64
import html
import re
import shutil
from pathlib import Path
from string import Formatter

import docx
import numpy as np
import pandas as pd
import pytest

from medbp import InputError, Replication
from medbp.cohort import load_cohort
from medbp.cohort.describe import describe
from medbp.language import LOCALES, speaking, translations
from medbp.locales.update import messages
from medbp.metrics.intervals import Interval
from medbp.report.blocks import ESTIMATE

ZH = translations("zh")
ENGLISH = re.compile(r"(?!medbp )\b[A-Za-z]{2,},? [a-z]{2,}", re.ASCII)
SHARED = """
language = "zh"
table = "患者.csv"
patient = "住院号"
inputs = ["年龄", "性别", "分期", "癌胚抗原", "吸烟"]
labels = { "年龄" = "年龄（岁）" }
reference = { "性别" = "男" }
benchmarks = { "仅分期" = ["分期"] }
"""
SPECS = {
    "breast": """
batch = "批次"
split = { column = "年份", from = 2020 }
outcome = { column = "病理", positive = "恶性" }
""",
    "pathway": """
admission_inputs = ["年龄", "分期"]
outcome = { column = "住院天数" }
""",
    "colorectal": """
subgroups = ["性别"]
outcome = { time = "随访月数", event = "死亡", event_value = "是", unit = "months", horizon = [36, 12] }
recurrence = { time = "复发月数", event = "复发", event_value = "是" }
""",
}


def placeholders(text):
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(text) if name is not None}


def test_the_catalogue_has_every_message_and_no_other():
    assert ZH.keys() == set(messages()), "Run python -m medbp.locales.update, and translate what it names."
    assert 'msgstr ""\n\n' not in (LOCALES / "zh.po").read_text(encoding="utf-8") + "\n"


def test_translations_keep_their_placeholders():
    assert [message for message, text in ZH.items() if placeholders(message) != placeholders(text)] == []


def test_a_translated_sentence_is_chinese_and_ends_as_one():
    for message, text in ZH.items():
        assert not ENGLISH.search(text), message
        assert text.endswith("。") or not message.endswith("."), message


def test_a_chinese_interval_is_known_as_one():
    with speaking("zh"):
        assert ESTIMATE.fullmatch(f"{Interval(0.5, -0.25, 1):.2f}").groups() == ("0.50", "(−0.25～1.00)")


def test_no_module_that_translates_uses_the_underscore_as_a_variable():
    for path in LOCALES.parent.rglob("*.py"):
        names = [node for node in ast.walk(ast.parse(path.read_bytes())) if getattr(node, "id", "") == "_"]
        assert len({type(name.ctx) for name in names}) < 2, path


def patients(rows=300):
    """With gaps, rare categories, units and repeated patients, so that the report has notes."""
    rng = np.random.default_rng(0)
    age, stage = rng.integers(35, 85, rows), rng.integers(3, size=rows)
    harm = ((age - 60) / 17) ** 2 + 0.8 * stage - 1.5
    death, relapse, lost = (np.ceil(rng.exponential(mean, rows)) for mean in (50 / np.exp(harm), 60, 90))
    followed = np.minimum(death, lost)
    table = pd.DataFrame(
        {
            "住院号": 70000 + np.arange(rows).clip(5),
            "年龄": [f"{each}岁" for each in age],
            "性别": rng.choice(["男", "女"], rows),
            "分期": np.array(["早期", "中期", "晚期"])[stage],
            "癌胚抗原": np.where(rng.random(rows) < 0.1, "未查", rng.lognormal(1, 0.8, rows).round(1)),
            "吸烟": rng.choice(["是", "否"], rows),
            "批次": rng.choice(["甲", "乙"], rows),
            "年份": np.sort(rng.integers(2016, 2022, rows)),
            "病理": np.where(harm + rng.logistic(size=rows) > 0, "恶性", "良性"),
            "住院天数": np.ceil(np.exp(2 + 0.3 * harm + rng.normal(0, 0.3, rows))),
            "随访月数": followed,
            "死亡": np.where(death <= lost, "是", "否"),
            "复发月数": np.minimum(relapse, followed),
            "复发": np.where(relapse < followed, "是", "否"),
        }
    )
    table.loc[10:17, "分期"] = ["原位"] * 4 + ["转移"] * 4
    table.loc[20:21, ["病理", "住院天数", "死亡"]] = None
    return table


def write_study(folder, study, table):
    table.to_csv(folder / "患者.csv", index=False)
    (folder / "study.toml").write_text(f'study = "{study}"{SHARED}{SPECS[study]}', encoding="utf-8")
    return folder / "study.toml"


def visible(page):
    """A page's text, with that of its figures. The settings at its foot are keys and versions."""
    drawn = [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', page)]
    page = re.sub(r"<(style|script|pre)>.*?</\1>", "", page, flags=re.DOTALL)
    labels = re.findall(r'(?:alt|placeholder)="([^"]*)"', page) + re.findall("<!-- (.*?) -->", "".join(drawn))
    return html.unescape("\n".join([re.sub("<[^>]*>", "\n", page), *labels]))


def latin_words(text):
    return set(re.findall("[A-Za-z]{2,}", text))


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("name", SPECS)
def test_a_chinese_report_has_no_english(tmp_path, name):
    study = Replication(write_study(tmp_path, name, patients()), tmp_path / "out", quick=True)
    for endpoint in ["outcome", *{"pathway": ["admission"], "colorectal": ["recurrence"]}.get(name, [])]:
        study.validate(study.models(None), endpoint)
    study.save()

    report, calculator, replication = (
        visible((tmp_path / f"out/{page}.html").read_text(encoding="utf-8"))
        for page in ("report", "calculator", "replication")
    )
    word = "\n".join(docx.Document(tmp_path / "out/report.docx").element.xpath("//w:t/text()"))
    terms = latin_words(re.sub("{.*?}", " ", " ".join(ZH.values()))) | {"ln", "max"}
    for text in (report, word, calculator):
        assert ENGLISH.findall(text) == []
        assert latin_words(text) <= terms
    for text in (report, word):
        assert "由语言模型翻译" in text
        assert "合并为（其他）" in text
    assert "平均绝对SHAP值\n" in report  # which only a figure says on a line of its own
    assert "experiment, rerun on this table" in replication


def test_a_refusal_stays_english(tmp_path):
    table = patients()
    with pytest.raises(InputError, match='"吸烟" alone gives the outcome away'):
        Replication(write_study(tmp_path, "breast", table.assign(吸烟=table["病理"] == "恶性")), tmp_path / "out")


def test_the_spec_of_the_chinese_guide_is_accepted_and_checked_in_chinese(tmp_path):
    guide = Path(__file__).parents[1] / "book/guide"
    shutil.copy(guide / "example.csv", tmp_path)
    spec = re.search("```toml\n(.*?)```", (guide / "zh.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "study.toml").write_text(spec, encoding="utf-8")
    checked = describe(load_cohort(tmp_path / "study.toml"))
    assert re.search("纳入记录数 +300", checked)
    assert not ENGLISH.search(checked)
