"""Sentences computed from the findings, true for any table."""

from collections.abc import Mapping, Sequence
from typing import Any

from medbp.cohort.checks.enough import FOLDS
from medbp.cohort.privacy import FEWEST_PATIENTS
from medbp.evaluation.findings import Contest
from medbp.evaluation.fitting import INNER_FOLDS, MOST_TUNING_ROWS
from medbp.evaluation.models import STARTS, STRAIGHT
from medbp.evaluation.tasks import TUNED_NETWORK, Task
from medbp.evaluation.validation import LARGE_COHORT, LARGE_COHORT_REPEATS, REPEATS
from medbp.metrics.catalogue import METRICS
from medbp.report.blocks import Blocks, Heading
from medbp.report.kinds import kind_of
from medbp.report.style import model_label
from medbp.report.subject import Subject

TITLE = "Network against regression"
OPENINGS = {"recurrence": "For recurrence", "admission": "From the inputs known at admission"}
VERDICTS = {  # by the winner, and by whether the whole interval lies within the margin
    ("network", False): "The tuned network predicts better than {}.",
    ("network", True): "The tuned network predicts better than {}, but by too little to matter.",
    ("regression", False): "The tuned network predicts worse than {}.",
    ("regression", True): "The tuned network predicts worse than {}, but by too little to matter.",
    ("neither", False): "There are too few patients to tell whether the tuned network or {} predicts better.",
    ("neither", True): "There is no difference that matters between the tuned network and {}.",
}


def verdict(contest: Contest, task: Task) -> str:
    return VERDICTS[contest.winner, contest.equivalent].format(task.regression_name)


def evidence(contest: Contest, task: Task) -> str:
    metric = METRICS[contest.metric]
    network, regression = contest.main_score("tuned_network"), contest.main_score("regression")
    return (
        f"On patients left out of training, {metric.label}{task.when} was {network:{metric.format}} for the network "
        f"and {regression:{metric.format}} for regression; {'higher' if task.higher_is_better else 'lower'} is better. "
        f"Network minus regression is {contest.difference:+{metric.format}}. The brackets are 95% intervals. "
        f"This one {'includes' if contest.winner == 'neither' else 'excludes'} zero, and "
        f"{'rules out' if contest.equivalent else 'does not rule out'} a difference of {contest.margin:.2g}, the "
        "smallest that we take to matter."
    )


def bending(subject: Subject) -> str:
    """What regression was free to do, and what that leaves for a network to find."""
    found, metric = subject.found, subject.metric
    sentences = [
        "Regression could follow a curve in each input where the training rows favoured that; fitted to all rows, it "
        f"chose {'curves' if found.bends else 'straight lines'}."
    ]
    if straight := found.minus_regression.get(STRAIGHT):
        sentences.append(f"Holding it to straight lines changes its {metric.label} by {straight:+{metric.format}}.")
    return " ".join(sentences + [kind_of(subject).lead_means] * (found.winner == "network"))


def answer(subjects: Sequence[Subject], quick: bool) -> list[str]:
    """The report's opening: who wins, how sure that is, and what should temper it."""
    main, *others = subjects
    sentences = [verdict(main.found, main.task), evidence(main.found, main.task)]
    if not main.found.beats_baseline:
        sentences.append("Neither model is clearly better than using no predictors at all.")
    sentences += kind_of(main).caveats()
    if allowed := main.cohort.spec.allow:
        sentences.append(
            f"The spec exempts {', '.join(allowed)} from the checks for inputs that give the outcome away. "
            "If it is known only after the outcome, these figures overstate what can be predicted."
        )
    for each in others:
        sentences.append(
            f"{OPENINGS[each.endpoint]}: {verdict(each.found, each.task)} {evidence(each.found, each.task)}"
        )
    return sentences + ["This was a quick run, with fewer repeats. Run it in full before you quote it."] * quick


def replication(study: str, citation: str) -> tuple[str, list[str]]:
    """The title and the opening of replication.html."""
    return f"The {study} paper's experiment, rerun on this table", [
        f"This page repeats the experiment of: {citation}",
        "It follows the paper's design, to show how that behaves. For how well a model would predict for new "
        "patients, read report.html.",
    ]


def departures(changed: Mapping[str, Any]) -> str:
    listed = "; ".join(f"{name} is {each.ours}, not {each.paper}" for name, each in changed.items())
    return f"This is no longer the paper's experiment: {listed}." if changed else ""


def methods(subject: Subject) -> Blocks:
    found, cohort, kind = subject.found, subject.cohort, kind_of(subject)
    yield Heading("Methods")
    yield (
        f"We analysed {len(cohort):,} rows of {cohort.patients:,} patients with {cohort.inputs.shape[1]:,} inputs. "
        f"These models were compared by {found.repeats} × {FOLDS}-fold cross-validation, with each patient's rows in "
        f"one fold: {'; '.join(map(model_label, found.models))}. Regression was ridge-penalised "
        f"{subject.task.regression_name} without interactions. It had restricted cubic splines for measurements, and "
        "an effect for each level of a short code, if the inner folds favoured them. The tuned network had "
        f"{TUNED_NETWORK['hidden'][0]} tanh units and was trained on {kind.training_loss} by L-BFGS, with an L2 "
        f"penalty and {STARTS} starts averaged."
    )
    yield (
        "For regression and the tuned network, outliers were limited, skewed measurements were joined by their "
        "logarithms, and all were standardised. Missing values then took the mean, with an indicator for each gap that "
        f"at least {FEWEST_PATIENTS} patients had. These steps, any selection of inputs and the choice of both "
        f"penalties ({INNER_FOLDS} inner folds, on about {MOST_TUNING_ROWS:,} rows at most unless an outcome is rare) "
        f"used training rows only. {kind.methods()}"
    )
    yield (
        "Estimates are means over repeats. Intervals use each patient's influence on the metric, widened by Nadeau "
        "and Bengio's factor for overlapping training sets and, for differences, slopes, sensitivity, specificity and "
        "F1, by the variance between fits. Those of rates, AUC and C have a least width, set by the number of "
        "patients, so that a near-perfect score stays uncertain. One model is called better only when the 95% "
        f"interval of the paired difference in {subject.metric.label} excludes zero. The two are said not to differ in "
        f"a way that matters only when that interval lies within ±{found.margin:.2g}. By default there are {REPEATS} "
        f"repeats up to {LARGE_COHORT:,} rows and {LARGE_COHORT_REPEATS} beyond. The models are for research, not for "
        "the care of patients."
    )
