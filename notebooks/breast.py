# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The breast study
#
# Zhang and Liu trained a network to tell benign from malignant breast tumours, and used 15 test patients to
# choose its size. This notebook repeats their experiment on the table that `spec` names, repeats it many times
# more, and then compares the network with logistic regression.

# %% tags=["parameters"]
spec: str = "data/wisconsin/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores, or one for a quick run of a small table
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 1,000, fewer with more than nine inputs
hidden: list[int] = [5, 6, 7, 8, 9, 10, 11, 12]

# %%
import numpy as np
import pandas as pd

from medbp import BPRegressor
from medbp.cohort import load_cohort
from medbp.evaluation.budget import choose_jobs, choose_reruns
from medbp.evaluation.models import Recipe, four_models, mean_imputer
from medbp.evaluation.parallel import use_cores
from medbp.evaluation.tasks import Diagnosis
from medbp.evaluation.validation import validate
from medbp.papers import load_paper
from medbp.report import validated
from medbp.report.patients import show_cohort, warn_of_row_split
from medbp.report.report import Report
from medbp.studies.breast import figures as breast
from medbp.studies.breast.experiment import Experiment, against_paper

# %% [markdown]
# ## The cohort
#
# The spec says which column is the diagnosis and which are inputs. Rows with a missing input stay in: each model
# fills the gaps with means from its own training rows.

# %%
cohort = load_cohort(spec)
use_cores(choose_jobs(cohort, quick, jobs), scheduler)
report = Report(cohort, out, seed, quick)
show_cohort(report)

# %% [markdown]
# ## As published
#
# The paper codes malignant as 01 and benign as 10, and fits two linear outputs behind one layer of tanh units.
# It names no trainer, so we take MATLAB's defaults of the time: Levenberg-Marquardt on inputs scaled to [-1, 1].
# Of the training rows, 60% fit the weights, 20% decide when to stop and 20% are set aside.

# %%
facts = load_paper("breast").facts
table6 = pd.DataFrame(facts["table6"]).set_index("hidden")

codes = np.column_stack([1 - cohort.y, cohort.y]).astype(float)
network = BPRegressor(hidden=(7,), activation="tanh", trainer="trainlm", validation_fraction=0.25)
experiment = Experiment(
    cohort.X, codes, network, np.ravel(hidden).tolist(), training_rows=500, test_rows=15
).fitted_to_table()

# %% [markdown]
# One run draws the training and test rows at random and trains one network of each size. The larger of the two
# outputs is the diagnosis.

# %%
report.section("As published")
report.say(f"Each run trains on {experiment.training_rows} rows and tests on {experiment.test_rows}.")
warn_of_row_split(report, cohort.groups)
report.record("published.unused_rows", len(cohort) - experiment.training_rows - experiment.test_rows)
run = experiment.run(seed)
breast.show_training(report, run, facts)
breast.show_outputs(report, run, facts)
breast.show_table6(report, run, table6)

# %% [markdown]
# ## The same experiment, many times
#
# With 15 test patients, one patient moves the accuracy by almost seven points. Rerunning the whole experiment
# shows how much of such a table is luck. The rows that a run leaves unused serve as a second, larger test.

# %%
cost = (cohort.X.shape[1] / 9) ** 2
many = experiment.reruns(choose_reruns(1000, cost, quick, reruns), seed)
found = against_paper(many, table6, facts["recommended"])
breast.show_reruns(report, many, found, table6)

# %% [markdown]
# The paper recommends six or seven hidden nodes. If they are better, that should show on the unused rows.

# %%
breast.show_sizes(report, found, table6)

# %% [markdown]
# ## Which trainer stops so soon?
#
# The paper describes steepest descent, yet its networks finish in about a dozen epochs. Here each trainer gets
# the same splits and starting weights.

# %%
times, most_epochs = choose_reruns(40, cost, quick), 200
trainers = {name: {"trainer": name} for name in ("traingd", "traingdm", "traingdx", "traincgf", "trainscg", "trainlm")}
trainers["trainlm, no validation"] = {"validation_fraction": 0}
epochs = {name: experiment.epochs_with(times, seed, max_epochs=most_epochs, **how) for name, how in trainers.items()}
breast.show_trainers(report, epochs, table6, most_epochs)

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every patient is tested and no patient is on both sides.
# **Discrimination** comes first: the AUC is the chance that a case gets a higher risk than a control.

# %%
task = Diagnosis()
models = four_models(task, paper_network=Recipe(mean_imputer(), network, target=codes))
validation = validate(cohort, task, models, seed, repeats, quick)
validated.show_discrimination(report, validation)

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
validated.show_calibration(report, validation)
validated.show_net_benefit(report, validation)

# %% [markdown]
# ## Subgroups and inputs
#
# A model can do well overall and badly for some patients, or well for a poor reason.

# %%
validated.show_details(report, validation)

# %% [markdown]
# ## Methods and files
#
# The last step writes report.html, results.json, model.json, the figures and the tables to `out`.

# %%
report.conclude(validation)
