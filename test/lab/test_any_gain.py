import numpy as np
import pytest
import soundfile
from rigs import ARRAY, CHIRP, room_scene

from ultrasonic_core.ping import Rig
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.driver import find_pings
from ultrasonic_lab.stages import Pipeline
from ultrasonic_sim.simulator import Simulator


@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["array", "chirp"])
def test_a_float_recording_gives_the_same_person_at_any_gain(tmp_path, profile):
    scene = room_scene(1.3, (1.4, 0.1), "hand-waving", hardware={"offset": 0.2})
    samples, found = Simulator(scene, profile).recording(0.01).T, []
    for gain in (1, 1e-8, 3, 2**15, 2**31):
        soundfile.write(
            wav := tmp_path / "a.wav", gain * samples, int(profile.sample_rate), "FLOAT"
        )
        results = [*map(Pipeline(), find_pings(AudioFile(wav, profile), Rig(profile)))]
        _, sighting, activity = results[-1]
        found.append([len(results), *sighting.people[0].position, *activity.actions[0].scores])
    np.testing.assert_allclose(found, [found[0]] * len(found), atol=0.01)
