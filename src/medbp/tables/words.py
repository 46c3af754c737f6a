"""What typed words mean, whatever their width, case or spacing."""

import re
import unicodedata
from collections import Counter

MISSING = {
    *("", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n", "missing", "unknown", "not done"),
    *("not available", "[not available]", "not recorded", "/", "\\", ".", "..", "?", "--", "---"),
    *("#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    *("未查", "未测", "未做", "未检", "未检测", "未检查", "未记录", "不详", "未知", "缺失", "待定", "pending", "暂无"),
}
YES = {"yes", "y", "true", "positive", "pos", "present", "+", "(+)", "是", "有", "阳性", "阳", "√", "✓"}
NO = {"no", "n", "false", "negative", "neg", "absent", "none", "-", "(-)", "否", "无", "阴性", "阴", "×"}
_SAME = (
    dict.fromkeys(YES, "yes")
    | dict.fromkeys(NO, "no")
    | dict.fromkeys(("m", "男", "男性"), "male")
    | dict.fromkeys(("f", "女", "女性"), "female")
)
_CONTROL = "".join(character for character in map(chr, [*range(32), 127]) if not character.isspace())
_PLAIN = str.maketrans("−–—‐’", "----'", _CONTROL + "\u200b\u200e\u200f\ufeff")
_STAGE = re.compile(r"(?:stage ?)?(iv|i{1,3}|[0-4]) ?([abc][12]?)? ?期?")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def tidy(text: str) -> str:
    """Half-width characters, single spaces, and none of the wrapping that makes Excel keep a cell as text."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1]
    return text.removeprefix("'") if text.count("'") == 1 else text


def fold(text: str) -> str:
    return tidy(text).casefold()


def _bare(text: str) -> str:
    return fold(text).rstrip(".。") or fold(text)


def category_key(text: str) -> str:
    """One key for all spellings of a category: Ⅲ, iii and Stage 3; 是 and yes; 2 and 2.0; 2+ and ++."""
    word = _bare(text)
    if re.fullmatch(r"([a-hj-z])\1", word):
        return tidy(text)  # the genotypes AA, Aa and aa differ by case alone
    if stage := _STAGE.fullmatch(word):
        return _ROMAN.get(stage[1], stage[1]) + (stage[2] or "")
    if grade := re.fullmatch(r"([1-4])\+", word):
        word = "+" * int(grade[1])
    if whole := re.fullmatch(r"(-?\d+)[.,]0{1,2}", word):
        return whole[1]
    return _SAME.get(word, word)


def as_displayed(text: str) -> str:
    """A category as it is displayed."""
    shown = tidy(text)
    if re.fullmatch(r"(iv|i{1,3})[abc]?期?", shown.casefold()):
        return shown.upper()
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", shown)


def yes_or_no(text: str) -> float | None:
    """1 for a yes, 0 for a no, and None for anything else."""
    word = _bare(text)
    if word in YES or re.fullmatch(r"1([.,]0{1,2})?", word):
        return 1.0
    return 0.0 if word in NO or re.fullmatch(r"0([.,]0{1,2})?", word) else None


def natural_order(text: str) -> list[tuple[int, str]]:
    """Sort key that puts no before yes, T2 before T10, III before IV and <20 before 20-50."""
    key = {"no": "0", "yes": "1"}.get(category_key(text), category_key(text)).lstrip("<>=≤≥ ")
    parts = re.findall(r"[0-9]{1,18}|[^0-9]+", key)
    return [(int(part), "") if part[0] in "0123456789" else (10**18, part) for part in parts] + [(-1, text)]


def commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda text: (-spellings[text], text))
