"""Measure a sensor's errors on the echo of one reflector at a known place."""

from collections.abc import Sequence

import numpy as np
from scipy import fft
from scipy.interpolate import CubicSpline
from scipy.signal.windows import tukey

from ultrasonic_beamformer.direction import DirectionFinder
from ultrasonic_core.calibration import Calibration
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import cell_power, local_noise
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import spherical
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.pulse import pulse_spectrum

_SEARCHED_METRES, _RINGING_SECONDS = 0.15, 2.5e-3
_CLEAR, _QUIET, _STEADY, _ASIDE_DEGREES, _DEAD = 300.0, 1e-3, 0.7, 8.0, 0.1
_NODES, _MOST_BOOST = 13, 4.0
"""The equaliser's steps, and how far it may raise what the emitter hardly sends."""


def calibrate(pings: Sequence[Ping], place: np.ndarray, empty: Sequence[Ping]) -> Calibration:
    """Measure from pings that are not calibrated. `place` is in the sensor's frame.

    `empty` is the room without the reflector. Without it, ringing or an echo of the floor at the
    same range could not be told from the microphones' errors.
    """
    rig, profile = pings[0].rig, pings[0].rig.profile
    if not profile.range[0] + _SEARCHED_METRES < np.linalg.norm(place) < profile.range[1] - 0.5:
        near, far = profile.range[0] + _SEARCHED_METRES, profile.range[1] - 0.5
        raise InputError(f"the reflector must be {near:g} to {far:g} m away (the unit is metres)")
    paths = np.linalg.norm(place - profile.emitter) + np.linalg.norm(
        place - profile.microphones, axis=1
    )
    delays = paths / rig.sound_speed
    mean = _mean(pings) - _mean(empty)
    peak = _arrival(rig, pings, mean, delays.mean(), place)

    size = fft.next_fast_len(rig.gate_samples, real=True)
    frequencies = fft.rfftfreq(size, 1 / profile.sample_rate)
    band = (frequencies >= profile.band[0]) & (frequencies <= profile.band[1])
    spectra = fft.rfft(mean * _window(rig, peak), size)[:, band]
    frequencies, late = frequencies[band], peak - delays.mean()
    spectra *= np.exp(2j * np.pi * np.outer(delays + late, frequencies))
    errors = np.linalg.svd(spectra, full_matrices=False)[0][:, 0]
    alive = np.abs(errors) > _DEAD * np.median(np.abs(errors))
    errors /= np.exp(np.log(np.abs(errors[alive])).mean() + 1j * np.angle(errors[alive].sum()))
    errors[~alive] = 1
    heard = (spectra / errors[:, None])[alive].mean(axis=0)
    wanted = pulse_spectrum(profile.pulse, profile.sample_rate, size)[band]
    equaliser = _equaliser(heard, wanted)
    return Calibration(
        gains=(20 * np.log10(np.abs(errors))).round(2).tolist(),
        phases=np.angle(errors, deg=True).round(1).tolist(),
        equaliser=np.column_stack([equaliser.real, equaliser.imag]).round(4).tolist(),
        range_offset=round(late * rig.sound_speed / 2, 5),
    )


def _mean(pings: Sequence[Ping]) -> np.ndarray:
    return sum(ping.samples * ping.scale for ping in pings) / len(pings)  # type: ignore[return-value]


def _arrival(
    rig: Rig, pings: Sequence[Ping], mean: np.ndarray, delay: float, place: np.ndarray
) -> float:
    """Return the seconds at which the reflector's echo seems to begin, if it is fit to use."""
    profile = rig.profile
    compressor = PulseCompressor(
        profile, rig.gate_samples, rig.sound_speed / max(profile.aperture, 1e-6)
    )
    echoes, step = compressor(mean), compressor.step / profile.sample_rate
    power, reach = cell_power(echoes), 2 * _SEARCHED_METRES / rig.sound_speed
    first, last = round((delay - reach) / step), round((delay + reach) / step)
    cell = first + int(power[first : last + 1].argmax())
    noise = local_noise(power, len(power), profile.channels)[cell]
    if cell in (first, last) or power[cell] < _CLEAR * noise:
        raise InputError(
            f"no clear echo within {_SEARCHED_METRES} m of {np.linalg.norm(place):.2f} m; "
            "check the place, or use a larger reflector"
        )
    before = power[max(first - round(reach / step), 0) : cell].min()
    if before > max(_QUIET * power[cell], 3 * noise):
        raise InputError(
            "more than the reflector differs between the two recordings; "
            "make them one after the other, and move nothing else"
        )
    each = np.array([compressor(ping.samples, ping.scale)[:, cell] for ping in pings])
    if np.sum(np.abs(each.mean(axis=0)) ** 2) < _STEADY * np.mean(
        np.sum(np.abs(each) ** 2, axis=1)
    ):
        raise InputError(
            "the echo is not steady; stand back, and keep the sensor and the air still"
        )
    if profile.channels > 1:
        finder, snapshot = DirectionFinder(rig, compressor.carrier), echoes[None, :, cell]
        found = finder.refine(snapshot, finder.scan(snapshot), np.ones(1))[0]
        stated = (place - profile.centre)[None] / np.linalg.norm(place - profile.centre)
        # Through the steering, since a row of microphones cannot tell every direction apart.
        alike = abs(np.vdot(finder.steering(found), finder.steering(stated))) / profile.channels
        if alike < 0.8 and np.degrees(np.arccos(np.vdot(found, stated))) > _ASIDE_DEGREES:
            _, azimuth, elevation = np.degrees(spherical(found[0]))
            raise InputError(
                f"the echo comes from azimuth {azimuth:.0f}, elevation {elevation:.0f} degrees; "
                "check the place, and run `ultrasonic doctor`"
            )
    left, peak, right = np.log(power[cell - 1 : cell + 2])
    return float(cell + (left - right) / (left - 2 * peak + right) / 2) * step


def _window(rig: Rig, peak: float) -> np.ndarray:
    """Keep the echo with its ringing, and as little of the room as may be."""
    profile, window = rig.profile, np.zeros(rig.gate_samples)
    tail = _RINGING_SECONDS if profile.pulse.kind == "burst" else _RINGING_SECONDS / 4
    first, last = (
        round(t * profile.sample_rate)
        for t in (peak - tail / 4, peak + profile.pulse.duration + tail)
    )
    window[first:last] = tukey(last - first, 0.15)[: len(window) - first]
    return window


def _equaliser(heard: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the nodes of the smooth filter that turns one spectrum most nearly into another."""
    heard = heard * np.linalg.norm(wanted) / np.linalg.norm(heard)
    steps = np.linspace(0, _NODES - 1, len(heard))
    basis = CubicSpline(np.arange(_NODES), np.eye(_NODES))(steps)
    # As in a Wiener filter, a floor keeps the noise down where little is heard.
    floor = np.abs(wanted).max() / (2 * _MOST_BOOST) / 2
    flat = np.exp(1j * np.angle(np.vdot(heard, wanted)))
    rows = np.vstack([basis * heard[:, None], basis * floor])
    return np.linalg.lstsq(rows, np.append(wanted, np.full(len(heard), floor * flat)), None)[0]
