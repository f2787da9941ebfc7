"""Time the 180 x 120 sound image against Acoular's BeamformerBase, one thread each.

Both start from the same ping's samples and end with a map over the same directions and band.
Whatever depends only on the geometry is built before the clock starts, for both.
"""

import os

for variable in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

import statistics  # noqa: E402
import time  # noqa: E402
from collections.abc import Callable  # noqa: E402

import acoular  # noqa: E402
import numpy as np  # noqa: E402
from scipy import fft  # noqa: E402

from ultrasonic_beamformer.heat_map import HeatMapper, range_gate  # noqa: E402
from ultrasonic_beamformer.sound_image import sound_image  # noqa: E402
from ultrasonic_core.grid import IMAGE_GRID  # noqa: E402
from ultrasonic_core.ping import Ping  # noqa: E402
from ultrasonic_core.profile import load_profile  # noqa: E402
from ultrasonic_sim.random_scene import Mix, random_scene  # noqa: E402
from ultrasonic_sim.simulator import Simulator  # noqa: E402

Imager = Callable[[Ping], np.ndarray]


def acoular_imager(first: Ping, block_size: int) -> Imager:
    """Set up Acoular for plain delay-and-sum power; `block_size` sets how many bins it sums."""
    acoular.config.global_caching = "none"
    profile, (low, high) = first.rig.profile, first.rig.profile.band
    rays = IMAGE_GRID.directions(np.arange(IMAGE_GRID.width), np.arange(IMAGE_GRID.height))
    steering = acoular.SteeringVector(
        grid=acoular.ImportGrid(pos=100 * rays.reshape(-1, 3).T),
        mics=acoular.MicGeom(pos_total=profile.offsets.T),
        env=acoular.Environment(c=first.rig.sound_speed),
        steer_type="classic",
    )
    start = range_gate(first.rig)[0]

    def image(ping: Ping) -> np.ndarray:
        data = ping.samples[:, start:].T * ping.scale
        source = acoular.TimeSamples(data=data, sample_freq=profile.sample_rate)
        spectra = acoular.PowerSpectra(
            source=source, block_size=block_size, window="Hanning", overlap="50%", cached=False
        )
        beamformer = acoular.BeamformerBase(
            freq_data=spectra, steer=steering, r_diag=False, cached=False
        )
        bins = np.flatnonzero((spectra.fftfreq() >= low) & (spectra.fftfreq() <= high))
        return sound_image(sum(beamformer.result[i] for i in bins).reshape(rays.shape[:2]))

    return image


def milliseconds(function: Callable[[Ping], object], pings: list[Ping]) -> float:
    """Return the median time of a call, after one to warm up."""
    function(pings[0])
    times = []
    for ping in pings:
        start = time.perf_counter()
        function(ping)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    """Print a table of times."""
    profile = load_profile("array62k")
    pings = list(Simulator(random_scene(1, profile, Mix(seconds=1.0)), profile).pings())
    mapper = HeatMapper(pings[0].rig)

    def ours(ping: Ping) -> np.ndarray:
        return sound_image(mapper(ping))

    own = milliseconds(ours, pings * 50)
    samples = pings[0].samples.astype(np.float32)
    size = fft.next_fast_len(samples.shape[1], real=True)
    print(f"| this package | {own:.3f} ms | 1 | |")
    transform = milliseconds(lambda _: fft.rfft(samples, size), pings * 50)
    print(f"| one float32 FFT of the ping | {transform:.3f} ms | {transform / own:.2f} | |")
    # 128 is the smallest block, and so the fewest bins, that Acoular allows.
    for block_size in (128, 512):
        theirs = acoular_imager(pings[0], block_size)
        taken = milliseconds(theirs, pings)
        difference = max(np.abs(theirs(ping) - ours(ping)).max() for ping in pings[:5])
        print(
            f"| Acoular {acoular.__version__}, blocks of {block_size} | {taken:.1f} ms "
            f"| {taken / own:.0f} | {difference:.1%} |"
        )


if __name__ == "__main__":
    main()
