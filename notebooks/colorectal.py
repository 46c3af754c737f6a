# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The colorectal study
#
# The paper trains a 15-10-2 network to predict how long a patient will live and whether the cancer will return, and
# sets it against Cox and logistic regression. This notebook repeats its experiments on the table that `spec` names.
# It then makes the comparison again, with methods that allow for patients who were still alive when last seen.

# %% tags=["parameters"]
spec: str = "data/colon-trial/study.toml"
out: str = "results"
seed: int = 0
quick: bool = False
jobs: int = -1  # processes; -1 for all cores
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # samples at each of the paper's sizes; 0 means 20
hidden: list[int] = [5, 8, 10, 12, 15]  # the sizes to compare; the main network has 10 if listed, or else the first
trainer: str = "traingdx"
activation: str = "logistic"
epochs: int = 1000  # at most
penalty: float = 0.001  # on the weights

# %%
from medbp import BPRegressor, Replication
from medbp.studies.colorectal import case_figures, cases, experiment, figures, harder_data
from medbp.studies.colorectal.cleaning import Cleaning
from medbp.studies.colorectal.models import Cox, Logistic, NoPredictors, PaperNetwork, paper_recipe
from medbp.studies.colorectal.records import Records

# %% [markdown]
# ## The cohort
#
# Each patient has a time and a status for death, and perhaps the same for recurrence. A patient who was alive at
# last contact is **censored**: we know only that the life was longer than the time recorded.

# %%
study = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort, facts = study.cohort, study.paper.facts

# %% [markdown]
# ## As published
#
# The paper's network has ten logistic hidden nodes and two linear outputs, one for the time and one for recurrence.
# It is trained by gradient descent with momentum and an adaptive rate, with three refinements: a penalty on the
# weights, starting weights found by a genetic algorithm and a particle swarm, and a validation set. The paper gives
# no settings for these three, so the numbers are ours.

# %%
nodes = 10 if 10 in hidden else hidden[0]
layers = BPRegressor(nodes, activation=activation, trainer=trainer, max_epochs=epochs, scale=False, l2=penalty)
layers.set_params(start="ga_pso", start_range=0.5, search_evaluations=400, validation_fraction=0.15, max_failures=50)
network = PaperNetwork(study.as_published(layers, hidden_sizes=hidden))

# %% [markdown]
# First the paper fills gaps with the mean or mode, and pulls outliers in to the box plot's fences (**winsorising**).
# It scales the inputs to [0, 1], and selects them by **information gain**, which measures how much an input tells about
# the outcome. We keep 15, as its network has. Its largest stated sample is 500, so we take 1,000 patients at most.

# %%
records = Records.of(cohort).draw(200 if quick else 1000, seed)
cleaning = Cleaning(inputs=15).fit(records.X, records.y)
cleaned = records.cleaned(cleaning)
summary = study.record("published.cleaning", cleaning.summary(records.X, cohort.schema.names))
study.show(figures.cleaning(summary, records))

# %% [markdown]
# ## The network against regression
#
# Every model meets the same five folds, and calls a risk above 0.5 a recurrence. **Accuracy** is the share of right
# calls, **recall** the share of recurrences that are found, and **precision** the share of calls of recurrence that
# are right. **F1** combines the last two. Logistic regression gives no time, so linear regression gives its time.

# %%
passes, fits = repeats or (1 if quick else 5), 2 if quick else 10
in_folds = experiment.NetworkInFolds(cleaned, network, passes, seed)
rivals = {"logistic": Logistic(), "cox": Cox(records.limit)}
found = study.record("published.models", in_folds.against(rivals | {"none": NoPredictors()}))
study.show(figures.models(found, network.network, records, facts))

# %% [markdown]
# ## At the paper's sample sizes
#
# The paper also reports one experiment each on 100 and 500 patients. We draw samples of those sizes again and again,
# and clean and cross-validate each, to see what luck alone can do.

# %%
sizes, times = [int(size) for size in facts["sizes"] if int(size) <= len(records)], study.times(20, asked=reruns)
samples = {size: experiment.draws(records, size, cleaning, network, rivals, times, seed) for size in sizes}
study.show(figures.sizes(study.record("published.sizes", samples), records, facts))

# %% [markdown]
# With 300 patients, it compares how closely the models fit their own training data. A closer fit there need not mean
# better predictions for anyone else.

# %%
others = {"plain": network.plain(), "logistic": Logistic()}
fit = experiment.training_fit(records, facts["training_fit"]["patients"], cleaning, network, others, fits, seed)
study.show(figures.training_fit(study.record("published.training_fit", fit)))

# %% [markdown]
# ## Variants of the network
#
# To see what each refinement does, we leave it out. The plain network has none of the three.

# %%
found = study.record("published.variants", in_folds.against(network.variants()))
study.show(figures.variants("variants", found, "Variants of the network"))

# %% [markdown]
# The paper chose its number of hidden nodes by trial and error. Here each size gets the same folds.

# %%
others = {f"{size} nodes": network.variant(hidden=size) for size in hidden if size != nodes}
found = study.record("published.hidden", in_folds.against(others))
study.show(figures.variants("hidden-nodes", found, f"Other sizes than {nodes} hidden nodes"))

# %% [markdown]
# ## Harder data, simulated
#
# The paper says that a network copes better than logistic regression with hundreds of correlated inputs, with missing
# values and with noise. We add each in turn. Neither model is tuned for it.

# %%
tables = {
    "inputs": harder_data.with_inputs(cleaned, 200, seed),
    "gaps": harder_data.with_gaps(records, cohort.schema.sources, 0.2, seed).cleaned(cleaning),
    "noise": harder_data.with_noise(cleaned, 1.0, seed),
}
labels = {"inputs": "200 more inputs", "gaps": "20% of values blanked", "noise": "Noise of one standard deviation"}
others = {"logistic": Logistic(), "none": NoPredictors()}
harder = {name: experiment.NetworkInFolds(each, network, passes, seed).against(others) for name, each in tables.items()}
study.show(figures.harder_data(study.record("published.harder_data", harder), labels, records))

# %% [markdown]
# ## Single patients
#
# The paper follows four patients through the network and Cox regression; the spec's `cases` can name any. **SHAP**
# then shares a prediction out among the inputs, for the cohort as a whole and for the first four patients.

# %%
networks, plain = (cases.fit_many(model, cleaned, fits, seed) for model in (network, network.plain()))
fitted = {"network": networks, "plain": plain, "cox": [Cox(records.limit).fit(cleaned.X, cleaned.y)]}
ours = study.record("published.cases", cases.predict_cases(cohort, cleaning, fitted))
study.show(case_figures.predictions(ours, cases.printed_cases(cohort, facts), records))
explanation = cases.explain_network(cohort, records, cleaning, networks, seed)
study.show(case_figures.shap(study.record("published.shap", explanation)))

# %% [markdown]
# ## What ignoring censoring does
#
# Squared error on the recorded time treats last contact as death. To see the effect, we pretend that more and more
# patients were lost to follow-up. Nobody's life changes, so a sound model's predictions should not either.

# %%
lives = harder_data.predicted_lives(cleaned, network, [0, 0.25, 0.5, 0.75], fits, seed)
study.show(figures.censoring(study.record("published.censoring", lives), cleaned.limit))

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, with every fitted step inside them. The tuned network is `BPSurvival`,
# whose loss respects censoring and whose hazards need not be proportional. All are judged up to the spec's **horizon**,
# the time for which a risk is wanted. **Discrimination** comes first: Harrell's C is the chance that, of two patients,
# the one who dies first, and before the horizon, was given the higher risk. The paper's network gives no risk of death,
# so a Cox fit to its training predictions turns its output into one.

# %%
models = study.models(paper_network=paper_recipe(cleaning, network, cohort, cohort))
validation = study.validate(models)
study.display("discrimination")

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should die by the horizon.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
study.display("calibration", "net benefit")

# %% [markdown]
# ## Other patients, subgroups and inputs
#
# If the spec names an `external` table, the models are tested on it too. A model can also do well overall and badly
# for some patients, or well for a poor reason. The Cox table assumes that each hazard ratio stays the same over
# time; a small P for proportional hazards says that one does not.

# %%
study.display("details")

# %% [markdown]
# ## Recurrence
#
# If the spec has a recurrence, the same comparison follows for it, on every patient whose recurrence is known. A
# patient who dies first can no longer relapse, so death is a **competing event**, and each model has a hazard for both.

# %%
if cohort.recurrence:
    study.validate(study.models(paper_recipe(cleaning, network, cohort, cohort.recurrence)), "recurrence")
    study.display(endpoint="recurrence")

# %% [markdown]
# ## Methods and files
#
# The last step writes the reports, the results, the model, the figures and the tables to `out`.

# %%
study.save()
