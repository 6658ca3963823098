"""The two classes of an AUC model, to a model file's names and back."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets, type_of_target

TEXT = "str"
THE_REST = "the rest"


def type_name(classes: NDArray[Any]) -> str:
    """What `from_names` needs to make the same values again."""
    return TEXT if classes.dtype.kind in "OSU" else classes.dtype.name


def names_of(labels: Any) -> list[str]:
    """Those of one label, or of any collection of them."""
    return [str(label) for label in ([labels] if np.isscalar(labels) else labels)]


def is_among(y: Any, names: list[str]) -> NDArray[np.bool_]:
    """Whether each label is one that a model file calls by one of these `names`."""
    values, places = np.unique(y, return_inverse=True)
    if values.dtype.kind in "iuf":
        numbers = [name for name in names if _is_number(name)]
        return np.asarray(np.isin(values, np.array(numbers, dtype=np.float64))[places])
    wanted = {_folded(name) for name in names}
    return np.array([_folded(str(value)) in wanted for value in values])[places]


def two_of(y: Any, positives: list[str] | None) -> NDArray[Any]:
    """The labels y, or whether each is among the `positives`. More than two are refused."""
    labels = y if positives is None else is_among(y, positives)
    check_classification_targets(labels)
    if type_of_target(labels) != "binary":
        raise ValueError(
            "Only binary classification is supported; name the positive labels, or use Ranker "
            "for grades."
        )
    return np.asarray(labels)


def _folded(text: str) -> str:
    """Texts match in any letter case and spacing, as they do in a file."""
    return " ".join(text.lower().split())


def _is_number(name: str) -> bool:
    try:
        float(name)
    except ValueError:
        return False
    return True


def from_names(names: list[str | None], class_type: str | None) -> NDArray[Any]:
    """The classes in the order of their names. Without a type, numerals are numbers."""
    texts = np.array([THE_REST if name is None else name for name in names])
    if class_type == TEXT:
        return texts
    if class_type == "bool":
        return np.asarray(texts == "True")
    if class_type is not None:
        try:
            return texts.astype(class_type)
        except TypeError as error:
            raise ValueError(f"the model's classes have the unknown type {class_type!r}") from error
    try:
        numbers = texts.astype(np.float64)
    except ValueError:
        return texts
    if numbers[0] == numbers[1] or not np.all(np.isfinite(numbers)):
        return texts  # They are codes such as `042` and `42`, or words such as `INF`.
    return numbers.astype(np.int64) if np.all(numbers % 1 == 0) else numbers
