"""`ultrasonic train`: gather examples, and fit, export and score a model."""

import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from human_perception.model import Model, ModelChoice
from human_perception.model_card import CARD, WEIGHTS, Input, ModelCard, Task, Tolerance, inputs_for
from ultrasonic_core.documents import read_document, write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_lab.cache import Cache
from ultrasonic_lab.manifest import split_of
from ultrasonic_lab.output_folder import output_folder
from ultrasonic_lab.training.blend import blend_by
from ultrasonic_lab.training.clouds import PlanPairs
from ultrasonic_lab.training.dataset import recorded_dataset, sensor_of, simulated_dataset
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.methods import METHODS, Method, find_method
from ultrasonic_lab.training.pairs import Pairs
from ultrasonic_lab.training.quantise import quantise
from ultrasonic_lab.training.validation import MEASURES, calibrate, score
from ultrasonic_lab.training.verifier import add_verifier

_SPLITS = ("train", "validation")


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
    manifest: Path | None = None

    @property
    def profile(self) -> SensorProfile:
        """The sensor that is trained for."""
        if self.manifest:
            return sensor_of([each for split in _SPLITS for each in split_of(self.manifest, split)])
        return load_profile(self.sensor).nominal

    def command(self, task: Task) -> str:
        """Return the command line. A card is shared, so it names no folder of this machine."""
        words, given = ["ultrasonic", "train", task], vars(self) | {"sensor": Path(self.sensor)}
        for name, value in given.items():
            if value and not (self.manifest and name in ("sensor", "scenes")):
                text = value.resolve().name if isinstance(value, Path) else str(value)
                words += [f"--{name.replace('start', 'from')}", *[text] * (value is not True)]
        return shlex.join(words)

    def made(self, task: Task, folder: Path) -> bool:
        """Say whether `folder` holds the model that these settings give."""
        if not (folder / CARD).exists():
            return False
        card = read_document(ModelCard, folder / CARD)
        return (card.command, card.sensor) == (self.command(task), self.profile)


def train(task: Task, settings: Settings, out: Path, data: Path, jobs: int | None) -> ModelCard:
    """Train a model, and write it into the unused folder `out`."""
    profile = settings.profile
    start = _start(task, settings.start, profile) if settings.start else None
    name, method, kind = _method(task, settings, profile, start)
    pairs, validation, origin = _examples(task, kind, settings, Cache(data, jobs))
    if min(len(pairs), len(validation)) < 2:
        cure = "label more recordings for it" if settings.manifest else "raise --scenes"
        raise InputError(f"there are too few examples for {task}; {cure}")
    validation, wide = (
        method.view(validation),
        bool(start.card.settings) if start else settings.wide,
    )
    validate, weights = partial(score, pairs=validation), start.folder / WEIGHTS if start else None
    placed = ", given each person's place" * (kind == "points" and task != "detection")
    held_out = "held-out recordings'" if settings.manifest else "simulated validation"
    measure, scores = f"{held_out} {MEASURES[task]}{placed}", {}
    if weights:
        scores[f"{measure}, before"] = validate(method.built(pairs, wide, weights))
    network = method.trained(pairs, data, settings.epochs, wide, validate, start=weights)
    share = 1.0
    if weights and settings.manifest:
        share = blend_by(validate, network, weights)
        origin += f", taking {share:.0%} of the change in the weights"
    calibrate(network, validation)
    scores[measure] = validate(network)
    card = ModelCard(
        task=task,
        method=name,
        input=kind,
        settings=method.wide if wide else {},
        classes=LABELS if task == "action" else ("person",),
        sensor=profile,
        tolerance=None if (task, kind) == ("detection", "points") else Tolerance(),
        training_data=f"{start.card.training_data}; then {origin}" if start else origin,
        command=settings.command(task),
        scores={key: round(value, 3) for key, value in scores.items()},
    )
    with output_folder(out) as folder:
        export(network, validation[[0, 1]][0], folder)
        if method.quantised:
            quantise(folder, validation)
        write_document(card, folder / CARD)
        if isinstance(pairs, PlanPairs):
            add_verifier(folder, pairs, start, share, data)
    return card


def _start(task: Task, name: Path, profile: SensorProfile) -> Model:
    """Return the model to go on from, which may have been trained for another sensor."""
    choice = ModelChoice(task, None if str(name) == "shipped" and not name.exists() else name)
    for model in choice.models:
        if model.card.input in inputs_for(task, profile):
            return model
    raise InputError(f"--from: {name} reads {model.card.input}, which {profile.name} does not give")


def _method(
    task: Task, settings: Settings, profile: SensorProfile, start: Model | None
) -> tuple[str, Method, Input]:
    wanted = [settings.input] if settings.input else inputs_for(task, profile)
    fitting = (name for name, each in METHODS[task].items() if set(each.inputs) & set(wanted))
    name = settings.model or next(fitting, next(iter(METHODS[task])))
    if start:
        name, wanted = start.card.method, [start.card.input]
    method = find_method(task, name)
    if settings.input and settings.input not in method.inputs:
        raise InputError(f"--input: {name} reads {' or '.join(method.inputs)}")
    if settings.wide and not method.wide:
        raise InputError(f"--wide: {name} has only one size")
    if (settings.epochs or start) and name == "svm":
        raise InputError("--epochs and --from: svm is fitted in one step")
    kind = next((each for each in method.inputs if each in wanted), method.inputs[0])
    if kind not in (possible := inputs_for(task, profile)):
        raise InputError(f"{task} with {profile.name} reads {' or '.join(possible)}, not {kind}")
    return name, method, kind


def _examples(
    task: Task, kind: Input, settings: Settings, cache: Cache
) -> tuple[Pairs, Pairs, str]:
    """Return the examples to train on and to validate on, and where they come from."""
    if manifest := settings.manifest:
        own, held = (split_of(manifest, split) for split in _SPLITS)
        pairs, validation = (
            recorded_dataset(task, kind, each, each is own, cache) for each in (own, held)
        )
        return pairs, validation, f"{len(own)} recordings of `{manifest.name}`"
    scenes, motions = settings.scenes, settings.motions
    pairs, validation = (
        simulated_dataset(
            task, kind, split, count, settings.profile, motions, cache.folder, cache.jobs
        )
        for split, count in zip(_SPLITS, (scenes, min(max(scenes // 5, 4), 200)), strict=True)
    )
    library = f" and the library `{motions.resolve().name}`" if motions else ""
    return pairs, validation, f"{scenes} simulated scenes, with the built-in motions{library}"
