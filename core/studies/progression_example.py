"""The example cohort of the progression study."""

from core.setup import Progression, Setup
from core.study import Example

EXAMPLE = Example("", "", Setup("progression", progression=Progression()), {})
