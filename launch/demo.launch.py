"""Run every node on a simulated scene."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the demo."""
    nodes = PythonLaunchDescriptionSource(str(Path(__file__).with_name("nodes.launch.py")))
    actions = [
        Argument("sensor", default_value="array62k", description="A profile's name or file."),
        Argument("scene", default_value="", description="A scene file, which states the mount."),
        Argument("motions", default_value="", description="The library of the scene's clips."),
        Argument("loop", default_value="true", description="Repeat the scene."),
        IncludeLaunchDescription(nodes, launch_arguments=[("source_node", "simulator")]),
    ]
    return LaunchDescription([GroupAction(actions)])
