"""Tools for simulation: test problems, Monte Carlo loops, slope fits and rate plots."""
