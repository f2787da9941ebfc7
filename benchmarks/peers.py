"""The sound image by other libraries. Whatever depends only on the geometry is built once."""

from collections.abc import Callable

import acoular
import numpy as np
import pyroomacoustics
from scipy.signal import stft

from ultrasonic_beamformer.heat_map import range_gate
from ultrasonic_beamformer.sound_image import sound_image
from ultrasonic_core.grid import IMAGE_GRID, spherical
from ultrasonic_core.ping import Ping, Rig

Imager = Callable[[Ping], np.ndarray]
_RAYS = IMAGE_GRID.directions(np.arange(IMAGE_GRID.width), np.arange(IMAGE_GRID.height))


def _bins(rig: Rig, block: int) -> np.ndarray:
    frequencies, (low, high) = np.fft.rfftfreq(block, 1 / rig.profile.sample_rate), rig.profile.band
    return np.flatnonzero((frequencies >= low) & (frequencies <= high))


def by_acoular(rig: Rig, block: int = 128) -> Imager:
    """Set up plain delay-and-sum power. 128 is the smallest block, and so the fewest bins."""
    acoular.config.global_caching = "none"
    steering = acoular.SteeringVector(
        grid=acoular.ImportGrid(pos=100 * _RAYS.reshape(-1, 3).T),
        mics=acoular.MicGeom(pos_total=rig.profile.offsets.T),
        env=acoular.Environment(c=rig.sound_speed),
        steer_type="classic",
    )
    start, bins = range_gate(rig)[0], _bins(rig, block)

    def image(ping: Ping) -> np.ndarray:
        data = ping.samples[:, start:].T * ping.scale
        source = acoular.TimeSamples(data=data, sample_freq=rig.profile.sample_rate)
        spectra = acoular.PowerSpectra(
            source=source, block_size=block, window="Hanning", overlap="50%", cached=False
        )
        beamformer = acoular.BeamformerBase(
            freq_data=spectra, steer=steering, r_diag=False, cached=False
        )
        return sound_image(sum(beamformer.result[i] for i in bins).reshape(_RAYS.shape[:2]))

    return image


def by_pyroomacoustics(rig: Rig, block: int) -> Imager:
    """Set up SRP-PHAT, its only steered power over a grid. It whitens, so its image differs."""
    _, azimuth, elevation = spherical(_RAYS.reshape(-1, 3))
    profile, start, bins = rig.profile, range_gate(rig)[0], _bins(rig, block)
    finder = pyroomacoustics.doa.SRP(
        profile.offsets.T, profile.sample_rate, block, rig.sound_speed, dim=3, n_grid=100
    )
    finder.grid = pyroomacoustics.doa.GridSphere(
        spherical_points=np.array([azimuth, np.pi / 2 - elevation])
    )
    finder.mode_vec = pyroomacoustics.doa.doa.ModeVector(
        finder.L, profile.sample_rate, block, rig.sound_speed, finder.grid, precompute=True
    )
    finder.freq_bins, finder.num_freq = bins, len(bins)

    def image(ping: Ping) -> np.ndarray:
        # `locate_sources` would also search for peaks, which an image does not need.
        spectra = stft(ping.samples[:, start:].astype(np.float32), nperseg=block)[2]
        finder.num_snap = spectra.shape[2]
        finder._process(spectra)
        return sound_image(finder.grid.values.reshape(_RAYS.shape[:2]))

    return image
