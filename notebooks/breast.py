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
jobs: int = -1  # processes; -1 for all cores
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 200, fewer with more than nine inputs
hidden: list[int] = [5, 6, 7, 8, 9, 10, 11, 12]  # the sizes to compare
trainer: str = "trainlm"
activation: str = "tanh"
epochs: int = 1000  # at most

# %%
import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer

from medbp import BPRegressor, Recipe, Replication
from medbp.papers.settings import varied
from medbp.studies.breast import experiment, figures, sizes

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
# The paper codes malignant as 01 and benign as 10, and fits two linear outputs behind one layer of tanh units.
# Its 500 training patients are 300 cases and 200 controls, and its 15 test patients are 3 and 12.
# It names no trainer, so we take MATLAB's defaults of the time: Levenberg-Marquardt on inputs scaled to [-1, 1].
# Of the training rows, 60% fit the weights, 20% decide when to stop and 20% are set aside.

# %%
codes = np.column_stack([1 - cohort.y, cohort.y]).astype(float)
network = BPRegressor(hidden=7, activation=activation, trainer=trainer, max_epochs=epochs, validation_fraction=0.25)
network = study.as_published(network, hidden_sizes=hidden)
protocol = experiment.Experiment(cohort.X, codes, network, sorted(set(hidden)), training=(200, 300), test=(12, 3))
protocol = protocol.fitted_to_table()
study.show(figures.design(protocol, repeated_patients=cohort.patients < len(cohort)))

# %% [markdown]
# One run draws the training and test rows at random and trains one network of each size. The larger of the two
# outputs is the diagnosis.

# %%
run, table6 = protocol.run(seed), pd.DataFrame(facts["table6"]).set_index("hidden")
study.show(figures.training(run, facts))
study.show(figures.outputs(run, facts, study.public))
study.show(figures.table6(study.record("published.table6", run.table()), table6, len(run.positive)))

# %% [markdown]
# ## The same experiment, many times
#
# With 15 test patients, one patient moves the accuracy by almost seven points. Rerunning the whole experiment
# shows how much of such a table is luck.

# %%
many = protocol.reruns(study.times(200, protocol.cost, reruns), seed)
found = study.record("published.reruns", experiment.against_paper(many, table6))
study.show(figures.reruns(found, table6))

# %% [markdown]
# The paper recommends six or seven hidden nodes. It finds eleven less accurate, and the outputs of ten and twelve
# poorly separated. Cross-validation tests each size on every patient, so a real difference should show.

# %%
comparison = sizes.cross_validated(protocol, cohort.groups, seed, repeats, quick)
by_size = study.record("published.sizes", sizes.compare(comparison, facts["singled_out"]))
study.show(figures.sizes(by_size, facts["singled_out"], table6))

# %% [markdown]
# ## Which trainer stops so soon?
#
# The paper's background section describes steepest descent, and its networks finish in about a dozen epochs. Here
# each trainer gets the same splits and starting weights.

# %%
brief = varied(network, max_epochs=200)
names = ("traingd", "traingdm", "traingdx", "traincgf", "trainscg", "trainlm")
trainers = {name: varied(brief, trainer=name) for name in names}
trainers["trainlm, no validation"] = varied(brief, trainer="trainlm", validation_fraction=0)
by_trainer = protocol.epochs_by_trainer(trainers, table6, study.times(20, protocol.cost), seed)
study.show(figures.trainers(study.record("published.trainers", by_trainer), table6, brief.max_epochs))

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, in which every patient is tested and no patient is on both sides. You
# can add any scikit-learn classifier to `models`. **Discrimination** comes first: the AUC is the chance that a case
# gets a higher risk than a control.

# %%
models = study.models(paper_network=Recipe(SimpleImputer(keep_empty_features=True), network, target=codes))
validation = study.validate(models)
study.display("discrimination")

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
study.display("calibration", "net benefit")

# %% [markdown]
# ## Subgroups and inputs
#
# A model can do well overall and badly for some patients, or well for a poor reason.

# %%
study.display("details")

# %% [markdown]
# ## Methods and files
#
# The last step writes the reports, the results, the model, the figures and the tables to `out`.

# %%
study.save()
