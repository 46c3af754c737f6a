# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Notebook: one step, and a race
#
# This notebook works one step of back-propagation in plain NumPy, checks it against medbp, and races the trainers.
# The book's page on back-propagation explains both.

# %% tags=["parameters"]
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores

# %%
import numpy as np

from medbp.evaluation.parallel import use_cores
from medbp.lessons import truths
from medbp.lessons.trainers import race_figures, step_figures
from medbp.lessons.trainers.race import Race, standings
from medbp.lessons.trainers.worked_step import package_step
from medbp.network.layers import Layer, flatten
from medbp.report.page import Page

# %% [markdown]
# ## Forward
#
# The patient and the starting weights are made up. Change any of them: the checks below must still pass.

# %%
use_cores(jobs)
page = Page(out, note="Simulated data: no real patients.")

x, y = np.array([1.0, -0.5]), 1
w, b = np.array([[0.6, 0.2], [-0.3, 0.8]]), np.array([0.1, -0.1])
v, c = np.array([[-0.5, 0.7]]), np.array([0.2])

sums = w @ x + b
h = np.tanh(sums)
z = v @ h + c
p = 1 / (1 + np.exp(-z))

# %% [markdown]
# ## Backward

# %%
delta = p - y
hidden_delta = (delta @ v) * (1 - h**2)
gradient = flatten([Layer(np.outer(hidden_delta, x), hidden_delta), Layer(np.outer(delta, h), delta)])

# %% [markdown]
# ## The check
#
# The notebook stops here unless the package finds the same gradient and takes the same step.

# %%
learning_rate = 0.5
step = package_step([Layer(w, b), Layer(v, c)], x, y, learning_rate)
np.testing.assert_allclose(gradient, step.gradient, rtol=0, atol=1e-12)
np.testing.assert_allclose(gradient, step.nudged, rtol=0, atol=1e-8)
np.testing.assert_allclose(step.weights - learning_rate * gradient, step.new_weights, rtol=0, atol=1e-12)

hand = {"x": x, "sums": sums, "h": h, "z": z, "p": p, "delta": delta, "hidden_delta": hidden_delta}
page.record("step", hand | {"learning_rate": learning_rate, "new_risk": step.new_risk})
page.record("step.loss", {"before": step.loss, "after": step.new_loss})
page.record("step.weights", {"before": step.weights, "after": step.new_weights})
page.show(step_figures.worked(hand, gradient, step, learning_rate))

# %% [markdown]
# ## The race
#
# Each trainer runs with its defaults. Plain descent gets a second entry, with a bolder learning rate.

# %%
rng = np.random.default_rng(seed)
race = Race(truths.diagnosis("curved", 500, rng), truths.diagnosis("curved", 4000, rng), hidden=7, passes=1000)
starts = 3 if quick else 15

runs = {"traingd, rate 0.5": race.run("traingd", starts, seed, learning_rate=0.5)}
for trainer in ("traingd", "traingdm", "traingdx", "traincgf", "trainscg", "trainlm", "lbfgs"):
    runs[trainer] = race.run(trainer, starts, seed)
page.show(race_figures.standings(race, runs, page.record("race", standings(race, runs))))
page.save()
