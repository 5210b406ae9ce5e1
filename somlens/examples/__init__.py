"""Real tables to try the program on. CREDITS.md gives their sources."""

from pathlib import Path

EXAMPLES = {
    "votes": "435 members of the US House on 16 votes of 1984",
    "wine": "178 Italian wines, 13 chemical measurements",
    "penguins": "344 Antarctic penguins, 4 body measurements",
    "iris": "150 flowers, 4 measurements",
}


def example_path(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.csv")
