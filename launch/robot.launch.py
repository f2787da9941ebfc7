"""Run a real sensor on a robot."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

from launch import LaunchDescription

MOUNT = {
    "height": "The mount, in metres above the floor; by default 1.",
    "x": "Metres ahead of the base.",
    "y": "Metres left of the base.",
    "pitch": "Degrees; up is positive.",
    "yaw": "Degrees; left is positive.",
    "roll": "Degrees; left side up is positive.",
}


def generate_launch_description() -> LaunchDescription:
    """Describe the robot's nodes."""
    nodes = PythonLaunchDescriptionSource(str(Path(__file__).with_name("nodes.launch.py")))
    given = [("source_node", "driver")]
    actions = [
        Argument("source", default_value="", description="serial:PORT, sound-card:NAME or a file."),
        Argument("sensor", default_value="array62k", description="A profile's name or file."),
        *(Argument(name, default_value="", description=text) for name, text in MOUNT.items()),
        IncludeLaunchDescription(nodes, launch_arguments=given),
    ]
    return LaunchDescription([GroupAction(actions)])
