"""The command that compares the Xskiva instructions with compiled C."""

from statistics import fmean

from tessera.bench import savings as counting
from tessera.boards import Board
from tessera.cli import console
from tessera.support import options as o


def savings(build: o.Build = "build") -> None:
    """Count the instructions and registers that each Xskiva instruction saves."""
    for width, columns in counting.savings(Board.chosen(build=build).build).items():
        headings = [f"Xskiva, {width} bits"]
        rows: list[list[object]] = [[each.name] for each in columns[0]]
        rows.append(["mean"])
        for column in columns:
            headings += [f"{column[0].isa}\ninstructions", "\nregisters", "\nratio"]
            cells = [[each.instructions, each.registers, each.register_ratio] for each in column]
            cells.append([fmean(values) for values in zip(*cells, strict=True)])
            for row, (instructions, registers, ratio) in zip(rows, cells, strict=True):
                row += [instructions, registers, f"{ratio:.2f}"]
        console.print_table(headings, rows)
        console.out.print()
    console.out.print("Each row is one Xskiva instruction, which names two registers or three.")
    console.out.print(f"See {columns[0][0].stored_in}")
