# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Notebook: network against regression
#
# This is the simulation behind the lesson "When does a network beat regression?". Change the sizes below, or the
# effects in `medbp.lessons.truths`, and see whether the answer moves.

# %% tags=["parameters"]
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores

# %%
from medbp.evaluation.parallel import use_cores
from medbp.evaluation.tasks import Diagnosis, Survival
from medbp.lessons import truths
from medbp.lessons.when import figures
from medbp.lessons.when.contest import FRESH_ROWS, Contest
from medbp.report.page import Page

# %% [markdown]
# ## Three worlds
#
# In each, we know how the true risk depends on the inputs.

# %%
use_cores(jobs)
page = Page(out, note="Simulated data: ten independent inputs, of which four matter.")
page.show(figures.worlds())

# %% [markdown]
# ## The contest
#
# `samples` says how many studies to simulate at each number of patients. Small studies vary most and cost least, so
# there are more of them. Raise the counts for narrower bands.

# %%
samples = {40: 2, 600: 2} if quick else {40: 5, 100: 5, 250: 4, 600: 4, 1500: 3}
results = {
    "diagnosis": Contest(Diagnosis(), truths.diagnosis).run(samples, seed),
    "survival": Contest(Survival(truths.HORIZON), truths.survival).run(samples, seed),
}
page.results |= results | {"samples": samples, "fresh_rows": FRESH_ROWS}
page.show(figures.leads(results, samples))

# %% [markdown]
# ## Three kinds of regression
#
# So far, regression could use splines. The same patients also trained a regression held to straight lines, and one
# that was told the shape: it had the true squares, or the true product, among its inputs.

# %%
page.show(figures.scores(results))
page.save()
