"""Times VTK's FlyingEdges3D on one thread, for the `meshing` benchmark, which runs this script.

Takes the samples a side as its argument and the samples, as native 32-bit floats with x fastest, on standard input.
Prints the best time in milliseconds and the volume enclosed at level 1, in cells. Needs `pip install vtk numpy`.
"""

import sys
import time

import numpy
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkMassProperties

LEAST_ROUNDS: int = 5
LEAST_SECONDS: float = 0.5


def read_image(side: int) -> vtkImageData:
    """Reads a cube of samples from standard input."""
    samples = numpy.frombuffer(sys.stdin.buffer.read(), numpy.float32, count=side**3)
    image = vtkImageData()
    image.SetDimensions(side, side, side)
    image.GetPointData().SetScalars(numpy_to_vtk(samples, deep=True))
    return image


def best_milliseconds(mesher: vtkFlyingEdges3D) -> float:
    """Meshes again and again, and returns the best time."""
    seconds: list[float] = []
    while len(seconds) < LEAST_ROUNDS or sum(seconds) < LEAST_SECONDS:
        mesher.Modified()
        start = time.perf_counter()
        mesher.Update()
        seconds.append(time.perf_counter() - start)
    return 1e3 * min(seconds)


def main() -> None:
    """Makes what our mesher makes, shared vertices with normals, and no more."""
    vtkSMPTools.SetBackend("Sequential")
    mesher = vtkFlyingEdges3D()
    mesher.SetInputData(read_image(int(sys.argv[1])))
    mesher.SetValue(0, 1.0)
    mesher.ComputeNormalsOn()
    mesher.ComputeScalarsOff()
    milliseconds = best_milliseconds(mesher)

    measure = vtkMassProperties()
    measure.SetInputData(mesher.GetOutput())
    print(milliseconds, measure.GetVolume())


if __name__ == "__main__":
    main()
