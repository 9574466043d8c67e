"""DelsArt: emotional body language for Blender characters.

Public: `delsart_addon.api`, the `bpy.ops.delsart` operators and the command line.
Modules whose names start with an underscore are private. Importing this package does not import bpy.
"""


def register() -> None:
    from . import cli, ui

    ui.register()
    cli.register()


def unregister() -> None:
    from . import cli, ui

    cli.unregister()
    ui.unregister()
