"""Sentences computed from a validation, true for any table."""

from medbp.cohort.enough import FOLDS
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.fitting import INNER_FOLDS, MOST_TUNING_ROWS
from medbp.evaluation.metrics import METRICS, PREDICTION_COVERAGE
from medbp.evaluation.models import RIVALS, STARTS
from medbp.evaluation.tasks import TUNED_NETWORK, Continuous, Diagnosis, Survival
from medbp.evaluation.validation import LARGE_COHORT, LARGE_COHORT_REPEATS, REPEATS, Validation


def verdict(comparison: Comparison) -> str:
    regression = comparison.task.regression_name
    return {
        "network": f"The tuned network predicts better than {regression}.",
        "regression": f"The tuned network predicts worse than {regression}.",
        "neither": f"Neither the tuned network nor {regression} is clearly better.",
    }[comparison.winner]


def evidence(comparison: Comparison) -> str:
    task, metric = comparison.task, METRICS[comparison.task.metric]
    network, regression = comparison.main_score("tuned_network"), comparison.main_score("regression")
    return (
        f"On patients left out of training, {metric.label} was {network:{metric.format}} for the network and "
        f"{regression:{metric.format}} for regression; {'higher' if task.higher_is_better else 'lower'} is better. "
        f"Network minus regression is {comparison.difference():+{metric.format}}. The brackets are 95% intervals, "
        f"and this one {'includes' if comparison.winner == 'neither' else 'excludes'} zero."
    )


def answer(validation: Validation, endpoint: str) -> list[str]:
    """The report's opening: who wins, how sure that is, and what should temper it."""
    comparison = validation.comparison
    if endpoint != "outcome":
        return [f"For {endpoint}: {verdict(comparison)} {evidence(comparison)}"]
    sentences = [verdict(comparison), evidence(comparison)]
    gains = [comparison.difference(model, minus="baseline") for model in RIVALS]
    if not any(gain.low > 0 if validation.task.higher_is_better else gain.high < 0 for gain in gains):
        sentences.append("Neither model is clearly better than using no predictors at all.")
    if isinstance(validation.task, Continuous):
        sentences.append(
            "These figures are those of a forecast only if every input is known at admission. Days of treatment, for "
            "one, are not."
        )
    if allowed := validation.cohort.spec.allow:
        sentences.append(
            f"The spec exempts {', '.join(allowed)} from the checks for inputs that give the outcome away. "
            "If it is known only after the outcome, these figures overstate what can be predicted."
        )
    return sentences


def methods(validation: Validation) -> list[str]:
    task, cohort = validation.task, validation.cohort
    loss = {Diagnosis: "cross-entropy", Continuous: "squared error", Survival: "a censored likelihood"}[type(task)]
    particulars = {
        Diagnosis: "A risk above 0.5 counts as positive.",
        Continuous: "A skewed outcome was modelled on the log scale where the inner folds favoured that. The "
        f"{PREDICTION_COVERAGE:.0%} prediction intervals come from the errors in the inner folds.",
        Survival: "Patients are ranked by their risk at the horizon. Scores other than Harrell's C weight patients "
        "by the inverse probability of being uncensored, which assumes that censoring is unrelated to the inputs.",
    }[type(task)]
    return [
        f"We analysed {len(cohort):,} rows of {cohort.patients:,} patients with {cohort.inputs.shape[1]:,} inputs. "
        f"Four models were compared by {len(validation.comparison.folds)} × {FOLDS}-fold cross-validation, with each "
        f"patient's rows in one fold: no predictors; ridge-penalised {task.regression_name} without interactions; "
        f"the published network; and a tuned network ({TUNED_NETWORK['hidden'][0]} tanh units, {loss}, L2 penalty, "
        f"L-BFGS, {STARTS} starts averaged). For regression and the tuned network, missing inputs took the mean, wild "
        "values were clipped, skewed measurements were joined by their logarithms, and all were standardised. These "
        f"steps, any selection of inputs and the choice of both penalties ({INNER_FOLDS} inner folds, on about "
        f"{MOST_TUNING_ROWS:,} rows at most unless an outcome is rare) used training rows only. {particulars}",
        "Estimates are means over repeats. Intervals use each patient's influence on the metric, widened by Nadeau "
        "and Bengio's factor for overlapping training sets and, for differences, slopes, sensitivity, specificity and "
        "F1, by the variance between fits. Those of rates, AUC and C have a least width, set by the number of "
        "patients, so that a near-perfect score stays uncertain. One model is called better only when the 95% "
        "interval of the paired difference in "
        f"{METRICS[task.metric].label} excludes zero. By default there are {REPEATS} repeats up to {LARGE_COHORT:,} "
        f"rows and {LARGE_COHORT_REPEATS} beyond. The models are for research, not for the care of patients.",
    ]
