"""Listen to a source, and say what is wrong with it."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ultrasonic_core.bag_files import is_bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.health import listed
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.devices import is_device, open_device
from ultrasonic_driver.driver import Driver
from ultrasonic_driver.sound_card import SoundCard, Wiring
from ultrasonic_lab.doctor.examination import Examination
from ultrasonic_lab.doctor.stream import Stream
from ultrasonic_lab.recording import first_pings, live_pings
from ultrasonic_lab.report import png

_FEWEST_SAMPLES, _RAILED = 2048, 0.02


@dataclass
class Diagnosis:
    """Each problem names its cure. `plot` is a PNG, if anything was heard."""

    facts: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    plot: bytes = b""


def diagnose(source: str, rig: Rig, wiring: Wiring, seconds: float) -> Diagnosis:
    """Listen for `seconds`."""
    diagnosis, stream, clipped = Diagnosis(), None, np.zeros(rig.profile.channels)
    pings: list[Ping] = []
    try:
        sensor = open_device(source, rig, wiring) if is_device(source) else None
        if not sensor and is_bag(Path(source)):
            pings = first_pings(source, rig, wiring, seconds)
        else:
            if sensor is None or isinstance(sensor, SoundCard):
                stream = Stream.of(
                    sensor or AudioFile(Path(source), rig.profile), rig.profile, seconds
                )
                heard, cutter = iter(driver := Driver(stream, rig)), driver.cutter
            else:
                heard, cutter = live_pings(sensor, seconds), sensor.cutter
            for ping in heard:
                pings.append(ping)
                clipped += cutter.damage.clipping
    except InputError as error:
        usable = stream and stream.samples.shape[1] > _FEWEST_SAMPLES
        other = stream.other_pulses(rig.profile) if stream and usable else None
        hint = "; check the emitter's power and wiring" * ("repeats every" in str(error))
        stream = stream if usable else None
        if stream:
            railed = (np.abs(stream.samples) > 0.99).mean(axis=1)
            clipped += railed > min(2 * np.median(railed) + _RAILED / 10, _RAILED)
        if other or not clipped.any():
            diagnosis.problems.append(other or f"{error}{hint}.")
    if (clipping := clipped > 0.2 * len(pings)).any():
        diagnosis.problems.append(f"Clipping channels: {listed(clipping)}. Lower their gain.")
    if pings and not any(ping.samples.any() for ping in pings):
        diagnosis.problems.append("Dead channels: all. Check the microphones' power and clock.")
        pings = []
    examination = Examination(pings) if pings else None
    if examination:
        diagnosis.facts = examination.facts()
        diagnosis.problems += examination.problems()
    if examination or stream:
        diagnosis.plot = _plot(rig, stream, examination)
    return diagnosis


def _plot(rig: Rig, stream: Stream | None, examination: Examination | None) -> bytes:
    rows = bool(stream) + 2 * bool(examination)
    figure = Figure((8, 2.6 * rows), layout="constrained")
    axes = list(figure.subplots(rows, squeeze=False).ravel())
    if examination:
        along, across, profile = axes.pop(0), axes.pop(0), examination.rig.profile
        decibels = 10 * np.log10(examination.power + 1e-20)
        along.plot(
            np.arange(decibels.shape[1]) * examination.gate.cell_path / 2, decibels.T, lw=0.6
        )
        noise = 10 * np.log10(examination.noise)
        along.axhline(noise, color="k", ls="--", label="noise")
        along.set(
            xlim=(0, profile.range[1]), ylim=(noise - 15, None), title="Each channel's echoes"
        )
        along.set(xlabel="range (m)", ylabel="dB of full scale")
        along.legend()
        levels = 10 * np.log10(examination.power.sum(axis=1) + 1e-20)
        colours = np.where(examination.alive, "tab:blue", "tab:red")
        across.bar(range(len(levels)), (levels - np.median(levels)).clip(-30), color=colours)
        across.set(xlabel="channel", xticks=range(len(levels)), ylabel="dB", title="Levels")
    if stream:
        frequencies, power = stream.spectrum(rig.profile.sample_rate)
        axes[0].plot(frequencies / 1e3, 10 * np.log10(power + 1e-20))
        axes[0].axvspan(*np.divide(rig.profile.band, 1e3), alpha=0.15)
        axes[0].set(xlabel="kHz", ylabel="dB", title="Inaudible sound, and the profile's band")
    return png(figure)
