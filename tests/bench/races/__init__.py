"""Races against other solvers. Each method's module yields them from `races`."""
