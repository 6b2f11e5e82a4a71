"""Runs the dam break in SPlisHSPlasH on one thread, for the `liquid` benchmark, which runs this script.

Takes the tank's depth in metres and the path of a file. The file gets native 32-bit floats: the positions after every
sixth tick, and last the CPU milliseconds for a tick. Needs `pip install pysplishsplash==2.19.0 numpy`.
"""

import ctypes
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"
if sys.platform == "linux":
    # The wheel's own GL libraries crash the import unless the system's are loaded first.
    ctypes.CDLL("libGL.so.1")

import numpy
import pysplishsplash

SPACING: float = 1 / 16
TICKS: int = 120
TICKS_PER_FRAME: int = 6
# The cheapest settings that keep the liquid's volume and keep it in the tank: DFSPH with no divergence solver.
SUBSTEPS: int = 3
SOLVER: dict[str, object] = {"minIterations": 1, "maxIterations": 100, "maxError": 0.5, "enableDivergenceSolver": False}
# The walls' own particles stand this far behind them.
WALL_GAP: float = 0.6 * SPACING


def write_cube(path: Path) -> None:
    """Writes the unit cube about the origin as an OBJ file."""
    corners = [f"v {x} {y} {z}" for x, y, z in itertools.product([-0.5, 0.5], repeat=3)]
    sides = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    path.write_text("\n".join(corners + [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in sides]) + "\n")


def scene(tank: numpy.ndarray, counts: numpy.ndarray) -> dict[str, object]:
    """A column of `counts` particles in the corner of a tank."""
    configuration = {
        "particleRadius": SPACING / 2,
        "gravitation": [0, -9.81, 0],
        "timeStepSize": 1 / (60 * SUBSTEPS),
        "cflMethod": 0,
        "simulationMethod": 4,
        "boundaryHandlingMethod": 0,
        "DFSPH": SOLVER,
    }
    water = {"id": "Fluid", "maxEmitterParticles": 0, "viscosityMethod": 1, "Standard viscosity": {"viscosity": 0.001}}
    walls = {
        "geometryFile": "cube.obj",
        "translation": (tank / 2).tolist(),
        "scale": (tank + 2 * WALL_GAP).tolist(),
        "isWall": True,
        "samplingMode": 1,
    }
    column = {"denseMode": 0, "start": [0, 0, 0], "end": ((counts + 1) * SPACING).tolist()}
    return {"Configuration": configuration, "Materials": [water], "RigidBodies": [walls], "FluidBlocks": [column]}


def simulate(folder: Path, depth: int) -> tuple[list[numpy.ndarray], float]:
    """Returns the frames, and the CPU milliseconds for a tick."""
    counts = numpy.array([16, 32, 16 * depth])
    write_cube(folder / "cube.obj")
    (folder / "dam.json").write_text(json.dumps(scene(numpy.array([5.0, 4.0, depth]), counts)))
    simulator = pysplishsplash.Exec.SimulatorBase()
    simulator.init(
        sceneFile=str(folder / "dam.json"), useGui=False, useCache=False, outputDir=str(folder), stopAt=TICKS / 60 + 1e-3
    )
    simulator.initSimulation()
    water = pysplishsplash.Simulation.getCurrent().getFluidModel(0)
    assert water.numActiveParticles() == counts.prod() and abs(water.getVolume(0) / SPACING**3 - 1) < 1e-3
    for index, cell in enumerate(numpy.ndindex(*counts)):
        water.setPosition(index, (numpy.array(cell) + 0.5) * SPACING)

    frames: list[numpy.ndarray] = []
    clock: list[float] = []

    def after_substep() -> None:
        clock.append(time.process_time())
        if len(clock) % (SUBSTEPS * TICKS_PER_FRAME) == 0:
            frames.append(numpy.array(water.getFieldBuffer("position"), numpy.float32))

    simulator.setTimeStepCB(after_substep)
    simulator.runSimulation()
    simulator.cleanup()
    # The first substep, in which it samples the walls, is not timed.
    return frames, 1e3 * SUBSTEPS * (clock[-1] - clock[0]) / (len(clock) - 1)


def main() -> None:
    """Its own log fills the standard output, so the results go to a file."""
    with tempfile.TemporaryDirectory() as folder:
        frames, milliseconds = simulate(Path(folder), int(sys.argv[1]))
    numpy.append(numpy.ravel(frames), milliseconds).astype(numpy.float32).tofile(sys.argv[2])


if __name__ == "__main__":
    main()
