"""Bags as `ros2 bag record` writes them, and as a crash leaves them."""

import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from rigs import CHIRP, open_air
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from ultrasonic_core.bag import Bag
from ultrasonic_core.bag_types import full_name, make, typestore
from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.topics import ECHO, ODOMETRY
from ultrasonic_core.odometry import Base
from ultrasonic_core.pose import ORIGIN, Pose

MCAP, SQLITE = StoragePlugin.MCAP, StoragePlugin.SQLITE3
FIRST = open_air(CHIRP).ping(0)
PINGS = [replace(FIRST, stamp=index * 10**7, sequence=index) for index in range(1200)]


def record(
    path, storage=MCAP, mode=None, pings=PINGS[:20], echoes=("/a/b/echo",), odoms=("/odom",)
):
    writer = Writer(path, version=9, storage_plugin=storage)
    if mode:
        writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        for topic, names in ((ECHO, echoes), (ODOMETRY, odoms)):
            for number, name in enumerate(names):
                kind = full_name(topic.type)
                connection = writer.add_connection(name, kind, typestore=typestore())
                for ping in pings[number:]:
                    result = ping if topic is ECHO else Base(ping.stamp, Pose((number, 0, 0)))
                    data = typestore().serialize_cdr(topic.build(make, result), kind)
                    writer.write(connection, ping.stamp, data)
    return path


def sequences(path, *topics):
    pings = list(Bag(path, *topics).pings())
    assert all(np.array_equal(ping.samples, FIRST.samples) for ping in pings)
    return [ping.sequence for ping in pings]


@pytest.mark.parametrize(
    ("storage", "mode"),
    [(MCAP, CompressionMode.STORAGE)]
    + [
        (s, m)
        for s in (MCAP, SQLITE)
        for m in (None, CompressionMode.FILE, CompressionMode.MESSAGE)
    ],
)
def test_every_storage_and_compression_reads_alike(tmp_path, storage, mode):
    path = record(tmp_path / "bag", storage, mode)
    assert sequences(path) == list(range(20)) and len(list(Bag(path).bases())) == 20
    (path / "metadata.yaml").unlink()
    assert sequences(path) == sequences(next(path.iterdir())) == list(range(20))


@pytest.mark.parametrize("storage", [MCAP, SQLITE])
def test_a_split_bag_is_read_in_order_although_a_crash_left_its_last_file_empty(tmp_path, storage):
    (bag := tmp_path / "run 2").mkdir()
    for index in range(11):
        part = record(tmp_path / str(index), storage, pings=PINGS[2 * index : 2 * index + 2])
        (file,) = (file for file in part.iterdir() if file.suffix != ".yaml")
        file = file.rename(bag / f"run 2_{index}{file.suffix}")
    file.with_name(f"{file.name}.zstd").write_bytes(zstandard.compress(file.read_bytes())[:50])
    (bag / f"run 2_11{file.suffix}").touch()
    assert sequences(bag) == list(range(22))


@pytest.mark.parametrize("storage", [MCAP, SQLITE])
@pytest.mark.parametrize("zeros", [0, 5000])
def test_a_file_that_was_cut_short_gives_what_it_holds(tmp_path, caplog, storage, zeros):
    path = record(tmp_path / "bag", storage, pings=PINGS, odoms=())
    (path / "metadata.yaml").unlink()
    (file,) = path.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[: len(whole) * 7 // 10] + bytes(zeros))
    found = sequences(path)
    assert found == list(range(len(found))) and 300 < len(found) < 1200
    assert "was cut short" in caplog.text


def test_what_is_still_in_a_write_ahead_log_is_read(tmp_path):
    (file,) = record(tmp_path / "bag", SQLITE, odoms=()).glob("*.db3")
    (more,) = record(tmp_path / "more", SQLITE, pings=PINGS[20:40], odoms=()).glob("*.db3")
    live = sqlite3.connect(file, isolation_level=None)
    live.execute("PRAGMA journal_mode = WAL")
    columns = "topic_id, timestamp, data"
    live.execute("ATTACH ? AS more", [str(more)])
    live.execute(f"INSERT INTO main.messages({columns}) SELECT {columns} FROM more.messages")
    shutil.copytree(tmp_path / "bag", tmp_path / "crashed")
    live.close()
    assert sequences(tmp_path / "crashed") == [*range(40)]


def test_damage_within_a_closed_file_is_an_error(tmp_path):
    (file,) = record(tmp_path / "bag", mode=CompressionMode.STORAGE).glob("*.mcap")
    whole = file.read_bytes()
    file.write_bytes(whole[:200] + bytes(100) + whole[300:])
    with pytest.raises(InputError, match="not a readable bag"):
        sequences(file)


def test_of_several_robots_each_sensor_gets_its_own_odometry(tmp_path):
    echoes, odoms = ("/r1/front/echo", "/r2/front/echo"), ("/odom", "/r1/odom", "/r2/odom", "/ekf")
    path = record(tmp_path / "bag", echoes=echoes, odoms=odoms)
    with pytest.raises(InputError, match="give /r1/front/echo or /r2/front/echo as the echo topic"):
        sequences(path)
    assert sequences(path, "r2/front/echo")[0] == 1
    assert next(Bag(path, echoes[1]).bases()).pose.position[0] == 2
    assert next(Bag(path, echoes[1], "/ekf").bases()).pose.position[0] == 3
    with pytest.raises(InputError, match="has no nav_msgs/Odometry on /wheels"):
        Bag(path, echoes[1], "/wheels").odometry()


@pytest.mark.parametrize("off", [-60, 1, 60])
@pytest.mark.parametrize(("hertz", "at"), [(20, 9), (10, 9), (5, 9), (5, 10), (2, 9)])
def test_one_stray_pose_is_left_out_and_the_rest_go_on(tmp_path, caplog, off, hertz, at):
    stamps = [10**11 + n * 10**9 // hertz for n in range(30)]
    with BagWriter(tmp_path / "bag") as bag:
        bag.write([ECHO], PINGS[0], stamps[0])
        for n, stamp in enumerate(stamps):
            bag.write([ODOMETRY], Base(stamp + off * 10**9 * (n == at), ORIGIN), stamp)
    assert [base.stamp for base in Bag(tmp_path / "bag").bases()] == stamps[:at] + stamps[at + 1 :]
    assert "out of order" in caplog.text
