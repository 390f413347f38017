"""The one figure for each kind of chart."""

from core.blocks import Bars, Beeswarm, Chart, Curves, IconArray, Stack, StateChart, Waterfall
from gui.charts.bars import BarsFigure
from gui.charts.beeswarm import BeeswarmFigure
from gui.charts.curves import CurvesFigure
from gui.charts.figure import Figure
from gui.charts.icon_array import IconArrayFigure
from gui.charts.stack import StackFigure
from gui.charts.state_chart import StateChartFigure
from gui.charts.waterfall import WaterfallFigure


def figure_of(chart: Chart, width: float, *, compact: bool = False) -> Figure:
    match chart:
        case Curves():
            return CurvesFigure(chart, width, compact)
        case Bars():
            return BarsFigure(chart, width, compact)
        case Beeswarm():
            return BeeswarmFigure(chart, width, compact)
        case Waterfall():
            return WaterfallFigure(chart, width, compact)
        case IconArray():
            return IconArrayFigure(chart, width, compact)
        case Stack():
            return StackFigure(chart, width, compact)
        case StateChart():
            return StateChartFigure(chart, width, compact)
