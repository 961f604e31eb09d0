"""The checked program, and the expressions in it."""

from rulec.ir.build import *  # noqa: F403
from rulec.ir.data import *  # noqa: F403
from rulec.ir.functions import *  # noqa: F403
from rulec.ir.nodes import *  # noqa: F403
from rulec.ir.operators import *  # noqa: F403
from rulec.ir.program import *  # noqa: F403
