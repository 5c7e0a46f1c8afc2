"""CPU and peak memory of `pagegate parse` on a long Word file and a long sheet, and on a tenth of each.

scale.py WORK [PAGES ROWS]
"""

import contextlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
from office import docx, paragraph, run, worksheet, xlsx

PROSE = "The operator records the inlet pressure, listens for bearing noise and signs the sheet beside the door. "


def word_file(pages):
    """About 500 words to a page, in a heading and six paragraphs of six runs."""
    body = paragraph(*[run(PROSE, '<w:sz w:val="22"/>')] * 4, run("Station", "<w:b/>"), run(" 7."))
    return docx(*(paragraph(f"Station {number}", style="Heading1") + body * 6 for number in range(pages)))


def workbook(rows):
    values = (
        [f"P-{n}", n, f'<c s="1"><v>{n / 7}</v></c>', f'<c s="2"><v>{40000 + n % 9000}</v></c>'] for n in range(rows)
    )
    return xlsx({"Parts": worksheet([["Part", "Count", "Price", "Date"], *values])}, ["#,##0.00", "yyyy-mm-dd"])


def delimited(rows):
    return "".join(["Part;Count;Price;Date\n", *(f"P-{n};{n};{n / 7:.2f};2026-03-04\n" for n in range(rows))]).encode()


def measure(path, label):
    shutil.rmtree(out := path.with_name("out"), ignore_errors=True)
    command = [sys.executable, "-m", "pagegate", "parse", path, "--out", out, "--workers", "1"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    verdict = "NOT accepted" if status else "accepted"
    print(f"{label} | {verdict} | {usage.ru_utime + usage.ru_stime:.1f} CPU s | {usage.ru_maxrss >> 10} MB", flush=True)
    shutil.rmtree(out)


if __name__ == "__main__":
    (work := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    pages, rows = map(int, sys.argv[2:] or (1000, 500_000))
    for make, suffix, size, unit in (
        (word_file, "docx", pages, "pages"),
        (workbook, "xlsx", rows, "rows"),
        (delimited, "csv", rows, "rows"),
    ):
        for count in (size // 10, size):
            path = work / f"{count}.{suffix}"
            if not path.exists() and not os.fork():  # In a child, since a process hands its peak memory down.
                path.write_bytes(make(count))
                os._exit(0)
            with contextlib.suppress(ChildProcessError):
                os.wait()
            measure(path, f"{suffix}, {count:,} {unit}")
