"""The name, scale and display format of every metric."""

from dataclasses import dataclass

from medbp.metrics.intervals import Scale
from medbp.metrics.risk_metrics import TABLE_THRESHOLDS

PREDICTION_COVERAGE = 0.9


@dataclass(frozen=True)
class Metric:
    label: str
    scale: Scale
    format: str = ".3f"
    hangs_on_fit: bool = False  # it moves with each fit's penalty, and its interval must allow for that
    why_undefined: str = "too few patients had one of the outcomes"


METRICS = {
    "auc": Metric("AUC", "rank"),
    "c_index": Metric("Harrell's C", "rank"),
    "uno_c": Metric("Uno's C", "rank"),
    "horizon_auc": Metric("AUC at the horizon", "rank"),
    "accuracy": Metric("Accuracy", "share", ".1%"),
    "sensitivity": Metric("Sensitivity", "share", ".1%", hangs_on_fit=True),
    "specificity": Metric("Specificity", "share", ".1%", hangs_on_fit=True),
    "ppv": Metric("PPV", "share", ".1%", why_undefined="the model calls nobody positive"),
    "npv": Metric("NPV", "share", ".1%", why_undefined="the model calls nobody negative"),
    "f1": Metric("F1", "share", hangs_on_fit=True),
    "brier": Metric("Brier score", "positive"),
    "integrated_brier": Metric("Integrated Brier score", "positive"),
    "calibration_slope": Metric(
        "Calibration slope",
        "real",
        ".2f",
        hangs_on_fit=True,
        why_undefined="the predictions hardly vary, or separate the outcomes completely",
    ),
    "calibration_intercept": Metric("Calibration intercept", "real", ".2f"),
    **{f"net_benefit_{percent}": Metric(f"Net benefit at {percent}%", "real") for percent in TABLE_THRESHOLDS},
    "mae": Metric("MAE", "positive", ".2f"),
    "rmse": Metric("RMSE", "positive", ".2f"),
    "relative_error": Metric("Relative error", "positive", ".1%"),
    "r2": Metric("R²", "below one", ".2f"),
    "mean_error": Metric("Observed minus predicted mean", "real", ".2f"),
    "coverage": Metric(f"Coverage of the {PREDICTION_COVERAGE:.0%} prediction interval", "share", ".1%"),
    "interval_width": Metric("Width of that interval", "positive", ".2f"),
}
