"""Point the ROS wheels' CMake files at this Python's headers instead of their builder's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy

includes = f'"{sysconfig.get_path("include")};{numpy.get_include()}"'
for path in Path(sys.prefix).glob("share/*/cmake/export_*__rosidl_generator_pyExport.cmake"):
    path.write_text(re.sub(r'"/opt/python/[^"]*"', lambda _: includes, path.read_text()))
