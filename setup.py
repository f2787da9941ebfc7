"""The pip package. colcon installs the same files through CMakeLists.txt."""

from setuptools import find_packages, setup

COPIED = {"ultrasonic_core.msg": "msg", "ultrasonic_lab.nav2": "config/nav2"}

setup(
    packages=[*find_packages(include=["ultrasonic_*", "human_perception*"]), *COPIED],
    package_dir=COPIED,
    package_data={
        "ultrasonic_core": ["profiles/*.yaml"],
        "ultrasonic_core.msg": ["*.msg"],
        "human_perception": ["models/*/*", "models/*/*/*"],
        "ultrasonic_sim": ["scenes/*.yaml"],
        "ultrasonic_lab.nav2": ["*.yaml"],
        "ultrasonic_lab": ["templates/*.html"],
    },
    include_package_data=False,
)
