"""Times pdbgen beside its peers, and prints the rows of docs/performance.md. Run it on an idle machine."""

import argparse
import os
import tempfile
from pathlib import Path

from batches import classic_counts, fifteen, handle, many_boards, selection, start_up
from belief_searches import kriegspiel_cases, kriegspiel_nine_ply, kriegspiel_seven_ply, large_vacuum, vacuum_table
from builds import best_preset, large_build, small_build
from clusters import checkpoint_cost, million_boards, shard_traffic, shared_tables, sixteen_shards
from hard_boards import easiest_twenty, fifty, first_ten, node_rate, one_board
from harness import solved
from pacman_mazes import berkeley_mazes, classic_algorithms, large_mazes, maze_pools
from permutations import definitions, four_cubes, puzzle_builds, puzzle_pools, ten_cubes, token_batches, towers
from predictions import batch_times, heuristic_choice, model_errors, solution_ranges, talk_claims
from stochastic_games import game_steps, many_games, one_game, rudich_games

_TILES = (small_build, large_build, best_preset, fifteen, many_boards, start_up, handle, selection, classic_counts)
_HARD_BOARDS = (node_rate, first_ten, easiest_twenty, one_board, fifty)
_BELIEFS = (vacuum_table, large_vacuum, kriegspiel_cases, kriegspiel_seven_ply, kriegspiel_nine_ply)
_GAMES = (one_game, rudich_games, many_games, game_steps)
_CLUSTERS = (million_boards, shared_tables, sixteen_shards, shard_traffic, checkpoint_cost)
_PUZZLES = (puzzle_builds, four_cubes, ten_cubes, token_batches, towers, puzzle_pools, definitions)
_PREDICTIONS = (talk_claims, model_errors, solution_ranges, batch_times, heuristic_choice)
_PACMAN = (berkeley_mazes, classic_algorithms, large_mazes, maze_pools)
_ALL = (*_TILES, *_HARD_BOARDS, *_BELIEFS, *_GAMES, *_CLUSTERS, *_PUZZLES, *_PREDICTIONS, *_PACMAN)
BENCHMARKS = {each.__name__: each for each in _ALL}


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument(
        "--data", type=path, required=True, help="the folder of the published boards, beside those of the other kinds"
    )
    parser.add_argument("--spikes", type=path, help="the folder of block_bfs.py and batch_ida.py")
    parser.add_argument("--oracles", type=path, help="the folder of the plain Python kriegspiel.py")
    parser.add_argument("--paynt", type=Path, help="a Python that has PAYNT installed")
    parser.add_argument("--rudich", type=path, help="the folder of Rudich's 4,096-node games")
    parser.add_argument("--genpdb", type=path, help="clausecker/24puzzle's genpdb")
    parser.add_argument("--fifteen", type=path, help="hkociemba/FifteenPuzzle as a filter; see docs/performance.md")
    parser.add_argument("--pdbsearch", help="the whole command for clausecker/24puzzle's pdbsearch, with its options")
    parser.add_argument("--vcube", type=path, help="Voltara/vcube's vc-optimal, with its table 108 beside it")
    parser.add_argument("--hog2", type=path, help="a program that builds tables with hog2; see `puzzle_builds`")
    parser.add_argument("--peer-boards", type=int, default=10, help="how many 24-puzzles pdbsearch solves")
    parser.add_argument("--minutes", type=int, default=60, help="for all fifty 24-puzzles")
    parser.add_argument("--seed", type=int, default=int.from_bytes(os.urandom(3)))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        solved("15-puzzle", "1 0 2 3 4 5 6 7 8 9 10 11 12 13 14 15", "7-8")  # builds, unpacks and compiles
        print("| Work | Measured | Target |\n|---|---|---|")
        for name in options.only:
            BENCHMARKS[name](options)


if __name__ == "__main__":
    main()
