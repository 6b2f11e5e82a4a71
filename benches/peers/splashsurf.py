"""Meshes particles with splashsurf on one thread, for the `liquid` benchmark, which runs this script.

Takes the path of a file of positions, as native 32-bit floats. Replaces its contents with two more: the best CPU time
in milliseconds, and the volume enclosed. Needs `pip install pysplashsurf==0.14.1.0 numpy`.
"""

import os
import sys
import time

os.environ["RAYON_NUM_THREADS"] = "1"

import numpy
import pysplashsurf

SPACING: float = 1 / 16
ROUNDS: int = 7


def measure(points: numpy.ndarray, uses_subdomains: bool) -> tuple[float, float]:
    """The milliseconds and the volume of one mesh, on a grid with one cell to a spacing."""
    start = time.process_time()
    # Both lengths are in particle radii.
    mesh = pysplashsurf.reconstruct_surface(
        points,
        particle_radius=SPACING / 2,
        smoothing_length=2.0,
        cube_size=2.0,
        iso_surface_threshold=0.6,
        multi_threading=False,
        simd=True,
        subdomain_grid=uses_subdomains,
        subdomain_grid_auto_disable=False,
    ).mesh
    milliseconds = 1e3 * (time.process_time() - start)
    corners = numpy.asarray(mesh.vertices, float)[numpy.asarray(mesh.triangles)]
    return milliseconds, float(numpy.linalg.det(corners).sum() / 6)


def main() -> None:
    """Tries both of its methods, and keeps the faster."""
    points = numpy.fromfile(sys.argv[1], numpy.float32).reshape(-1, 3)
    best = min(measure(points, uses_subdomains) for uses_subdomains in (False, True) * ROUNDS)
    numpy.array(best, numpy.float32).tofile(sys.argv[1])


if __name__ == "__main__":
    main()
