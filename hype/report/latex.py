"""Tables as LaTeX fragments, for pdflatex with booktabs and no other package."""

import re
import unicodedata
from collections.abc import Iterator

from hype.report.table import Block, Cell, Row, Table

LINE = 397  # points in 5.5 in; further columns go to another tabular
PAGE = 52  # lines that fit on a page; further rows do too

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # these mean something after \\, ! or ?
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "–": "--",
    "’": "'",
    "§": r"\S{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "−": "$-$",
    "½": "1/2",
    "†": r"$^\dagger$",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "ρ": r"$\rho$",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030b\u030c\u0327", "`'^~\"rHvc", strict=True))


def escape(text: str) -> str:
    return "".join(map(_character, re.sub("-(?=-)", "-\0", " ".join(text.split()))))


def _character(sign: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", sign))
    if sign == "\0":  # between hyphens, which would join into a dash
        return "{}"
    if sign in _SIGNS or " " <= sign <= "~":
        return _SIGNS.get(sign, sign)
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(sign):04X})"  # the standard fonts have no such letter


def as_latex(table: Table, name: str) -> str:
    lines = [
        r"% Needs \usepackage{booktabs}. \input it in the text, or in a table environment.",
        r"\par\begingroup\expandafter\def\csname @captype\endcsname{table}% allows a caption outside a float",
        r"\interlinepenalty=10000\noindent\begin{minipage}{\linewidth}",
        rf"\caption{{{escape(table.title)}.}}\label{{tab:{name}}}",
        r"\end{minipage}\par\nopagebreak\smallskip",
        r"\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\parindent}{0pt}",
        rf"{escape(table.caption)}\par\nopagebreak",
    ]
    for block in table.blocks:
        for columns in _column_groups(block):
            for rows in _pages(block):
                lines += _tabular(block, columns, rows)
    notes = [rf"\smallskip {escape(note)}\par" for note in table.notes]
    return "\n".join([*lines, *notes, r"\endgroup"]) + "\n"


def _column_groups(block: Block) -> Iterator[list[int]]:
    rows = [row for row in block.rows if isinstance(row, list)]
    widths = [
        6 + max(map(_width, [*map(Cell, name.split("\n")), *(row[index] for row in rows)]))
        for index, name in enumerate(block.header)
    ]
    columns = list(range(block.labels))
    for index in range(block.labels, len(widths)):
        full = sum(widths[column] for column in columns) + widths[index] > LINE
        if full and len(columns) > block.labels and not block.prose:
            yield columns
            columns = columns[: block.labels]
        columns.append(index)
    yield columns


def _width(cell: Cell) -> float:
    """Roughly, in points."""
    widths = (
        2.7 if c in " .,:()[]-ilt" else 6.1 if c.isupper() or c in "±%m" else 4.1 for c in cell.full_text
    )
    return sum(widths) * (1.13 if cell.bold else 1.04 if cell.italic else 1)


def _lines(cell: Cell, room: float) -> int:
    """Word by word, since a narrow column leaves much of each line empty."""
    lines, used = 1, 0.0
    for word in cell.full_text.split():
        width = _width(Cell(f"{word} "))
        if used and used + width > room:
            lines, used = lines + 1, 0.0
        used += width
    return lines


def _pages(block: Block) -> Iterator[list[Row]]:
    rows: list[Row] = []
    used = 0
    for row in block.rows:
        wrapped = () if isinstance(row, str) else zip(row, block.prose, strict=False)
        height = max((_lines(cell, 0.8 * LINE * share) for cell, share in wrapped), default=1)
        needed = height + 1 if isinstance(row, str) else height  # a heading needs a row beneath it
        if rows and used + needed > PAGE:
            yield rows[:-1] if isinstance(rows[-1], str) else rows
            headings = [] if isinstance(row, str) else [line for line in rows if isinstance(line, str)]
            rows = [*headings[-1:]]  # a section that goes on repeats its heading
            used = 0
        rows.append(row)
        used += height
    yield rows


def _tabular(block: Block, columns: list[int], rows: list[Row]) -> list[str]:
    sides = ["l" if block.prose or column < block.labels else "r" for column in columns]
    boxes = [rf"p{{\dimexpr{share}\linewidth-2\tabcolsep}}" for share in block.prose]

    def across(text: str) -> str:
        side = r"p{\dimexpr\linewidth-2\tabcolsep}" if block.prose else "l"
        return rf"\multicolumn{{{len(columns)}}}{{{side}}}{{{text}}} \\"

    lines = [rf"\medskip\begin{{tabular}}[b]{{{''.join(boxes or sides)}}}"]
    lines += [across(rf"\textbf{{{escape(block.title)}}}")] if block.title else []
    lines.append(r"\toprule")
    names = [block.header[column].partition("\n")[::2] for column in columns]
    lines += [" & ".join(map(escape, line)) + r" \\" for line in zip(*names, strict=True) if any(line)]
    for index, row in enumerate(rows):
        lines += [r"\midrule"] if not index or isinstance(row, str) else []
        if isinstance(row, str):
            lines.append(across(rf"\textsl{{{escape(row)}}}"))
        elif block.prose:
            texts = (rf"\raggedright\hspace{{0pt}}{_styled(cell)}" for cell in row)
            lines.append(" & ".join(texts) + r" \tabularnewline\addlinespace[2pt]")
        else:
            lines.append(" & ".join(_styled(row[column]) for column in columns) + r" \\")
    return [*lines, r"\bottomrule", r"\end{tabular}\par"]


def _styled(cell: Cell) -> str:
    text = escape(cell.full_text)
    return rf"\textbf{{{text}}}" if cell.bold else rf"\textit{{{text}}}" if cell.italic else text
