"""Local classifiers and the liquidity index: C4.5, a forest and an LSTM."""
