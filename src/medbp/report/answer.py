"""The report's first screen: who was studied, what is predicted, how well, which model to use and how sure that is."""

from collections.abc import Sequence

from medbp.evaluation.findings import Contest, Findings, Performance
from medbp.evaluation.models import RIVALS, STRAIGHT
from medbp.evaluation.tasks import Task
from medbp.language import N_, _, joined, series
from medbp.metrics.catalogue import METRICS
from medbp.report.kinds import kind_of
from medbp.report.style import model_label
from medbp.report.subject import Subject
from medbp.tables.words import fold

VERDICTS = {  # by the winner, and by whether the whole interval lies within the margin
    ("network", False): N_("The tuned network predicts better than {regression}."),
    ("network", True): N_("The tuned network predicts better than {regression}, but by too little to matter."),
    ("regression", False): N_("The tuned network predicts worse than {regression}."),
    ("regression", True): N_("The tuned network predicts worse than {regression}, but by too little to matter."),
    ("neither", False): N_(
        "There are too few patients to tell whether the tuned network or {regression} predicts better."
    ),
    ("neither", True): N_("There is no difference that matters between the tuned network and {regression}."),
}


def verdict(contest: Contest, task: Task) -> str:
    return _(VERDICTS[contest.winner, contest.equivalent], regression=_(task.regression_name))


def evidence(contest: Contest, task: Task) -> str:
    metric = METRICS[contest.metric]
    figures = _(
        "{score} was {network} for the network and {regression} for regression. Network minus regression is "
        "{difference}.",
        score=task.timed(_(metric.label)),
        network=format(contest.main_score("tuned_network"), metric.format),
        regression=format(contest.main_score("regression"), metric.format),
        difference=format(contest.difference, f"+{metric.format}"),
    )
    zero = _("That interval includes zero.") if contest.winner == "neither" else _("That interval excludes zero.")
    margin = N_("It does not rule out a difference of {margin:.2g} or more, the smallest that we take to matter.")
    if contest.equivalent:
        margin = N_("It rules out a difference of {margin:.2g} or more, the smallest that we take to matter.")
    return joined(figures, zero, _(margin, margin=contest.margin))


def smaller_models(subject: Subject, external: Performance) -> str:
    return _(
        "The test set holds only {shared} of the {inputs} inputs ({names}), so it could not test the models of this "
        "report. Smaller models were fitted on those inputs alone, and its results are theirs.",
        shared=len(external.inputs),
        inputs=len(subject.found.inputs),
        names=series(map(subject.cohort.spec.label, external.inputs)),
    )


def answer(subjects: Sequence[Subject], quick: bool = False) -> dict[str, str]:
    """Paragraphs under their labels. The first subject is the headline."""
    main, *others = subjects
    found, cohort, kind = main.found, main.cohort, kind_of(main)
    who = _("{patients:,} patients.", patients=cohort.patients)
    if cohort.patients < len(cohort):
        who = _("{rows:,} records of {patients:,} patients.", rows=len(cohort), patients=cohort.patients)
        who = joined(who, _("The counts that follow are of records."))
    kept_back = _("A further {rows:,} rows served as a test set.", rows=len(cohort.external or ()))
    how = _("The saved models were applied to these patients unchanged.")
    if not main.tested:
        how = _("Each patient was predicted by a model that had not been trained on them (cross-validation).")
    bias = _bias(main, found) if main.tested else ""
    paragraphs = {
        _("Patients"): joined(who, kind.events(), kept_back if cohort.external else "", cohort.spec.data_note or ""),
        _("Prediction"): joined(kind.prediction(), *kind.caveats()),
        _("How well"): joined(kind.how_well(found), bias, how, _("Brackets hold 95% confidence intervals.")),
        _("Which model"): joined(recommendation(main), verdict(found, main.task), *_better_than_regression(main)),
        _("How sure"): joined(evidence(found, main.task), *_doubts(main, quick)),
    }
    for each in others:
        label = _("Recurrence") if each.endpoint == "recurrence" else _("With all inputs")
        paragraphs[label] = joined(
            kind_of(each).how_well(each.found),
            _bias(each, each.found) if each.tested else "",
            verdict(each.found, each.task),
            *kind_of(each).caveats(),
        )
    return paragraphs


def recommendation(subject: Subject) -> str:
    if not subject.found.beats_baseline:
        return _("Neither model is clearly better than using no predictors at all, so neither is recommended.")
    if subject.found.recommended not in subject.found.beats_baseline:
        return _(
            "Only one model is clearly better than using no predictors at all, and it has no clear lead that matters "
            "over the other, so neither is recommended."
        )
    if subject.found.recommended == "regression":
        return _("Prefer {regression}, the simpler model.", regression=_(subject.task.regression_name))
    return _("Prefer the tuned network.")


def _bias(subject: Subject, contest: Contest) -> str:
    """Elsewhere, every prediction can be far out while the ranking and the calibration slope stay good."""
    name = kind_of(subject).mean_error
    metric, error = METRICS[name], contest.models[contest.recommended][name]
    values = {"measure": _(metric.label), "value": format(error, metric.format)}
    if error.high < 0:
        return _("On average its predictions were too high. {measure} was {value}, where 0 is ideal.", **values)
    if error.low > 0:
        return _("On average its predictions were too low. {measure} was {value}, where 0 is ideal.", **values)
    return ""


def _better_than_regression(subject: Subject) -> list[str]:
    """What the user's benchmarks and the other models add to the choice."""
    found, sign, sentences = subject.found, 1 if subject.task.higher_is_better else -1, []
    for model, difference in found.minus_regression.items():
        values = {
            "model": model_label(model),
            "score": subject.score,
            "difference": f"{difference:+{subject.metric.format}}",
        }
        if model in subject.cohort.spec.benchmarks:
            sentences.append(_('For "{model}", {score} differs from that of regression by {difference}.', **values))
        elif model not in (*RIVALS, STRAIGHT) and min(sign * difference.low, sign * difference.high) > 0:
            sentences.append(_("{model} also did better than regression, by {difference} in {score}.", **values))
    return sentences


def _doubts(subject: Subject, quick: bool) -> list[str]:
    found, spec, sentences = subject.found, subject.cohort.spec, []
    if isinstance(found, Findings) and (external := found.external):
        if external.inputs != found.inputs:
            sentences.append(smaller_models(subject, external))
        else:
            score = format(external.main_score(found.recommended), subject.metric.format)
            sentences.append(
                _(
                    "In the test set of {rows:,} rows, {score} was {value} for the preferred model.",
                    rows=external.rows,
                    score=subject.score,
                    value=score,
                )
            )
            sentences.append(_bias(subject, external))
    elif not subject.tested:
        sentences.append(_("The models have not been tested at another hospital or in a later period."))
    if allowed := [name for name in found.inputs if fold(name) in map(fold, spec.allow)]:
        sentences.append(
            _(
                "The spec exempts {names} from the checks for inputs that give the outcome away. If it is known only "
                "after the outcome, these figures overstate what can be predicted.",
                names=series(map(spec.label, allowed)),
            )
        )
    return sentences + [_("This was a quick run, with fewer repeats. Run it in full before you quote it.")] * quick
