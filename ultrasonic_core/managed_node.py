"""A node's life cycle, and its parameters, most of which change only between two cycles."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, SetParametersResult
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.topics import NAMESPACE
from ultrasonic_core.parameters import Parameter

_AUTOSTART = Parameter(True, "Configure and activate at start-up, with no lifecycle manager.")


class ManagedNode(LifecycleNode):
    """`build` runs on configuring, and `begin` on activating.

    What they create goes with the reverse transition.
    """

    def __init__(self, name: str, parameters: Mapping[str, Parameter]) -> None:
        super().__init__(name, namespace=NAMESPACE)
        self.state, self.finished = "unconfigured", False
        self.failure: Exception | None = None
        """Why the last transition failed."""
        self.parameters = {**parameters, "autostart": _AUTOSTART}
        self._built, self._begun = ExitStack(), ExitStack()
        for each in self.parameters.items():
            self._declare(*each)
        self.add_on_set_parameters_callback(self._vet)

    def build(self) -> None:
        """Make the stage and the outlets."""

    def begin(self) -> None:
        """Open the inlets."""

    @property
    def given(self) -> set[str]:
        """The names of the parameters that the node was started with."""
        return set(self._parameter_overrides) - {"use_sim_time", "start_type_description_service"}

    def setting(self, name: str) -> Any:
        """Return a parameter's value."""
        return self.parameters[name].checked(name, self.get_parameter(name).value)

    def path_setting(self, name: str) -> Path | None:
        """Return a parameter that is a path, or empty."""
        return Path(text).expanduser() if (text := self.setting(name)) else None

    def every(self, seconds: float, call: Callable[[], None]) -> None:
        """Call something regularly while the node is active."""
        self._begun.callback(self.destroy_timer, self.create_timer(seconds, call))

    def on_deactivating(self, call: Callable[[], object]) -> None:
        """Call something when the node next stops being active."""
        self._begun.callback(call)

    def on_configure(self, state: Any) -> Any:
        """Build."""
        return self._enter("inactive", self.build, self._built)

    def on_activate(self, state: Any) -> Any:
        """Begin."""
        return self._enter("active", self.begin, self._begun)

    def on_deactivate(self, state: Any) -> Any:
        """Close the inlets."""
        return self._enter("inactive", self._begun.close)

    def on_cleanup(self, state: Any) -> Any:
        """Close the outlets."""
        return self._enter("unconfigured", self._built.close)

    def on_shutdown(self, state: Any) -> Any:
        """Close everything. The process ends."""
        self.finished = True
        return self._enter("finalized", self._begun.close)

    def destroy_node(self) -> None:
        """Let go of devices and files too."""
        self._begun.close()
        super().destroy_node()

    def _enter(self, state: str, action: Callable[[], None], undo: ExitStack | None = None) -> Any:
        try:
            action()
        except Exception as error:  # rclpy would hide it.
            self.failure = error
            if undo:
                undo.close()
            return TransitionCallbackReturn.FAILURE
        self.state, self.failure = state, None
        return TransitionCallbackReturn.SUCCESS

    def _declare(self, name: str, parameter: Parameter) -> None:
        if name in self.given:
            parameter.checked(name, self._parameter_overrides[name].value)
        when = "" if parameter.live else "Changes only while unconfigured. "
        descriptor = ParameterDescriptor(
            description=parameter.meaning,
            additional_constraints=when + " | ".join(parameter.choices),
            dynamic_typing=True,
        )
        if isinstance(parameter.default, float):
            low, high = map(float, parameter.limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        self.declare_parameter(name, parameter.default, descriptor)

    def _vet(self, changes: list[Any]) -> Any:
        try:
            for change in changes:
                if parameter := self.parameters.get(name := change.name):
                    same = parameter.checked(name, change.value) == self.setting(name)
                    if not (same or parameter.live or self.state == "unconfigured"):
                        raise InputError(f"{name} changes only after deactivate and cleanup")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)
