"""Contact sheets and film strips, drawn by a rasteriser in numpy that needs no GPU or display."""

from ._contact_sheet import ContactSheet, write_png
from ._lighting import BACKDROP, ShadedMesh, photograph
from ._mesh_snapshot import snapshot

__all__ = ["ShadedMesh", "photograph", "BACKDROP", "ContactSheet", "snapshot", "write_png"]
