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
jobs: int = -1  # processes; -1 for all cores
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 40, fewer where training is slow
inputs: int = 9  # a wider table is cut to this many columns
hidden: int = 15
trainer: str = "trainlm"
activation: str = "logistic"
epochs: int = 6000  # at most

# %%
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from medbp import BPRegressor, Recipe, Replication
from medbp.evaluation.selection import Strongest
from medbp.metrics.two_by_two import TwoByTwo
from medbp.papers.settings import varied
from medbp.studies.bladder import experiment, figures

# %% [markdown]
# ## The cohort
#
# The spec says which column is the diagnosis and which are inputs. Rows with a missing input stay in: each model
# fills the gaps from its own training rows.

# %%
study = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort, facts = study.cohort, study.paper.facts

# %% [markdown]
# ## As published
#
# The paper scales its nine inputs to [0, 1] and feeds them to 15 sigmoid nodes and one linear output. Training
# starts from weights in [-1, 1], and runs for 6,000 epochs or until the mean squared error is 0.00001. A wider table
# is first cut to its strongest columns, chosen from the training rows alone.

# %%
preparation = make_pipeline(SimpleImputer(keep_empty_features=True), MinMaxScaler(), Strongest(inputs))
network = BPRegressor(hidden=hidden, activation=activation, trainer=trainer, start="uniform", scale=False)
network = study.as_published(network.set_params(max_epochs=epochs, goal=1e-5, validation_fraction=0), inputs=inputs)

# %% [markdown]
# The paper can be read in two ways. It names `trainlm`, the Levenberg-Marquardt method. It also sets a learning rate
# of 0.7 and a momentum of 0.95, which `trainlm` does not take: they belong to gradient descent with momentum,
# `traingdm`. We run both.

# %%
steps = {"learning_rate": facts["learning_rate"], "momentum": facts["momentum"]}
readings = {name: varied(network, trainer=name, **steps) for name in (network.trainer, "traingdm")}
first = next(iter(readings))  # the reading that is altered and validated below

# %% [markdown]
# The controls are split into 26 for training and 9 for testing, and the cases into 95 and 23. The paper prints its
# test results without confidence intervals; here both its results and ours get exact ones.

# %%
protocol = experiment.Experiment(cohort, preparation, training=(26, 95), test=(9, 23))
runs = study.record("published.run", protocol.run(readings, seed))
paper_training, paper_test = TwoByTwo(**facts["training"]), TwoByTwo(**facts["test"])
study.show(figures.design(runs[first], cohort))
study.show(figures.one_run(runs, paper_training, paper_test))

# %% [markdown]
# ## The same experiment, many times
#
# With nine test controls, one person moves the specificity by eleven points. Rerunning the whole experiment shows
# how much of a result is luck. Each network also meets a larger test, if there is one: the spec's `external` table,
# or else the patients whom that rerun left unused. Two altered networks run on the same splits, for the next section.

# %%
small = varied(readings[first], hidden=3, max_epochs=min(network.max_epochs, 500))
altered = {"small": small, "stopped": varied(readings[first], validation_fraction=0.2)}
cost = runs[first].network.n_epochs_ / 1000
many = protocol.reruns(readings | altered, study.times(40, cost, reruns), seed)
found = study.record("published.reruns", experiment.against_paper(many, paper_test))
study.show(figures.reruns(found, {name: many[name] for name in readings}, paper_training, paper_test))

# %% [markdown]
# ## Why does the network err?
#
# The paper suggests that more hidden nodes make a model less stable. If so, a smaller network should do better on new
# patients. We also try stopping early, when the error on a fifth of the training rows no longer falls.

# %%
labels = {"small": f"{small.hidden[0]} hidden nodes, {small.max_epochs} epochs at most", "stopped": "Stopped early"}
study.show(figures.remedies(found, labels))

# %% [markdown]
# What does a good fit to the training rows show? Shuffling the diagnoses leaves nothing to learn, so whatever the
# training accuracy then gains over always naming the larger group is memory.

# %%
shuffled = protocol.reruns(readings, study.times(10, cost), seed, shuffle=True)
study.show(figures.shuffled(study.record("published.shuffled", experiment.against_paper(shuffled, paper_test))))

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every patient is tested and no patient is on both sides.
# Any cut of the inputs is made again inside each fold. You can add any scikit-learn classifier to `models`.
# **Discrimination** comes first: the AUC is the chance that a case gets a higher risk than a control.

# %%
affordable = experiment.affordable_epochs(network.max_epochs, len(cohort))
paper_network = Recipe(preparation, varied(readings[first], max_epochs=affordable))
models = study.models(paper_network, select=Strongest(inputs))
validation = study.validate(models)
study.display("discrimination")
if "paper_network" in models and affordable < network.max_epochs:
    study.add_to_report("epochs", figures.fewer_epochs(affordable))

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
study.display("calibration", "net benefit")

# %% [markdown]
# ## Batches, subgroups and inputs
#
# If cases and controls were measured in different batches, a model can score well by recognising the batch. It can
# also do well overall and badly for some patients.

# %%
study.display("details")

# %% [markdown]
# ## Methods and files
#
# The last step writes the reports, the results, the model, the figures and the tables to `out`.

# %%
study.save()
