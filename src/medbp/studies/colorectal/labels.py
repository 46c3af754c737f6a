"""What the colorectal study's models and measures are called."""

from medbp.replication import Replication

MODELS = {
    "network": "Network",
    "cox": "Cox",
    "screened": "Cox, screened",
    "logistic": "Logistic",
    "svm": "SVM",
    "fusion": "Network + SVM",
    "none": "No predictors",
}
MEASURES = {
    "accuracy": "Accuracy",
    "recall": "Recall",
    "f1": "F1",
    "mse": "MSE, months²",
    "r2": "R²",
    "training_accuracy": "Training accuracy",
    "training_r2": "Training R²",
}
FORMATS = dict(zip(MEASURES.values(), (".0%", ".0%", ".0%", ",.0f", ".2f", ".0%", ".2f"), strict=True))


def event(report: Replication) -> str:
    """What the network's second output predicts."""
    return "recurrence" if report.cohort.spec.recurrence else "death"
