"""What the report says about one kind of outcome and not about the others."""

from medbp.evaluation.tasks import Continuous, Diagnosis, Survival, Task
from medbp.report.kinds.base import KindReport
from medbp.report.kinds.continuous import ContinuousReport
from medbp.report.kinds.diagnosis import DiagnosisReport
from medbp.report.kinds.survival import SurvivalReport
from medbp.report.subject import Subject

_REPORTS: dict[type[Task], type[KindReport]] = {
    Diagnosis: DiagnosisReport,
    Continuous: ContinuousReport,
    Survival: SurvivalReport,
}


def kind_of(subject: Subject) -> KindReport:
    return _REPORTS[type(subject.task)](subject)
