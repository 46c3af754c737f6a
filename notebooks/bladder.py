# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The bladder study
#
# Li, Mi, Zhang and Li trained a network to tell bladder cancer from health, and tested it on 23 patients and
# 9 controls. This notebook repeats their experiment on the table that `spec` names, asks how much so small a test
# can show, and then compares the network with logistic regression.

# %% tags=["parameters"]
spec: str = "data/bladderbatch/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores, or one for a quick run of a small table
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 1,000, fewer where training is slow
inputs: int = 9  # a wider table is cut to this many columns
hidden: int = 15

# %%
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from medbp import BPRegressor, Replication
from medbp.evaluation.budget import choose_reruns
from medbp.evaluation.models import Recipe, mean_imputer
from medbp.evaluation.selection import Strongest
from medbp.papers import load_paper
from medbp.studies.bladder import published, screening
from medbp.studies.bladder.experiment import Experiment, affordable_epochs

# %% [markdown]
# ## The cohort
#
# The spec says which column is the diagnosis and which are inputs. Rows with a missing input stay in: each model
# fills the gaps with means from its own training rows.

# %%
report = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort = report.cohort

# %% [markdown]
# ## As published
#
# The paper scales its nine inputs to [0, 1] and feeds them to 15 logistic nodes and one linear output. Training
# starts from weights in [-1, 1], and runs Levenberg-Marquardt for 6,000 epochs or until the mean squared error is
# 0.00001. A wider table is first cut to its strongest columns, chosen from the training rows alone.

# %%
preparation = make_pipeline(mean_imputer(), MinMaxScaler(), Strongest(inputs))
network = BPRegressor(
    hidden=(hidden,),
    activation="logistic",
    trainer="trainlm",
    max_epochs=6000,
    goal=1e-5,
    validation_fraction=0,
    start="uniform",
    scale=False,
)

# %% [markdown]
# Each group is split about 4:1, into 26 and 9 controls and into 95 and 23 cases. The paper prints its test results
# without intervals; here both its results and ours get exact ones.

# %%
facts = load_paper("bladder").facts
experiment = Experiment(cohort, preparation, network, training=(26, 95), test=(9, 23))
run = experiment.run(seed)
published.show_design(report, run)
published.show_run(report, run, facts)

# %% [markdown]
# ## The learning rate and the momentum
#
# The paper also sets a learning rate of 0.7 and a momentum of 0.95. Levenberg-Marquardt has neither: it solves for
# each step and adapts its own damping, so `BPRegressor` refuses both under `trainlm`. They belong to gradient
# descent with momentum, `traingdm`, which gets the same split and starting weights here.

# %%
descent = {"trainer": "traingdm", "learning_rate": facts["learning_rate"], "momentum": facts["momentum"]}
published.show_trainers(report, {"trainlm": run, "traingdm": experiment.run(seed, **descent)})

# %% [markdown]
# ## The same experiment, many times
#
# With nine test controls, one person moves the specificity by eleven points. Rerunning the whole experiment shows
# how much of a result is luck.

# %%
cost = experiment.cost(seed)
many = experiment.reruns(choose_reruns(1000, cost, quick, reruns), seed)
report.section("The same experiment, many times")
published.show_reruns(report, many, facts)

# %% [markdown]
# A network's result on a large sample is close to its true one. That sample is the spec's `external` table or,
# failing that, the patients whom a rerun left unused. Against it we can measure how far the small test misses.

# %%
published.show_truth(report, experiment, many)

# %% [markdown]
# ## What does a good training fit show?
#
# The paper takes its training table as a sign that the model works. Shuffling the diagnoses leaves nothing to
# learn, so whatever training accuracy remains is memory.

# %%
times = choose_reruns(60, cost, quick)
report.section("Training fit, and the paper's explanations for its errors")
published.show_shuffled(report, experiment.shuffled_reruns(times, seed))

# %% [markdown]
# ## Why does the network err?
#
# The paper suggests local minima, or too many hidden nodes. If the first is right, the best fit of several starts
# should do better on new patients; if the second, a smaller network should. We also try stopping early, when the
# error on a fifth of the training rows no longer falls.

# %%
changes = {"hidden_3": {"hidden": (3,)}, "stop_early": {"validation_fraction": 0.2}, "traingdm": descent}
published.show_remedies(report, experiment.remedies(changes, times, seed), times)

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every patient is tested and no patient is on both sides.
# Any cut of the inputs is made again inside each fold. **Discrimination** comes first: the AUC is the chance that a
# case gets a higher risk than a control.

# %%
epochs = affordable_epochs(network.max_epochs, len(cohort), quick)
paper_network = Recipe(preparation, clone(network).set_params(max_epochs=epochs))
validation = report.validate(report.models(paper_network, Strongest(inputs)))
report.display("discrimination")
if epochs < network.max_epochs:
    report.say(f"To save time, the paper's network was given at most {epochs:,} epochs in these folds.")

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
report.display("calibration", "net benefit")

# %% [markdown]
# ## Cut-offs and prevalence
#
# A cut-off of 0.5 is one of many trades between missed cases and false alarms. And a predictive value belongs to
# the sample as much as to the test: the rarer the disease, the more of the positive results are false.

# %%
screening.show_cut_offs(report, validation.comparison, [0.1, 0.3, 0.5, 0.7, 0.9])
screening.show_prevalence(report, validation.comparison, facts)

# %% [markdown]
# ## Batches, subgroups and inputs
#
# If cases and controls were measured in different batches, a model can score well by recognising the batch. It can
# also do well overall and badly for some patients.

# %%
report.display("details")

# %% [markdown]
# ## Methods and files
#
# The last step writes report.html, results.json, model.json, the figures and the tables to `out`.

# %%
report.save()
