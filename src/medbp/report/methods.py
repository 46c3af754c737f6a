"""The methods, as they were in this run, for a manuscript."""

from collections.abc import Sequence
from importlib.metadata import version

from medbp.cohort.checks.enough import FOLDS
from medbp.evaluation.findings import Findings
from medbp.evaluation.fitting import INNER_FOLDS, MOST_TUNING_ROWS
from medbp.evaluation.models import PAPER_NETWORK, STARTS
from medbp.evaluation.preparation import MOST_BENT_COLUMNS
from medbp.evaluation.tasks import TUNED_NETWORK
from medbp.language import _, joined, series, translated
from medbp.report.blocks import Blocks, Heading
from medbp.report.kinds import kind_of
from medbp.report.subject import Subject


def methods(subjects: Sequence[Subject], citation: str = "") -> Blocks:
    """What holds for only some endpoints is said once."""
    main = subjects[0]
    yield Heading(_("Methods"))
    if isinstance(main.found, Findings):
        yield _design(main, main.found)
        yield _models(main, main.found, citation)
        yield _associations(main, main.found)
    else:
        yield _(
            "Saved models were applied to {rows:,} rows of {patients:,} patients without refitting or recalibration. "
            "Missing inputs were handled as in the models' development. The model without predictors gives everyone "
            "this table's own average.",
            rows=len(main.cohort),
            patients=main.cohort.patients,
        )
    yield joined(*dict.fromkeys(sentence for each in subjects for sentence in kind_of(each).methods()))
    yield joined(
        _(
            "Confidence intervals come from each patient's influence on the measure, with a patient's rows taken "
            "together."
        ),
        ""
        if main.tested
        else _("Intervals are widened by Nadeau and Bengio's correction for overlapping training sets.")
        if main.found.repeats == 1
        else _(
            "Estimates are means over the repeats. Intervals are widened by Nadeau and Bengio's correction for "
            "overlapping training sets and, where a measure depends on the particular fit, by the variance between "
            "fits."
        ),
        _(
            "One model was called better only if the 95% interval of the paired difference in {score} excluded zero, "
            "and the two were called equivalent only if it lay within ±{margin:.2g}.",
            score=main.score,
            margin=main.found.margin,
        ),
        _(
            "Analyses used medbp {version}. The models are for research, not for the care of patients.",
            version=version("medbp"),
        ),
    )


def _design(subject: Subject, found: Findings) -> str:
    cohort, split = subject.cohort, subject.cohort.spec.split
    sentences = [
        _(
            "We analysed {rows:,} rows of {patients:,} patients with {inputs:,} candidate predictors (inputs). The "
            "models were compared by {repeats} × {folds}-fold cross-validation, with each patient's rows in one fold, "
            "and then fitted to all of these rows.",
            rows=len(cohort),
            patients=cohort.patients,
            inputs=len(found.inputs),
            repeats=found.repeats,
            folds=FOLDS,
        )
    ]
    if split:
        rule = f"= {' / '.join(split.test)}" if split.test else f"≥ {str(split.start).removesuffix('.0')}"
        rule = f"{cohort.spec.label(split.column)} {rule}"
        sentences.append(_("The rows with {rule} took no part in this, and served as a test set.", rule=rule))
    elif cohort.external:
        sentences.append(_("A second table served as a test set."))
    return joined(*sentences)


def _models(subject: Subject, found: Findings, citation: str) -> str:
    cohort, benchmarks = subject.cohort, [name for name in found.models if name in subject.cohort.spec.benchmarks]
    sentences = {
        _(
            "Regression was ridge-penalised {regression} without interactions. It had restricted cubic splines for "
            "measurements, and an effect for each level of a short code, if inner cross-validation favoured them. The "
            "tuned network had one hidden layer of {units} tanh units and was trained on {loss} by L-BFGS, with an L2 "
            "penalty; {starts} random starts were averaged.",
            regression=_(subject.task.regression_name),
            units=TUNED_NETWORK["hidden"][0],
            loss=_(kind_of(subject).training_loss),
            starts=STARTS,
        ): True,
        _("With over {most} columns, regression kept to straight lines.", most=MOST_BENT_COLUMNS): found.columns_kept
        > MOST_BENT_COLUMNS,
        _(
            "Gradient boosting added trees of depth three until the error on a fifth of the training rows stopped "
            "falling."
        ): "boosting" in found.models,
        _("The paper's network follows: {citation}", citation=translated(citation)): PAPER_NETWORK in found.models,
        _(
            "Benchmarks were the same regression on fewer inputs: {names}.",
            names=_("; ").join(
                _("{title} ({which})", title=name, which=series(map(cohort.spec.label, cohort.spec.benchmarks[name])))
                for name in benchmarks
            ),
        ): bool(benchmarks),
        _(
            "The {kept} columns most closely related to the outcome were selected.", kept=found.columns_kept
        ): found.columns_kept < cohort.X.shape[1],
        _(
            "Extreme outliers were limited, the logarithms of skewed measurements were added, and all were "
            "standardised."
        ): True,
        _(
            "For prediction, a missing value took the mean, with an indicator for each gap that at least five "
            "patients had."
        ): bool(cohort.inputs.isna().any(axis=None)),
        _(
            "These steps and the choice of penalties, by {folds} inner folds, used training rows only. No rows were "
            "resampled or weighted to balance the outcome.",
            folds=INNER_FOLDS,
        ): True,
        _(
            "The final penalties, on the sum of squared weights against the summed loss, were {regression:g} for "
            "regression and {network:g} for the network.",
            regression=found.penalties["regression"] or 0,
            network=found.penalties["tuned_network"] or 0,
        ): True,
        _("Penalties were chosen on a random subset of the training rows."): len(cohort) > MOST_TUNING_ROWS,
        _("Inputs were ranked by SHAP values and by permutation importance."): True,
    }
    return joined(*(sentence for sentence, applies in sentences.items() if applies))


def _associations(subject: Subject, found: Findings) -> str:
    fit = found.coefficients
    if fit.univariable.empty:
        return _("The table was too wide for an unpenalised regression.")
    imputed = _(
        "For these, missing values were imputed {times} times by chained equations with predictive mean matching, from "
        "the other inputs and the outcome, and the estimates were pooled by Rubin's rules. This assumes that values "
        "are missing at random.",
        times=fit.imputations,
    )
    return joined(
        _("Associations were estimated by unpenalised {regression}.", regression=_(subject.task.regression_name)),
        imputed if fit.imputations else "",
        _(
            "Where patients sufficed, departures from a straight line were tested with splines and Bonferroni's "
            "correction."
        ),
    )
