"""The script that a worker process starts with. It runs the package that it lies in, under that folder's name."""

from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    _name = Path(__file__).parents[2].name
    import_module(_name).register()
    import_module(f"{_name}.cli.worker").serve()
