"""Read the papers' statements, their verdicts and their evidence out of the notebooks."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

STATEMENT = re.compile(
    r"(?P<targets>(?:^\([\w-]+\)=\n)+):::\{admonition\} (?P<title>.+)\n:class: statement\n"
    r"(?s:.*?)\*\*Verdict:\*\* (?P<verdict>(?s:.*?))\n:::",
    re.MULTILINE,
)
REPORT = re.compile(r"^(.+): predicted (.+), measured (.+)$", re.MULTILINE)
PAPERS = {"l1-": "The L1 paper", "density-": "The density paper"}


@dataclass(frozen=True)
class Statement:
    targets: list[str]
    title: str
    verdict: str
    chapter: Path
    evidence: list[tuple[str, str, str]]  # quantity, predicted, measured


def read_statements(chapters: list[Path]) -> list[Statement]:
    """A cell tagged ``evidence:TARGET`` supplies the lines that `report` printed in it."""
    cells = [
        (chapter, cell)
        for chapter in chapters
        for cell in json.loads(chapter.read_text(encoding="utf-8"))["cells"]
    ]
    statements = []
    for chapter, cell in cells:
        for found in STATEMENT.finditer("".join(cell["source"])):
            targets = re.findall(r"[\w-]+", found["targets"])
            tags = {f"evidence:{target}" for target in targets}
            printed = "".join(
                "".join(output.get("text", ""))
                for _, other in cells
                if tags & set(other["metadata"].get("tags", []))
                for output in other["outputs"]
            )
            verdict = " ".join(found["verdict"].split())
            evidence = REPORT.findall(printed)
            statements.append(Statement(targets, found["title"], verdict, chapter, evidence))
    return statements


def theorem_map(chapters: list[Path], root: Path) -> str:
    """One Markdown table for each paper."""
    lines, statements = [], read_statements(chapters)
    for prefix, paper in PAPERS.items():
        lines += ["", f"## {paper}", "", "```{list-table}", ":header-rows: 1", ":widths: 22 28 50"]
        lines += [":class: longtable", "", "* - Statement", "  - Verdict", "  - Evidence"]
        for statement in statements:
            if statement.targets[0].startswith(prefix):
                chapter = statement.chapter.relative_to(root).as_posix()
                link = f"[{statement.title}](#{statement.targets[-1]})"
                evidence = "\n\n    ".join(
                    f"{_text(quantity)}: predicted **{_text(claim)}**, measured **{_text(found)}**"
                    for quantity, claim, found in statement.evidence
                )
                lines += [f"* - {link}", "", f"    In *[]({chapter})*", f"  - {statement.verdict}"]
                lines += [f"  - {evidence or 'Nothing to measure.'}"]
        lines += ["```"]
    return "\n".join(lines) + "\n"


def _text(printed: str) -> str:
    printed = re.sub(r"-(?=\d)", "−", printed)  # a line may break after a hyphen
    return re.sub(r"([\\`*_$<>\[\]])", r"\\\1", printed)
