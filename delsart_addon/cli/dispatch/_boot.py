"""The script that a worker process starts with. It loads the package that it lies in, however that was installed."""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    _spec = importlib.util.spec_from_file_location("delsart_addon", Path(__file__).parents[2] / "__init__.py")
    assert _spec is not None
    sys.modules[_spec.name] = _package = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(_package)
    _package.register()
    importlib.import_module("delsart_addon.cli.worker").serve()
