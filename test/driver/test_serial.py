import os
from dataclasses import replace
from threading import Thread

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, changed, decibels, packet_pings, room_scene

from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.ping import Rig
from ultrasonic_driver.device_clock import DeviceClock
from ultrasonic_driver.serial_sensor import SerialSensor
from ultrasonic_sim.device import Device
from ultrasonic_sim.emulator import USB, Faults, emulate
from ultrasonic_sim.simulator import Simulator
from ultrasonic_sim.terminal import Terminal


def device_of(profile, baseband=False):
    scene = room_scene(2, at=(1.4, 0), hardware={"offset": 0.2, "noise": 2e-5, "gain": 0.5})
    return Device(Simulator(scene, profile), baseband)


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
@pytest.mark.parametrize("baseband", [False, True], ids=["raw", "baseband"])
def test_a_packet_gives_the_simulators_own_ping(profile, baseband):
    device = device_of(profile, baseband)
    packet, true = device.packet(4, 4), device.simulator.ping(4)
    (ping,) = packet_pings(device, [packet])
    compress = PulseCompressor(profile, true.rig.gate_samples)
    ours, theirs = (compress(each.samples * np.float32(each.scale)) for each in (ping, true))
    room = slice(ours.shape[1] // 7, 3 * ours.shape[1] // 4)
    assert decibels(np.abs(ours - theirs)[:, room], np.abs(theirs[:, room])) < -25
    rate = len(packet.encoded()) / profile.period
    assert rate < (0.8e6 if baseband else 3e6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda p: replace(p, geometry=1), "geometry check is 0x00000001, not 0x"),
        (lambda p: replace(p, samples=p.samples[:, :8]), "8 channels, not 16"),
        (lambda p: replace(p, rate=96_000), "sample rate is 96000"),
        (lambda p: replace(p, rate=0), "sample rate"),
        (lambda p: replace(p, lead=0), "must begin 0.19 ms before"),
        (lambda p: replace(p, samples=p.samples[:2000]), "must go on for"),
    ],
)
def test_a_device_of_another_profile_is_refused(change, cause):
    device = device_of(ARRAY)
    with pytest.raises(InputError, match=cause):
        packet_pings(device, [change(device.packet(0, 0))])


@pytest.mark.parametrize(("baseband", "usb"), [(False, "high"), (True, "full")])
def test_through_damage_junk_and_an_unplug_every_intact_ping_arrives(tmp_path, baseband, usb):
    device, link, sent = device_of(ARRAY, baseband), tmp_path / "port", []
    sensor, faults = SerialSensor(str(link), device.simulator.rig), Faults(0.1, 0.3, 0.002, 1.5)

    def play():
        sent.extend(emulate(device, Terminal(link, USB[usb]), faults, range(100)))
        sensor.stop.set()

    (thread := Thread(target=play)).start()
    pings = list(sensor.pings())
    thread.join()
    intact = [sequence for sequence, _, whole in sent if whole]
    assert len(pings) == len(intact) > 30 and intact[0] < 30 < intact[-1]
    # The plug is out from ping 30 to 50, and the device goes on counting.
    assert min(sequence for sequence in intact if sequence > 30) < 50 + 2 / ARRAY.period
    wanted = packet_pings(device, [device.packet(each % 40, each) for each in range(40)])
    wanted = [wanted[each % 40] for each in intact]
    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(pings, wanted, strict=True))
    assert (np.diff([(ping.stamp, ping.sequence) for ping in pings], axis=0) > 0).all()
    sensor.check(report := Report(), silent=False)
    assert report.values["reconnections"] == "1" and int(report.values["damaged packets"]) > 0


def test_a_port_that_is_absent_or_silent_says_so(tmp_path):
    rig = Rig(changed(ARRAY))
    with pytest.raises(InputError, match="No such file or directory; is it plugged in"):
        next(SerialSensor(str(tmp_path / "absent"), rig).pings(patient=False))
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a serial port"):
        next(SerialSensor(os.fspath(tmp_path / "file"), rig).pings(patient=False))


@pytest.mark.parametrize("drift", [-2e-4, 0, 2e-4])
def test_the_clock_follows_drift_through_jitter_a_stall_and_a_restart(drift):
    clock, rng = DeviceClock(), np.random.default_rng(0)
    true = np.arange(12_000) * 0.05
    arrived = true + rng.exponential(0.003, len(true))
    arrived[5000:5010] = arrived[5010]
    sent = np.where(true < 400, 77 + true, true - 400) * (1 + drift)
    errors = []
    for times in zip(sent, arrived, true, strict=True):
        clock.add(*times[:2])
        errors.append(times[0] + clock.offset - times[2])
    assert np.abs(np.delete(errors, np.r_[:30, 8000:8030])).max() < 2e-3


def test_a_device_whose_buffers_are_stuck_gives_no_more_pings():
    device = device_of(ARRAY)
    packets = [device.packet(min(index, 2 + index % 2), index) for index in range(9)]
    assert len(packet_pings(device, packets)) == 4


def test_a_prepared_device_plays_without_simulating(monkeypatch):
    device, fresh = (Device(Simulator(room_scene(0.3), ARRAY)) for _ in range(2))
    device.prepare(1000)
    monkeypatch.setattr(device.simulator, "read", None)
    for index in range(device.simulator.count):
        assert device.packet(index, 7).encoded() == fresh.packet(index, 7).encoded()
