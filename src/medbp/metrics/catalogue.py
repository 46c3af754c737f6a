"""The name, scale and display format of every metric."""

from dataclasses import dataclass

from medbp.language import N_
from medbp.metrics.intervals import Scale
from medbp.metrics.risk_metrics import TABLE_THRESHOLDS

PREDICTION_COVERAGE = 0.9


@dataclass(frozen=True)
class Metric:
    label: str
    scale: Scale
    format: str = ".3f"
    hangs_on_fit: bool = False  # it moves with each fit's penalty, and its interval must allow for that
    why_undefined: str = N_("too few patients had one of the outcomes")


_BENEFITS = (N_("Net benefit at 10%"), N_("Net benefit at 25%"), N_("Net benefit at 50%"))
METRICS = {
    "auc": Metric(N_("AUC"), "rank"),
    "c_index": Metric(N_("Harrell's C"), "rank"),
    "uno_c": Metric(N_("Uno's C"), "rank"),
    "horizon_auc": Metric(N_("AUC at the horizon"), "rank"),
    "accuracy": Metric(N_("Accuracy"), "share", ".1%"),
    "sensitivity": Metric(N_("Sensitivity"), "share", ".1%", hangs_on_fit=True),
    "specificity": Metric(N_("Specificity"), "share", ".1%", hangs_on_fit=True),
    "ppv": Metric(N_("PPV"), "share", ".1%", why_undefined=N_("the model calls nobody positive")),
    "npv": Metric(N_("NPV"), "share", ".1%", why_undefined=N_("the model calls nobody negative")),
    "f1": Metric(N_("F1"), "share", hangs_on_fit=True),
    "brier": Metric(N_("Brier score"), "positive"),
    "integrated_brier": Metric(N_("Integrated Brier score"), "positive"),
    "calibration_slope": Metric(
        N_("Calibration slope"),
        "real",
        ".2f",
        hangs_on_fit=True,
        why_undefined=N_("the predictions hardly vary, or separate the outcomes completely"),
    ),
    "calibration_intercept": Metric(N_("Calibration intercept"), "real", ".2f"),
    **{
        f"net_benefit_{percent}": Metric(label, "real")
        for percent, label in zip(TABLE_THRESHOLDS, _BENEFITS, strict=True)
    },
    "mae": Metric(N_("MAE"), "positive", ".2f"),
    "rmse": Metric(N_("RMSE"), "positive", ".2f"),
    "relative_error": Metric(N_("Relative error"), "positive", ".1%"),
    "r2": Metric(N_("R²"), "below one", ".2f"),
    "mean_error": Metric(N_("Observed minus predicted mean"), "real", ".2f"),
    "coverage": Metric(N_("Coverage of the 90% prediction interval"), "share", ".1%"),
    "interval_width": Metric(N_("Width of that interval"), "positive", ".2f"),
}
