"""Each transformation in optax either follows a plain loop, scored where its documentation says, or is refused."""

import inspect
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from optax import contrib

from optscape import InputError, run

STEPS = 7
START = {"w": np.array([[1.0, -2.0, 0.5], [0.3, 0.8, -1.1]]), "b": np.array([0.7, -0.4])}
INNER = optax.sgd(0.05, 0.5)
ADVERSARY = optax.chain(contrib.normalize(), optax.sgd(0.2))
MATRIX = {"w": contrib.MuonDimensionNumbers(), "b": optax.MaskedNode()}
ONLY_W = {"w": True, "b": False}

# These were read, and are scored at their parameters. A new one may keep its answer elsewhere, so read it first.
ORDINARY = """
    adabelief adadelta adafactor adagrad adam adamax adamaxw adamw adan adaptive_grad_clip add_decayed_weights add_noise
    amsgrad apply_every apply_if_finite centralize chain clip clip_by_block_rms clip_by_global_norm conditionally_mask
    conditionally_transform ema flatten freeze fromage identity inject_hyperparams inject_stateful_hyperparams
    keep_params_nonnegative lamb lars lion masked measure_with_ema multi_transform MultiSteps nadam nadamw
    named_chain noisy_sgd normalize_by_update_norm novograd optimistic_adam optimistic_adam_v2
    optimistic_gradient_descent partition radam rmsprop rprop scale scale_by_adadelta scale_by_adam scale_by_adamax
    scale_by_adan scale_by_amsgrad scale_by_belief scale_by_distance_over_gradients scale_by_factored_rms scale_by_lbfgs
    scale_by_learning_rate scale_by_lion scale_by_novograd scale_by_optimistic_gradient scale_by_param_block_norm
    scale_by_param_block_rms scale_by_radam scale_by_rms scale_by_rprop scale_by_rss scale_by_schedule scale_by_sign
    scale_by_sm3 scale_by_stddev scale_by_trust_ratio scale_by_yogi selective_transform set_to_zero sgd sign_sgd signum
    sm3 snapshot stateless stateless_with_tree_map trace with_extra_args_support yogi zero_nans
    acprop ademamix adopt cocob dadapt_adamw dog dowg galore madgrad mechanize muon normalize prodigy scale_by_acprop
    scale_by_ademamix scale_by_adopt scale_by_cocob scale_by_galore scale_by_madgrad scale_by_muon
    scale_by_simplified_ademamix simplified_ademamix split_real_and_imaginary
"""
KEYWORDS = (
    dict.fromkeys(ORDINARY.split(), ())
    | dict.fromkeys(["polyak_sgd", "scale_by_polyak", "momo", "momo_adam", "reduce_on_plateau"], ("value",))
    | dict.fromkeys(
        ["lbfgs", "scale_by_backtracking_linesearch", "scale_by_zoom_linesearch"], ("value", "grad", "value_fn")
    )
    | dict.fromkeys(["sophia", "hutchinson_estimator_diag_hessian"], ("obj_fn",))
)
SCHEDULE_FREE = ["schedule_free", "schedule_free_adamw", "schedule_free_sgd"]
PRIVATE = ["dpsgd", "differentially_private_aggregate"]
QUICK = ["adam", "polyak_sgd", "sophia", "reduce_on_plateau", "MultiSteps"]

ARGUMENTS = {
    **dict.fromkeys(["learning_rate", "step_size", "eta"], 0.05),
    **dict.fromkeys(["clipping", "gamma", "max_delta", "threshold", "max_norm", "decay"], 0.5),
    **dict.fromkeys(["l2_norm_clip", "noise_multiplier"], 0.5),
    **dict.fromkeys(["inner", "opt", "optimizer", "base_optimizer", "tx"], INNER),
    **dict.fromkeys(["every_k_schedule", "max_consecutive_errors"], 2),
    **dict.fromkeys(["max_backtracking_steps", "max_linesearch_steps"], 10),
    **dict.fromkeys(["mask", "freeze_mask"], ONLY_W),
    "key": 0,
    "should_transform_fn": lambda step: step % 2 == 0,
    "step_size_fn": lambda step: 0.1 / (1 + step),
    "transforms": {True: INNER, False: optax.adam(0.1)},
    "param_labels": ONLY_W,
    "measure": lambda updates: updates,
    "measure_name": "norm",
    "measures": {"norm": optax.tree.norm},
    "f": lambda updates, params: jax.tree.map(jnp.sin, updates),
}
BY_HAND = {
    "scale_by_muon": lambda make: optax.masked(make(weight_dimension_numbers=lambda _: MATRIX), ONLY_W),
    "chain": lambda make: make(optax.clip(1.0), INNER),
    "named_chain": lambda make: make(("clip", optax.clip(1.0)), ("sgd", INNER)),
    "inject_hyperparams": lambda make: make(optax.adam)(optax.linear_schedule(0.1, 0.01, 5)),
    "inject_stateful_hyperparams": lambda make: make(optax.adam)(0.1),
    "scale_by_backtracking_linesearch": lambda make: optax.chain(optax.sgd(1.0), make(10)),
    "scale_by_zoom_linesearch": lambda make: optax.chain(optax.sgd(1.0), make(10)),
    "reduce_on_plateau": lambda make: optax.chain(INNER, make(patience=1, rtol=0.5)),
}
NO_TRANSFORMATIONS = {"bias_correction", "matrix_inverse_pth_root", "schedule_free_eval_params"}
NO_TRANSFORMATIONS |= {"update_infinity_moment", "update_moment", "update_moment_per_elem_norm"}


def factories():
    """Every function that is annotated to return a transformation or not at all, and every class with an update."""
    found = {}
    for name, member in inspect.getmembers(optax) + inspect.getmembers(contrib):
        if inspect.isfunction(member) or isinstance(member, partial):
            returns = str(inspect.signature(member).return_annotation)
            if ("Transformation" in returns or "_empty" in returns) and name not in NO_TRANSFORMATIONS:
                found[name] = member
        elif (
            inspect.isclass(member)
            and name != "WrappedSchedule"
            and inspect.isfunction(getattr(member, "update", None))
        ):
            found[name] = member
    return {name: member for name, member in found.items() if not name.startswith("_")}


FACTORIES = factories()


def build(name):
    make = FACTORIES[name]
    if name in BY_HAND:
        return BY_HAND[name](make)
    parameters = inspect.signature(make).parameters.values()
    needed = [p.name for p in parameters if p.default is p.empty or p.name in ("learning_rate", "key")]
    return make(**{argument: ARGUMENTS[argument] for argument in needed})


def loss(params):
    return jnp.sum((jnp.tanh(params["w"]) @ np.array([1.0, 0.5, -2.0]) + params["b"] - 1) ** 2) / 2


def plain_loop(optimiser, keywords=(), first=START, trained=lambda params: params):
    """The parameters and the state before each step, and after the last."""

    @jax.jit
    def step(params, state):
        value, grad = jax.value_and_grad(loss)(trained(params))
        offers = {"value": value, "grad": grad, "value_fn": loss, "obj_fn": loss}
        offers["grad_fn"] = jax.grad(lambda params, _: loss(params))
        updates, state = optimiser.update(grad, state, params, **{name: offers[name] for name in keywords})
        return optax.apply_updates(params, updates), state

    history = [(params := jax.tree.map(jnp.asarray, first), optimiser.init(params))]
    for _ in range(STEPS):
        history.append(step(*history[-1]))
    return history


def assert_scored_at(points, optimiser, **options):
    path = run(loss, optimiser, START, STEPS, warn=False, **options)
    assert path.values == pytest.approx([float(loss(point)) for point in points], rel=1e-9)
    assert path.final["w"] == pytest.approx(np.asarray(points[-1]["w"]), rel=1e-9)


def test_every_transformation_in_optax_is_accounted_for():
    assert set(FACTORIES) <= {*KEYWORDS, *SCHEDULE_FREE, *PRIVATE, "sam", "lookahead", "monitor"}
    assert {*QUICK, "nadam", "dog", "dpsgd"} <= set(FACTORIES)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.thorough) for n in KEYWORDS if n in FACTORIES]
)
def test_an_ordinary_one_is_scored_at_its_parameters(name):
    assert_scored_at([params for params, _ in plain_loop(build(name), KEYWORDS[name])], build(name))


def chained(optimiser):
    return optax.chain(optax.clip_by_global_norm(1.0), optimiser)


@pytest.mark.parametrize("name", SCHEDULE_FREE)
def test_schedule_free_methods_are_scored_at_their_average(name):
    history = plain_loop(optimiser := chained(build(name)))
    assert_scored_at([contrib.schedule_free_eval_params(state[1], params) for params, state in history], optimiser)


def test_a_schedule_free_part_of_the_parameters_is_scored_at_its_average():
    optimiser = optax.partition({True: contrib.schedule_free_sgd(0.1), False: INNER}, ONLY_W)
    history, points = plain_loop(optimiser), []
    for params, state in history:
        inner = state.inner_states[True].inner_state
        points.append(params | {"w": (params["w"] - (1 - inner.b1) * inner.z["w"]) / inner.b1})
    assert_scored_at(points, optimiser)
    assert_scored_at([params for params, _ in history], optimiser, at_lookahead=True)


@pytest.mark.parametrize(("period", "wrap"), [(2, lambda sam: sam), (3, chained)])
def test_sam_is_scored_at_its_last_outer_step(period, wrap):
    history = plain_loop(optimiser := wrap(contrib.sam(INNER, ADVERSARY, period)))
    assert_scored_at([history[step - step % period][0] for step in range(STEPS + 1)], optimiser)


def test_opaque_sam_gets_its_gradient_function():
    optimiser = chained(contrib.sam(INNER, ADVERSARY, opaque_mode=True))
    assert_scored_at([params for params, _ in plain_loop(optimiser, ["grad_fn"])], optimiser)


@pytest.mark.parametrize("wrap", [lambda lookahead: lookahead, chained])
def test_lookahead_is_scored_at_its_slow_weights(wrap, caplog):
    optimiser = wrap(optax.lookahead(INNER, 3, 0.5))
    history = plain_loop(optimiser, first=optax.LookaheadParams.init_synced(START), trained=lambda pair: pair.fast)
    assert_scored_at([pair.slow for pair, _ in history], optimiser)
    assert not caplog.records


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        *[(partial(build, name), "gradient for each example") for name in PRIVATE],
        (lambda: optax.MultiSteps(chained(build("dpsgd")), 2), "gradient for each example"),
        (lambda: optax.chain(optax.scale_by_adam(), optax.lookahead(INNER, 3, 0.5)), "put those inside it"),
        (lambda: optax.masked(optax.lookahead(INNER, 3, 0.5), ONLY_W), "put those inside it"),
        (lambda: optax.MultiSteps(optax.lookahead(INNER, 3, 0.5), 2), "put those inside it"),
        (lambda: optax.lookahead(build("schedule_free_sgd"), 3, 0.5), "combined"),
        (lambda: contrib.sam(build("schedule_free_sgd"), ADVERSARY), "combined"),
        (partial(build, "monitor"), "gains or loses entries"),
        (lambda: optax.flatten(build("schedule_free_sgd")), "flattened"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_the_reason(make, reason):
    with pytest.raises(InputError, match=reason):
        run(loss, make(), START, 1)
