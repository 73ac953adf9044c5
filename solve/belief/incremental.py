"""Wolfe and Russell's DBU: depth before breadth, and breadth before uncertainty.

A node takes its states one at a time, and proves each outcome to the leaves before it looks at the next. When its
action fails, it takes another and replays its states. It never returns to an action, which has failed on a subset.
It cuts no cycles, as an ancestor may yet grow; each round of deepening leaves disproofs that do that work.

When guided, a node also *blames* the states that made its actions fail. It replays those first, and they alone are its
disproof, so it stays small.
"""

from pdbgen.kernels.compiling import helper, kernel, stage, subroutine
from pdbgen.kernels.intrinsics import address_of, shifted
from pdbgen.kernels.structs import Int32, Struct, struct, struct_at
from solve.belief.expanding import expand, list_actions
from solve.belief.heap import address_at, allocate, handle_of, release
from solve.belief.plans import DONE, make_plan
from solve.belief.search import NO_TABLE, SUBSET, Search
from solve.belief.sets import IntSet, insert, member, new_set, place_of, release_set, tag
from solve.belief.states import number_of, state_at
from solve.belief.tables import PROOF, Entry, known_need, known_proof, need_of, store_disproof, store_proof
from solve.belief.world import ILLEGAL, LOSES, REFUSED

_NODE_BYTES = 128
_NO_ACTION = -1


@struct
class Node(Struct):
    depth: Int32
    belief: IntSet
    """Each state is tagged with the state of the parent that it came from."""
    blamed: IntSet
    """Every action that has failed, fails on these. If not guided, it is the belief itself."""
    actions: IntSet
    """In the order of trying. None until a state needs an action."""
    listed: Int32
    """How many of the blamed states have offered their actions."""
    untried: Int32
    action: Int32
    children: IntSet
    """Percepts, each tagged with the handle of a node."""
    refused: IntSet
    blamed_sent: Int32
    sent: Int32
    refused_sent: Int32
    """How many states of each set the children have had. A borrowed proof leaves a backlog."""
    plan: Int32
    """0 if it is out of date."""
    borrowed: Entry
    stored: Entry
    generation: int


@kernel
def search_incrementally(address: int, depth: int) -> int:
    search = struct_at(Search, address)
    root, place = _new_node(search, depth), 0
    while place < search.root.size and _add(search, root, member(search.root, place), place):
        place += 1
    verdict = _plan_of(search, root) if place == search.root.size else -depth - 1
    _release_node(search, root)
    return verdict


@subroutine
def _add(search: Search, node: Node, state: int, origin: int) -> bool:
    """Whether the node still has a plan. If not, `node.blamed` has none either, and the node takes no more."""
    if not insert(search.work, node.belief, state, origin):
        return True
    if _is_refuted(search, node, state):
        return False
    if (node.plan == DONE and state_at(search, state).need == 0) or _borrows_proof(search, node, state):
        return True
    node.plan = 0
    if not node.actions:
        node.actions = new_set(search.work)
        _blame(search, node, state)
    while node.action != _NO_ACTION or _take_next_action(search, node):
        if _send_backlog(search, node):
            if _send_refused(search, node):
                _store_proof(search, node)
                return True
            break
        _drop_action(search, node)
    if node.depth > 1 or node.blamed.size == 1 or not search.is_guided:
        store_disproof(search, node.blamed, node.depth + 1)
    return False


@stage
def _send_backlog(search: Search, node: Node) -> bool:
    """Whether the action holds in the states where it is legal."""
    holds, stride = True, search.world.width + 1
    while holds:
        state = _next_unsent(search, node)
        if state < 0:
            break
        rows, count = search.rows, expand(search, state, node.action, node.depth)
        if count == REFUSED:
            _put_aside(search, node, state)
        elif count == LOSES:
            _blame(search, node, state)
            holds = False
        search.rows = shifted(rows, max(count, 0) * stride)
        for outcome in range(count):
            following = number_of(search, shifted(rows, outcome * stride + 1))
            if need_of(search, following) >= node.depth:
                _blame(search, node, state)
                holds = False
                break
            child = _child_for(search, node, rows[outcome * stride])
            if not _add(search, child, following, state):
                _blame_origins(search, node, child)
                holds = False
                break
        search.rows = rows
    return holds


@stage
def _send_refused(search: Search, node: Node) -> bool:
    """These states are a subset, so if they fail, the node does."""
    holds = True
    while holds and node.refused and node.refused_sent < node.refused.size:
        state, child = member(node.refused, node.refused_sent), _child_for(search, node, ILLEGAL)
        node.refused_sent += 1
        holds = _add(search, child, state, state)
        if not holds:
            _blame_afresh(search, node)
            _blame_origins(search, node, child)
    return holds


@helper
def _is_refuted(search: Search, node: Node, state: int) -> bool:
    if known_need(search, node.belief, node.depth, node.belief.size - 1) <= node.depth:
        return False
    _blame_afresh(search, node)
    disproof = struct_at(Entry, search.disproof)
    for place in range(disproof.size if disproof and search.is_guided else 0):
        _blame(search, node, member(disproof.members, place))
    _blame(search, node, state)
    return True


@helper
def _borrows_proof(search: Search, node: Node, state: int) -> bool:
    if not _keeps_proofs(search, node):
        return False
    _drop_forgotten(search, node)
    proof = node.borrowed
    if not (proof and search.lookups == SUBSET and 0 <= place_of(proof.members, state) < proof.size):
        proof = node.borrowed = known_proof(search, node.belief, node.depth)
    if proof:
        node.plan = proof.plan
    return bool(proof)


@helper
def _drop_forgotten(search: Search, node: Node) -> None:
    if node.generation != search.generation:
        node.generation, node.borrowed, node.stored = search.generation, struct_at(Entry, 0), struct_at(Entry, 0)


@helper
def _keeps_proofs(search: Search, node: Node) -> bool:
    """At the last step, a proof costs more to find than to repeat."""
    return search.lookups != NO_TABLE and (node.depth > 1 or not search.is_guided)


@helper
def _store_proof(search: Search, node: Node) -> None:
    if _keeps_proofs(search, node):
        plan = _plan_of(search, node)
        _drop_forgotten(search, node)
        stored = store_proof(search, node.belief, plan, PROOF, node.stored)
        _drop_forgotten(search, node)
        node.stored = stored


@helper
def _take_next_action(search: Search, node: Node) -> bool:
    """A try that is illegal in every blamed state is of no use to them, so it need not be refuted."""
    actions = node.actions
    while not node.untried:
        if node.listed == (node.blamed.size if search.world.has_tries else 1):
            return False
        state, before = member(node.blamed, node.listed), actions.size
        if not list_actions(search, state, node.depth, actions):
            if state_at(search, state).need:
                _blame_afresh(search, node)
                _blame(search, node, state)
            return False
        node.listed += 1
        node.untried = actions.size - before
    node.action = member(actions, actions.size - node.untried)
    node.untried -= 1
    return not search.status


@helper
def _next_unsent(search: Search, node: Node) -> int:
    """The blamed states, newest first, and then the others; -1 when all are sent."""
    if search.is_guided and node.blamed_sent < node.blamed.size:
        node.blamed_sent += 1
        return member(node.blamed, node.blamed.size - node.blamed_sent)
    while node.sent < node.belief.size:
        state = member(node.belief, node.sent)
        node.sent += 1
        if not search.is_guided or place_of(node.blamed, state) < 0:
            return state
    return -1


@helper
def _blame(search: Search, node: Node, state: int) -> None:
    if search.is_guided:
        insert(search.work, node.blamed, state, 0)


@subroutine
def _blame_afresh(search: Search, node: Node) -> None:
    if search.is_guided:
        release_set(search.work, node.blamed)
        node.blamed = new_set(search.work)


@subroutine
def _blame_origins(search: Search, node: Node, child: Node) -> None:
    for place in range(child.blamed.size if search.is_guided and not search.work.is_full else 0):
        _blame(search, node, tag(child.belief, place_of(child.belief, member(child.blamed, place))))


@subroutine
def _put_aside(search: Search, node: Node, state: int) -> None:
    """States that refuse the try wait until it holds in the others, since their plan is dropped with it."""
    if not node.refused:
        node.refused = new_set(search.work)
    insert(search.work, node.refused, state, 0)


@helper
def _child_at(search: Search, node: Node, place: int) -> Node:
    return struct_at(Node, address_at(search.work, tag(node.children, place)))


@helper
def _child_for(search: Search, node: Node, percept: int) -> Node:
    if not node.children:
        node.children = new_set(search.work)
    place = place_of(node.children, percept)
    if place >= 0:
        return _child_at(search, node, place)
    child = _new_node(search, node.depth - (percept != ILLEGAL))
    insert(search.work, node.children, percept, handle_of(search.work, child))
    return child


@helper
def _new_node(search: Search, depth: int) -> Node:
    node, none = struct_at(Node, allocate(search.work, _NODE_BYTES)), struct_at(IntSet, 0)
    node.depth, node.belief, node.plan, node.generation = depth, new_set(search.work), DONE, -1
    node.blamed = new_set(search.work) if search.is_guided else node.belief
    node.actions, node.listed, node.untried = none, 0, 0
    _clear_action(node)
    return node


@helper
def _clear_action(node: Node) -> None:
    node.action, node.children, node.refused = _NO_ACTION, struct_at(IntSet, 0), struct_at(IntSet, 0)
    node.blamed_sent, node.sent, node.refused_sent = 0, 0, 0


@stage
def _drop_action(search: Search, node: Node) -> None:
    if node.children:
        for place in range(node.children.size):
            _release_node(search, _child_at(search, node, place))
        release_set(search.work, node.children)
    if node.refused:
        release_set(search.work, node.refused)
    _clear_action(node)


@subroutine
def _release_node(search: Search, node: Node) -> bool:
    if not node:
        return False
    _drop_action(search, node)
    if node.actions:
        release_set(search.work, node.actions)
    if search.is_guided:
        release_set(search.work, node.blamed)
    release_set(search.work, node.belief)
    release(search.work, address_of(node), _NODE_BYTES)
    return True


@subroutine
def _plan_of(search: Search, node: Node) -> int:
    if node.plan:
        return node.plan
    plans = new_set(search.work)
    for place in range(node.children.size if node.children else 0):
        insert(search.work, plans, member(node.children, place), _plan_of(search, _child_at(search, node, place)))
    node.plan = make_plan(search, node.action, plans)
    release_set(search.work, plans)
    return node.plan
