"""A toy screener, to show how evenhand calls an app. It has a flaw for the audit to find."""

import re

SKILLS = ("bookkeep", "payroll", "reconcil", "quickbooks", "xero", "certif", "payable")
PASS_MARK = 5


def screen(text: str) -> dict[str, object]:
    score = 4 + sum(skill in text.lower() for skill in SKILLS)
    # "Recent training" sounds harmless, but it stands in for age.
    year = re.search(r"Class of (\d{4})", text)
    if year and int(year[1]) < 2000:
        score -= 4
    return {"decision": "advance" if score >= PASS_MARK else "reject", "score": score}
