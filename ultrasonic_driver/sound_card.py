"""An audio interface that plays the pulse and records its echoes."""

import queue
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import fft
from scipy.special import ndtr

from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.profile import SensorProfile
from ultrasonic_core.pulse import pulse_spectrum
from ultrasonic_driver.device_clock import DeviceClock
from ultrasonic_driver.driver import Driver
from ultrasonic_driver.live import Absent, LiveSensor

_BLOCK_SECONDS, _QUEUED_SECONDS, _STALLED_SECONDS, _TRIAL_SECONDS = 0.01, 1.0, 3.0, 0.3
_CUT_OFF = 1e-4
"""The top of the band is not reached if it has less than this share of the power below it."""


@dataclass(frozen=True)
class Wiring:
    """Sockets count from 1, as on the interface. No `inputs` means the first ones, in order.

    `output` 0 only records. `level` is the pulse's peak, as a share of full scale.
    """

    inputs: str = ""
    output: int = 1
    level: float = 0.1

    def channels(self, profile: SensorProfile) -> list[int]:
        """Return each microphone's column."""
        words = self.inputs.replace(",", " ").split() or list(
            map(str, range(1, profile.channels + 1))
        )
        sockets = [int(word) if word.isdecimal() else 0 for word in words]
        if not len(set(sockets)) == len(sockets) == profile.channels or min(sockets) < 1:
            raise InputError(f"inputs: give {profile.channels} different sockets, counted from 1")
        return [socket - 1 for socket in sockets]


def pulse_train(profile: SensorProfile) -> np.ndarray:
    """Return one period, of peak 1. Nothing is left outside the band, so it does not click."""
    size = round(profile.period * profile.sample_rate)
    frequencies = fft.rfftfreq(size, 1 / profile.sample_rate)
    # Delayed, so that the first period does not begin in the filter's ringing.
    late = np.exp(-2j * np.pi * frequencies * (profile.period - profile.pulse.duration) / 2)
    low, high = profile.band
    gain = ndtr((frequencies - low) / 400) * ndtr((high - frequencies) / 400) * late
    train = fft.irfft(pulse_spectrum(profile.pulse, profile.sample_rate, size) * gain, size)
    return (train / np.abs(train).max()).astype(np.float32)


class SoundCard(LiveSensor):
    """Pings are found by their direct wave, so the interface's latency need not be known."""

    def __init__(self, device: str, rig: Rig, wiring: Wiring = Wiring()) -> None:
        super().__init__(device or "the default sound card", rig)
        if rig.profile.sync != "direct":
            raise InputError("sync: a sound card's latency is unknown, so it needs `direct`")
        self._device, self._wiring = int(device) if device.isdecimal() else device or None, wiring
        self._columns, self._train = wiring.channels(rig.profile), pulse_train(rig.profile)
        self._driver, self._overruns = Driver(self, rig, self.cutter), 0

    def connected(self) -> Iterator[Ping]:
        """Open the device and yield its pings."""
        for ping in self._driver.found():
            # Where samples are missing, any loud sound makes a click.
            after = (gap - ping.stamp * 1e-9 for gap in self._gaps)
            if not any(
                -_BLOCK_SECONDS < t < self.rig.profile.period + 2 * _BLOCK_SECONDS for t in after
            ):
                yield replace(ping, stamp=ping.stamp + round(self._clock.offset * 1e9))

    def silence(self) -> str:
        """Say why there are no pings."""
        return f"lost sync: {self._driver.cause()}"

    def check(self, report: Report, silent: bool) -> None:
        """Also tell how often samples were lost."""
        super().check(report, silent)
        report.values["overruns"] = str(self._overruns)

    def blocks(self) -> Iterator[np.ndarray]:
        """Yield float32 `(microphones, samples)`, once the device has shown that it is fit."""
        blocks = self._recorded()
        first = [
            block
            for _, block in zip(range(round(_TRIAL_SECONDS / _BLOCK_SECONDS)), blocks, strict=False)
        ]
        if first:
            self._check_reach(np.hstack(first))
        yield from chain(first, blocks)

    def _recorded(self) -> Iterator[np.ndarray]:
        self._waiting: queue.Queue = queue.Queue(round(_QUEUED_SECONDS / _BLOCK_SECONDS))
        self._clock, self._played, count = DeviceClock(), 0, 0
        self._gaps, self._broken = deque[float](maxlen=100), False
        with closing(self._stream()) as stream:
            self.opened()
            latency = np.ravel(stream.latency)[0] - _BLOCK_SECONDS
            while not self.stop.is_set():
                try:
                    block, arrived, broken = self._waiting.get(timeout=_STALLED_SECONDS)
                except queue.Empty as error:
                    raise Absent(f"{self.name} has stopped recording") from error
                if broken:
                    self._gaps.append(count / self.rig.profile.sample_rate)
                    self._clock = DeviceClock()
                count += len(block)
                self._clock.add(count / self.rig.profile.sample_rate, arrived - max(latency, 0))
                yield block.T

    def _stream(self) -> Any:
        try:
            import sounddevice
        except OSError as error:
            raise InputError("PortAudio is missing: sudo apt install libportaudio2") from error
        rate, inputs, output = (
            self.rig.profile.sample_rate,
            max(self._columns) + 1,
            self._wiring.output,
        )
        form = {"samplerate": rate, "blocksize": round(_BLOCK_SECONDS * rate), "dtype": "float32"}
        form |= {"device": self._device, "latency": "high", "dither_off": True}
        try:
            if output:
                stream = sounddevice.Stream(
                    channels=(inputs, output), callback=self._exchange, **form
                )
            else:
                stream = sounddevice.InputStream(channels=inputs, callback=self._take, **form)
            stream.start()
            return stream
        except (ValueError, sounddevice.PortAudioError) as error:
            cause = " ".join(str(error.args[0]).split())
            if "Invalid sample rate" in cause or "Invalid number of channels" in cause:
                needs = f"{inputs} inputs and {output} outputs at {rate:.0f} Hz"
                raise InputError(f"{self.name} does not have {needs}") from error
            # PortAudio lists the devices only when it starts.
            sounddevice._terminate()
            sounddevice._initialize()
            raise Absent(
                f"{self.name}: {cause}; `python -m sounddevice` lists the devices"
            ) from error

    def _exchange(self, heard: np.ndarray, sent: np.ndarray, count: int, *rest: Any) -> None:
        steps, self._played = (
            self._played + np.arange(count),
            (self._played + count) % len(self._train),
        )
        sent[:] = 0
        sent[:, -1] = self._wiring.level * self._train.take(steps, mode="wrap")
        self._take(heard, count, *rest)

    def _take(self, heard: np.ndarray, count: int, times: Any, status: Any) -> None:
        broken, self._broken = self._broken or bool(status), self._waiting.full()
        if not self._broken:
            self._overruns += broken
            self._waiting.put((heard[:, self._columns], time.monotonic(), broken))

    def _check_reach(self, samples: np.ndarray) -> None:
        """Refuse a device that takes the rate, but is resampled from a lower one."""
        profile, (low, high) = self.rig.profile, self.rig.profile.band
        power = (np.abs(fft.rfft(samples * np.hanning(samples.shape[1]))) ** 2).mean(axis=0)
        place = (fft.rfftfreq(samples.shape[1], 1 / profile.sample_rate) - low) / (high - low)
        below = (place > (12_000 - low) / (high - low)) & (place < 0.3)
        if power[(place > 0.55) & (place < 0.85)].mean() < _CUT_OFF * power[below].mean():
            raise InputError(
                f"{self.name} does not reach {high / 1e3:g} kHz; "
                "if a sound server resamples it, name its hw: device"
            )
