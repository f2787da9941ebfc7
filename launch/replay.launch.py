"""Play a bag's echoes and odometry through the nodes. Its recorded outputs are not played."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import (
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.utilities.type_utils import coerce_to_type

from launch import LaunchContext, LaunchDescription


def _player(context: LaunchContext) -> list[Any]:
    given = context.launch_configurations
    # In the namespace, the bag's odometry cannot be mixed up with a live robot's.
    settings, actions = {"played_odom": "odom", "source_node": "driver", "source": given["bag"]}, []
    if given["player"] == "rosbag2":
        settings |= {"source_node": "none", "use_sim_time": "true"}
        echo, odom = given["echo_topic"] or "/ultrasonic/echo", given["odom_topic"] or "/odom"
        here = Path("/", given.get("namespace", "ultrasonic"))
        command = ["ros2", "bag", "play", given["bag"], "--clock", "40", "--delay", "5"]
        command += ["--loop"] * coerce_to_type(given["loop"], bool)
        command += ["--topics", echo, odom, "/tf", "/tf_static"]
        command += ["--remap", f"{echo}:={here / 'echo'}", f"{odom}:={here / 'odom'}"]
        actions = [ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown())]
    return [*(SetLaunchConfiguration(*setting) for setting in settings.items()), *actions]


def generate_launch_description() -> LaunchDescription:
    """Describe the replay."""
    nodes = PythonLaunchDescriptionSource(str(Path(__file__).with_name("nodes.launch.py")))
    actions = [
        Argument("bag", description="A rosbag2 folder or file, which brings its sensor and mount."),
        Argument("loop", default_value="false", description="Repeat the bag."),
        Argument("echo_topic", default_value="", description="Which of several sensors to play."),
        Argument("odom_topic", default_value="", description="Which of several odometries."),
        Argument(
            "player",
            default_value="driver",
            choices=["driver", "rosbag2"],
            description="rosbag2 runs `ros2 bag play`, which can pause and seek, on /clock.",
        ),
        OpaqueFunction(function=_player),
        IncludeLaunchDescription(nodes),
    ]
    return LaunchDescription([GroupAction(actions)])
