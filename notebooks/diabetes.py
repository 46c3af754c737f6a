# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The diabetes study
#
# Wu and Cheng trained a network to recognise diabetes from the symptoms in traditional Chinese medicine records.
# This notebook repeats their experiment on the table that `spec` names, varies its trainer, size and coding, and
# then compares the network with logistic regression.

# %% tags=["parameters"]
spec: str = "data/nhanes/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores, or one for a quick run of a small table
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 100, fewer above 1,000 rows
inputs: int = 26  # symptoms or principal components to keep
hidden: list[int] = [8, 4]  # the size of each hidden layer
epochs: int = 100

# %%
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medbp import BPRegressor, Replication
from medbp.evaluation.budget import choose_reruns
from medbp.evaluation.models import Recipe, mean_imputer
from medbp.evaluation.tasks import Diagnosis
from medbp.papers import load_paper
from medbp.studies.diabetes import beyond, published, variants
from medbp.studies.diabetes.cleaning import clean
from medbp.studies.diabetes.coding import Components, MostFrequent, Present, has_grades
from medbp.studies.diabetes.experiment import Experiment

# %% [markdown]
# ## The cohort
#
# The spec says which column is the diagnosis and which are inputs. Symptoms may have a column each, or be listed
# in one column of text, whose spellings the spec's synonyms bring together.

# %%
report = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort = report.cohort

# %% [markdown]
# ## As published
#
# The paper deletes wrong and blank records, without saying how it found them. We take a wrong record to be an exact
# copy or one without a diagnosis, and a blank one to lack any of its inputs.

# %%
facts = load_paper("diabetes").facts
cleaning = clean(cohort)
X, y = cohort.X[cleaning.kept], cohort.y[cleaning.kept]
published.show_cleaning(report, cleaning, facts)

# %% [markdown]
# Each symptom becomes 1 if it is present at all, and 0 if not. The paper then describes two different ways down to
# 26 inputs: the most frequent symptoms, and the first principal components. We do both, on all the cleaned records
# as the paper does.

# %%
coded = Present().fit_transform(X)
frequent, components = MostFrequent(inputs).fit(coded, y), Components(inputs).fit(coded)
published.show_symptoms(report, cleaning.kept, coded, frequent)
published.show_components(report, components, facts)

# %% [markdown]
# The network has hidden layers of eight and four nodes and one output, and learns by conjugate gradient. The paper
# names no activation or limit on epochs, so we take tanh nodes, a linear output and 100 epochs.

# %%
layers = np.ravel(hidden).tolist()
network = BPRegressor(hidden=layers, activation="tanh", trainer="traincgf", max_epochs=epochs, validation_fraction=0)
published.show_network(report, len(frequent.columns_), layers)

# %% [markdown]
# The records fall at random into groups A, B and C, in the paper's proportions of 260, 260 and 285. Each group is
# the test set once. A record is recognised if the output is on the right side of 0.5.

# %%
experiments = {
    "frequent": Experiment(frequent.transform(coded), y, network, facts["folds"]),
    "components": Experiment(components.transform(coded), y, network, facts["folds"]),
}
published.show_tests(report, {name: each.run(seed) for name, each in experiments.items()}, facts)

# %% [markdown]
# ## The same experiment, many times
#
# Reruns show how much of a result is luck. They also give what the paper omits: sensitivity, the share of cases
# found, and specificity, the share of controls cleared.

# %%
experiment = experiments["frequent"]
times = choose_reruns(100, experiment.rows / 1000, quick, reruns)
many = {name: each.reruns(times, seed) for name, each in experiments.items()}
published.show_reruns(report, experiment, many, facts)

# %% [markdown]
# ## Is conjugate gradient a good choice?
#
# Each trainer gets the same folds and starting weights, and must match the training error that conjugate gradient
# reaches. Most may take ten times as many epochs to do so. Levenberg-Marquardt's are costly, so it gets no extra.

# %%
rivals = dict.fromkeys(["trainscg", "lbfgs", "traingdx", "traingdm", "traingd"], 10 * epochs)
beyond.show_race(report, experiment.race({"traincgf": epochs, "trainlm": epochs} | rivals, seed))

# %% [markdown]
# ## Other sizes and codings
#
# The paper chose eight and four nodes for their speed and accuracy. From here on nothing is cleaned away,
# each patient stays in one fold, and the most frequent symptoms are chosen inside each training fold.

# %%
paper_network = Recipe(make_pipeline(Present(), MostFrequent(inputs)), network)
sizes = variants.with_sizes(paper_network, [(2,), (4,), (8,), (4, 2), (16, 8)])
beyond.show_sizes(report, variants.compare(cohort, sizes, seed, quick))

# %% [markdown]
# The authors propose grading symptoms by severity as future work. Here the same inputs are given with and without
# their grades, to the paper's network and to logistic regression.

# %%
task = Diagnosis()
codings = {
    "binary": make_pipeline(MostFrequent(inputs), Present(), StandardScaler()),
    "graded": make_pipeline(MostFrequent(inputs), mean_imputer(), StandardScaler()),
}
models = report.models(paper_network)
if has_grades(cohort.X):
    pair = {"paper_network": paper_network, "regression": Recipe(penalised=task.regression)}
    beyond.show_grades(report, variants.judge_grades(cohort, pair, codings, seed, quick))
else:
    report.say("No input has more than two values, so there are no grades to compare with 0/1.")

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds. The paper's network keeps its coding and its most frequent symptoms;
# regression and the tuned network get every input as it was recorded. **Discrimination** comes first: the AUC is
# the chance that a case gets a higher risk than a control.

# %%
validation = report.validate(models)
report.display("discrimination")
report.say(f"The paper's network sees at most {inputs} inputs, as 0 or 1. The other models see all, as recorded.")

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
report.display("calibration", "net benefit")

# %% [markdown]
# ## Comparators, subgroups and inputs
#
# The paper's controls have other diseases, and some diseases look more like diabetes than others. A model can also
# do well overall and badly for some patients, or well for a poor reason.

# %%
report.display("details")

# %% [markdown]
# ## Methods and files
#
# The last step writes report.html, results.json, model.json, the figures and the tables to `out`.

# %%
report.save()
