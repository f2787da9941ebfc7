"""Scene files: everything that one simulation depends on, in metres, seconds and degrees."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field, model_validator

from ultrasonic_core.documents import Document
from ultrasonic_core.people import LABELS
from ultrasonic_core.pose import Pose, mount_pose
from ultrasonic_sim.hardware import Hardware, Interferer

MAX_SECONDS = 1800

Metres = Annotated[float, Field(ge=-100, le=100)]
Length = Annotated[float, Field(ge=0.01, le=10)]
Share = Annotated[float, Field(ge=0, le=1)]
Seconds = Annotated[float, Field(ge=0.002, le=MAX_SECONDS)]
Speed = Annotated[float, Field(ge=-10, le=10)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Material(Document):
    """The shares of the arriving pressure that a surface mirrors and that it scatters."""

    specular: Share
    diffuse: Share


class Mount(Document):
    """The sensor on the robot's base."""

    height: float = 1.0
    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    x: float = 0.0
    y: float = 0.0

    @property
    def pose(self) -> Pose:
        """The mount as a pose."""
        return mount_pose(**self.model_dump())

    @model_validator(mode="after")
    def _check(self) -> Mount:
        assert self.pose
        return self


class Air(Document):
    """`turbulence` is how far a path's mean temperature changes in 50 ms, in RMS kelvin."""

    celsius: float = Field(default=20.0, ge=-20, le=50)
    humidity: float = Field(default=50.0, ge=1, le=100)
    turbulence: Share = 0.0


class Room(Document):
    """A box, by the walls' coordinates. The floor is at z = 0."""

    x: tuple[Metres, Metres] = (-1.0, 4.5)
    y: tuple[Metres, Metres] = (-3.0, 3.0)
    height: float = Field(default=2.6, ge=1, le=20)
    walls: Material = Material(specular=0.8, diffuse=0.03)
    floor: Material = Material(specular=0.8, diffuse=0.02)

    @model_validator(mode="after")
    def _check(self) -> Room:
        if self.x[0] >= self.x[1] or self.y[0] >= self.y[1]:
            raise ValueError("give x and y as [low, high]")
        return self


class Furniture(Document):
    """A thing that is not a person. `size` is its depth, width and height.

    `speed` is in m/s for a cart, degrees a second for a door, and turns a second for a fan.
    """

    kind: Literal["chair", "table", "pillar", "shelf", "coat-stand", "cart", "door", "fan"]
    at: tuple[Metres, Metres]
    facing: float = 180.0
    size: tuple[Length, Length, Length] | None = None
    speed: float | None = Field(default=None, ge=0, le=180)
    material: Material | None = None


class Act(Document):
    """One action. A walk leads `to` a place; any other may turn to `facing` degrees from +x.

    With `clip`, that clip of the motion library is played, over and over.
    """

    label: str
    seconds: Seconds
    to: tuple[Metres, Metres] | None = None
    facing: float | None = None
    clip: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Act:
        if self.label not in LABELS:
            raise ValueError(f"label: {self.label!r} is not one of {', '.join(LABELS)}")
        if self.to and (self.clip or self.label not in ("walking", "other")):
            raise ValueError("to: only `walking` and `other` (running) lead anywhere, and no clip")
        return self


class Actor(Document):
    """A person. `style` picks their way of doing each action, the same in every scene.

    `girth` scales the body's thickness, `breath` is how far the chest moves, and `restless`
    scales sway and fidgets. With both at 0, it is a mannequin.
    """

    at: tuple[Metres, Metres]
    acts: tuple[Act, ...] = Field(min_length=1)
    style: Seed = 0
    stature: float = Field(default=1.72, ge=0.8, le=2.3)
    girth: float = Field(default=1.0, ge=0.6, le=1.8)
    clothing: Material = Material(specular=0.25, diffuse=0.2)
    breath: float = Field(default=0.003, ge=0, le=0.02)
    breaths_per_minute: float = Field(default=15.0, ge=4, le=60)
    restless: float = Field(default=1.0, ge=0, le=3)
    mirrored: bool = False

    @model_validator(mode="after")
    def _check(self) -> Actor:
        if sum(act.seconds for act in self.acts) > 2 * MAX_SECONDS:
            raise ValueError(f"acts: together longer than {2 * MAX_SECONDS} s")
        return self


class Leg(Document):
    """A stretch of driving, in m/s and degrees a second to the left."""

    seconds: Seconds
    speed: float = Field(default=0.0, ge=-3, le=3)
    turn: float = Field(default=0.0, ge=-180, le=180)


class Robot(Document):
    """It starts at the origin, facing +x, and stops after its last leg.

    `vibration` is the sensor's RMS shake while driving: that many millimetres, and a tenth as many
    degrees. `slip` is the odometry's relative error.
    """

    legs: tuple[Leg, ...] = ()
    vibration: float = Field(default=0.0, ge=0, le=20)
    slip: float = Field(default=0.0, ge=0, le=0.5)


class Reflector(Document):
    """A point. `strength` is its echo's pressure at 1 m over the pressure that arrives."""

    at: tuple[Metres, Metres, Metres]
    strength: float = Field(default=0.05, ge=0, le=100)
    velocity: tuple[Speed, Speed, Speed] = (0.0, 0.0, 0.0)


class Scene(Document):
    """A sensor and what is around it. Without a `room`, there are no walls and no floor."""

    format: Literal[1] = 1
    seconds: Seconds
    seed: Seed = 0
    mount: Mount = Mount()
    robot: Robot = Robot()
    air: Air = Air()
    room: Room | None = None
    people: tuple[Actor, ...] = Field(default=(), max_length=20)
    furniture: tuple[Furniture, ...] = Field(default=(), max_length=100)
    reflectors: tuple[Reflector, ...] = Field(default=(), max_length=100)
    hardware: Hardware = Hardware()
    interference: tuple[Interferer, ...] = Field(default=(), max_length=10)

    @model_validator(mode="after")
    def _check(self) -> Scene:
        if room := self.room:
            if self.mount.height >= room.height:
                raise ValueError("mount.height: above the ceiling")
            if self.mount.height < 0.01:
                raise ValueError("mount.height: must be 0.01 m or more above a room's floor")
            places = {"the robot, at the origin,": (0.0, 0.0)}
            places |= {"mount: the sensor": (self.mount.x, self.mount.y)}
            places |= {f"people[{i}].at": actor.at for i, actor in enumerate(self.people)}
            places |= {f"furniture[{i}].at": thing.at for i, thing in enumerate(self.furniture)}
            for name, (x, y) in places.items():
                if not (room.x[0] < x < room.x[1] and room.y[0] < y < room.y[1]):
                    raise ValueError(f"{name} is outside the room")
        return self
