import json
import re
import runpy
import shlex

from rigs import ROOT

from ultrasonic_lab.cli import main


def test_every_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "research.md").read_text()
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            script = tmp_path / ("my_nets.py" if "my_nets.py" in code else "example.py")
            script.write_text(code)
            runpy.run_path(str(script), run_name="__main__")
        else:
            for line in filter(None, code.splitlines()):
                assert main(shlex.split(line)[1:]) == 0, line
    reports = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("out/*/scores.json"))]
    masks, labels, guesses = (report["suites"] for report in reports)
    assert "IoU" in masks["fixed"]["scores"]
    assert "frames without an answer" in labels["chirp"]["scores"]
    assert guesses["fixed"]["scores"]["IoU"]["value"] < 0.3
