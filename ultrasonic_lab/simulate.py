"""Write simulated scenes with their truth, each into a folder that appears whole or not at all."""

import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import soundfile
from pydantic import ValidationError

from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.conditioning import filter_margin
from ultrasonic_core.documents import MAX_BYTES, Document, read_document, write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages import topics
from ultrasonic_core.odometry import Base
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.output_folder import check_unused, output_file
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.people_table import PeopleTable
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

_RECORD = "simulation.yaml"
_SCRATCH = ".unfinished-"
_WAV_BYTES = 2**32 - 1024
_ODOMETRY_LEAD = 100_000
"""Nanoseconds by which a pose precedes its ping, so that a ping timed early still finds it."""


class Settings(Document):
    """What all scenes in one folder share. `scene` and `motions` are checksums."""

    version: Literal[1] = 1
    format: Literal["bag", "wav"]
    benchmark: str | None = None
    scene: int | None = None
    sensor: SensorProfile | None = None
    seconds: float | None = None
    driving: float | None = None
    motions: int | None = None


@dataclass(frozen=True)
class Batch:
    """The scenes of `seconds` each that `draw` makes of seeds, for `folder/<seed>`."""

    folder: Path
    seeds: range
    draw: Callable[[int], Scene]
    seconds: float
    profile: SensorProfile
    library: MotionLibrary | None


def simulate(out: Path, settings: Settings, batches: Sequence[Batch], jobs: int | None) -> int:
    """Write the scenes that `out` still lacks, and count them."""
    if settings.format == "wav":
        for batch in batches:
            _check_wav_size(batch.profile, batch.seconds)
    with _claimed(out, settings):
        missing = [(batch, seed, settings.format) for batch in batches for seed in _missing(batch)]
        return sum(1 for _ in in_parallel(_write_scene, missing, jobs, "simulating"))


def reseeded(scene: Scene, seed: int) -> Scene:
    """Return another take of a scene."""
    return scene.changed(seed=seed)


def on_one_clock(draw: Callable[[int], Scene], seed: int) -> Scene:
    """Draw a scene whose emitter keeps the converter's time, as `sync: start` promises."""
    scene = draw(seed)
    return scene.changed(hardware=scene.hardware.changed(drift=0, jitter=0))


def _check_wav_size(profile: SensorProfile, seconds: float) -> None:
    # The emitter's clock may be 1% slow, and the last ping's echoes follow the scene's end.
    per_second = 3 * profile.channels * profile.sample_rate * 1.01
    longest = _WAV_BYTES / per_second - 4 * profile.period
    if seconds > longest:
        raise InputError(
            f"{seconds:g} s of {profile.name} would pass WAV's limit of 4 GB; "
            f"keep to {int(longest)} s, or write a bag"
        )


@contextmanager
def _claimed(out: Path, settings: Settings) -> Iterator[None]:
    """Record the settings in a new folder, or compare them with those of an earlier run."""
    record = out / _RECORD
    if record.is_file():
        earlier = read_document(Settings, record)
        if others := [name for name, value in settings if value != getattr(earlier, name)]:
            raise InputError(
                f"{out} holds scenes with other settings ({', '.join(others)}); "
                "choose another folder"
            )
        yield
        return
    check_unused(out)
    existed = out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with output_file(record) as path:
            write_document(settings, path)
        yield
    except BaseException:
        # A run that made nothing must not stand in the way of the corrected one.
        for entry in out.iterdir():
            with suppress(OSError):
                entry.rmdir()
        if list(out.iterdir()) == [record]:
            record.unlink()
            if not existed:
                out.rmdir()
        raise


def _missing(batch: Batch) -> list[int]:
    """List the seeds that are still to do, and clear away what a killed run left of them."""
    seeds = [seed for seed in batch.seeds if not (batch.folder / f"{seed}/scene.yaml").is_file()]
    for seed in seeds:
        check_unused(batch.folder / str(seed))
    names = set(map(str, seeds))
    for scratch in batch.folder.glob(f"{_SCRATCH}*"):
        if scratch.name.split("-")[1] in names:
            shutil.rmtree(scratch)
    return seeds


def _write_scene(task: tuple[Batch, int, str]) -> None:
    batch, seed, kind = task
    try:
        scene = batch.draw(seed)
    except ValidationError as error:
        raise InputError(f"seed {seed}: somebody walks beyond 100 m; use fewer seconds") from error
    simulator = Simulator(scene, batch.profile, batch.library)
    batch.folder.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=f"{_SCRATCH}{seed}-", dir=batch.folder) as scratch:
        folder = Path(scratch, "scene")
        folder.mkdir()
        write_document(scene, folder / "scene.yaml")
        if (folder / "scene.yaml").stat().st_size > MAX_BYTES:
            raise InputError(
                f"seed {seed}: its scene.yaml would pass {MAX_BYTES // 1000} kB and could not be "
                "replayed; use fewer seconds or acts"
            )
        write_document(batch.profile, folder / "sensor.yaml")
        if kind == "wav":
            _write_wav(simulator, folder)
            _write_tables(simulator, folder)
        else:
            _write_bag(simulator, folder)
        folder.rename(batch.folder / str(seed))


def _write_bag(simulator: Simulator, folder: Path) -> None:
    with BagWriter(folder / "bag") as bag:
        for ping in simulator.pings():
            base = Base(ping.stamp, simulator.odometry(ping.sequence))
            bag.write([topics.ODOMETRY], base, ping.stamp)
            bag.write(topics.TRUTH, simulator.truth(ping.sequence), ping.stamp)
            bag.write([topics.ECHO], ping, ping.stamp)


def _write_wav(simulator: Simulator, folder: Path) -> None:
    """Write the raw samples, and the options that tell `process` what a WAV cannot."""
    rig = simulator.rig
    rate, channels = round(rig.profile.sample_rate), rig.profile.channels
    # Ending with the last gate leaves no silent period that could pass for one more ping.
    last = simulator.stamp(simulator.count - 1) * 1e-9 * rig.profile.sample_rate
    end = math.ceil(last) + rig.gate_samples + filter_margin(rig.profile)
    try:
        with soundfile.SoundFile(folder / "echo.wav", "w", rate, channels, "PCM_24") as file:
            for block in simulator.blocks():
                file.write(block.T[: end - file.frames])
    except (soundfile.LibsndfileError, AssertionError) as error:  # A short write is an assertion.
        raise InputError("echo.wav could not be written; is the disk full?") from error
    options = dict(simulator.scene.mount) | {"sound-speed": rig.sound_speed}
    line = " ".join(f"--{name}={value}" for name, value in options.items())
    (folder / "options.txt").write_text(f"{line}\n")


def _write_tables(simulator: Simulator, folder: Path) -> None:
    with (
        (folder / "odom.txt").open("w") as odometry,
        (folder / "truth.csv").open("w", newline="") as file,
    ):
        table = PeopleTable(file)
        print("# t x y z qx qy qz qw", file=odometry)
        for truth in map(simulator.truth, range(simulator.count)):
            t = max(truth.stamp - _ODOMETRY_LEAD, 0) * 1e-9
            pose = t, *truth.base.position, *truth.base.orientation
            print(*(f"{value:.9f}" for value in pose), file=odometry)
            table.add(truth.stamp, truth.people, truth.labels)
