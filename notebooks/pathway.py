# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The clinical pathway study
#
# Song, Xin and Feng trained a network to give the length of a hospital stay from the days spent on each of seven
# kinds of treatment. This notebook repeats their experiment on the table that `spec` names, compares the network
# with linear regression, and asks what a small error means. It ends with what a pathway manager can use.

# %% tags=["parameters"]
spec: str = "data/mimic-demo/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores, or one for a quick run of a small table
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 100, fewer with more than 30 inputs
hidden: list[int] = [3, 5, 7, 9]  # the paper's choice, 9, is always included

# %%
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

from medbp import BPRegressor, Replication
from medbp.evaluation.budget import choose_reruns
from medbp.evaluation.models import Recipe, mean_imputer
from medbp.papers import load_paper
from medbp.studies.pathway import management, meaning, published
from medbp.studies.pathway.experiment import Experiment, OnSample, against_paper
from medbp.studies.pathway.ladder import climb, conditions
from medbp.studies.pathway.overstays import count_overstays
from medbp.studies.pathway.units import nursing_column, shortening, treatment_units, typical_course

# %% [markdown]
# ## The cohort
#
# A row is one stay. The paper first groups orders into **treatment units** and counts each unit's days; a spec
# with `[orders]` does the same, and otherwise the table holds the counts. Rows with a missing input stay in: each
# model fills the gaps with means from its own training rows.

# %%
report = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort = report.cohort
nursing, units = nursing_column(cohort), treatment_units(cohort)
published.show_orders(report)

# %% [markdown]
# ## As published
#
# The paper normalises its data and trains one hidden layer by plain back-propagation, until the error meets a goal
# or the iterations run out. It gives no activation, rate, goal or limit, so those below are our assumptions. Of 60
# stays, 42 train the network and 18 test it.

# %%
facts = load_paper("pathway").facts
network = BPRegressor(
    hidden=(9,),
    activation="logistic",
    start="uniform",
    trainer="traingd",
    learning_rate=0.3,
    goal=0.001,
    max_epochs=2000,
    validation_fraction=0,
)
experiment = Experiment(cohort.X, cohort.y, network, training_rows=42, test_rows=18).fitted_to_table()
report.section("As published")
published.show_table1(report, *experiment.training_table(seed), experiment.test_rows)

# %% [markdown]
# One run trains a network of each size on the same split. The paper then keeps nine hidden nodes, and judges them
# by each stay's **relative error**: predicted minus observed, as a share of the observed stay.

# %%
run = experiment.run(hidden, seed)
published.show_sizes(report, run, facts)
published.show_errors(report, run[9], facts)

# %% [markdown]
# ## The same experiment, many times
#
# One split and one set of starting weights can favour any size. Rerunning the whole experiment shows how much of
# the picture is luck.

# %%
cost = cohort.X.shape[1] / 30
many = experiment.reruns(hidden, choose_reruns(100, cost, quick, reruns), seed)
published.show_reruns(report, against_paper(many, chosen=9), facts)

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every stay is tested and no patient is on both sides. The
# mean absolute error (**MAE**) of the predicted median decides between them. Each model also gives a mean, and a 90%
# **prediction interval**, which should cover nine held-out stays in ten.

# %%
most_rows = 500
models = report.models(paper_network=Recipe(mean_imputer(), OnSample(network, most_rows)))
validation = report.validate(models)
report.display("discrimination")
meaning.show_hindsight(report, units)
if len(cohort) > most_rows:
    report.say(f"The paper's network trains on at most {most_rows} stays of each fold; the paper itself used 42.")

# %% [markdown]
# **Calibration** asks whether a prediction means what it says: the stays predicted to last a week should last a
# week on average. A model can also do well overall and badly for some patients, or well for a poor reason.

# %%
report.display("calibration")
report.display("details")

# %% [markdown]
# ## At admission
#
# Days of treatment are known only when the stay is over. To plan a stay, a model must manage with what is known at
# its start, so the spec's `admission_inputs` get a comparison of their own.

# %%
admission = report.validate(models, "admission") if cohort.spec.admission_inputs else None
report.display("discrimination", "calibration", endpoint="admission")

# %% [markdown]
# ## What the error means
#
# The ladder starts with no inputs and adds what becomes known during the stay. Its last rung fits nothing: it takes
# the days of routine nursing as the answer.

# %%
meaning.show_ladder(report, validation, climb(validation, admission, seed))

# %% [markdown]
# What would it take to get every test stay within the paper's 0.1%? We add two fits that stop at no error goal: a
# stronger trainer and a straight line. Each runs on the table as it is, and then in a **simulation** where nursing
# lasts exactly as long as the stay.

# %%
fits = {
    "published": network,
    "marquardt": clone(network).set_params(trainer="trainlm", learning_rate=None, goal=0, max_epochs=200),
    "linear": LinearRegression(),
}
times, target = choose_reruns(20, cost, quick), facts["worst_error"]["test"]
meaning.show_conditions(report, conditions(experiment, nursing, fits, target, times, seed), times, target)

# %% [markdown]
# ## For the pathway manager
#
# The paper's aim is a better pathway. A table of past stays can show the usual course of each unit, and how the
# stay differs where a unit is shorter. That is an **association**; only a trial of a changed pathway shows an effect.

# %%
management.show_course(report, typical_course(cohort, units))
management.show_shortening(report, shortening(cohort, units))

# %% [markdown]
# A stay ran **longer than expected** if it outlasted the prediction interval that could have been given at
# admission. The report holds only the count; `medbp predict` marks the rows.

# %%
management.show_overstays(report, count_overstays(validation, admission))

# %% [markdown]
# ## Methods and files
#
# The last step writes report.html, results.json, model.json, the figures and the tables to `out`. The model file
# keeps the models for admission too, which `medbp predict` uses for a stay that has only just begun.

# %%
report.save()
