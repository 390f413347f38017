"""One training in the side bar: how far it is, and afterwards what can be done with it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from gui.jobs import Job
from gui.theme import GAP
from gui.widgets.controls import (
    any_width,
    button,
    column,
    label,
    progress_bar,
    row,
    set_tone,
    tooltip,
)

OUTCOMES = {
    "waiting": ("Waiting its turn", ""),
    "done": ("Ready to use", "good"),
    "failed": ("Training failed", "error"),
    "cancelled": ("Cancelled", ""),
}
VALIDATING = {"done": "Finished", "failed": "Validation failed"}


class JobCard(QFrame):
    cancel_wanted = Signal(Job)
    assess_wanted = Signal(Job)
    model_wanted = Signal(Job)
    setup_wanted = Signal(Job)
    dismissed = Signal(Job)

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.setProperty("role", "job")
        name = any_width(label(job.name, "strong"))
        self.stage = any_width(label(role="small"))
        self.detail = any_width(label(role="small"))
        self.progress = progress_bar(f"{job.name}: done")
        self.cancel = button("Cancel", lambda: self.cancel_wanted.emit(job), "quiet")
        self.assess = button("Assess", lambda: self.assess_wanted.emit(job), "quiet")
        self.open = button("Open", lambda: self.model_wanted.emit(job), "quiet")
        self.edit = button("Edit the set-up", lambda: self.setup_wanted.emit(job), "quiet")
        self.dismiss = button("×", lambda: self.dismissed.emit(job), "quiet")
        actions = (self.cancel, self.open, self.assess, self.edit)
        for action in actions:
            action.setAccessibleName(f"{action.text()}: {job.name}")
        self.dismiss.setAccessibleName(f"Dismiss: {job.name}")
        words = column(name, self.progress, self.stage, self.detail, spacing=5)
        words.setContentsMargins(GAP, GAP - 2, GAP, 0)
        buttons = row(*actions, None, self.dismiss, spacing=0)
        self.setLayout(column(words, buttons, spacing=2, margin=4))
        self.refresh()

    def refresh(self) -> None:
        job = self.job
        stage, tone = OUTCOMES.get(job.state, (job.stage, ""))
        stage = VALIDATING.get(job.state, stage) if job.examining else stage
        self.stage.setText(stage)
        set_tone(self.stage, tone)
        self.detail.setText(job.time_left if job.state == "running" else _why(job))
        self.setToolTip(tooltip("\n".join(map(str, job.problems))) if job.problems else "")
        self.progress.setValue(round(100 * job.share))
        self.setAccessibleName(f"{job.name}: {stage}")
        for widget, shown in (
            (self.detail, bool(self.detail.text())),
            (self.progress, job.state == "running"),
            (self.cancel, job.unfinished),
            (self.assess, job.state == "done"),
            (self.open, job.state == "done"),
            (self.edit, job.state in ("failed", "cancelled")),
            (self.dismiss, not job.unfinished),
        ):
            widget.setVisible(shown)


def _why(job: Job) -> str:
    errors = [problem for problem in job.problems if problem.severity == "error"]
    if len(errors) > 1:
        return f"{errors[0]} The set-up shows {len(errors) - 1:,} more to fix."
    return str(errors[0]) if errors else ""
