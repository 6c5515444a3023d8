"""Time genesift beside its peers, and every command at three sizes. Prints Markdown tables.

A peer that is not installed is replaced by a stated baseline, and its row says so.
"""

import argparse
import sys
from pathlib import Path

from benchmarks import peers, real
from benchmarks.measure import markdown, prepare_environment
from benchmarks.scaling import scaling

CASES = peers.CASES | {"scaling": scaling}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
    chosen = parser.parse_args().cases or list(CASES)
    if unknown := set(chosen) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("Inputs are", "real studies, and simulated where a row needs a size." if real.AVAILABLE else "simulated.")
    tables = {}
    with prepare_environment() as scratch:
        for name in chosen:
            for row in CASES[name](Path(scratch)):
                print(" | ".join(row.values()), file=sys.stderr, flush=True)
                tables.setdefault(tuple(row), []).append(row)
    for rows in tables.values():
        print(f"\n{markdown(rows)}")


if __name__ == "__main__":
    main()
