"""medbp, through its public estimator: input checks and set-up are timed too."""

from workloads import SEED, START_RANGE

from medbp.network import BPRegressor


def estimator(workload, goal=0.0):
    return BPRegressor(
        workload.sizes[1:-1],
        activation=workload.activation,
        trainer=workload.trainer,
        max_epochs=workload.epochs,
        goal=goal,
        validation_fraction=0,
        start="uniform",
        start_range=START_RANGE,
        scale=False,
        random_state=SEED,
    )


def prepare(workload, X, y):
    return lambda: estimator(workload).fit(X, y).weights_


METHODS = {trainer: (trainer, prepare) for trainer in ("trainlm", "traingdx", "trainscg", "lbfgs")}
