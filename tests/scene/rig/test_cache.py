from delsart_addon.scene.rig import figure_of, read_rig


def test_the_figure_is_kept_until_a_mesh_is_edited(mannequin):
    before = figure_of(read_rig(mannequin))
    assert figure_of(read_rig(mannequin)) is before
    belly = [v for mesh in mannequin.children for v in mesh.data.vertices if 1.0 < v.co.z < 1.15 and v.co.y < -0.05]
    for vertex in belly:
        vertex.co.y -= 0.15
    after = figure_of(read_rig(mannequin))
    assert belly and after.girth.radii.max() > before.girth.radii.max() + 0.03
    belly[1].co.x += 0.01
    assert figure_of(read_rig(mannequin)) is not after
