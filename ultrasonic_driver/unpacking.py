"""From a packet's samples to raw ones at the profile's rate."""

import numpy as np
from scipy import fft
from scipy.special import ndtr

from ultrasonic_core.errors import InputError
from ultrasonic_core.packets import Packet, geometry_of, lead_seconds
from ultrasonic_core.ping import Rig

_SHORTEST = 0.9
"""The least share of the range gate that a packet may cover; cold air lengthens the gate."""


class Unpacker:
    """For packets of the same form as `first`, which must fit the rig."""

    def __init__(self, rig: Rig, first: Packet) -> None:
        _check(rig, first)
        profile, count = rig.profile, len(first.samples)
        self.form, self._factor = form_of(first), round(profile.sample_rate / first.rate)
        self.emission = first.lead * self._factor
        """The raw sample at which the pulse leaves."""
        t = np.arange(count * self._factor) / profile.sample_rate
        self._mixer = np.exp(2j * np.pi * first.centre * (t - t[self.emission])).astype("c8")
        edge = np.minimum(t, t[::-1]) / lead_seconds(profile)
        self.fade = ndtr(9 * edge - 4.5).astype(np.float32)
        """Takes the click off a packet's ends, which would carry speech into the band."""

    def __call__(self, packet: Packet) -> np.ndarray:
        """Return float32 `(microphones, samples)` in units of full scale."""
        samples = np.multiply(packet.samples.swapaxes(0, 1), np.float32(2**-15), order="C")
        if not packet.centre:
            return samples
        size = fft.next_fast_len(samples.shape[1] + 32)
        narrow = fft.fft(samples.view(np.complex64)[..., 0], size) * self._factor
        wide = np.zeros((len(narrow), size * self._factor), np.complex64)
        wide[:, : size // 2], wide[:, size // 2 - size :] = np.hsplit(narrow, [size // 2])
        return (fft.ifft(wide, overwrite_x=True)[:, : len(self._mixer)] * self._mixer).real


def form_of(packet: Packet) -> tuple:
    """Return all that stays the same from packet to packet."""
    return packet.geometry, packet.rate, packet.centre, packet.lead, packet.samples.shape


def _check(rig: Rig, packet: Packet) -> None:
    profile, (count, channels) = rig.profile, packet.samples.shape[:2]
    rate, geometry = max(packet.rate, 1), geometry_of(profile)
    factor, lead = profile.sample_rate / rate, lead_seconds(profile)
    gate = _SHORTEST * rig.gate_samples / profile.sample_rate + lead
    off_centre = np.abs(np.subtract(profile.band, packet.centre)).max()
    problems = {
        f"it has {channels} channels, not {profile.channels}": channels != profile.channels,
        f"its geometry check is 0x{packet.geometry:08x}, not 0x{geometry:08x}": packet.geometry
        != geometry,
        f"its sample rate is {rate} Hz, which does not fit {profile.sample_rate:.0f}": factor < 1
        or abs(factor - (round(factor) if packet.centre else 1)) > 1e-9,
        f"{rate} Hz around {packet.centre} Hz do not cover the band": packet.centre
        and off_centre > rate / 2,
        f"its packets must begin {lead * 1e3:.2f} ms before the pulse": packet.lead / rate < lead,
        f"its packets must go on for {gate * 1e3:.1f} ms after it": (count - packet.lead) / rate
        < gate,
    }
    for problem in filter(problems.get, problems):
        raise InputError(f"the device does not fit the profile {profile.name}: {problem}")
