"""Time `process`, `evaluate` and `train`, and weigh their memory, on short and long recordings.

Run: python benchmarks/commands.py [--minutes M] [--people N] [--only WORD]
Ten minutes need 15 GB in the temporary folder.
"""

from timing import scenes

# isort: split

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.messages import topics
from ultrasonic_core.odometry import Base
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.table import Table
from ultrasonic_sim.scene import Mount
from ultrasonic_sim.simulator import Simulator

PROFILE, LOOP_SECONDS = load_profile("array62k"), 6
COMMANDS = {
    "process, 24-bit audio": "process echo.wav --odom odom.txt --out a",
    "process, a bag": "process bag --out b",
    "evaluate": "evaluate bag --out c",
    "train, one epoch": "train segmentation --from shipped --manifest m.csv --epochs 1 --jobs 1 "
    "--out d",
}


def write_inputs(folder: Path, loops: int, people: int) -> None:
    """Write a scene over and over: as audio with odometry, and as labelled bags."""
    scene = next(scenes(PROFILE, people, LOOP_SECONDS))
    scene = scene.changed(mount=Mount(), hardware=scene.hardware.changed(drift=0, jitter=0))
    simulator, rate = Simulator(scene, PROFILE), round(PROFILE.sample_rate)
    samples = simulator.recording(0.01).T[: LOOP_SECONDS * rate].copy()
    with soundfile.SoundFile(folder / "echo.wav", "w", rate, 16, "PCM_24", format="RF64") as file:
        for _ in range(loops):
            file.write(samples)
    with (folder / "odom.txt").open("w") as file:
        file.writelines(f"{n / 50} 0 0 0 0 0 0 1\n" for n in range(50 * LOOP_SECONDS * loops))
    heard = [(ping, simulator.truth(ping.sequence)) for ping in simulator.pings()]
    for name, rounds in (("bag", loops), ("held-out", 1)):
        with BagWriter(folder / name) as bag:
            for n, (ping, truth) in enumerate(heard * rounds):
                now = {"stamp": round(n * PROFILE.period * 1e9), "sequence": n}
                bag.write([topics.ODOMETRY], Base(now["stamp"], truth.base), now["stamp"])
                bag.write([topics.ECHO], replace(ping, **now), now["stamp"])
                bag.write(topics.TRUTH * (n % 4 == 0), replace(truth, **now), now["stamp"])
    rows = "recording,subject,room,split", "bag,a,a,train", "held-out,b,b,validation"
    (folder / "m.csv").write_text("\n".join(rows))


def measure(words: str, folder: Path) -> tuple[float, float]:
    """Return a command's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    run = subprocess.Popen(["ultrasonic", *words.split()], cwd=folder, stdout=subprocess.DEVNULL)
    peak = 0
    # The kernel's own account of a child's peak starts from its parent's.
    while os.waitid(os.P_PID, run.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        status = Path(f"/proc/{run.pid}/status").read_text().partition("VmHWM:")[2]
        peak = int(status.split()[0]) if status else peak
        time.sleep(0.05)
    assert run.wait() == 0, words
    return time.perf_counter() - start, peak / 1e3


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--people", type=int, default=3)
    parser.add_argument("--only", default="", help="Run the rows whose name has this word.")
    given = parser.parse_args()
    longest = round(60 * given.minutes / LOOP_SECONDS)
    lengths = sorted({1, max(longest // 10, 1), longest})
    cells: dict[str, list[str]] = {name: [] for name in COMMANDS if given.only in name}
    for loops in lengths:
        with TemporaryDirectory() as folder:
            write_inputs(Path(folder), loops, given.people)
            for name in cells:
                seconds, megabytes = measure(COMMANDS[name], Path(folder))
                pace = loops * LOOP_SECONDS / seconds
                cells[name].append(f"{seconds:.1f} s ({pace:.1f}x), {megabytes:.0f} MB")
                print(name, cells[name][-1], file=sys.stderr)
    header = ["command", *(f"{loops * LOOP_SECONDS} s" for loops in lengths)]
    rows = [[name, *each] for name, each in cells.items()]
    print(Table("Time (times real time), and peak memory", header, rows))


if __name__ == "__main__":
    main()
