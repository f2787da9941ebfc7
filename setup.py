"""The pip package. colcon installs the same files through CMakeLists.txt."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["ultrasonic_*", "human_perception*"]), "ultrasonic_core.msg"],
    package_dir={"ultrasonic_core.msg": "msg"},
    package_data={
        "ultrasonic_core": ["profiles/*.yaml"],
        "ultrasonic_core.msg": ["*.msg"],
        "human_perception": ["models/*/*"],
        "ultrasonic_sim": ["scenes/*.yaml"],
        "ultrasonic_lab": ["templates/*.html"],
    },
    include_package_data=False,
)
