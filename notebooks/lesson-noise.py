# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Notebook: seven tricks on noise
#
# This is the simulation behind the lesson "How noise scores 90%". Each cell plays one trick in many independent
# studies, and gives mean accuracies with 95% Monte Carlo intervals. Change a cell's numbers to see what its trick
# depends on.

# %% tags=["parameters"]
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores

# %%
from sklearn.base import clone

from medbp import BPClassifier
from medbp.evaluation.parallel import use_cores
from medbp.lessons.noise.figures import show_guard, show_luck, show_summary, show_trick
from medbp.lessons.noise.tricks import guards
from medbp.lessons.noise.tricks import tricks as noise
from medbp.report.page import Page

# %% [markdown]
# ## The network
#
# It has no penalty and no validation rows, so it trains until it fits.

# %%
use_cores(jobs)
page = Page(out, note="Simulated data: every outcome is the toss of a fair coin.")
network = BPClassifier(hidden=15, trainer="trainlm", validation_fraction=0, goal=0.01, max_epochs=50)
studies, tricks = 4 if quick else 60, {}

# %% [markdown]
# ## 1. Training accuracy
#
# Where medbp has something to say about a table, the cell saves one to a temporary file and loads it.

# %%
tricks["training"] = noise.measure(noise.training_accuracy, network, studies, seed, rows=120)
show_trick(page, "training", tricks["training"])
show_guard(page, "sample_size", guards.on_sample_size(seed, rows=120))

# %% [markdown]
# ## 2. A tiny test set

# %%
tricks["tiny_test"] = noise.measure(noise.tiny_test_set, network, studies, seed, rows=120, test_rows=15, tries=20)
show_trick(page, "tiny_test", tricks["tiny_test"])
show_luck(page, test_rows=15)

# %% [markdown]
# ## 3. Nodes chosen on the test set

# %%
design = {"rows": 120, "test_rows": 15, "hidden": range(5, 13)}
tricks["nodes"] = noise.measure(noise.nodes_chosen_on_test, network, studies, seed, **design)
show_trick(page, "nodes", tricks["nodes"])

# %% [markdown]
# ## 4. Selecting before splitting

# %%
tricks["selection"] = noise.measure(noise.selecting_first, network, studies, seed, rows=60, genes=5000, kept=30)
show_trick(page, "selection", tricks["selection"])

# %% [markdown]
# ## 5. Repeated patients

# %%
design = {"people": 40, "visits": 4}
tricks["repeats"] = noise.measure(noise.repeated_patients, network, studies, seed, **design)
show_trick(page, "repeats", tricks["repeats"])
show_guard(page, "repeats", guards.on_repeated_patients(seed, **design))

# %% [markdown]
# ## 6. An input from the future
#
# `agreement` is the share of patients whose treatment follows their diagnosis.

# %%
design = {"rows": 120, "agreement": 0.99}
tricks["future"] = noise.measure(noise.future_input, network, studies, seed, **design)
show_trick(page, "future", tricks["future"])
show_guard(page, "future", guards.on_future_input(seed, **design))

# %% [markdown]
# The same leak, made weaker:

# %%
design = {"rows": 120, "agreement": 0.9}
show_trick(page, "weak_future", noise.measure(noise.future_input, network, studies, seed, **design))
show_guard(page, "weak_future", guards.on_future_input(seed, **design))

# %% [markdown]
# ## 7. Ignored censoring
#
# This trick needs no overfitting, so here the network stops early.

# %%
careful = clone(network).set_params(validation_fraction=0.25)
design = {"rows": 1000, "mean_follow_up": 1.5}
tricks["censoring"] = noise.measure(noise.ignored_censoring, careful, studies, seed, **design)
show_trick(page, "censoring", tricks["censoring"])
show_guard(page, "censoring", guards.on_censoring(seed, **design))

# %% [markdown]
# ## All seven

# %%
show_summary(page, tricks, studies)
page.save()
