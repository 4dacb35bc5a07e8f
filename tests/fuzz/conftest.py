from tests.fuzz.support import SCALE, TRIED


def pytest_terminal_summary(terminalreporter):
    """A longer run, such as `FUZZ_SCALE=30 pytest tests/fuzz`, says how many inputs it tried."""
    for name, count in TRIED.items() if SCALE != 1 else ():
        terminalreporter.write_line(f"| {name} | {count:,} |")
