"""Sentences computed from a validation, true for any table."""

from medbp.cohort.enough import FOLDS
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.comparison import Comparison
from medbp.evaluation.fitting import INNER_FOLDS, MOST_TUNING_ROWS
from medbp.evaluation.models import RIVALS, STARTS, STRAIGHT
from medbp.evaluation.tasks import TUNED_NETWORK, Continuous, Diagnosis, Survival
from medbp.evaluation.tasks.continuous import ERROR_MARGIN
from medbp.evaluation.validation import LARGE_COHORT, LARGE_COHORT_REPEATS, REPEATS, Validation
from medbp.metrics.catalogue import METRICS, PREDICTION_COVERAGE

OPENINGS = {"recurrence": "For recurrence", "admission": "From the inputs known at admission"}


def verdict(comparison: Comparison) -> str:
    regression = comparison.task.regression_name
    if comparison.winner != "neither":
        better = "better" if comparison.winner == "network" else "worse"
        hardly = ", but by too little to matter" * comparison.equivalent
        return f"The tuned network predicts {better} than {regression}{hardly}."
    if comparison.equivalent:
        return f"There is no difference that matters between the tuned network and {regression}."
    return f"There are too few patients to tell whether the tuned network or {regression} predicts better."


def evidence(comparison: Comparison) -> str:
    task, metric = comparison.task, METRICS[comparison.task.metric]
    network, regression = comparison.main_score("tuned_network"), comparison.main_score("regression")
    margin = f"{comparison.margin:.2g}" + f" ({ERROR_MARGIN:.0%} of regression's error)" * isinstance(task, Continuous)
    return (
        f"On patients left out of training, {metric.label}{task.when} was {network:{metric.format}} for the network "
        f"and {regression:{metric.format}} for regression; {'higher' if task.higher_is_better else 'lower'} is better. "
        f"Network minus regression is {comparison.difference():+{metric.format}}. The brackets are 95% intervals. "
        f"This one {'includes' if comparison.winner == 'neither' else 'excludes'} zero, and "
        f"{'rules out' if comparison.equivalent else 'does not rule out'} a difference of {margin}, the smallest that "
        "we take to matter."
    )


def bending(validation: Validation) -> str:
    """What regression was free to do, and what that leaves for a network to find."""
    comparison, metric = validation.comparison, METRICS[validation.task.metric]
    chosen = "curves" if validation.final["regression"].setting.bends else "straight lines"
    sentences = (
        "Regression could follow a curve in each input where the training rows favoured that; fitted to all rows, it "
        f"chose {chosen}. Holding it to straight lines changes its {metric.label} by "
        f"{comparison.difference(STRAIGHT):+{metric.format}}."
    )
    if comparison.winner == "network":
        over_time = ", or effects that change with time" * isinstance(validation.task, Survival)
        sentences += f" The network's lead therefore points to inputs that act together (interactions){over_time}."
    return sentences


def answer(validation: Validation, endpoint: str) -> list[str]:
    """The report's opening: who wins, how sure that is, and what should temper it."""
    comparison = validation.comparison
    if endpoint != "outcome":
        return [f"{OPENINGS[endpoint]}: {verdict(comparison)} {evidence(comparison)}"]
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
        Continuous: "A skewed outcome was modelled on the log scale where the inner folds favoured that. Each model "
        "gives a median, judged by the mean absolute error (MAE) and the relative error, and a mean, judged by the "
        f"other scores. The {PREDICTION_COVERAGE:.0%} prediction intervals come from the errors in the inner folds, "
        "and hold for patients on average, not for each kind of patient.",
        Survival: f"Both were trained and judged on follow-up{task.when}, and patients were ranked by their risk at "
        "that time. With a competing event, each cause had its own hazard model, and risks are cumulative incidences. "
        "Scores other than Harrell's C weight patients by the inverse probability of being uncensored, from a Cox "
        "model of censoring on the inputs that was fitted to the training rows. This assumes that censoring depends on "
        "nothing else that bears on the outcome.",
    }[type(task)]
    return [
        f"We analysed {len(cohort):,} rows of {cohort.patients:,} patients with {cohort.inputs.shape[1]:,} inputs. "
        f"The models were compared by {len(validation.comparison.folds)} × {FOLDS}-fold cross-validation, with each "
        f"patient's rows in one fold. They were: no predictors; ridge-penalised {task.regression_name} without "
        "interactions; the same with straight lines only; the published network; and a tuned network "
        f"({TUNED_NETWORK['hidden'][0]} tanh units, {loss}, L2 penalty, L-BFGS, {STARTS} starts averaged). Regression "
        "had restricted cubic splines for measurements, and an effect for each level of a short code, if the inner "
        "folds favoured them.",
        "For regression and the tuned network, outliers were limited, skewed measurements were joined by their "
        "logarithms, and all were standardised. Missing values then took the mean, with an indicator for each gap that "
        f"at least {FEWEST_PATIENTS} patients had. These steps, any selection of inputs and the choice of both "
        f"penalties ({INNER_FOLDS} inner folds, on about {MOST_TUNING_ROWS:,} rows at most unless an outcome is rare) "
        f"used training rows only. {particulars}",
        "Estimates are means over repeats. Intervals use each patient's influence on the metric, widened by Nadeau "
        "and Bengio's factor for overlapping training sets and, for differences, slopes, sensitivity, specificity and "
        "F1, by the variance between fits. Those of rates, AUC and C have a least width, set by the number of "
        "patients, so that a near-perfect score stays uncertain. One model is called better only when the 95% "
        "interval of the paired difference in "
        f"{METRICS[task.metric].label} excludes zero. The two are said not to differ in a way that matters only when "
        f"that interval lies within ±{validation.comparison.margin:.2g}. By default there are {REPEATS} repeats up to "
        f"{LARGE_COHORT:,} rows and {LARGE_COHORT_REPEATS} beyond. The models are for research, not for the care of "
        "patients.",
    ]
