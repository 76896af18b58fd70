"""The type of a NumPy array whose shape and items a docstring describes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
