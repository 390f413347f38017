"""Long names, many markers and narrow windows."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from core.blocks import Axis, Curves, Series
from core.prediction import VisitsAsked
from core.schema import Variable
from gui.charts.curves import CurvesFigure
from gui.widgets.visits_field import VisitsView
from gui.wizard.steps import StepBar


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize("width", range(500, 1100, 100))
def test_a_key_of_several_lines_stays_above_the_plot(width):
    x = np.arange(3.0)
    series = tuple(Series(f"{k} {'Levamisole and fluorouracil ' * 2}", x, x + k) for k in range(4))
    figure = CurvesFigure(Curves("", "", Axis("Age"), Axis("Risk"), series), width, False)
    assert figure._key.height < figure.y.end


def test_steps_that_do_not_fit_keep_only_the_current_name(qtbot):
    bar = StepBar(["Predictors"] * 7)
    qtbot.addWidget(bar)
    bar.offer(range(7))
    bar.show_step(2)
    bar.resize(500, 40)
    bar.show()
    assert [step.width() == step.named_width for step in bar.steps] == [k == 2 for k in range(7)]


def test_a_wide_table_of_visits_completes_categories_and_keeps_times_in_view(qtbot):
    oedema = Variable("Oedema", "Oedema", levels=("Absent", "Despite diuretics"))
    markers = (oedema, *(Variable(f"M{k}", f"Marker {k}") for k in range(20)))
    view = VisitsView(VisitsAsked(markers=markers, landmark=730, time_unit="days"))
    qtbot.addWidget(view)
    view.show()
    view.activateWindow()
    qtbot.waitUntil(view.isActiveWindow)
    view.setCurrentIndex(view.visits.index(0, 0))
    for key in (*"90", Qt.Key.Key_Tab, *"de", Qt.Key.Key_Tab):
        qtbot.keyClick(view.focusWidget() or view, key)
    assert view.visits.table.cells == {(0, 0): "90", (0, 1): "Despite diuretics"}
    view.horizontalScrollBar().setValue(5)
    assert view.visits.headerData(0, Qt.Orientation.Vertical) == "1  at 90"
