"""Simple stochastic games, with a proof of every answer."""
