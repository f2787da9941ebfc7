"""Judge a few seconds of pings."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.signal import find_peaks

from human_perception.segmentation.neighbours import Neighbours
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.microphones import Microphones
from ultrasonic_beamformer.range_gate import Levels, RangeGate
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import cell_power
from ultrasonic_core.health import listed
from ultrasonic_core.ping import Ping
from ultrasonic_lab.doctor.swaps import swapped

_POOR_DECIBELS, _FAR_SHARE = 12.0, 0.25
"""The least that a room's best echo should stand over the noise, beyond this share of the range."""
_LOST, _OFF_TIME, _ECHOES = 0.05, 0.03, 12


class Examination:
    """What can be told from pings. `power` is per microphone and cell, in full scale squared."""

    def __init__(self, pings: Sequence[Ping]) -> None:
        self.rig = rig = pings[0].rig
        self._pings = [ping for ping in pings if ping.rig == rig]
        widest = rig.sound_speed / max(rig.profile.aperture, 1e-6)
        self._compressor = PulseCompressor(rig.profile, rig.gate_samples, widest)
        self.gate = RangeGate(rig, self._compressor)
        self._echoes = np.array([self._compressor(p.samples, p.scale) for p in self._pings])
        self.power = np.mean(np.abs(self._echoes) ** 2, axis=0)
        microphones = Microphones(rig.profile.channels)
        microphones.listen(np.sqrt(self.power), 0)
        self.alive = microphones.alive
        # Whatever stands still drops out of the change from ping to ping.
        change = (
            np.diff(self._echoes[:, self.alive], axis=0) if len(self._pings) > 1 else self._echoes
        )
        noise = Levels(self.gate, change[-1]).noise
        self.noise, self._end = float(np.median(noise)) / 2 + 1e-20, len(noise)

    def facts(self) -> dict[str, str]:
        """Return what was measured."""
        peak = max(ping.scale for ping in self._pings) * 32767
        return {
            "pings": f"{len(self._pings)} heard, {self._periods + 1 - len(self._pings)} missed",
            "period": f"{self._period * 1e3:.3f} ms",
            "loudest sample": f"{20 * np.log10(peak):.0f} dB of full scale",
            "best far echo": f"{self._far_decibels:.0f} dB over the noise",
        }

    def problems(self) -> list[str]:
        """Return each problem with its cure. Channels count from 0."""
        beamformer, neighbours = Beamformer(), Neighbours()
        beamformer.image_wanted = beamformer.points_wanted = False
        for ping in self._pings:
            neighbours.listen(frame := beamformer(ping), moving=False)
        pairs = "; ".join(f"{one} and {other}" for one, other in self._swapped())
        far = _FAR_SHARE * self.rig.profile.range[1]
        dead, poor = listed(~self.alive), self._far_decibels < _POOR_DECIBELS
        lost = self._periods + 1 - len(self._pings) > _LOST * self._periods
        period = self.rig.profile.period
        off_time = self._periods > 10 and abs(self._period / period - 1) > _OFF_TIME
        found = {
            f"Dead channels: {dead}. Check their wiring and power.": dead,
            f"Swapped channels: {pairs}. Exchange their wires, or their lines in the "
            "profile's microphones.": pairs,
            f"Unusable: {frame.fault}.": frame.fault and not poor,
            f"Poor signal-to-noise: no echo from beyond {far:g} m stands {_POOR_DECIBELS:g} dB "
            "over the noise. Uncover the sensor, drive it harder, or remove what hisses.": poor,
            f"Wrong rate: pings come every {self._period * 1e3:.2f} ms, not {period * 1e3:g}. "
            "Change the emitter's period, or the profile's.": off_time,
            "Lost pings. Check the cable, the link's speed and the emitter's timing.": lost,
            f"{neighbours.news.capitalize()}.": neighbours.news,
        }
        return list(filter(found.get, found))

    @property
    def _periods(self) -> int:
        return self._pings[-1].sequence - self._pings[0].sequence

    @property
    def _period(self) -> float:
        return (self._pings[-1].stamp - self._pings[0].stamp) * 1e-9 / max(self._periods, 1)

    @cached_property
    def _far_decibels(self) -> float:
        power = self.power[self.alive].mean(axis=0)
        far = power[self.gate.cells(_FAR_SHARE * self.rig.profile.range[1]) : self._end]
        return float(10 * np.log10(far.max() / self.noise))

    def _swapped(self) -> list[tuple[int, int]]:
        echoes = self._echoes.mean(axis=0) * self.alive[:, None]
        power, near = cell_power(echoes), self.gate.cells(self.rig.profile.range[0])
        peaks = (
            near
            + find_peaks(
                power[near : self._end],
                30 * self.noise / len(self._pings),
                distance=2 * self.gate.width,
            )[0]
        )
        loudest = peaks[np.argsort(-power[peaks])[:_ECHOES]]
        direct = echoes[:, Levels(self.gate, echoes).direct]
        pairs = swapped(self.rig, self._compressor.carrier, direct, echoes[:, loudest].T)
        return [pair for pair in pairs if self.alive[[*pair]].all()]
