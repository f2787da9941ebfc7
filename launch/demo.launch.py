"""Run every node on the simulated demo scene."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

CONFIG = Path(__file__).parents[1] / "config" / "demo.yaml"


def generate_launch_description() -> LaunchDescription:
    """Describe the demo."""
    simulator = {"sensor": LaunchConfiguration("sensor"), "loop": LaunchConfiguration("loop")}
    # The reference map comes from the scene's empty start, so that must not be played too early.
    simulator["wait_for"] = "echo,frame,sighting,actions"
    nodes = [
        Node(
            package="ultrasonic_perception",
            executable=name,
            namespace=LaunchConfiguration("namespace"),
            parameters=[CONFIG, *([simulator] if name == "simulator" else [])],
            output="screen",
            on_exit=Shutdown(),
        )
        for name in ("simulator", "beamformer", "segmentation", "action", "monitor")
    ]
    return LaunchDescription(
        [
            DeclareLaunchArgument("sensor", default_value="array62k", description="Name or file."),
            DeclareLaunchArgument("loop", default_value="true", description="Repeat the scene."),
            DeclareLaunchArgument(
                "namespace", default_value="ultrasonic", description="Of topics."
            ),
            *nodes,
        ]
    )
