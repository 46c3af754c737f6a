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
# Song, Xin and Feng trained a network to give a pathway's total days from the mean days of each of seven kinds of
# treatment. This notebook repeats their experiment on the table that `spec` names, whose outcome may be a length of
# stay or another amount, such as a cost. It then compares the network with linear regression, and finds the error to
# expect at admission.

# %% tags=["parameters"]
spec: str = "data/mimic-demo/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 100, fewer with more than 30 inputs
hidden: list[int] = [3, 5, 7, 9]  # the paper's choice, 9, is always included
trainer: str = "traingd"
activation: str = "logistic"
epochs: int = 2000  # at most

# %%
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression

from medbp import BPRegressor, Recipe, Replication
from medbp.papers.settings import varied
from medbp.studies.pathway import experiment, figures, forecast, report, units

# %% [markdown]
# ## The cohort
#
# A row is one admission. The paper first groups orders into **treatment units** and finds each unit's mean days. A
# spec with `[orders]` counts each stay's own days, and otherwise the inputs are taken as the table gives them. Rows
# with a missing input stay in, and the gaps are filled with means.

# %%
study = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort, facts = study.cohort, study.paper.facts
nursing, treatments = units.nursing_column(cohort), units.treatment_units(cohort)
if cohort.orders:
    study.add_to_report("orders", report.orders(study.record("orders", cohort.orders.counts)))

# %% [markdown]
# ## As published
#
# The paper normalises 60 rows, then trains on 42 and tests on 18. It trains one hidden layer by plain
# back-propagation, until the error meets a goal or the iterations run out. It gives no activation, rate, goal or
# limit, so those below are our assumptions.

# %%
network = BPRegressor(hidden=9, activation=activation, trainer=trainer, max_epochs=epochs, validation_fraction=0)
network = study.as_published(network.set_params(start="uniform", learning_rate=0.3, goal=0.001), hidden_sizes=hidden)
protocol = experiment.Experiment(cohort.X, cohort.y, network, training_rows=42, test_rows=18).fitted_to_table()
study.show(figures.design(protocol, cohort))
study.show(figures.table1(protocol.table(seed), cohort))

# %% [markdown]
# One run trains a network of each size on the same split. The paper then keeps nine hidden nodes, and judges them
# by each row's **relative error**: predicted minus observed, as a share of the observed.

# %%
networks = protocol.with_sizes(hidden)
run = protocol.trials(networks, seed)
by_size = study.record("published.run", experiment.by_size(run)[["iterations", "mean_training", "mean_test"]])
study.show(figures.sizes(by_size, network, facts))
study.show(figures.errors(run[network.hidden[0]], facts, study.public))

# %% [markdown]
# ## The same experiment, many times
#
# One split and one set of starting weights can favour any size. Rerunning the whole experiment shows how much of
# the picture is luck.

# %%
cost = cohort.X.shape[1] / 30
many = protocol.reruns(networks, study.times(100, cost, reruns), seed)
study.show(figures.reruns(study.record("published.reruns", many), facts))

# %% [markdown]
# What would it take to get every test row within the paper's 0.1%? We add two fits that stop at no error goal: a
# stronger trainer (`trainlm`) and a straight line. If the spec names a `nursing` input, they also run in a
# **simulation** where that input is exactly the outcome.

# %%
fits = {"marquardt": varied(network, trainer="trainlm", goal=0, max_epochs=200), "linear": LinearRegression()}
times = study.times(20, cost)
closest = study.record("published.closest_fits", protocol.closest_fits(fits, nursing, times, seed))
study.show(figures.closest_fits(closest, times))

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every row is tested and no patient is on both sides. You can
# add any scikit-learn regressor to `models`. The mean absolute error (**MAE**) of the predicted median decides
# between them. Each model also gives a mean, and a 90% **prediction interval**, which should cover nine held-out
# outcomes in ten. A forecast must manage with what is known at the start, so the spec's `admission_inputs` get a
# comparison of their own.

# %%
most_rows = 500
models = study.models(Recipe(SimpleImputer(keep_empty_features=True), experiment.OnSample(network, most_rows)))
validation = study.validate(models)
admission = study.validate(models, "admission") if cohort.spec.admission_inputs else None
if "paper_network" in models and len(cohort) > most_rows:
    study.add_to_report("sample", report.sample(most_rows))

# %% [markdown]
# ## At admission
#
# The error that matters for a new patient is the one at admission. Inputs that are recorded later make it look
# smaller. A row is worth a review if its outcome exceeds the prediction interval that admission would have given.

# %%
errors = study.record("by_inputs", forecast.errors_by_inputs(validation, admission, seed))
study.add_to_report("forecast", report.forecast(errors, cohort, treatments))
overstays = study.record("pathway.overstays", forecast.count_overstays(validation, admission))
study.add_to_report("overstays", report.overstays(overstays, cohort))
study.display("discrimination", "calibration", endpoint="admission")

# %% [markdown]
# ## With all inputs
#
# This is the paper's setting, as we read it. A model has learned something if it beats giving everyone the median.

# %%
study.show(figures.learning(study.record("minus_median", forecast.minus_median(validation)), cohort))
study.display("discrimination")

# %% [markdown]
# **Calibration** asks whether a prediction means what it says: among the rows with a given prediction, that should
# be the mean outcome. A model can also do well overall and badly for some patients, or well for a poor reason.

# %%
study.display("calibration", "details")

# %% [markdown]
# ## For the pathway manager
#
# The paper's aim is a better pathway. If the outcome is a time and some inputs count days of treatment, the table
# can show the usual course of each unit, and how the outcome differs where a unit is shorter. That is an
# **association**; only a trial of a changed pathway shows an effect.

# %%
if treatments:
    course = study.record("pathway.course", units.typical_course(cohort, treatments))
    changes = study.record("pathway.shortening", units.shortening(cohort, treatments))
    study.add_to_report("course", report.course(course, cohort))
    study.add_to_report("shortening", report.shortening(changes, cohort))

# %% [markdown]
# ## Methods and files
#
# The last step writes the reports, the results, the model, the figures and the tables to `out`. The model file
# keeps the models for admission too, which `medbp predict` uses for a patient who has only just arrived.

# %%
study.save()
