"""`ultrasonic train`: simulate, fit, export and score a model."""

import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from human_perception.model import ModelChoice
from human_perception.model_card import CARD, WEIGHTS, Input, ModelCard, Task, Tolerance, inputs_for
from ultrasonic_core.documents import read_document, write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.output_folder import output_folder
from ultrasonic_lab.training.dataset import simulated_dataset
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.methods import METHODS, find_method
from ultrasonic_lab.training.validation import MEASURES, calibrate, score


@dataclass(frozen=True)
class Settings:
    """The options of `ultrasonic train` that shape the model."""

    sensor: str
    model: str | None
    input: Input | None
    scenes: int
    epochs: int | None
    wide: bool
    motions: Path | None
    start: Path | None = None

    def command(self, task: Task) -> str:
        """Return the command line. A card is shared, so it names no folder of this machine."""
        words = ["ultrasonic", "train", task]
        for name, value in (vars(self) | {"sensor": Path(self.sensor)}).items():
            if value:
                text = value.resolve().name if isinstance(value, Path) else str(value)
                words += [f"--{name.replace('start', 'from')}", *[text] * (value is not True)]
        return shlex.join(words)

    def made(self, task: Task, folder: Path) -> bool:
        """Say whether `folder` holds the model that these settings give."""
        if not (folder / CARD).exists():
            return False
        card = read_document(ModelCard, folder / CARD)
        return (card.command, card.sensor) == (
            self.command(task),
            load_profile(self.sensor).nominal,
        )


def train(task: Task, settings: Settings, out: Path, data: Path, jobs: int | None) -> ModelCard:
    """Train a model, and write it into the unused folder `out`."""
    profile, scenes, motions = (
        load_profile(settings.sensor).nominal,
        settings.scenes,
        settings.motions,
    )
    wanted = [settings.input] if settings.input else inputs_for(task, profile)
    fitting = (name for name, each in METHODS[task].items() if set(each.inputs) & set(wanted))
    name, wide = settings.model or next(fitting, next(iter(METHODS[task]))), settings.wide
    start = ModelChoice(task, settings.start).first if settings.start else None
    if start:
        name, wanted, wide = start.card.method, [start.card.input], bool(start.card.settings)
    method = find_method(task, name)
    if settings.input and settings.input not in method.inputs:
        raise InputError(f"--input: {name} reads {' or '.join(method.inputs)}")
    if settings.wide and not method.wide:
        raise InputError(f"--wide: {name} has only one size")
    if (settings.epochs or start) and name == "svm":
        raise InputError("--epochs and --from: svm is fitted in one step")
    kind = next((each for each in method.inputs if each in wanted), method.inputs[0])
    pairs, validation = (
        simulated_dataset(task, kind, split, count, profile, motions, data, jobs)
        for split, count in (("train", scenes), ("validation", min(max(scenes // 5, 4), 200)))
    )
    if min(len(pairs), len(validation)) < 2:
        raise InputError("too few people are in view in the simulated scenes; raise --scenes")
    validation = method.view(validation)
    validate, weights = partial(score, pairs=validation), start.folder / WEIGHTS if start else None
    network = method.trained(pairs, data, settings.epochs, wide, validate, start=weights)
    calibrate(network, validation)
    placed = ", given each person's place" * (kind == "points" and task != "detection")
    library = f" and the library `{motions.resolve().name}`" if motions else ""
    before = f"{start.card.training_data}; then " if start else ""
    card = ModelCard(
        task=task,
        method=name,
        input=kind,
        settings=method.wide if wide else {},
        classes=LABELS if task == "action" else ("person",),
        sensor=profile,
        tolerance=None if (task, kind) == ("detection", "points") else Tolerance(),
        training_data=f"{before}{scenes} simulated scenes, with the built-in motions{library}",
        command=settings.command(task),
        scores={
            f"simulated validation {MEASURES[task]}{placed}": round(score(network, validation), 3)
        },
    )
    with output_folder(out) as folder:
        export(network, validation[[0, 1]][0], folder)
        write_document(card, folder / CARD)
    return card
