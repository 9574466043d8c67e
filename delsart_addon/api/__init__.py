"""DelsArt's public functions. The sidebar and the command line do their work through them."""

from .._emotions import EMOTIONS as EMOTIONS
from .._errors import DelsartError as DelsartError
from .._errors import DelsartWarning as DelsartWarning
from .._errors import collect_warnings as collect_warnings
from ._files import *  # noqa: F403
from ._hands import *  # noqa: F403
from ._performing import *  # noqa: F403
from ._posing import *  # noqa: F403
from ._rigs import *  # noqa: F403
