theory = settings.theory


def theorem(name, function, **arguments):
    return plan.result(f"theory/{name}", f"experiments.{name}:{function}", **arguments)


theory_results = {
    "heavy_ball": theorem("heavy_ball", "decay", settings=theory.heavy_ball),
    "acceleration": theorem("acceleration", "accelerate", settings=theory.acceleration),
    "additive": theorem("additive_noise", "additive_noise", settings=theory.additive, device=settings.device),
    "multiplicative": theorem(
        "multiplicative_noise", "multiplicative_noise", settings=theory.multiplicative, device=settings.device
    ),
    "hierarchy": theorem(
        "hierarchy",
        "hierarchy",
        settings=settings.oscillating.part(Landscapes),
        race_frequency=settings.oscillating.race.frequency,
        race_epsilons=settings.oscillating.race.epsilons,
    ),
    "landscape_lemmas": theorem("landscape_lemmas", "check_lemmas", settings=theory.lemmas),
    "regularisers": theorem("regularisers", "regularisers", settings=theory.lemmas),
    "curvature_lemmas": theorem("curvature_lemmas", "check_lemmas", settings=theory.lemmas),
    "rates": theorem("curvature_rates", "rates", settings=theory.rates, device=settings.device),
}


rule run_theorems:
    """Run one group of theorems or lemmas, and check them."""
    input:
        job("theory/{name}"),
    output:
        "results/theory/{name}.zip",
    log:
        "logs/theory/{name}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
        gpu=gpus("theory/{name}"),
    shell:
        JOB
