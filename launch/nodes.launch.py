"""The nodes of one sensor. `demo`, `robot` and `replay` include this, and take its arguments."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from launch.actions import (
    DeclareLaunchArgument,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.utilities import type_utils
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

CONFIG = Path(__file__).parents[1] / "config"
STAGES = ("beamformer", "segmentation", "action")
SOURCES = ("driver", "simulator")
LIVE = ("serial:", "sound-card:", "/dev/")

# name: default, description. An empty one leaves the node's own default.
ARGUMENTS = {
    "namespace": ("ultrasonic", "Of the nodes and topics."),
    "frame_id": ("", "The sensor's frame; by default, as the namespace."),
    "base_frame": ("", "The robot's frame, whose origin is on the floor; by default base_link."),
    "odom": ("/odom", "The robot's odometry topic, or none for a sensor that never moves."),
    "urdf": ("false", "The robot's URDF states the mount and publishes the sensor's frames."),
    "detection_model": ("", "A model folder, or a shipped method's name."),
    "segmentation_model": ("", "Likewise."),
    "action_model": ("", "Likewise."),
    "reference": ("", "A bag of the empty room, for the sound image."),
    "params_file": ("", "More parameters, which override all others."),
    "use_sim_time": ("false", "Follow /clock."),
    "rviz": ("false", "Start RViz."),
    "detections": ("false", "Also publish vision_msgs/Detection3DArray."),
    "one_process": ("false", "Run the source and the three stages as one process."),
    "nodes": ("", "Start only these comma-separated nodes; the rest run on another host."),
    "autostart": ("true", "False leaves the nodes to a lifecycle manager."),
}
# A launch configuration: the nodes that take it, as which parameter, and of which type.
PARAMETERS: dict[str, tuple[tuple[str, ...], str, type]] = {
    "sensor": (SOURCES, "sensor", str),
    "loop": (SOURCES, "loop", bool),
    "base_frame": ((*SOURCES, "beamformer"), "base_frame", str),
    "reference": (("beamformer",), "reference", str),
    "detection_model": (("segmentation",), "detector", str),
    "segmentation_model": (("segmentation",), "model", str),
    "action_model": (("action",), "model", str),
    "urdf": (("driver",), "mount_from_tf", bool),
    **{name: (("simulator",), name, str) for name in ("scene", "motions")},
    **{name: (("driver",), name, str) for name in ("echo_topic", "odom_topic")},
    **{name: (("driver",), name, float) for name in ("x", "y", "height", "pitch", "yaw", "roll")},
}


def _value(context: LaunchContext, name: str, kind: type = str) -> Any:
    text = context.launch_configurations.get(name, "")
    try:
        return type_utils.coerce_to_type(text, bool) if kind is bool else kind(text)
    except ValueError:
        raise ValueError(f"{name}: expected a {kind.__name__}, not {text!r}") from None


def _parameters(context: LaunchContext, source: str, names: list[str]) -> dict[str, dict[str, Any]]:
    """Return each node's parameters."""
    shared = {name: _value(context, name, bool) for name in ("use_sim_time", "autostart")}
    nodes = {name: dict(shared) for name in (*SOURCES, *STAGES, "pipeline", *names)}
    for argument, (takers, name, kind) in PARAMETERS.items():
        for node in takers if _value(context, argument) else ():
            nodes[node][name] = _value(context, argument, kind)
    frame = _value(context, "frame_id") or _value(context, "namespace").strip("/").replace("/", "_")
    for node in SOURCES:
        # A recording's start must not be played to nobody.
        nodes[node] |= {"frame_id": frame or "ultrasonic", "wait_for": "echo,frame,sighting"}
    nodes["simulator"]["wait_for"] += ",actions" * ("monitor" in names)
    nodes["pipeline"]["source"] = source
    if origin := _value(context, "source"):
        nodes["driver"]["device" if origin.startswith(LIVE) else "file"] = origin
    nodes["beamformer"]["publish_tf"] = not _value(context, "urdf", bool)
    nodes["driver"]["stands_still"] = _value(context, "odom") == "none"
    drives = _value(context, "odom") != "none" and not _value(context, "played_odom")
    nodes["segmentation"]["require_odometry"] = drives and source != "simulator"
    return nodes


def _on_exit(plays: bool, event: Any, context: LaunchContext) -> list[Shutdown]:
    """End with a recording, or with a node that refuses its input. Any other is started again."""
    if event.returncode == 1 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} refused its input; its own line says why")
    return [Shutdown()] if plays and event.returncode == 0 else []


def _nodes(context: LaunchContext) -> list[Any]:
    source = _value(context, "source_node") or "none"
    names = [name for name in (source, *STAGES) if name != "none"]
    if _value(context, "one_process", bool):
        names = ["pipeline"]
    names += ["monitor"] * (source == "simulator")
    names += ["detections"] * _value(context, "detections", bool)
    chosen = [name.strip() for name in _value(context, "nodes").split(",") if name.strip()]
    if set(chosen) - set(names):
        raise ValueError(f"nodes: choose from {', '.join(names)}")
    own = _value(context, "params_file")
    if own and not Path(own).expanduser().is_file():
        raise ValueError(f"params_file: {own} is not a file")
    # Only a file can give the nodes of one process different values under one name.
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", delete=False) as file:
        settings = _parameters(context, source, names).items()
        document = {f"/**/{node}": {"ros__parameters": values} for node, values in settings}
        yaml.dump(document, file, _Quoting, allow_unicode=True, width=10**6)
    demo = source == "simulator" and not _value(context, "scene")
    files = [file.name, *[CONFIG / "demo.yaml"] * demo, *[Path(own).expanduser()] * bool(own)]
    odom = _value(context, "played_odom") or _value(context, "odom")
    recorded = source != "none" and not _value(context, "source").startswith(LIVE)
    everywhere = {"namespace": _value(context, "namespace"), "output": "screen"}
    actions = [
        Node(
            package="ultrasonic_perception",
            executable=name,
            parameters=files,
            remappings=[("/odom", odom)],
            respawn=True,
            respawn_delay=0.5,
            on_exit=partial(_on_exit, recorded and name in (source, "pipeline")),
            **everywhere,
        )
        for name in chosen or names
    ]
    if _value(context, "rviz", bool):
        view = ["-d", str(CONFIG / "ultrasonic.rviz")]
        clock = [{"use_sim_time": _value(context, "use_sim_time", bool)}]
        actions += [
            Node(
                package="rviz2", executable="rviz2", arguments=view, parameters=clock, **everywhere
            )
        ]
    tidy = OnShutdown(on_shutdown=lambda *_: Path(file.name).unlink(missing_ok=True))
    return [RegisterEventHandler(tidy), *actions]


class _Quoting(yaml.SafeDumper):
    """Quotes every text, since ROS reads `y` and `on` as booleans and `1e3` as a number."""


_Quoting.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


def generate_launch_description() -> LaunchDescription:
    """Describe the nodes. Included by nothing, they work on whatever publishes `echo`."""
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes)])
