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
# studies, and gives mean accuracies with 95% confidence intervals. Change a cell's numbers to see what its trick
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
from medbp.lessons.noise import figures, guards, tricks
from medbp.report.page import Page

# %% [markdown]
# ## The network
#
# Nothing protects it from overfitting: it has no penalty and no early stopping, so it trains until it fits.

# %%
use_cores(jobs)
page = Page(out, note="Simulated data: every outcome is the toss of a fair coin.")
network = BPClassifier(hidden=15, trainer="trainlm", validation_fraction=0, goal=0.01, max_epochs=50)
studies, found = page.record("studies", 4 if quick else 36), page.record("tricks", {})

# %% [markdown]
# ## 1. Training accuracy
#
# Where medbp has something to say about a table, the cell saves one to a temporary file and loads it.

# %%
found["training"] = tricks.measure(tricks.training_accuracy, network, studies, seed, rows=120)
page.show(figures.trick(found["training"]))
page.show(figures.guard(page.record("guards.sample_size", guards.on_sample_size(seed, rows=120))))

# %% [markdown]
# ## 2. A tiny test set

# %%
found["tiny_test"] = tricks.measure(tricks.tiny_test_set, network, studies, seed, rows=120, test_rows=15, tries=20)
page.show(figures.trick(found["tiny_test"]))
page.record("luck", tricks.impressive_score(test_rows=15))
page.show(figures.luck(test_rows=15))

# %% [markdown]
# ## 3. Size chosen on the test set

# %%
design = {"rows": 120, "test_rows": 15, "hidden": range(5, 13)}
found["nodes"] = tricks.measure(tricks.nodes_chosen_on_test, network, studies, seed, **design)
page.show(figures.trick(found["nodes"]))

# %% [markdown]
# ## 4. Inputs chosen too early

# %%
found["selection"] = tricks.measure(tricks.selecting_first, network, studies, seed, rows=60, genes=5000, kept=30)
page.show(figures.trick(found["selection"]))

# %% [markdown]
# ## 5. Repeated patients

# %%
design = {"people": 40, "visits": 4}
found["repeats"] = tricks.measure(tricks.repeated_patients, network, studies, seed, **design)
page.show(figures.trick(found["repeats"]))
page.show(figures.guard(page.record("guards.repeats", guards.on_repeated_patients(seed, **design))))

# %% [markdown]
# ## 6. An input from the future
#
# `agreement` is the share of patients whose treatment follows their diagnosis.

# %%
design = {"rows": 120, "agreement": 0.99}
found["future"] = tricks.measure(tricks.future_input, network, studies, seed, **design)
page.show(figures.trick(found["future"]))
page.show(figures.guard(page.record("guards.future", guards.on_future_input(seed, **design))))

# %% [markdown]
# The same mistake, when treatment follows the diagnosis less closely:

# %%
design = {"rows": 120, "agreement": 0.9}
found["weak_future"] = tricks.measure(tricks.future_input, network, studies, seed, **design)
page.show(figures.trick(found["weak_future"]))
page.show(figures.guard(page.record("guards.weak_future", guards.on_future_input(seed, **design))))

# %% [markdown]
# ## 7. Ignored censoring
#
# This trick needs no overfitting, so here the network stops early.

# %%
careful = clone(network).set_params(validation_fraction=0.25)
design = {"rows": 1000, "mean_follow_up": 1.5}
found["censoring"] = tricks.measure(tricks.ignored_censoring, careful, studies, seed, **design)
page.show(figures.trick(found["censoring"]))
page.show(figures.guard(page.record("guards.censoring", guards.on_censoring(seed, **design))))

# %% [markdown]
# ## All seven

# %%
page.show(figures.summary(found, studies))
page.save()
