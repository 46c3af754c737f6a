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
# This notebook repeats their experiment on the table that `spec` names, varies its size and coding, and
# then compares the network with logistic regression.

# %% tags=["parameters"]
spec: str = "data/nhanes/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # of the paper's experiment; 0 means 100, fewer above 1,000 rows
inputs: int = 26  # symptoms or principal components to keep
hidden: list[int] = [8, 4]  # the size of each hidden layer
trainer: str = "traincgf"
activation: str = "tanh"
epochs: int = 100

# %%
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medbp import BPRegressor, Recipe, Replication
from medbp.studies.diabetes import cleaning, coding, experiment, figures, variants

# %% [markdown]
# ## The cohort
#
# The spec says which column is the diagnosis and which are inputs. Symptoms may have a column each, or be listed
# in one column of text, whose spellings the spec's synonyms bring together.

# %%
study = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort, facts = study.cohort, study.paper.facts

# %% [markdown]
# ## As published
#
# The paper's network has hidden layers of eight and four nodes and one output, and learns by conjugate gradient. It
# names no activation or limit on epochs, so by default we take tanh nodes, a linear output and 100 epochs.

# %%
network = BPRegressor(hidden=hidden, activation=activation, trainer=trainer, max_epochs=epochs, validation_fraction=0)
network = study.as_published(network, inputs=inputs)

# %% [markdown]
# The paper deletes wrong and blank records, without saying how it found them. We take a wrong record to be an exact
# copy or one without a diagnosis, and a blank one to lack all of its inputs.

# %%
cleaned = study.record("published.cleaning", cleaning.clean(cohort))
X, y = cohort.X[cleaned.rows], cohort.y[cleaned.rows]
study.show(figures.cleaning(cleaned, facts, repeated_patients=cohort.patients < len(cohort)))

# %% [markdown]
# Each symptom becomes 1 if it is present at all, and 0 if it is absent or blank. The paper then describes two ways
# down to 26 inputs: the most frequent symptoms, and the first **principal components**, which are weighted sums of
# symptoms. It makes the components from the data with a collection rate of 75%, which we take to be the symptoms
# filled in for at least that share of the records. If none is, all are used. We run both ways, before the split.

# %%
coded = coding.Present().fit_transform(X)
collected = coded[:, coding.well_collected(X, facts["collection_rate"])]
frequent, components = coding.MostFrequent(inputs).fit(coded, y), coding.Components(inputs).fit(collected)
reduced = study.record("published.inputs", coding.describe(cohort, cleaned.rows, frequent, components))
study.show(figures.inputs(reduced, cohort, facts))

# %% [markdown]
# The records fall at random into groups A, B and C, in the paper's proportions of 260, 260 and 285. Each group is
# the test set once. A record is recognised if the output is on the right side of 0.5.

# %%
reductions = {"frequent": frequent.transform(coded), "components": components.transform(collected)}
protocol = experiment.Experiment(reductions, y, network, facts["folds"])
study.show(figures.recognition(study.record("published.run", protocol.run(seed)), network, facts))

# %% [markdown]
# ## The same experiment, many times
#
# Reruns show how much of a result is luck. They also give the **sensitivity**, the share of cases found, and the
# **specificity**, the share of controls cleared.

# %%
times = study.times(100, protocol.rows / 1000, reruns)
study.show(figures.reruns(study.record("published.reruns", protocol.reruns(times, seed)), facts))

# %% [markdown]
# ## Other sizes and codings
#
# The paper chose eight and four nodes for their speed and accuracy, and does not say what else it tried. From here
# on nothing is cleaned away, each patient stays in one fold, and the most frequent symptoms are chosen inside each
# training fold. The **AUC** is the chance that a case gets a higher output than a control.

# %%
paper_network = Recipe(make_pipeline(coding.Present(), coding.MostFrequent(inputs)), network)
vary = variants.Variants(cohort, paper_network, seed, repeats, quick)
study.show(figures.sizes(study.record("sizes", vary.sizes([(2,), (4,), (8,), (4, 2), (16, 8)]))))

# %% [markdown]
# The authors propose grading symptoms by severity as future work. If any input has more than two values, the same
# inputs are given with and without their grades, to the paper's network and to logistic regression.

# %%
graded = make_pipeline(coding.MostFrequent(inputs), SimpleImputer(keep_empty_features=True), StandardScaler())
if coding.has_grades(cohort.X):
    study.show(figures.grades(study.record("grades", vary.grades(graded))))

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds. The paper's network keeps its coding and its most frequent symptoms;
# regression and the tuned network get every input as it was recorded. You can add any scikit-learn classifier to
# `models`. **Discrimination**, measured by the AUC, comes first.

# %%
models = study.models(paper_network)
validation = study.validate(models)
study.display("discrimination")
if "paper_network" in models:
    study.add_to_report("inputs", figures.coding_note(inputs))

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should be cases.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
study.display("calibration", "net benefit")

# %% [markdown]
# ## Comparators, subgroups and inputs
#
# The paper's controls have other diseases, and some diseases look more like diabetes than others. A model can also
# do well overall and badly for some patients, or well for a poor reason.

# %%
study.display("details")

# %% [markdown]
# ## Methods and files
#
# The last step writes the reports, the results, the model, the figures and the tables to `out`.

# %%
study.save()
