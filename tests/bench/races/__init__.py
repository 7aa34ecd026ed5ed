"""Races against other solvers. Each method's module has our side, and ../peers has theirs."""
