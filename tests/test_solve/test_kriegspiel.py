import random

import chess
import pytest
from kriegspiel.berkeley import BerkeleyGame
from kriegspiel.move import KriegspielMove, MainAnnouncement, QuestionAnnouncement

import running
import small_chess
import solve
from beliefs import ALGORITHMS, shared_cases
from solve.belief.problem import Allowance
from solve.kriegspiel.notation import OPENING, announcement_name, format_fen, move_name
from solve.kriegspiel.problem import parse
from solve.kriegspiel.referee import Referee

PERFT = [
    (OPENING, 4, 197_281),
    ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 3, 97_862),
    ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", 5, 674_624),
    ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
    ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62_379),
]
DIRECTIONS = {"CHECK_RANK": "rank", "CHECK_FILE": "file", "CHECK_KNIGHT": "knight"}
DIRECTIONS |= {"CHECK_LONG_DIAGONAL": "long", "CHECK_SHORT_DIAGONAL": "short"}


def belief_of(**fields):
    return parse(fields, None, "test").belief(Allowance())


def epd(position, side=0):
    return format_fen(position, 8, 8, side).rsplit(" ", 2)[0]


@pytest.mark.parametrize(("fen", "depth", "leaves"), PERFT)
def test_perft(fen, depth, leaves):
    referee = Referee(8, 8, Allowance())

    def count(position, side, left):
        following = referee.moves_from(position, side)[2]
        return len(following) if left == 1 else sum(count(each, 1 - side, left - 1) for each in following)

    assert count(belief_of(fen=fen)[0], 0, depth) == leaves


def test_moves_and_mates_agree_with_the_chess_package():
    generator, referee, fens = random.Random(3), Referee(8, 8, Allowance()), []
    for fen, _, _ in PERFT * 8:
        board, position = chess.Board(fen), belief_of(fen=fen)[0]
        while board.ply() < 100 and any(board.legal_moves):
            moves, _, following = referee.moves_from(position, int(not board.turn))
            assert sorted(map(move_name, moves)) == sorted(move.uci() for move in board.legal_moves)
            fens.append((board if board.turn else board.mirror()).fen())
            choice = generator.randrange(len(moves))
            board.push_uci(move_name(moves[choice]))
            position = following[choice]
            assert epd(position, int(not board.turn)) == board.epd()

    def has_mate(board):
        for move in list(board.legal_moves):
            board.push(move)
            if board.is_checkmate():
                return True
            board.pop()
        return False

    fens += [
        "8/8/8/8/8/3R4/7R/k3K3 w - - 0 1",
        "2rkr3/2p1p3/8/8/8/8/8/R3K3 w Q - 0 1",
        "6bn/5Ppk/7p/8/8/8/8/K7 w - - 0 1",
    ]
    fens += ["5brb/5pkp/4Pppp/8/8/8/8/K7 w - - 0 1", "5brr/5pkp/6pp/3pP3/8/8/1B6/K7 w - d6 0 1"]
    mates = [result.cost == 1 for result in solve.batch("kriegspiel", [{"fen": fen} for fen in fens], max_moves=1)]
    assert mates == [has_mate(chess.Board(fen)) for fen in fens]
    assert sum(mates) > 50


def heard_in(answer):
    special = answer.special_announcement
    checks = [answer.check_1, answer.check_2] if special.name == "CHECK_DOUBLE" else [special]
    square = answer.capture_at_square
    heard = {"checks": [DIRECTIONS[check.name] for check in checks if check.name in DIRECTIONS]}
    return heard if square is None else heard | {"capture": chess.square_name(square)}


def test_announcements_agree_with_the_kriegspiel_package():
    generator, referee, kinds = random.Random(4), Referee(8, 8, Allowance()), set()
    for _ in range(12):
        game, position, side = BerkeleyGame(any_rule=False), belief_of(fen=OPENING)[0], 0
        for _ in range(200):
            moves, announcements, following = referee.moves_from(position, side)
            choice = generator.randrange(len(moves))
            move = chess.Move.from_uci(move_name(moves[choice]))
            answer = game.ask_for(KriegspielMove(QuestionAnnouncement.COMMON, move))
            if game.game_over:
                break
            assert answer.main_announcement in (MainAnnouncement.REGULAR_MOVE, MainAnnouncement.CAPTURE_DONE)
            heard = heard_in(answer)
            words = {f"{check} check" for check in heard["checks"]}
            words |= {f"capture on {heard['capture']}"} if "capture" in heard else set()
            assert set(announcement_name(announcements[choice]).split(" and ")) == (words or {"silence"})
            position, side, kinds = following[choice], 1 - side, kinds | set(heard["checks"])
    assert kinds == set(DIRECTIONS.values())


def played(board, move):
    """What is announced, and the board afterwards."""
    after, heard = board.copy(stack=False), {}
    if board.is_capture(move):
        heard["capture"] = chess.square_name(move.to_square + board.is_en_passant(move) * (-8 if board.turn else 8))
    after.push(move)
    men = "".join(str(after.piece_at(square) or ".") for square in chess.SQUARES)
    return heard | {"checks": list(small_chess.checks(men, after.turn)) if after.is_check() else []}, after


@pytest.mark.parametrize(
    "fen", [OPENING, "r3k3/1p3p2/8/2P5/3p4/8/4P1P1/4K2R w Kq - 0 1", "4k3/1P4p1/8/8/8/8/1Q5p/K7 w - - 0 1"]
)
def test_a_record_gives_the_belief_of_brute_force(fen):
    generator, lengths = random.Random(5), []
    for _ in range(5):
        truth, boards, record = chess.Board(fen), [chess.Board(fen)], []
        while len(boards) < 150 and len(record) < 24 and any(truth.legal_moves):
            if truth.turn:
                move = generator.choice(list(generator.choice(boards).pseudo_legal_moves))
                if not truth.is_legal(move):
                    record.append({"try": move.uci(), "illegal": True})
                    boards = [board for board in boards if not board.is_legal(move)]
                    continue
                following = [played(board, move) for board in boards if board.is_legal(move)]
            else:
                move = generator.choice(list(truth.legal_moves))
                following = [played(board, reply) for board in boards for reply in board.legal_moves]
            entry = {"try": move.uci()} if truth.turn else {"black": True}
            heard, truth = played(truth, move)
            record.append(entry | heard)
            boards = {board.epd(): board for other, board in following if other == heard and any(board.legal_moves)}
            boards = list(boards.values())
            if truth.turn and any(truth.legal_moves):
                assert sorted(map(epd, belief_of(fen=fen, record=record))) == sorted(board.epd() for board in boards)
                lengths.append(len(boards))
    assert max(lengths) > 100


@pytest.fixture(scope="module")
def small_problems():
    """Parts of beliefs from random play, so that not all are of the sorts that the generator seeks."""
    generator, problems = random.Random(6), []
    for board, moves, count in (("4x4", 2, 40), ("4x4", 3, 12), ("5x5", 2, 8)):
        command = "generate", "kriegspiel", "--board", board, "--moves", moves, "--positions", "1-8", "--count", count
        for problem in running.records(*command, "--seed", 7):
            assert small_chess.mate_in(problem["fens"], moves) == problem["expected"]
            assert all(small_chess.mate_in([fen], moves) for fen in problem["fens"])
            problems.append(problem)
            for _ in range(3):
                fens = generator.sample(problem["fens"], generator.randint(1, len(problem["fens"])))
                problems.append({"fens": fens, "max_moves": moves, "expected": small_chess.mate_in(fens, moves)})
    return problems


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_small_boards_agree_with_brute_force(algorithm, small_problems):
    costs = [result.cost for result in solve.batch("kriegspiel", small_problems, algorithm=algorithm)]
    assert costs == [problem["expected"] for problem in small_problems]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_published_cases(algorithm):
    cases = shared_cases("kriegspiel")
    costs = [result.cost for result in solve.batch("kriegspiel", cases, algorithm=algorithm)]
    assert costs == [case["expected"] for case in cases]


def test_generated_problems_are_solved_and_checked_even_in_little_memory(tmp_path):
    command = "generate", "kriegspiel", "--moves", 3, "--positions", "20-200", "--count", 6, "--seed", 8
    (file := tmp_path / "problems.jsonl").write_text(running.pdbgen(*command).stdout)
    roomy = running.records("solve", "kriegspiel", file)
    cramped = running.records(
        "solve", "kriegspiel", file, "--memory", "3M", "--workers", 1, "--out", tmp_path / "out.csv"
    )
    assert [each["cost"] for each in roomy] == [each["cost"] for each in cramped] == [3, None] * 3
    checked = running.pdbgen("check", "kriegspiel", file, "--results", tmp_path / "out.csv").stdout
    assert "3 results correct, 0 faults; 3 unsolvable" in checked


@pytest.mark.parametrize("algorithm", ["guided", "dfs", "dbu-subset"])
@pytest.mark.parametrize("fen", ["k3/4/4/KN2", "k7/8/8/8/8/8/8/K7"])
def test_without_a_limit_a_draw_is_proved(algorithm, fen):
    (result,) = solve.batch("kriegspiel", [{"fen": fen}], algorithm=algorithm)
    assert result.status == "unsolvable" and "any number of moves" in result.message


@pytest.mark.parametrize(
    ("instance", "cause"),
    [
        ({"fens": ["k3/4/4/KQ2", "k3/4/4/K1Q1"]}, "position 2: White's men"),
        ({"fens": ["4/4/4/KQ2"]}, "Black's king is missing"),
        ({"fens": ["k3/4/Q3/K3"]}, "is in check"),
        ({"fens": ["k3/4/3/K2Q"]}, "4, 4, 3, 4"),
        ({"fen": "k7/8/8/8/8/8/8/1K5R w K - 0 1"}, "castling right K"),
        ({"record": [{"try": "e2e4"}]}, "White must be to move"),
        ({"record": [{"try": "e2e4"}, {"try": "d2d4"}]}, "entry 2"),
        ({"record": [{"try": "e2e4"}, {"black": True, "capture": "e4"}, {"try": "a1a8"}, {"black": True}]}, "entry 2"),
        ({"record": [{"try": "e2e4"}, {"black": True}, {"try": "d2d4", "illegal": True}]}, "entry 3"),
    ],
)
def test_an_invalid_problem_says_why(instance, cause):
    (result,) = solve.batch("kriegspiel", [instance], max_moves=1)
    assert result.status == "invalid" and cause in result.message


def test_too_little_memory_for_a_proof_or_a_record_gives_up():
    record = [entry for move in ("g1f3", "f3g1") * 3 for entry in ({"try": move}, {"black": True})]
    for result in solve.batch(
        "kriegspiel", [{"fen": "k4/5/5/5/KN3"}, {"record": record}], memory="8M", timeout=60, workers=1
    ):
        assert result.status == "gave-up" and "--memory" in result.message
