"""What is published from a study: its figures, the numbers behind them, and the HTML report."""
