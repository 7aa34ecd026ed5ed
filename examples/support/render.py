"""Run by pictures.py inside Blender 3.4: import its sequences, check them, and render."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

Triple = tuple[float, float, float]

Z_UP = Matrix.Rotation(math.pi / 2, 4, "X")  # Places below are as simulated, with y up.


def paint(thing: Any, colour: Triple, roughness: float, specular: float) -> Any:
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value = roughness
    inputs["Specular"].default_value = specular
    thing.data.materials.append(material)
    return material


def import_frame(path: Path) -> Any:
    bpy.ops.import_mesh.ply(filepath=str(path))
    thing = bpy.context.object
    bpy.context.view_layer.update()
    bounds = [list(thing.bound_box[0]), list(thing.bound_box[6])]
    found = [len(thing.data.vertices), len(thing.data.polygons), bounds]
    written = json.loads(path.with_suffix(".json").read_text())
    if found != written:
        raise ValueError(f"{path}: vertices, faces and bounds are {found}, not {written}")
    print(f"{path.name}: {found[0]} vertices, {found[1]} faces and their bounds are as written")
    return thing


def import_sequence(folder: Path, name: str) -> Any:
    """Make an object of each file, which shows at its own frame. Return the last."""
    for frame, path in enumerate(sorted(folder.glob(f"{name}_*.ply")), 1):
        thing = import_frame(path)
        thing.matrix_world = Z_UP
        bpy.ops.object.shade_smooth(use_auto_smooth=True, auto_smooth_angle=math.radians(60))
        for moment in (frame - 1, frame, frame + 1):
            thing.hide_render = moment != frame
            thing.keyframe_insert("hide_render", frame=moment)
        bpy.context.scene.frame_set(frame)
    return thing


def place(data: Any, position: Triple, target: Triple) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    thing.location = Z_UP @ Vector(position)
    direction = Z_UP @ Vector(target) - thing.location
    thing.rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(thing)
    return thing


def make_sky(glow: Triple) -> Any:
    """It brightens towards `glow`, so that each slope of the water mirrors another shade."""
    sky = bpy.data.worlds.new("sky")
    sky.use_nodes = True
    nodes, links = sky.node_tree.nodes, sky.node_tree.links
    kinds = ("TexCoord", "VectorMath", "ValToRGB")
    view, cosine, ramp = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    cosine.operation = "DOT_PRODUCT"
    cosine.inputs[1].default_value = Z_UP @ Vector(glow).normalized()
    dark, bright = ramp.color_ramp.elements
    dark.position, dark.color, bright.color = 0.72, (0.22, 0.27, 0.36, 1), (4, 4.4, 4.6, 1)
    middle = ramp.color_ramp.elements.new(0.92)
    middle.color = (0.7, 1.1, 1.4, 1)
    links.new(view.outputs["Generated"], cosine.inputs[0])
    links.new(cosine.outputs["Value"], ramp.inputs[0])
    links.new(ramp.outputs[0], nodes["Background"].inputs["Color"])
    sky.cycles.sampling_method, sky.cycles.sample_map_resolution = "MANUAL", 64
    return sky


def add_floor() -> None:
    """To the camera it glows, which is bright without noise and does not pale the water."""
    bpy.ops.mesh.primitive_plane_add(size=60, location=(0, 0, -0.001))
    floor = paint(bpy.context.object, (0.3, 0.28, 0.25), roughness=1, specular=0)
    floor.cycles.sample_as_light = False
    inputs = floor.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission"].default_value = (0.42, 0.42, 0.42, 1)
    ray = floor.node_tree.nodes.new("ShaderNodeLightPath")
    floor.node_tree.links.new(ray.outputs["Is Camera Ray"], inputs["Emission Strength"])


def set_stage(eye: Triple, target: Triple) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.world = make_sky(glow=(-0.1, 0.85, -0.62))
    scene.camera = place(bpy.data.cameras.new("camera"), eye, target)
    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy, sun.angle = 1.2, math.radians(25)
    place(sun, (-1, 1.6, 1), (0, 0, 0))
    add_floor()


def render(path: Path, width: int, samples: int) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.max_bounces = samples, 3
    scene.cycles.use_denoising = False  # Not every build has it.
    scene.cycles.caustics_reflective = False
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = width, width * 5 // 8
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 92
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)


def add_water(folder: Path, name: str) -> None:
    paint(import_sequence(folder, name), (0.002, 0.1, 0.22), roughness=0.06, specular=1.5)


def main() -> None:
    given = sys.argv[sys.argv.index("--") + 1 :]
    folder, width, samples = Path(given[0]), int(given[1]), int(given[2])
    for name in ("plain", "waves"):
        set_stage(eye=(0.55, 1.65, 2.65), target=(0.82, 0.1, 0.45))
        add_water(folder, name)
        render(folder / f"dam_break_{name}.jpg", width, samples)

    set_stage(eye=(0.38, 0.8, 0.86), target=(0, 0.21, 0))
    add_water(folder, "poured")
    paint(import_sequence(folder, "cloth"), (0.8, 0.3, 0.08), roughness=1, specular=0.1)
    render(folder / "hammock.jpg", width, samples)


main()
