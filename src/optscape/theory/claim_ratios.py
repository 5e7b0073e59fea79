"""How near a claim comes to failing on each of many members of a family, all run at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.config import check_static_indices  # The public switch would reach the caller's other threads.
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError, first_line, user_line
from optscape.families.family import Family, Member
from optscape.methods.chunks import chunks
from optscape.methods.momentum import Coefficients, Method, State
from optscape.methods.optimisers import Optimiser
from optscape.methods.rules import Rule, prepare
from optscape.objectives.objective import Objective
from optscape.objectives.snapshots import as_pytree, compiled, shared, trace
from optscape.objectives.tracing import trace_scalar

JITTER, JITTERS = 2e-13, 2
"""A claim is also evaluated on this many copies of a run, each off by this share, to see what rounding decides."""
UNDERFLOW = 1e-200


@dataclass(frozen=True)
class Run:
    """What a claim sees. Each array has one row for each step from 0 on.

    `gaps` are f − f*, and `distances` are to the `nearest` minimiser. `gradients` are taken at the `points`. `states`
    has the fields `point`, `lookahead` (where the method takes its next gradient) and `memory` (our methods' velocity,
    or an optax state). `numbers` are those that chose this member of the family.
    """

    points: Tree
    gaps: Array
    distances: Array
    gradients: Tree
    nearest: Tree
    states: State
    numbers: Array
    objective: Objective | None = None

    def gap_at(self, point: Tree) -> Array:
        """f − f* at another point, such as an average of the iterates."""
        return self._known.function(point) - self._known.minimum

    def nearest_to(self, point: Tree) -> Tree:
        return self._known.projection(point)  # type: ignore[misc]

    @property
    def _known(self) -> Objective:
        if self.objective is None:
            raise InputError("a claim that calls gap_at or nearest_to must be written with jax.numpy throughout")
        return self.objective


Claim = Callable[[Run], tuple[Array, Array]]
Ratios = Callable[[Floats], list[Floats]]
"""From a row of numbers for each member to each claim's ratios, by member and entry."""


def claim_ratios(claims: list[Claim], method: Method | Optimiser, family: Family, steps: int, members: int) -> Ratios:
    """For batches of this many members."""
    member, numbers = as_pytree(family.member), np.zeros((members, len(family.box)))
    shapes = jax.eval_shape(partial(_problem, member), numbers[0])
    loss, start = jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), shapes)
    rule, first = prepare(method, [start], loss)
    begin = Partial(partial(_first_state, method), jax.tree.map(lambda leaf: leaf[0], first))
    runs = Partial(_runs, member, rule, begin, _coefficients(method, steps))
    try:
        ratios = Partial(_traced_ratios, [as_pytree(claim) for claim in claims], member, runs)
        whole = shared(trace(ratios, numbers, afresh=True))  # It holds a loop, so a first trace would be thrown away.
        return lambda batch: list(map(np.asarray, _call(whole, batch)))
    except InputError:
        raise
    except Exception:  # A claim may be written in NumPy. If it is wrong, it fails there too, and more clearly.
        return partial(_looped_ratios, claims, compiled(Partial(_each, runs), numbers))


def witness(family: Family, numbers: Floats) -> tuple[Objective, Tree]:
    """One member, for use outside compiled code."""
    member = as_pytree(family.member)
    minimum, start = compiled(Partial(_minimum_and_start, member), numbers)(numbers)
    objective = Objective(Partial(_value, member, numbers), float(minimum), Partial(_nearest, member, numbers))
    return objective, jax.tree.map(np.array, start)


def _minimum_and_start(member: Member, numbers: Array) -> tuple[Array, Tree]:
    objective, start = member(numbers)
    return objective.minimum, _point(start)


def _value(member: Member, numbers: Array, point: Tree) -> Array:
    return member(numbers)[0].function(point)


def _nearest(member: Member, numbers: Array, point: Tree) -> Tree:
    return member(numbers)[0].projection(point)  # type: ignore[misc]


def _problem(member: Member, numbers: Array) -> tuple[Partial, Tree]:
    """The member's function, with what it has computed from the numbers as its data, and its start."""
    try:
        objective, start = member(numbers)
        start = _point(start)
    except Exception as error:
        raise InputError(
            f"the family's function fails with {type(error).__name__}{user_line(error)}: {first_line(error)} "
            "(it must return an Objective and a start, and be written with jax.numpy)"
        ) from error
    if not isinstance(objective, Objective) or objective.minimum is None or objective.projection is None:
        raise InputError("the family's function must return an Objective with its minimum and projection, and a start")
    return trace_scalar(as_pytree(objective.function), start), start


def _coefficients(method: Method | Optimiser, steps: int) -> Coefficients:
    tables = [np.array(chunk.coefficients[0])[:, : chunk.records] for _, chunk in chunks([method], None, steps, 1, ())]
    return Coefficients(*np.concatenate(tables, axis=1)[:, :steps])


def _first_state(method: Method | Optimiser, model: State, start: Tree) -> State:
    """`model` is the first state for another start. It has the shapes and types that the loop needs."""
    if isinstance(method, Method):
        return State(start, start, model.memory)
    from optscape.methods.scoring import runnable  # It loads optax.

    state = State(start, start, runnable(method, start).init(start))
    return State(*jax.tree.map(lambda leaf, like: jnp.full_like(like, leaf), state, model))


def _point(start: Tree) -> Tree:
    return jax.tree.map(lambda leaf: jnp.asarray(leaf, float), start, is_leaf=_is_list_of_scalars)


def _is_list_of_scalars(node: Tree) -> bool:
    return type(node) in (list, tuple) and all(jnp.isscalar(item) for item in node)


def _each(function: Callable[[Array], Tree], batch: Array) -> Tree:
    return jax.vmap(function)(batch)


def _runs(member: Member, rule: Rule, begin: Callable[[Tree], State], by_step: Coefficients, numbers: Array) -> Tree:
    """The fields of a `Run`, with a first axis for the true run and its jittered copies."""
    objective, (loss, start) = member(numbers)[0], _problem(member, numbers)
    first = begin(start)
    later = jax.lax.scan(lambda state, each: (rule(state, loss, each),) * 2, first, by_step)[1]
    states = jax.tree.map(lambda head, tail: jnp.concatenate([head[None], tail]), first, later)
    random = np.random.default_rng(0)

    def jittered(leaf: Array, axes: int = 0) -> Array:
        leaf = jnp.broadcast_to(leaf, (1 + JITTERS, *leaf.shape[axes:]))
        if not jnp.issubdtype(leaf.dtype, jnp.floating):
            return leaf
        shares = JITTER * random.uniform(1, 2, leaf.shape) * random.choice([-1, 1], leaf.shape)
        shares[0] = 0
        return leaf + leaf * shares.astype(leaf.dtype)

    states = jax.tree.map(jittered, states)
    values, gradients = jax.vmap(jax.vmap(jax.value_and_grad(loss)))(states.point)
    nearest = jax.vmap(jax.vmap(lambda point: _point(objective.projection(point))))(states.point)  # type: ignore[misc]
    offsets = jax.tree.leaves(jax.tree.map(lambda a, b: (a - b).reshape(*values.shape, -1), states.point, nearest))
    distances = jnp.linalg.norm(jnp.concatenate(offsets, axis=-1), axis=-1)
    fields = {"points": states.point, "gaps": jittered(values, 1) - objective.minimum, "distances": distances}
    return fields | {"gradients": gradients, "nearest": nearest, "states": states}


def _traced_ratios(claims: list[Claim], member: Member, runs: Callable[[Array], Tree], batch: Array) -> list[Array]:
    def one(numbers: Array) -> list[Array]:
        def sides(fields: Tree) -> list[Array]:
            run = Run(**fields, numbers=numbers, objective=member(numbers)[0])
            _require_steps(claims, fields, numbers)
            return [jnp.stack(_sides(claim(run), jnp)) for claim in claims]

        copies = runs(numbers)
        return [_ratios(each, copies["distances"][0]) for each in jax.vmap(sides)(copies)]

    return jax.vmap(one)(batch)


def _require_steps(claims: list[Claim], *parts: Tree) -> None:
    """JAX reads an index past the end as the last one, which would judge another step. NumPy refuses it."""
    fields, numbers = jax.tree.map(lambda leaf: np.ones(leaf.shape), parts)
    for claim in claims:
        try:
            with np.errstate(all="ignore"), check_static_indices(True):
                claim(Run(**fields, numbers=numbers, objective=Objective(lambda _: 1.0, 0.0, lambda point: point)))
        except IndexError as error:
            raise InputError(f"the claim reads past the run's end{user_line(error)}: {first_line(error)}") from error
        except Exception:  # On a true run it may work, and if not, that says why.
            continue


def _looped_ratios(claims: list[Claim], runs: Callable[[Floats], Tree], batch: Floats) -> list[Floats]:
    copies = runs(batch)
    leaves, structure = jax.tree.flatten(copies)
    leaves = [leaf if jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key) else np.asarray(leaf) for leaf in leaves]
    each = [
        Run(**jax.tree.unflatten(structure, [leaf[index] for leaf in leaves]), numbers=batch[index[0]])
        for index in np.ndindex(len(batch), 1 + JITTERS)
    ]
    try:
        with np.errstate(all="ignore"):
            sides = [np.array([_sides(claim(run), np) for run in each]) for claim in claims]
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the claim fails with {type(error).__name__}{user_line(error)}: {first_line(error)}"
        ) from error
    distances = np.asarray(copies["distances"])[:, 0]
    return [np.asarray(_batch_ratios(table.reshape(len(batch), 1 + JITTERS, 2, -1), distances)) for table in sides]


def _sides(returned: Tree, library: Tree) -> list[Array]:
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        raise InputError("the claim must return a pair (left, right), which stands for left ≤ right")
    left, right = (library.asarray(side, float) for side in returned)
    if not left.size * right.size or (left.shape != right.shape and min(left.size, right.size) > 1):
        raise InputError(
            f"the claim's sides have the shapes {left.shape} and {right.shape}; they need one shape, or one a number"
        )
    return [side.ravel() for side in library.broadcast_arrays(left, right)]


def _ratios(sides: Array, distances: Array) -> Array:
    """left/right, less what rounding could account for. An entry that says nothing, such as 0 ≤ 0, is −∞."""
    left, right = sides[0]
    moved = jnp.nan_to_num(jnp.abs(sides[1:] - sides[0]), posinf=0).sum(axis=1).max(axis=0)
    excess = left - right - moved - UNDERFLOW
    # For a positive right side this is left/right. For any other it still passes 1 exactly where the claim fails.
    ratios = jnp.where(right > 0, (left - moved - UNDERFLOW) / right, 1 + excess / jnp.abs(right))
    overflowed = jnp.isnan(left) & jnp.isfinite(right) & ~jnp.isfinite(distances).all()
    return jnp.where(overflowed, jnp.inf, jnp.where(jnp.isnan(ratios), -jnp.inf, ratios))


_call = jax.jit(lambda function, batch: function(batch))
_batch_ratios = jax.jit(jax.vmap(_ratios))
