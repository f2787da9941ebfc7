"""Read a whole bag, by the definitions stored in it."""

from collections import defaultdict

import numpy as np
from rosbags.highlevel import AnyReader


def read_bag(path):
    topics = defaultdict(list)
    with AnyReader([path]) as reader:
        for connection, _, data in reader.messages():
            name = connection.topic.removeprefix("/ultrasonic/")
            topics[name].append(reader.deserialize(data, connection.msgtype))
    return dict(topics)


def cloud_points(message):
    return np.frombuffer(message.data, np.float32).reshape(message.width, len(message.fields))
