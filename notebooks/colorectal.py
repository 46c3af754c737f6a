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
jobs: int = -1  # processes; -1 for all cores, or one for a quick run of a small table
scheduler: str = ""  # a Dask scheduler's address
repeats: int = 0  # of the cross-validation; 0 chooses by the number of rows
reruns: int = 0  # draws at each of the paper's sample sizes; 0 means 40
hidden: list[int] = [5, 8, 10, 12, 15]
penalty: float = 0.001  # the strength of the L1 and L2 variants

# %%
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from medbp import BPRegressor, Replication
from medbp.evaluation.budget import choose_reruns
from medbp.papers import load_paper
from medbp.studies.colorectal import comparisons, examples, fits, follow_up, single, stress
from medbp.studies.colorectal.cleaning import paper_cleaning
from medbp.studies.colorectal.experiment import Repeated, draws
from medbp.studies.colorectal.models import ClassOnly, Cox, Logistic, NoPredictors, PaperNetwork, fusion, paper_recipe
from medbp.studies.colorectal.records import Records, cleaning_table

# %% [markdown]
# ## The cohort
#
# Each patient has a time and a status for death, and perhaps the same for recurrence. A patient who was alive at
# last contact is **censored**: we know only that the life was longer than the time recorded.

# %%
report = Replication(spec, out, seed, quick, jobs, scheduler, repeats)
cohort = report.cohort

# %% [markdown]
# ## As published
#
# The paper removes duplicates, drops inputs that are over 30% missing, fills other gaps with the mean or mode, and
# pulls outliers in to the box plot's fences. It keeps 15 inputs by information gain and scales them to [0, 1]. All
# this happens before the rows are split. Its largest stated sample is 500, so this arm takes 1,000 rows at most.

# %%
facts = load_paper("colorectal").facts
everyone = Records.of(cohort)
records = everyone.draw(200 if quick else 1000, seed)
cleaning = paper_cleaning(inputs=15)
cleaned = records.cleaned(cleaning)
passes, seeds = (1, 2) if quick else (3, 10)  # of five folds; of single fits

fits.show_cleaning(report, records, cleaning_table(records, cleaning))
fits.show_restored(report, single.restored_gain(records, cleaning, passes, seed), records.limit)

# %% [markdown]
# The traditional models come first. Cox regression screens the inputs, and logistic regression gives odds ratios.

# %%
fits.show_regressions(report, single.regression_tables(records, cleaning))

# %% [markdown]
# ## The network against other models
#
# Ten logistic units feed two linear outputs, one for the time and one for recurrence. Gradient descent with momentum
# and an adaptive rate runs for 1,000 epochs. Every model meets the same five folds, among them the fusion with a
# support vector machine (SVM) that the paper cites.

# %%
layers = BPRegressor(hidden=(10,), activation="logistic", trainer="traingdx", max_epochs=1000)
layers.set_params(start="uniform", start_range=0.5, validation_fraction=0, scale=False)
network, cox = PaperNetwork(layers), Cox(records.limit)
three = {"network": network, "cox": cox, "logistic": Logistic()}
screened = Cox(records.limit, screened=True)
others = {"screened": screened, "svm": ClassOnly(SVC()), "fusion": fusion(layers), "none": NoPredictors()}

runs = Repeated.run(cleaned, three, 1 if quick else 20, seed).beside(Repeated.run(cleaned, others, passes, seed))
comparisons.show_models(report, runs, facts)

# %% [markdown]
# ## At the paper's sample sizes
#
# The paper also reports one experiment each on 100, 300 and 500 patients. We draw samples of those sizes again and
# again, and clean and cross-validate each, to see what luck alone can do.

# %%
times = choose_reruns(40, quick=quick, asked=reruns)
samples = {
    int(size): draws(everyone, int(size), cleaning, {name: three[name] for name in models}, times, seed)
    for size, models in facts["sizes"].items()
    if int(size) <= len(everyone)
}
comparisons.show_sizes(report, samples, facts)

# %% [markdown]
# ## Variants of the network
#
# The paper chose ten hidden nodes by trial and error. Here each size gets the same folds.

# %%
sizes = {str(size): network.variant(hidden=(size,)) for size in hidden}
comparisons.show_hidden(report, Repeated.run(cleaned, sizes, passes, seed), chosen=10)

# %% [markdown]
# It also names penalties on the weights, and a search for starting weights by a genetic algorithm and a particle
# swarm. The fair rival of that search is the best of as many random starts. A last variant cleans inside each fold,
# so that the held-out rows have no say in which inputs are kept.

# %%
penalised = {"l1": network.variant(l1=penalty), "l2": network.variant(l2=penalty)}
starts = {"network": network} | {
    search: network.variant(start=search, search_evaluations=1000) for search in ("restarts", "ga_pso")
}
variants = Repeated.run(cleaned, starts | penalised, passes, seed)
inside = Repeated.run(records, {"inside": make_pipeline(cleaning, network)}, passes, seed)
errors = single.training_errors(cleaned, starts, seeds, seed)
comparisons.show_variants(report, variants.beside(inside), errors)

# %% [markdown]
# ## Harder data, simulated
#
# The paper says that a network copes better than regression with hundreds of correlated inputs, with missing values
# and with noise. We add each in turn. None of the three models is tuned for it.

# %%
added = 50 if quick else 200
harder = {
    "inputs": stress.with_inputs(cleaned, added, seed),
    "gaps": stress.with_gaps(records, 0.2, seed).cleaned(cleaning),
    "noise": stress.with_noise(cleaned, 1.0, seed),
}
labels = {"plain": "As it is", "inputs": f"{added} more inputs", "gaps": "20% blanked", "noise": "Noise of 1 SD"}
stressed = {name: Repeated.run(table, three, passes, seed) for name, table in harder.items()}
follow_up.show_stress(report, {"plain": runs} | stressed, labels)

# %% [markdown]
# ## Single patients
#
# The paper follows four patients through the network and Cox regression; the spec's `cases` can name any. SHAP then
# shares a prediction out among the inputs, for the cohort as a whole and for one patient.

# %%
cases = examples.predict_cases(cohort, records, cleaning, {"network": network, "cox": cox}, seed)
fits.show_cases(report, cases, facts["cases"])
fits.show_explanation(report, examples.explain_network(cohort, records, cleaning, network, seed))

# %% [markdown]
# ## What ignoring censoring does
#
# Squared error on the recorded time treats last contact as death. To see the effect, we pretend that more and more
# patients were lost to follow-up. Nobody's life changes, so a sound model's predictions should not either.

# %%
lives = stress.predicted_lives(cleaned, network, [0, 0.25, 0.5, 0.75], seeds, seed)
follow_up.show_censoring(report, lives, cleaned.limit)

# %% [markdown]
# ## Validated
#
# The models now meet the same repeated folds, with every fitted step inside them. The tuned network is `BPSurvival`,
# whose loss respects censoring and whose hazards need not be proportional. All are judged up to the spec's **horizon**,
# the time for which a risk is wanted. **Discrimination** comes first: Harrell's C is the chance that, of two patients,
# the one who dies first, and before the horizon, was given the higher risk.

# %%
death = report.validate(report.models(paper_recipe(cleaning, network, cohort, cohort)))
report.display("discrimination")
follow_up.show_curve_source(report)

# %% [markdown]
# **Calibration** asks whether a risk means what it says: of the patients given 20%, a fifth should die by the horizon.
# **Net benefit** asks whether acting on the risk does more good than harm, at each threshold for acting.

# %%
report.display("calibration", "net benefit")

# %% [markdown]
# ## Other patients, subgroups and inputs
#
# If the spec names an `external` table, the models are tested on it too. A model can also do well overall and badly
# for some patients, or well for a poor reason. The Cox table assumes that each hazard ratio stays the same over
# time; a small P for proportional hazards says that one does not.

# %%
report.display("details")

# %% [markdown]
# ## Recurrence
#
# If the spec has a recurrence, the same comparison follows for it, on every patient whose recurrence is known. A
# patient who dies first can no longer relapse, so death is a **competing event**, and each model has a hazard for both.

# %%
if cohort.recurrence:
    report.validate(report.models(paper_recipe(cleaning, network, cohort, cohort.recurrence)), "recurrence")
    report.display(endpoint="recurrence")

# %% [markdown]
# ## Methods and files
#
# The last step writes report.html, results.json, model.json, the figures and the tables to `out`.

# %%
report.save()
