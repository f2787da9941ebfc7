"""Real speech, from espeak-ng."""

import io
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest
import soundfile
from scipy.signal import resample

needs_speech = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


@cache
def _spoken():
    words = "She sells sea shells, and the secret number is six seven three."
    said = subprocess.run(["espeak-ng", "--stdout", words], capture_output=True, check=True)
    return soundfile.read(io.BytesIO(said.stdout))


@cache
def speech(rate):
    """Return some seconds of peak 1."""
    samples, own = _spoken()
    fine = resample(samples[: 3 * own], round(3 * rate))
    return fine / np.abs(fine).max()
