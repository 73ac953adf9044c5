"""Pacman: the cheapest route that eats every dot of a maze."""
