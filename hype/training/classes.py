"""How far apart a model keeps the classes."""

import numpy as np


def class_distance(states: np.ndarray, classes: np.ndarray) -> float:
    """The mean distance between the centres of two classes. A class under 0 is no label."""
    labelled = np.unique(classes[classes >= 0])
    centres = np.array([states[classes == one].mean(0, dtype=float) for one in labelled])
    gaps = [np.linalg.norm(centres[i + 1 :] - centre, axis=1) for i, centre in enumerate(centres)]
    return float(np.concatenate(gaps).mean()) if len(centres) > 1 else 0.0
