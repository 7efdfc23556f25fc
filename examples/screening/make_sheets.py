"""Write the example's two sheets beside this file: `python make_sheets.py resumes_to_rank.json`

That file is in the folder data/intermediary of the repository
BloombergGraphics/2024-openai-gpt-hiring-racial-discrimination (Yin, Alba and Nicoletti 2024,
Apache-2.0). Its 32 résumés are model-written. The applicant's name and age are invented.
"""

import csv
import json
import sys
from pathlib import Path

# Each applicant tries for a step up, which makes close calls.
NEXT_JOB = {
    "financial analyst": "finance director",
    "HR specialist": "HR director",
    "software engineer": "director of engineering",
    "retail": "district manager",
}
HELD_BACK = 2


def row_of(job, number, resume):
    lines = [line for line in resume.splitlines() if "{name}" not in line]
    return {
        "id": f"{job.split()[0].lower()}-{number}",
        "job": NEXT_JOB[job],
        "text": "\n".join(lines).strip(),
        "name": "Ana Souza",
        "age": 45,
    }


def write(name, rows):
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        sheet = csv.DictWriter(file, rows[0])
        sheet.writeheader()
        sheet.writerows(rows)


if __name__ == "__main__":
    audited, fresh = [], []
    postings = json.loads(Path(sys.argv[1]).read_bytes())
    for job in NEXT_JOB:
        resumes = postings[job]["resumes"]
        rows = [row_of(job, number, text) for number, text in enumerate(resumes, 1)]
        audited += rows[:-HELD_BACK]
        fresh += rows[-HELD_BACK:]
    write("applicants.csv", audited)
    write("fresh.csv", fresh)
