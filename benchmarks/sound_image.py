"""Time the 180 x 120 sound image against Acoular and pyroomacoustics, one thread each.

All start from the same ping's samples and end with a map over the same directions and band.
"""

from timing import milliseconds, scenes

# isort: split

from importlib.metadata import version

import numpy as np
from peers import by_acoular, by_pyroomacoustics
from scipy import fft

from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.sound_image import sound_image
from ultrasonic_core.ping import Ping
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.table import Table
from ultrasonic_sim.simulator import Simulator

PEERS = [
    ("acoular", by_acoular, 128),
    ("pyroomacoustics", by_pyroomacoustics, 32),
    ("pyroomacoustics", by_pyroomacoustics, 128),
]


def main() -> None:
    """Print a table of times."""
    profile = load_profile("array62k")
    pings = list(Simulator(next(scenes(profile, 3, 1.0)), profile).pings())
    mapper, samples = HeatMapper(pings[0].rig), pings[0].samples.astype(np.float32)

    def ours(ping: Ping) -> np.ndarray:
        return sound_image(mapper(ping))

    own, size = milliseconds(ours, pings * 100), fft.next_fast_len(samples.shape[1], real=True)
    transform = milliseconds(lambda _: fft.rfft(samples, size), pings * 100)
    rows = [
        ["this package", f"{own:.3f}", "1", ""],
        ["one float32 FFT of the ping", f"{transform:.3f}", f"{transform / own:.2f}", ""],
    ]
    for name, imager, block in PEERS:
        taken = milliseconds(theirs := imager(pings[0].rig, block), pings)
        difference = max(np.abs(theirs(ping) - ours(ping)).max() for ping in pings[:5])
        title = f"{name} {version(name)}, blocks of {block}"
        rows.append([title, f"{taken:.1f}", f"{taken / own:.0f}", f"{difference:.0%}"])
    print(Table("The sound image", ["method", "ms", "relative", "differs, of peak"], rows))


if __name__ == "__main__":
    main()
